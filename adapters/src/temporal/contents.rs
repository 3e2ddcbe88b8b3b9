//! What a namespace holds, by its workflow service.

use async_trait::async_trait;
use domain::lifecycle::{Countable, Marker};
use domain::namespace::{DesiredNamespace, LiveNamespace};
use ports::temporal::{Contents, Fault, Namespaces, Progress, Result, TemporalError};
use proto::workflowservice::v1::{
    CountActivityExecutionsRequest, CountSchedulesRequest, CountWorkflowExecutionsRequest,
    ListWorkerDeploymentsRequest,
};

use super::attributes::is_sql;
use super::visibility::OPEN;
use super::{PAGE_SIZE, SelfHosted, Workflow};
use crate::grpc::{all_pages, call};

impl SelfHosted {
    /// Believes a "not found" at once, so it needs no call that Cloud's data plane may deny.
    pub(crate) async fn count_once(&self, namespace: &str, what: &Countable) -> Result<u64> {
        let count = match what {
            Countable::Workflows => self.count_matching(namespace, "").await?,
            Countable::OpenWorkflows => self.count_matching(namespace, OPEN).await?,
            Countable::WorkflowsWith(name) => {
                self.count_matching(namespace, &has_value(name)?).await?
            }
            Countable::Schedules => {
                let request = CountSchedulesRequest {
                    namespace: namespace.into(),
                    query: String::new(),
                };
                let sent = call!(self.channel, Workflow::count_schedules, namespace, request);
                sent.await?.count
            }
            Countable::Activities => {
                let request = CountActivityExecutionsRequest {
                    namespace: namespace.into(),
                    query: String::new(),
                };
                let sent = call!(
                    self.channel,
                    Workflow::count_activity_executions,
                    namespace,
                    request
                );
                sent.await?.count
            }
            Countable::WorkerDeployments => return self.count_worker_deployments(namespace).await,
        };
        Ok(count.unsigned_abs())
    }

    async fn count_matching(&self, namespace: &str, query: &str) -> Result<i64> {
        let request = CountWorkflowExecutionsRequest {
            namespace: namespace.into(),
            query: query.into(),
        };
        let sent = call!(
            self.channel,
            Workflow::count_workflow_executions,
            namespace,
            request
        );
        Ok(sent.await?.count)
    }

    /// ListWorkers would not do: it shows a worker only after a heartbeat, and also once it has stopped.
    async fn count_worker_deployments(&self, namespace: &str) -> Result<u64> {
        let page = |next_page_token| async move {
            let request = ListWorkerDeploymentsRequest {
                namespace: namespace.into(),
                page_size: PAGE_SIZE,
                next_page_token,
            };
            let sent = call!(
                self.channel,
                Workflow::list_worker_deployments,
                namespace,
                request
            );
            let page = sent.await?;
            Ok((page.worker_deployments, page.next_page_token))
        };
        Ok(all_pages(page).await?.len() as u64)
    }
}

#[async_trait]
impl Contents for SelfHosted {
    async fn count(&self, namespace: &str, what: &Countable) -> Result<u64> {
        let names = match what {
            Countable::WorkflowsWith(name) => vec![name],
            _ => Vec::new(),
        };
        let count = || self.despite_cache_lag(namespace, || self.count_once(namespace, what));
        self.despite_attribute_lag(namespace, &names, count).await
    }

    async fn check_attributes_removable(&self) -> Result<()> {
        let stores = self.cluster_info().await?.map(|info| info.visibility_store);
        check_only_sql(&stores.unwrap_or_default())
    }

    /// Temporal removes no key from a namespace's data, and an empty value counts as no marker.
    async fn clear_marker(&self, live: &LiveNamespace) -> Result<Progress> {
        let cleared = DesiredNamespace {
            name: live.name.clone(),
            marker: Marker {
                uid: Some(String::new()),
                scope: live.marker.scope.as_ref().map(|_| String::new()),
            },
            ..Default::default()
        };
        self.update(&cleared, live).await
    }
}

/// The server drops every backtick from a name, even an escaped one, and would then count the
/// values of another attribute.
fn has_value(attribute: &str) -> Result<String> {
    if attribute.contains('`') {
        let message = "No query can name an attribute that has a backtick in its name.";
        return Err(TemporalError::new(Fault::Unsupported, message));
    }
    Ok(format!("`{attribute}` IS NOT NULL"))
}

fn check_only_sql(stores: &str) -> Result<()> {
    let message = if stores.to_lowercase().contains("elasticsearch") {
        "On Elasticsearch a search attribute belongs to the whole Service, so removing it would \
         take it from every namespace."
    } else if is_sql(stores) {
        return Ok(());
    } else {
        "The Service's visibility store is unknown, and on Elasticsearch a removal takes the \
         attribute from every namespace. Only credentials that may call GetClusterInfo can tell."
    };
    Err(TemporalError::new(Fault::Unsupported, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stores_that_are_all_sql_allow_a_removal() {
        for stores in ["sqlite", "mysql8", "postgres12_pgx", "mysql8,postgres12"] {
            assert_eq!(check_only_sql(stores), Ok(()), "{stores}");
        }
        for stores in ["", "elasticsearch", "mysql8,elasticsearch", "sqlite,custom"] {
            let refusal = check_only_sql(stores).unwrap_err();
            assert_eq!(refusal.fault, Fault::Unsupported, "{stores}");
        }
    }

    #[test]
    fn a_name_cannot_leave_its_quotes() {
        assert_eq!(has_value("a b").unwrap(), "`a b` IS NOT NULL");
        assert!(has_value("a` = 1 AND `b").is_err());
    }
}

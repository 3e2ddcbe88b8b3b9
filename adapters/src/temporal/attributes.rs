//! Search attributes on a self-hosted Service.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use domain::search_attribute::{AttributeType, Attributes};
use ports::temporal::{Contents, Fault, Progress, Result, SearchAttributes, TemporalError};
use proto::enums::v1::IndexedValueType;
use proto::operatorservice::v1::operator_service_client::OperatorServiceClient as Operator;
use proto::operatorservice::v1::{
    AddSearchAttributesRequest, ListSearchAttributesRequest, RemoveSearchAttributesRequest,
};
use proto::workflowservice::v1::GetClusterInfoResponse;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, sleep};

use super::{CACHE_LAG, SelfHosted, recognise};
use crate::grpc::{call, optional};

#[async_trait]
impl SearchAttributes for SelfHosted {
    async fn list(&self, namespace: &str) -> Result<Option<Attributes>> {
        let request = ListSearchAttributesRequest {
            namespace: namespace.into(),
        };
        let send = || {
            call!(
                self.channel,
                Operator::list_search_attributes,
                namespace,
                request.clone()
            )
        };
        let listed = optional(self.despite_cache_lag(namespace, send).await)?;
        let translate = |(name, wire): (String, i32)| {
            (
                name,
                AttributeType::ALL
                    .into_iter()
                    .find(|kind| to_wire(*kind) as i32 == wire),
            )
        };
        Ok(listed.map(|listed| {
            listed
                .custom_attributes
                .into_iter()
                .map(translate)
                .collect()
        }))
    }

    async fn add(
        &self,
        namespace: &str,
        attributes: &BTreeMap<String, AttributeType>,
    ) -> Result<Progress> {
        let translated = attributes
            .iter()
            .map(|(name, kind)| (name.clone(), to_wire(*kind).into()));
        let request = AddSearchAttributesRequest {
            namespace: namespace.into(),
            search_attributes: translated.collect(),
        };
        let info = self.cluster_info().await?;
        let send = || async {
            let _turn = self.turn_to_add(info.as_ref()).await;
            self.in_turn(call!(
                self.channel,
                Operator::add_search_attributes,
                namespace,
                request.clone()
            ))
            .await
        };
        let added = self.despite_cache_lag(namespace, send).await;
        added.map(|_| Progress::Done).map_err(|error| {
            let remedy = "The namespace is at its limit: remove an attribute of that type, or use another type.";
            let error = recognise(error, "cannot have more than", Fault::Refused, remedy);
            recognise(error, "reserved by system", Fault::Refused, "Choose another name.")
        })
    }

    async fn remove(&self, namespace: &str, names: &[String]) -> Result<()> {
        self.check_attributes_removable().await?;
        let request = RemoveSearchAttributesRequest {
            namespace: namespace.into(),
            search_attributes: names.into(),
        };
        let send = || {
            self.in_turn(call!(
                self.channel,
                Operator::remove_search_attributes,
                namespace,
                request.clone()
            ))
        };
        self.despite_cache_lag(namespace, send).await.map(drop)
    }
}

/// A frontend says one of these of an attribute that its cache lacks.
pub(super) const UNKNOWN_ATTRIBUTE: [&str; 3] = [
    "no mapping defined for search attribute",
    "is not defined",
    "invalid search attribute",
];

impl SelfHosted {
    /// Makes a call that needs these attributes. A frontend checks them against a cache, so it is
    /// believed that one is missing only if ListSearchAttributes, which does not, agrees.
    pub(super) async fn despite_attribute_lag<T, Attempt>(
        &self,
        namespace: &str,
        names: &[&String],
        attempt: impl Fn() -> Attempt,
    ) -> Result<T>
    where
        Attempt: Future<Output = Result<T>>,
    {
        let started = Instant::now();
        loop {
            let error = match attempt().await {
                Err(error) if error.fault == Fault::Refused && !names.is_empty() => error,
                other => return other,
            };
            let says_unknown = |text: &&str| error.message.contains(text);
            if !UNKNOWN_ATTRIBUTE.iter().any(says_unknown) {
                return Err(error);
            }
            let listed = self.list(namespace).await.ok().flatten();
            if !listed.is_some_and(|all| names.iter().all(|name| all.contains_key(*name))) {
                return Err(error);
            }
            // On Elasticsearch the cache lasts a minute, which is longer than a pass.
            if started.elapsed() > CACHE_LAG {
                let message = format!("{error} The attribute is new, and will be known shortly.");
                return Err(TemporalError::new(Fault::Unavailable, message));
            }
            sleep(Duration::from_millis(250).max(started.elapsed() / 4)).await;
        }
    }

    /// Elasticsearch keeps one list of attributes for the whole Service, and adds that overlap
    /// overwrite each other's. Only a store that is known to be SQL needs no turn.
    async fn turn_to_add(&self, info: Option<&GetClusterInfoResponse>) -> Vec<OwnedMutexGuard<()>> {
        if info.is_some_and(|info| is_sql(&info.visibility_store)) {
            return Vec::new();
        }
        let cluster_id = info.map(|info| info.cluster_id.as_str());
        let address = &self.channel.settings().address;
        self.attribute_turns.take(address, cluster_id).await
    }
}

/// Under dual visibility Temporal names both stores, with a comma between them.
pub(super) fn is_sql(visibility_store: &str) -> bool {
    let stores = visibility_store.to_lowercase();
    stores.split(',').all(|store| {
        let plugins = ["sqlite", "mysql", "postgres"];
        plugins.iter().any(|sql| store.trim().starts_with(sql))
    })
}

pub(super) fn to_wire(kind: AttributeType) -> IndexedValueType {
    match kind {
        AttributeType::Bool => IndexedValueType::Bool,
        AttributeType::Datetime => IndexedValueType::Datetime,
        AttributeType::Double => IndexedValueType::Double,
        AttributeType::Int => IndexedValueType::Int,
        AttributeType::Keyword => IndexedValueType::Keyword,
        AttributeType::KeywordList => IndexedValueType::KeywordList,
        AttributeType::Text => IndexedValueType::Text,
    }
}

//! Answers the API server's admission requests. Whatever cannot be checked is refused.

use std::sync::Arc;

use async_trait::async_trait;
use domain::workers::template::admission::{self, Party, Request};
use domain::workers::template::rules::{self, Policy};
use domain::workers::template::spec::WorkerResourceTemplateSpec;
use futures::future::try_join_all;
use ports::admission::{Access, Reviewer};
use ports::children::Children;
use ports::kubernetes::KubernetesError;

pub struct Admission {
    pub policy: Policy,
    pub access: Arc<dyn Access>,
    pub children: Arc<dyn Children>,
    /// Whether the operator serves every Kubernetes namespace.
    pub cluster_wide: bool,
}

#[async_trait]
impl Reviewer for Admission {
    async fn review(&self, request: &Request) -> Result<Vec<String>, String> {
        if let Some(spec) = request.deleted_spec() {
            self.check_deletion(request, &spec).await?;
        }
        let Some(spec) = request.new_spec()? else {
            return Ok(Vec::new());
        };
        self.policy
            .check(&spec)
            .map_err(|problem| problem.message)?;
        let served = self
            .children
            .discover(spec.api_version(), spec.kind())
            .await
            .map_err(unchecked)?;
        let kind = rules::usable_kind(&spec, served).map_err(|problem| problem.message)?;

        let (author, operator) = (
            &request.user_info,
            self.access.operator().await.map_err(unchecked)?,
        );
        let rights = admission::rights(&kind, &request.namespace, self.cluster_wide);
        let reviews = rights.iter().map(|right| match right.party {
            Party::Author => self.access.allows(author, right),
            Party::Operator => self.access.allows(&operator, right),
        });
        let held = try_join_all(reviews).await.map_err(unchecked)?;
        let lacking: Vec<_> = rights
            .iter()
            .zip(held)
            .filter(|(_, held)| !held)
            .map(|(right, _)| *right)
            .collect();
        admission::refusal(&lacking, author, &operator)
            .map_or_else(|| Ok(rules::warnings(&spec)), Err)
    }
}

impl Admission {
    /// No other rule applies, so that a template that is no longer allowed can still be deleted.
    async fn check_deletion(
        &self,
        request: &Request,
        spec: &WorkerResourceTemplateSpec,
    ) -> Result<(), String> {
        // A kind that cannot be used has no copies.
        if !rules::is_api_version(spec.api_version()) {
            return Ok(());
        }
        let served = self.children.discover(spec.api_version(), spec.kind());
        let Ok(kind) = rules::usable_kind(spec, served.await.map_err(unchecked)?) else {
            return Ok(());
        };
        let right = admission::right_to_delete(&kind, &request.namespace);
        let allowed = self.access.allows(&request.user_info, &right);
        if allowed.await.map_err(unchecked)? {
            return Ok(());
        }
        Err(admission::deletion_refusal(&kind, request))
    }
}

fn unchecked(error: KubernetesError) -> String {
    format!("The template could not be checked, so try again: {error}")
}

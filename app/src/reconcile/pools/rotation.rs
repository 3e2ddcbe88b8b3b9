//! Restarts a pool's pods when its connection's credentials change.

use domain::connection::pods::PodConnection;
use domain::resource::Key;
use domain::workers::child::Child;
use domain::workers::pod::rotation::{
    CREDENTIALS_RECORD, CREDENTIALS_REVISION, needs_restart, next_revision, revision,
};
use domain::workers::pool::objects::stateful_sets;
use domain::workers::pool::spec::WorkerPoolSpec;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use ports::kubernetes::KubernetesError;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;

use super::service::ASK_WITHIN;
use crate::reconcile::Context;
use crate::reconcile::connections::FoundConnection;

/// What the StatefulSet is to say of its credentials.
pub(super) struct Rotation {
    record: Option<String>,
    revision: Option<String>,
    /// Whether a restart waits for Temporal to accept the new values.
    pub waits: bool,
}

impl Rotation {
    pub(super) async fn of(
        context: &Context,
        pool: &Key,
        spec: &WorkerPoolSpec,
        found: &FoundConnection,
        pods: &PodConnection,
        cached: Option<&Child>,
    ) -> Result<Self, KubernetesError> {
        let record = pods.digests.record(&pool.namespace, &pool.name);
        let (mut before, mut template) = read(cached);
        if before != record {
            // The cache may not show our last restart yet, and to undo that would be another.
            let live = context.children.get(&stateful_sets(), pool).await?;
            (before, template) = read(live.as_ref());
        }
        let is_due = (record.as_deref())
            .is_some_and(|now| needs_restart(&template, pods, before.as_deref(), now));
        let mut rotation = Self {
            record,
            revision: revision(&template).cloned(),
            waits: false,
        };
        if !is_due {
            return Ok(rotation);
        }
        let options = &spec.worker_options;
        let is_wanted = options.restart_on_credential_change != Some(false);
        if is_wanted && is_accepted(context, found, pods, &options.temporal_namespace).await {
            rotation.revision = Some(next_revision(&template));
        } else {
            rotation.record = before;
            rotation.waits = is_wanted;
        }
        Ok(rotation)
    }

    pub(super) fn write_to(&self, set: &mut Value) {
        if let Some(record) = &self.record {
            set["metadata"]["annotations"][CREDENTIALS_RECORD] = record.as_str().into();
        }
        if let Some(revision) = &self.revision {
            let notes = &mut set["spec"]["template"]["metadata"]["annotations"];
            notes[CREDENTIALS_REVISION] = revision.as_str().into();
        }
    }
}

fn read(set: Option<&Child>) -> (Option<String>, PodTemplateSpec) {
    let Some(set) = set else {
        return Default::default();
    };
    let set = set.content();
    let record = set["metadata"]["annotations"][CREDENTIALS_RECORD].as_str();
    let template = PodTemplateSpec::deserialize(&set["spec"]["template"]);
    (record.map(String::from), template.unwrap_or_default())
}

/// Whether the Temporal namespace can be read with the values that `pods` stands for.
async fn is_accepted(
    context: &Context,
    found: &FoundConnection,
    pods: &PodConnection,
    namespace: &str,
) -> bool {
    let Ok(open) = context.connections.open(found.clone()).await else {
        return false;
    };
    let read = open.session.service.namespaces().find(namespace);
    let answer = timeout(ASK_WITHIN, read).await;
    if open.pods.as_ref() != Some(pods) || !matches!(answer, Ok(Ok(Some(_)))) {
        return false;
    }
    let accepts_key = context.connections.accepts_key_of_pods(&open, namespace);
    timeout(ASK_WITHIN, accepts_key).await == Ok(true)
}

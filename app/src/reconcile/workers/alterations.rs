//! Reports and keeps what admission has changed in a version's pod template.

use domain::resource::{Key, ObjectRef};
use domain::workers::alteration::{self, ALTERATIONS};
use domain::workers::stored::StoredDeployment;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use serde_json::{from_value, json};

use crate::reconcile::Context;

fn record_of(deployment: &Deployment) -> &str {
    let notes = deployment.metadata.annotations.as_ref();
    let record = notes.and_then(|notes| notes.get(ALTERATIONS));
    record.map_or("", String::as_str)
}

/// Gives a template that is about to replace the stored one the alterations that are on record.
pub(super) fn preserve(template: &mut PodTemplateSpec, stored: &StoredDeployment) {
    let (live, record) = (json!(stored.known.spec.template), record_of(&stored.known));
    if let Ok(kept) = from_value(alteration::preserve(&json!(template), &live, record)) {
        *template = kept;
    }
}

/// Reads back a template that was just written. The write has succeeded whatever happens here.
pub(super) async fn note(
    context: &Context,
    worker: &ObjectRef,
    deployment: &Key,
    wanted: &PodTemplateSpec,
) {
    let Ok(Some(stored)) = context.deployments.get(deployment).await else {
        return;
    };
    let (wanted, live) = (json!(wanted), json!(stored.known.spec.template));
    let earlier = record_of(&stored.known);
    let record = alteration::record(&wanted, &live);
    if record == earlier {
        return;
    }
    let object = format!("the pod template of Deployment {}", deployment.name);
    if let Some(warning) = alteration::warning(&object, &wanted, &live, earlier) {
        context.events.publish(worker, warning).await;
    }
    let uid = &stored.known.metadata.uid;
    let patch = json!({"metadata": {"uid": uid, "annotations": {ALTERATIONS: record}}});
    if let Err(error) = context.deployments.patch(deployment, &patch).await {
        tracing::warn!(%error, "cannot record what admission changed in a Deployment");
    }
}

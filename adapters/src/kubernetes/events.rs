//! The `Events` port. Each Event is also a log line and a count.

use std::sync::Arc;

use async_trait::async_trait;
use domain::event::Event;
use domain::names::cut;
use domain::resource::ObjectRef;
use jiff::Timestamp;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, PostParams};
use ports::kubernetes::Events;
use serde_json::json;

use super::{Cluster, FIELD_MANAGER};
use crate::metrics::Metrics;

/// An Event's message is cut to this many characters.
const LONGEST_MESSAGE: usize = 1024;

pub struct KubeEvents {
    pub cluster: Cluster,
    pub metrics: Arc<Metrics>,
}

#[async_trait]
impl Events for KubeEvents {
    async fn publish(&self, about: &ObjectRef, event: Event) {
        let Event {
            warning,
            reason,
            message,
        } = event;
        if warning {
            tracing::warn!(%reason, "{message}");
        } else {
            tracing::info!(%reason, "{message}");
        }
        self.metrics.event_published(about.kind, reason);

        let now = format!("{:.0}", Timestamp::now());
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk("", "v1", "Event"));
        let name = format!(
            "{}.{}",
            about.kind.to_lowercase(),
            uuid::Uuid::new_v4().simple()
        );
        let object = DynamicObject::new(&name, &resource).data(json!({
            "involvedObject": {
                "apiVersion": about.api_version,
                "kind": about.kind,
                "namespace": &*about.key.namespace,
                "name": &*about.key.name,
                "uid": about.uid,
            },
            "type": if warning { "Warning" } else { "Normal" },
            "reason": reason.as_str(),
            "message": cut(&message, LONGEST_MESSAGE),
            "source": { "component": FIELD_MANAGER },
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }));
        let api = self.cluster.api(&resource, Some(&about.key.namespace));
        // A Kubernetes namespace that is being deleted refuses every Event, so this is no warning.
        if let Err(error) = self
            .cluster
            .send(api.create(&PostParams::default(), &object))
            .await
        {
            tracing::debug!(%error, "the Event was not stored");
        }
    }
}

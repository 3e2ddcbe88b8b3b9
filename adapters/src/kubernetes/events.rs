//! The `Events` port. Each Event is also a log line and a count.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::event::Event;
use domain::names::cut;
use domain::resource::ObjectRef;
use jiff::Timestamp;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, PostParams};
use ports::kubernetes::Events;
use ports::work::WorkClass;
use serde_json::json;

use super::client::scope_of;
use super::{Cluster, FIELD_MANAGER};
use crate::metrics::Metrics;

/// An Event's message is cut to this many characters.
const LONGEST_MESSAGE: usize = 1024;

/// A pass waits this long for its Event, so that slow admission of Events delays little else.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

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
        // Kubernetes keeps the Events of a cluster-scoped resource in this namespace.
        let namespace = scope_of(&about.key).unwrap_or("default");
        let api = self.cluster.api(&resource, Some(namespace));
        let cluster = self.cluster.clone();
        let store = async move {
            let params = PostParams::default();
            // A Kubernetes namespace that is being deleted refuses every Event, so this is no warning.
            if let Err(error) = cluster.write(api.create(&params, &object)).await {
                tracing::debug!(%error, "the Event was not stored");
            }
        };
        let storing = tokio::spawn(WorkClass::current().scope(store));
        let _goes_on_alone = tokio::time::timeout(LONGEST_WAIT, storing).await;
    }
}

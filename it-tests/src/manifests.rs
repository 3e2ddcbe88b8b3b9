//! Manifests for tests. Each names the Connection `temporal`, unless it is told otherwise.

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Manifest(pub Value);

impl Manifest {
    pub fn new(kind: &str, name: &str, spec: Value) -> Self {
        Self(json!({
            "apiVersion": format!("{}/{}", domain::GROUP, domain::VERSION),
            "kind": kind,
            "metadata": { "name": name },
            "spec": spec,
        }))
    }

    /// Sets these fields of the spec. Null removes one.
    pub fn with(mut self, fields: Value) -> Self {
        let spec = self.0["spec"].as_object_mut().expect("a spec");
        spec.extend(fields.as_object().expect("fields").clone());
        spec.retain(|_, value| !value.is_null());
        self
    }

    pub fn through(self, connection: &str) -> Self {
        self.with(json!({ "connectionRef": { "name": connection } }))
    }

    pub fn named(mut self, name: &str) -> Self {
        self.0["metadata"]["name"] = json!(name);
        self
    }

    pub fn name(&self) -> &str {
        self.0["metadata"]["name"].as_str().expect("a name")
    }
}

pub fn connection(address: &str) -> Manifest {
    Manifest::new("Connection", "temporal", json!({ "address": address }))
}

pub fn namespace(name: &str) -> Manifest {
    Manifest::new("Namespace", name, json!({})).through("temporal")
}

/// The resource's name is the attribute's, in lower case.
pub fn attribute(namespace: &str, name: &str, kind: &str) -> Manifest {
    let spec = json!({ "namespaceRef": { "name": namespace }, "name": name, "type": kind });
    Manifest::new("SearchAttribute", &name.to_lowercase(), spec).through("temporal")
}

pub fn endpoint(namespace: &str, name: &str) -> Manifest {
    let spec = json!({ "namespaceRef": { "name": namespace }, "name": name, "taskQueue": "queue" });
    Manifest::new("NexusEndpoint", name, spec).through("temporal")
}

pub fn secret(name: &str, entries: Value) -> Manifest {
    Manifest(json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": { "name": name }, "stringData": entries,
    }))
}

/// A TemporalConnection, which a worker prefers to a Connection of the same name.
pub fn temporal_connection(name: &str, spec: Value) -> Manifest {
    let mut manifest = Manifest::new("TemporalConnection", name, spec);
    manifest.0["apiVersion"] = "temporal.io/v1alpha1".into();
    manifest
}

/// A worker whose image does not exist, for a test that needs no pod.
pub fn idle_worker(namespace: &str, name: &str, connection: &str) -> Manifest {
    let spec = json!({
        "workerOptions": { "connectionRef": { "name": connection }, "temporalNamespace": namespace },
        "rollout": { "strategy": "AllAtOnce" },
        "template": { "spec": { "containers": [{ "name": "worker", "image": "localhost/idle:v1" }] } },
    });
    let mut manifest = Manifest::new("WorkerDeployment", name, spec);
    manifest.0["apiVersion"] = "temporal.io/v1alpha1".into();
    manifest
}

/// Joins the manifests into one YAML stream.
pub fn stream(manifests: &[Manifest]) -> String {
    manifests
        .iter()
        .map(|manifest| format!("---\n{}\n", manifest.0))
        .collect()
}

pub fn schedule(namespace: &str, id: &str) -> Manifest {
    let spec = json!({
        "namespaceRef": { "name": namespace }, "scheduleId": id,
        "schedule": { "cron": ["@yearly"] },
        "action": { "workflow": { "type": "Report", "taskQueue": "queue" } },
    });
    Manifest::new("Schedule", id, spec).through("temporal")
}

pub fn task_queue(namespace: &str, name: &str) -> Manifest {
    let spec = json!({"namespaceRef": {"name": namespace}, "taskQueue": name, "activity": {"rateLimit": 5}});
    Manifest::new("TaskQueue", name, spec).through("temporal")
}

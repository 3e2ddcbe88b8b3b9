//! Connection, Namespace, SearchAttribute and NexusEndpoint, checked through Temporal's own CLI.

mod address;
mod advice;
mod archival;
mod attribute_turns;
mod attributes;
mod connections;
mod contents;
mod deletion;
mod endpoints;
mod faults;
mod global;
mod hindrances;
mod namespaces;
mod renames;
mod rest;
mod schema;
mod standing;
mod task_queues;
mod teams;
mod uninstall;
mod verdicts;

use it_tests::harness::{Operator, Scope, Temporal, eventually};
use it_tests::manifests::{Manifest, attribute, connection, endpoint, namespace, secret, stream};
use serde_json::{Value, json};

const MARKER: &str = "temporal.simonemms.com/owner-uid";

/// With it, only a watch can make anything happen in a test's time.
const NO_RESYNC: &str = "--resync-period=1h";
const QUICK_RESYNC: &str = "--resync-period=1s";

/// A dev server, and an operator with a Connection to it.
struct World {
    scope: Scope,
    temporal: Temporal,
    operator: Operator,
}

impl World {
    async fn start(resync: &str) -> Self {
        Self::around(Temporal::start(), resync).await
    }

    async fn around(temporal: impl Future<Output = Temporal>, resync: &str) -> Self {
        let (scope, temporal) = tokio::join!(Scope::new(), temporal);
        let operator = Operator::start(&[&scope], &[resync]).await;
        apply(&scope, &[connection(temporal.address())]).await;
        Self {
            scope,
            temporal,
            operator,
        }
    }

    /// Runs `temporal operator` with these words.
    async fn cli(&self, words: &str) -> Value {
        operate(&self.temporal, words).await.unwrap()
    }

    async fn namespace(&self, name: &str) -> Option<Value> {
        found(operate(&self.temporal, &format!("namespace describe -n {name}")).await)
    }

    async fn attributes(&self, namespace: &str) -> Vec<String> {
        let listed = self
            .cli(&format!("search-attribute list -n {namespace}"))
            .await;
        listed["customAttributes"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.clone())
            .collect()
    }

    async fn endpoint(&self, name: &str) -> Option<Value> {
        found(operate(&self.temporal, &format!("nexus endpoint get --name {name}")).await)
    }

    /// Makes a namespace by hand, and waits until every call knows it.
    async fn hand_made_namespace(&self, name_and_flags: &str) {
        self.cli(&format!("namespace create -n {name_and_flags}"))
            .await;
        let list = format!(
            "search-attribute list -n {}",
            name_and_flags.split(' ').next().unwrap()
        );
        eventually("the namespace is known", async || {
            operate(&self.temporal, &list).await.ok()
        })
        .await;
    }
}

async fn operate(temporal: &Temporal, words: &str) -> Result<Value, String> {
    temporal.try_line(&format!("operator {words}")).await
}

/// Only "not found" counts as absent.
fn found(result: Result<Value, String>) -> Option<Value> {
    result
        .inspect_err(|error| assert!(error.contains("not found"), "{error}"))
        .ok()
}

async fn apply(scope: &Scope, manifests: &[Manifest]) {
    scope.apply(&stream(manifests)).await;
}

async fn ownership(scope: &Scope, resource: &str, name: &str) -> Value {
    scope.wait_ready(resource, name).await["status"]["ownership"].clone()
}

async fn remove(scope: &Scope, resource: &str, name: &str) {
    scope.delete(resource, name).await;
    scope.wait_gone(resource, name).await;
}

async fn set_spec(scope: &Scope, resource: &str, name: &str, spec: Value) {
    scope.patch(resource, name, json!({ "spec": spec })).await;
}

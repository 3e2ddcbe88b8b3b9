//! Temporal Cloud, against the stand-in.

mod adapter;
mod batches;
mod deletion;
mod limits;
mod quick_start;
mod verdicts;

use domain::connection::cloud::OPS_API_ADDRESS;
use it_tests::cloud::{API_KEY, StandIn};
use it_tests::harness::{Operator, Scope, condition, eventually, example};
use it_tests::manifests::{Manifest, secret};
use proto::cloud::namespace::v1::NamespaceSpec;
use serde_json::{Value, json};

/// An operator, with the example Connection pointed at a stand-in.
struct World {
    cloud: StandIn,
    scope: Scope,
    operator: Operator,
}

impl World {
    async fn start() -> Self {
        Self::around(StandIn::start().await).await
    }

    async fn around(cloud: StandIn) -> Self {
        let scope = Scope::new().await;
        let key = secret("temporal-cloud", json!({"apiKey": API_KEY}));
        scope.apply(&key.0.to_string()).await;
        let connection =
            example("cloud/connection.yaml", "").replace(OPS_API_ADDRESS, cloud.address());
        assert!(
            connection.contains(cloud.address()),
            "no test dials Temporal Cloud"
        );
        scope.apply(&connection).await;
        let operator = Operator::start(&[&scope], &["--resync-period=1s"]).await;
        Self {
            cloud,
            scope,
            operator,
        }
    }

    async fn declare(&self, kind: &str, name: &str, spec: Value) {
        let manifest = Manifest::new(kind, name, spec).through("temporal");
        self.scope.apply(&manifest.0.to_string()).await;
    }

    async fn declare_attribute(&self, name: &str) {
        let spec = json!({"namespaceRef": {"name": "orders"}, "name": name, "type": "Int"});
        self.declare(
            "SearchAttribute",
            &name.to_lowercase().replace('!', ""),
            spec,
        )
        .await;
    }

    fn held(&self, namespace: &str) -> Option<NamespaceSpec> {
        self.cloud
            .account()
            .namespace(namespace)
            .map(|held| held.decoded())
    }

    /// Waits until the namespaces have been listed three more times.
    async fn resyncs(&self) {
        let listings = || self.cloud.traffic().calls("get_namespaces");
        let before = listings();
        eventually("three resyncs", async || {
            (listings() >= before + 3).then_some(())
        })
        .await;
    }

    /// Waits for the reason, and gives its message.
    async fn told(&self, resource: &str, name: &str, reason: &str) -> String {
        condition(
            &self.scope.wait_reason(resource, name, reason).await,
            "Ready",
        )["message"]
            .to_string()
    }
}

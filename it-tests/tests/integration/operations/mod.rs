//! Installing, running and watching the operator.

mod chart;
mod endpoints;
mod gitops;
mod install;
mod leadership;
mod monitoring;
mod prometheus;
mod signals;
mod verdicts;

use it_tests::harness::{Operator, eventually};

pub use self::endpoints::mount;

/// A Connection that needs no Temporal to get a verdict.
fn connection_without_secret(name: &str) -> String {
    format!(
        "{{apiVersion: temporal.simonemms.com/v1beta1, kind: Connection, metadata: {{name: {name}}},
          spec: {{address: '127.0.0.1:1', credentialsSecretRef: {{name: missing}}}}}}"
    )
}

async fn wait_logged(operator: &Operator, text: &str) {
    eventually(&format!("the operator logs {text:?}"), async || {
        operator.logs().contains(text).then_some(())
    })
    .await;
}

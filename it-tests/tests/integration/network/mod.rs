//! Proxies, ingresses, token servers and connections that fail, all on loopback.

mod ingress;
mod kubernetes;
mod proxies;
mod tokens;

use it_tests::harness::{Nginx, Operator, Scope, Temporal, eventually};
use it_tests::manifests::{Manifest, connection, namespace, secret, stream};
use serde_json::json;

async fn apply(scope: &Scope, manifests: &[Manifest]) {
    scope.apply(&stream(manifests)).await;
}

async fn says(scope: &Scope, connection: &str, reason: &str, text: &str) {
    scope
        .wait_message("connections", connection, reason, text)
        .await;
}

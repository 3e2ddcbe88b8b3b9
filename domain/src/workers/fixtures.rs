//! Small inputs for the tests of this module.

use k8s_openapi::api::core::v1::PodTemplateSpec;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, from_value, json};

use super::spec::WorkerDeploymentSpec;

pub(super) fn properties() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub(super) fn template(image: &str) -> PodTemplateSpec {
    from_value(json!({"spec": {"containers": [{"name": "worker", "image": image}]}})).unwrap()
}

/// A valid spec, with `fields` in place of its own.
pub(super) fn spec(fields: Value) -> WorkerDeploymentSpec {
    let mut spec = json!({
        "template": template("app:v1"),
        "workerOptions": {"connectionRef": {"name": "temporal"}, "temporalNamespace": "orders"},
        "rollout": {"strategy": "AllAtOnce"},
    });
    spec.as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    from_value(spec).unwrap()
}

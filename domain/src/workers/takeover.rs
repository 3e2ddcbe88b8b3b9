//! Recognises what the worker controller left behind.
//!
//! Its template hash differs from ours, so whether one of its Deployments runs a template is
//! found by comparing the two.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use serde_json::Value;

use super::pod::disconnect;

/// Whether the pods of `deployment` have all that `template` asks for.
///
/// The API server adds defaults, so a field that only the Deployment has is no difference.
pub(crate) fn runs_template(deployment: &Deployment, template: &PodTemplateSpec) -> bool {
    let live = &deployment.spec.template;
    let [wanted, live] = [template, live].map(|template| {
        let mut template = template.clone();
        disconnect(&mut template);
        serde_json::to_value(template).unwrap_or_default()
    });
    is_within(&wanted, &live, false)
}

pub(super) fn is_within(wanted: &Value, live: &Value, is_quantity: bool) -> bool {
    match (wanted, live) {
        (Value::Object(wanted), Value::Object(_) | Value::Null) => {
            wanted.iter().all(|(key, value)| {
                let is_quantity =
                    is_quantity || matches!(key.as_str(), "resources" | "sizeLimit" | "divisor");
                is_within(value, &live[key], is_quantity)
            })
        }
        (Value::Array(wanted), Value::Array(live)) => {
            wanted.len() == live.len()
                && wanted
                    .iter()
                    .zip(live)
                    .all(|(w, l)| is_within(w, l, is_quantity))
        }
        // Go leaves out an empty value.
        (Value::Array(wanted), Value::Null) => wanted.is_empty(),
        (wanted, Value::Null) => *wanted == false || *wanted == 0 || *wanted == "",
        (Value::String(wanted), Value::String(live)) if is_quantity && wanted != live => {
            amount(wanted)
                .zip(amount(live))
                .is_some_and(|(w, l)| (w - l).abs() <= w.abs() * 1e-12)
        }
        _ => wanted == live,
    }
}

/// The value of a Kubernetes quantity, which the API server rewrites, as `0.5` to `500m`.
fn amount(quantity: &str) -> Option<f64> {
    let number = quantity.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let suffix = &quantity[number.len()..];
    let power = |units: &[&str]| {
        units
            .iter()
            .zip(0..)
            .find(|(unit, _)| **unit == suffix)
            .map(|(_, n)| n)
    };
    let decimal =
        power(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]).map(|n| 1000_f64.powi(n - 3));
    let binary = power(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|n| 1024_f64.powi(n + 1));
    Some(number.parse::<f64>().ok()? * decimal.or(binary)?)
}

/// The worker controller signs as `<release>/<namespace>/<that namespace's UID>`; early releases
/// left out the UID, or all but its name.
pub fn is_worker_controller(identity: &str) -> bool {
    let is_uid =
        |text: &str| text.len() == 36 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    match identity.split('/').collect::<Vec<_>>()[..] {
        [_, _, uid] => is_uid(uid),
        [release, ..] => release.contains("worker-controller") && !release.contains('@'),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_deployment_runs_a_template_despite_defaults_and_wiring() {
        let live: Deployment = serde_json::from_value(json!({"spec": {"selector": {}, "template": {
            "metadata": {"labels": {"team": "a", "temporal.io/build-id": "v1-bcf4"}},
            "spec": {
                "dnsPolicy": "ClusterFirst",
                "volumes": [{"name": "temporal-tls", "secret": {"secretName": "client"}}],
                "containers": [{
                    "name": "worker", "image": "app:v1", "imagePullPolicy": "IfNotPresent",
                    "env": [{"name": "A", "value": "1"}, {"name": "TEMPORAL_ADDRESS", "value": "t:1"}],
                    "resources": {"limits": {"cpu": "500m", "memory": "1Gi"}},
                    "volumeMounts": [{"name": "temporal-tls", "mountPath": "/etc/temporal/tls"}],
                }],
            },
        }}}))
        .unwrap();
        let variable = |name: &str, value: &str| json!({"name": name, "value": value});
        let cases = [
            ("the same", json!({"env": [variable("A", "1")]}), true),
            (
                "other units",
                json!({"resources": {"limits": {"cpu": "0.5", "memory": "1024Mi"}}}),
                true,
            ),
            (
                "empty values",
                json!({"args": [], "stdin": false, "securityContext": {}}),
                true,
            ),
            ("an empty text", json!({"workingDir": ""}), true),
            ("a new text", json!({"workingDir": "/app"}), false),
            ("a new flag", json!({"stdin": true}), false),
            (
                "a zero",
                json!({"livenessProbe": {"initialDelaySeconds": 0}}),
                true,
            ),
            ("another image", json!({"image": "app:v2"}), false),
            (
                "another amount",
                json!({"resources": {"limits": {"cpu": "1"}}}),
                false,
            ),
            (
                "a value that is no quantity",
                json!({"env": [variable("A", "1.0")]}),
                false,
            ),
            (
                "one more variable",
                json!({"env": [variable("A", "1"), variable("B", "2")]}),
                false,
            ),
            ("a new field", json!({"args": ["--fast"]}), false),
        ];
        for (case, mut container, expected) in cases {
            container["name"] = "worker".into();
            let template =
                json!({"metadata": {"labels": {"team": "a"}}, "spec": {"containers": [container]}});
            assert_eq!(
                runs_template(&live, &serde_json::from_value(template).unwrap()),
                expected,
                "{case}"
            );
        }
    }

    #[test]
    fn a_quantity_is_read_in_its_unit() {
        for (quantity, expected) in [("2", 2.0), ("500m", 0.5), ("2k", 2000.0), ("2Ki", 2048.0)] {
            assert_eq!(amount(quantity), Some(expected), "{quantity}");
        }
    }

    #[test]
    fn a_person_is_not_taken_for_the_worker_controller() {
        let cases = [
            (
                "workers/temporal-system/0b9e2f0c-3a52-4c0b-9d0e-5a1f6c7d8e9f",
                true,
            ),
            ("temporal-worker-controller/temporal-system", true),
            ("temporal-cli:root@worker-controller-debug", false),
            (
                "temporal-resource-operator:shop:0b9e2f0c-3a52-4c0b-9d0e-5a1f6c7d8e9f",
                false,
            ),
            ("team/on-call/ada", false),
            ("on-call", false),
            ("", false),
        ];
        for (identity, expected) in cases {
            assert_eq!(is_worker_controller(identity), expected, "{identity}");
        }
    }
}

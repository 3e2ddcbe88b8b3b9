//! The injection points: the places in a template that the operator fills in for each version.

use serde_json::{Value, json};

use super::tokens::{VersionValues, metric_label_names};
use crate::workers::naming;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Point {
    ScaleTarget,
    Target,
    PodLabels,
    MetricLabels,
    /// The labels as a self-hosted server's default reporter writes them.
    ServerLabels,
    KedaDeployment,
    KedaBuild,
    KedaNamespace,
}

/// A selector that holds this label with an empty value asks for the server's labels.
const SERVER_MARKER: &str = "worker_build_id";

const KEDA: [(&str, Point); 3] = [
    ("workerDeploymentName", Point::KedaDeployment),
    ("workerDeploymentBuildId", Point::KedaBuild),
    ("namespace", Point::KedaNamespace),
];

/// Returns each point that the template has, with its JSON pointer. An absent key is skipped.
fn find(template: &Value) -> Vec<(String, Point)> {
    let spec = &template["spec"];
    let mut points = Vec::new();
    find_scale_targets(spec, "/spec", &mut points);
    points.push(("/spec/targetRef".into(), Point::Target));
    points.push(("/spec/selector/matchLabels".into(), Point::PodLabels));
    let items = |list: &str| spec[list].as_array().into_iter().flatten().enumerate();
    for (index, _) in items("metrics") {
        let pointer = format!("/spec/metrics/{index}/external/metric/selector/matchLabels");
        let marker = template.pointer(&format!("{pointer}/{SERVER_MARKER}"));
        let point = match marker.and_then(Value::as_str) {
            Some("") => Point::ServerLabels,
            _ => Point::MetricLabels,
        };
        points.push((pointer, point));
    }
    for (index, _) in items("triggers").filter(|(_, trigger)| trigger["type"] == "temporal") {
        points.extend(
            KEDA.map(|(key, point)| (format!("/spec/triggers/{index}/metadata/{key}"), point)),
        );
    }
    points.retain(|(pointer, _)| template.pointer(pointer).is_some());
    points
}

fn find_scale_targets(value: &Value, at: &str, points: &mut Vec<(String, Point)>) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        find_scale_targets(item, &format!("{at}/{index}"), points);
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        let at = format!("{at}/{}", name.replace('~', "~0").replace('/', "~1"));
        match name.as_str() {
            "scaleTargetRef" => points.push((at, Point::ScaleTarget)),
            _ => find_scale_targets(field, &at, points),
        }
    }
}

fn is_marker(value: &Value) -> bool {
    value.is_null() || *value == json!({}) || value == ""
}

/// Whether the copies set their Deployments' size.
pub(super) fn scales(template: &Value) -> bool {
    find(template)
        .iter()
        .any(|(_, point)| *point == Point::ScaleTarget)
}

/// Returns a complaint for each point that the user has already filled with a value.
pub(super) fn complaints(template: &Value, strip_prefix: bool) -> Vec<String> {
    let complain = |(pointer, point): (String, Point)| {
        let value = template
            .pointer(&pointer)
            .filter(|value| !is_marker(value))?;
        let path = format!("template{}", pointer.replace('/', "."));
        let marker = match point {
            Point::MetricLabels if value.is_object() => {
                let label = metric_label_names(strip_prefix)
                    .into_iter()
                    .find(|name| value.get(name).is_some())?;
                return Some(format!(
                    "{path} must not hold {label}, which is added for each version"
                ));
            }
            Point::ServerLabels => {
                let label = metric_label_names(true)
                    .into_iter()
                    .find(|name| value.get(name).is_some_and(|given| !is_marker(given)))?;
                return Some(format!(
                    "{path} must not hold {label}, which is added for each version"
                ));
            }
            Point::KedaDeployment | Point::KedaBuild | Point::KedaNamespace => "\"\"",
            _ => "{}",
        };
        Some(format!(
            "{path} must be {marker}, as it is filled in for each version"
        ))
    };
    find(template).into_iter().filter_map(complain).collect()
}

/// Fills in each point. The template must have passed `complaints`.
pub(super) fn fill(template: &mut Value, values: &VersionValues) {
    // Some tools drop `matchLabels: null`, and the empty selector that is left selects every pod.
    if template["kind"] == "PodDisruptionBudget"
        && let Some(selector) = template
            .pointer_mut("/spec/selector")
            .filter(|selector| is_marker(selector))
    {
        *selector = json!({"matchLabels": {}});
    }
    for (pointer, point) in find(template) {
        let Some(place) = template.pointer_mut(&pointer) else {
            continue;
        };
        *place = match point {
            Point::ScaleTarget | Point::Target => {
                json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": values.deployment})
            }
            Point::PodLabels => json!(naming::group_selector(
                values.worker,
                values.build_id,
                values.group
            )),
            Point::MetricLabels => with_labels(place, values.metric_labels(values.strip_prefix)),
            Point::ServerLabels => with_labels(place, values.server_labels()),
            Point::KedaDeployment => naming::temporal_name(values.namespace, values.worker).into(),
            Point::KedaBuild => values.build_id.into(),
            Point::KedaNamespace => values.temporal_namespace.into(),
        };
    }
}

fn with_labels(given: &Value, added: impl Iterator<Item = (&'static str, String)>) -> Value {
    let mut labels = given.as_object().cloned().unwrap_or_default();
    labels.extend(added.map(|(name, value)| (name.into(), value.into())));
    labels.into()
}

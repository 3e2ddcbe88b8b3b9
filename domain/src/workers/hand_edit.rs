//! Finds the images of a version that someone has changed, from who manages which field.

use k8s_openapi::api::apps::v1::Deployment;
use serde_json::Value;

/// The name under which the operator's own writes are recorded.
const OUR_MANAGER: &str = "temporal-resource-operator";

/// Returns `container=image` for each image that was set after the container was made, and not by
/// us. A webhook's change counts as part of the write that it admitted, so it is not among them.
pub(super) fn changed_images(deployment: &Deployment) -> Vec<String> {
    let managers = deployment.metadata.managed_fields.iter().flatten();
    let others = managers.filter(|entry| entry.manager.as_deref() != Some(OUR_MANAGER));
    let field_sets = Vec::from_iter(others.filter_map(|entry| entry.fields_v1.as_ref()));
    let Some(pod) = &deployment.spec.template.spec else {
        return Vec::new();
    };
    let main = pod.containers.iter().map(|it| ("f:containers", it));
    let init = pod.init_containers.iter().flatten();
    let mut changed = Vec::new();
    for (list, container) in main.chain(init.map(|it| ("f:initContainers", it))) {
        let item = format!(r#"k:{{"name":"{}"}}"#, container.name);
        let sets_image_alone = |fields: &Value| {
            let owned = &fields["f:spec"]["f:template"]["f:spec"][list][&item];
            owned["f:image"].is_object() && owned["f:name"].is_null()
        };
        if field_sets.iter().any(|fields| sets_image_alone(&fields.0)) {
            let image = container.image.as_deref().unwrap_or_default();
            changed.push(format!("{}={image}", container.name));
        }
    }
    changed
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn only_an_image_that_another_set_on_its_own_counts() {
        let cases = [
            ("kubectl-set", json!({"f:image": {}}), true),
            ("kubectl-set", json!({"f:env": {}}), false),
            ("velero", json!({"f:image": {}, "f:name": {}}), false),
            (OUR_MANAGER, json!({"f:image": {}}), false),
        ];
        for (manager, owned, counts) in cases {
            let pod = json!({"f:containers": {r#"k:{"name":"worker"}"#: owned}});
            let fields = json!({"f:spec": {"f:template": {"f:spec": pod}}});
            let template = json!({"spec": {"containers": [{"name": "worker", "image": "app:2"}]}});
            let deployment = json!({
                "metadata": {"managedFields": [{"manager": manager, "fieldsV1": fields}]},
                "spec": {"selector": {}, "template": template},
            });
            let expected = Vec::from_iter(counts.then_some("worker=app:2"));
            let changed = changed_images(&from_value(deployment).unwrap());
            assert_eq!(changed, expected, "{manager}");
        }
    }
}

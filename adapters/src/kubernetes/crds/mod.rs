//! The CustomResourceDefinitions, made from the domain's specs.

/// Derives a resource type from each spec, through a transparent newtype.
macro_rules! resources {
    ($group:tt / $version:tt: $($wrapper:ident($spec:ty) { $($attributes:tt)* })*) => {$(
        #[derive(Clone, Debug, kube::CustomResource, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[kube(group = $group, version = $version, namespaced, $($attributes)*)]
        #[serde(transparent)]
        pub struct $wrapper($spec);
    )*};
}

mod resources;
mod workers;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinition, JSON,
};
use kube::CustomResourceExt;
use serde_json::json;

/// `with_opt_in` adds those that would make a short name such as `connections` ambiguous.
pub fn all(with_opt_in: bool) -> Vec<CustomResourceDefinition> {
    [resources::all(), workers::all(with_opt_in)].concat()
}

/// The derived definition, with what all of ours share.
fn define<T: CustomResourceExt>(columns: Vec<Column>) -> CustomResourceDefinition {
    let mut crd = T::crd();
    crd.spec.names.categories = Some(vec!["temporal".into()]);
    for version in &mut crd.spec.versions {
        version.additional_printer_columns = Some(columns.clone());
        let root = version
            .schema
            .as_mut()
            .and_then(|schema| schema.open_api_v3_schema.as_mut());
        let Some((root, fields)) =
            root.and_then(|root| Some((&mut root.description, root.properties.as_mut()?)))
        else {
            continue;
        };
        *root = fields.get("spec").and_then(|spec| spec.description.clone());
        if let Some(status) = fields.get_mut("status") {
            // Flux's kstatus calls a resource with no status healthy. This says "not seen yet".
            status.default = Some(JSON(json!({ "observedGeneration": -1 })));
            status.nullable = None;
        }
    }
    crd
}

fn column(name: &str, json_path: &str) -> Column {
    Column {
        name: name.into(),
        json_path: json_path.into(),
        type_: "string".into(),
        ..Column::default()
    }
}

fn age() -> Column {
    Column {
        type_: "date".into(),
        ..column("Age", ".metadata.creationTimestamp")
    }
}

/// The kind's own columns, then Ready, Reason and Age.
fn with_readiness(own: impl IntoIterator<Item = Column>) -> Vec<Column> {
    let ready = |field| format!(r#".status.conditions[?(@.type=="Ready")].{field}"#);
    let shared = [
        column("Ready", &ready("status")),
        column("Reason", &ready("reason")),
        age(),
    ];
    own.into_iter().chain(shared).collect()
}

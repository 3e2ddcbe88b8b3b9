//! The CustomResourceDefinitions, made from the domain's specs.

/// Defines each kind. Its definition can name a resource type, which is called after `kind` and is
/// derived from the domain's spec through a transparent newtype.
macro_rules! resources {
    ($group:tt / $version:tt: $(
        $kind:ty { $($attributes:tt)* }
        $section:ident: $definition:expr;
    )*) => {$(
        impl super::Defined for $kind {
            const SECTION: super::Section = super::Section::$section;

            fn definition() -> super::CustomResourceDefinition {
                type Status = <$kind as domain::resource::Kind>::Status;

                #[derive(Clone, Debug, kube::CustomResource, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
                #[kube(group = $group, version = $version, namespaced, status = "Status", $($attributes)*)]
                #[serde(transparent)]
                struct Spec(<$kind as domain::resource::Kind>::Spec);

                $definition
            }
        }
    )*};
}

mod pruning;
mod resources;
mod workers;

use std::collections::BTreeMap;

use domain::for_each_kind;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinition, JSON,
};
use kube::CustomResourceExt;
use serde_json::json;

pub use self::pruning::Pruner;

/// Definitions are printed section by section, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Resources,
    Workers,
    WorkerSupport,
    /// These CRDs are opt-in because they make a short name such as `connections` ambiguous.
    OptIn,
}

trait Defined {
    const SECTION: Section;

    fn definition() -> CustomResourceDefinition;
}

pub fn all(with_opt_in: bool) -> Vec<CustomResourceDefinition> {
    let mut sections = BTreeMap::<Section, Vec<_>>::new();
    for_each_kind!(K => if with_opt_in || K::SECTION != Section::OptIn {
        sections.entry(K::SECTION).or_default().push(K::definition());
    });
    sections.into_values().flatten().collect()
}

/// Derives a definition, and adds what all of ours share.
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

/// Adds the columns Ready, Reason and Age after the kind's own.
fn with_readiness(own: impl IntoIterator<Item = Column>) -> Vec<Column> {
    let ready = |field| format!(r#".status.conditions[?(@.type=="Ready")].{field}"#);
    let shared = [
        column("Ready", &ready("status")),
        column("Reason", &ready("reason")),
        age(),
    ];
    own.into_iter().chain(shared).collect()
}

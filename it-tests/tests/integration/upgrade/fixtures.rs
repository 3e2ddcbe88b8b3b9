//! The files that pin one release.

use std::path::PathBuf;

use it_tests::harness::repository;
use serde_json::{Value, json};

/// Stands for the schema of a pod's spec, which is most of a CRD and is in five places.
const POD_SPEC: &str = r#""$podSpec""#;
const LINE_WIDTH: usize = 160;

pub struct Release {
    /// Such as `format-1`. It is also the Kubernetes namespace of the release's objects.
    pub name: String,
}

fn root() -> PathBuf {
    repository().join("it-tests/fixtures")
}

impl Release {
    pub fn format(number: u32) -> Self {
        Self {
            name: format!("format-{number}"),
        }
    }

    /// Oldest first.
    pub fn all() -> Vec<Self> {
        let count = std::fs::read_dir(root()).unwrap().count();
        assert!(count > 0, "no release is pinned");
        (1..=count as u32).map(Self::format).collect()
    }

    pub fn is_pinned(&self) -> bool {
        root().join(&self.name).exists()
    }

    pub fn read(&self, file: &str) -> Value {
        let text = std::fs::read_to_string(root().join(&self.name).join(file));
        serde_json::from_str(&text.unwrap()).unwrap()
    }

    pub fn write(&self, file: &str, content: &Value) {
        let folder = root().join(&self.name);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(file), lay_out(content, 0) + "\n").unwrap();
    }

    /// The release's CRDs, without their descriptions.
    pub fn crds(&self) -> Vec<Value> {
        let packed = self.read("crds.json");
        let (crds, pod_spec) = (packed["crds"].to_string(), packed["podSpec"].to_string());
        serde_json::from_str(&crds.replace(POD_SPEC, &pod_spec)).unwrap()
    }

    pub fn write_crds(&self, crds: Vec<Value>) {
        let mut crds = json!(crds);
        drop_descriptions(&mut crds);
        let at = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/template/properties/spec";
        let mut all = crds.as_array().unwrap().iter();
        let pod_spec = all.find_map(|crd| crd.pointer(at)).unwrap();
        let packed = crds.to_string().replace(&pod_spec.to_string(), POD_SPEC);
        let packed: Value = serde_json::from_str(&packed).unwrap();
        self.write("crds.json", &json!({"crds": packed, "podSpec": pod_spec}));
    }
}

fn drop_descriptions(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            // A field of that name has a schema as its value, and stays.
            fields.retain(|name, value| name != "description" || !value.is_string());
            fields.values_mut().for_each(drop_descriptions);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_descriptions),
        _ => {}
    }
}

/// JSON in which whatever fits on a line takes one.
fn lay_out(value: &Value, depth: usize) -> String {
    let compact = value.to_string();
    let (open, close, lines): (_, _, Vec<_>) = match value {
        _ if depth + compact.len() <= LINE_WIDTH => return compact,
        Value::Object(fields) => {
            let line = |(name, value)| format!("{}: {}", json!(name), lay_out(value, depth + 1));
            ('{', '}', fields.iter().map(line).collect())
        }
        Value::Array(items) => {
            let line = |item| lay_out(item, depth + 1);
            ('[', ']', items.iter().map(line).collect())
        }
        _ => return compact,
    };
    let indent = " ".repeat(depth);
    let body = lines.join(&format!(",\n{indent} "));
    format!("{open}\n{indent} {body}\n{indent}{close}")
}

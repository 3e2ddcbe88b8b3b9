//! What a copy may know of its version, and the closed set of tokens that stand for it.

use serde_json::Value;

#[derive(Clone, Copy, Debug)]
pub(super) struct VersionValues<'a> {
    /// This is the Kubernetes namespace, not the Temporal one.
    pub namespace: &'a str,
    pub worker: &'a str,
    pub build_id: &'a str,
    pub group: Option<&'a str>,
    pub deployment: &'a str,
    pub temporal_namespace: &'a str,
    /// Whether metric labels and their tokens omit the `temporal_` prefix.
    pub strip_prefix: bool,
}

const METRIC_LABELS: [&str; 3] = [
    "temporal_worker_deployment_name",
    "temporal_worker_build_id",
    "temporal_namespace",
];

pub(super) fn metric_label_names(strip_prefix: bool) -> [&'static str; 3] {
    METRIC_LABELS.map(|name| {
        if strip_prefix {
            name.trim_start_matches("temporal_")
        } else {
            name
        }
    })
}

impl VersionValues<'_> {
    /// Returns the labels by which Temporal's metrics tell this version from others.
    pub(super) fn metric_labels(
        &self,
        strip_prefix: bool,
    ) -> impl Iterator<Item = (&'static str, String)> {
        let values = [
            format!("{}_{}", self.namespace, self.worker),
            self.build_id.into(),
            self.temporal_namespace.into(),
        ];
        metric_label_names(strip_prefix).into_iter().zip(values)
    }

    /// Returns those labels as a server's default Prometheus reporter writes them. It replaces
    /// everything but letters and digits, which no relabelling can undo.
    pub(super) fn server_labels(&self) -> impl Iterator<Item = (&'static str, String)> {
        let is_replaced = |character: char| !character.is_ascii_alphanumeric();
        self.metric_labels(true)
            .map(move |(name, value)| (name, value.replace(is_replaced, "_")))
    }

    fn tokens(&self) -> Vec<(String, String)> {
        let own = [
            ("{{ .DeploymentName }}", self.deployment),
            ("{{ .TemporalNamespace }}", self.temporal_namespace),
        ];
        let labels = self
            .metric_labels(false)
            .chain(self.metric_labels(self.strip_prefix));
        let labels = labels.map(|(name, value)| (format!("{{{{{name}}}}}"), value));
        own.into_iter()
            .map(|(token, value)| (token.into(), value.into()))
            .chain(labels)
            .collect()
    }

    /// Replaces the tokens in every string value. Keys stay as they are.
    pub(super) fn substitute(&self, value: &mut Value) {
        substitute(value, &self.tokens());
    }
}

fn substitute(value: &mut Value, tokens: &[(String, String)]) {
    match value {
        Value::String(text) => *text = replace(text, tokens),
        Value::Array(items) => items.iter_mut().for_each(|item| substitute(item, tokens)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| substitute(field, tokens)),
        _ => {}
    }
}

/// Scans the text once, so that a value that looks like a token stays text.
fn replace(mut text: &str, tokens: &[(String, String)]) -> String {
    let mut result = String::with_capacity(text.len());
    while let Some(start) = text.find('{') {
        let (before, rest) = text.split_at(start);
        let found = tokens.iter().find(|(token, _)| rest.starts_with(token));
        let (token, value) = found.map_or(("{", "{"), |(token, value)| (token, value));
        result.extend([before, value]);
        text = &rest[token.len()..];
    }
    result + text
}

//! The watched namespaces in which the API server forbids a list, as after their deletion.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

/// Holds the API server's reason for each namespace and path. Clones share one record.
#[derive(Clone, Default)]
pub(super) struct Denials(Arc<Mutex<BTreeMap<String, BTreeMap<String, String>>>>);

impl Denials {
    /// Returns whether this is the namespace's first denial.
    pub(super) fn add(&self, namespace: &str, path: &str, why: &str) -> bool {
        let mut all = self.0.lock();
        let paths = all.entry(namespace.into()).or_default();
        let is_first = paths.is_empty();
        paths.insert(path.into(), why.into());
        is_first
    }

    /// Returns whether this was the namespace's last denial.
    pub(super) fn remove(&self, namespace: &str, path: &str) -> bool {
        let mut all = self.0.lock();
        let paths = all.get_mut(namespace);
        paths.is_some_and(|paths| paths.remove(path).is_some() && paths.is_empty())
    }

    /// The denial of a list of the whole cluster has an empty namespace, and holds for every one.
    pub(super) fn of(&self, namespace: &str) -> Option<String> {
        let all = self.0.lock();
        let paths = all.get(namespace).or_else(|| all.get(""))?;
        paths.values().next().cloned()
    }
}

/// Returns the command that removes the finalizers of our resources in a Kubernetes namespace.
pub(super) fn freeing_command(namespace: &str) -> String {
    format!(
        "for name in $(kubectl get temporal --namespace {namespace} --output name); do \
         kubectl patch $name --namespace {namespace} --type merge \
         --field-manager=temporal-resource-operator --patch 'metadata: {{finalizers: null}}'; done"
    )
}

//! The series of the versions that `autoscaling` sizes.

use std::collections::BTreeMap;

use domain::resource::Key;
use ports::VersionLoad;
use prometheus_client::registry::Registry;

use super::PREFIX;
use super::named::{Gauges, set};

/// Only the first `limit` workers get series.
pub(super) fn registry(loads: &BTreeMap<Key, Vec<VersionLoad>>, limit: usize) -> Registry {
    let mut registry = Registry::with_prefix(PREFIX);
    let mut gauges = |name: &str, help: &str| {
        let family = Gauges::default();
        registry.register(name, help, family.clone());
        family
    };
    let replicas = gauges("worker_desired_replicas", "Pods that autoscaling asks for");
    let backlog = gauges("worker_backlog_tasks", "Tasks that wait for a version");
    let slots = gauges("worker_used_slots", "Slots that a version's workers use");
    for (worker, versions) in loads.iter().take(limit) {
        for load in versions {
            let labels = vec![
                ("resource_namespace", worker.namespace.to_string()),
                ("name", worker.name.to_string()),
                ("build_id", load.id.build_id.clone()),
                ("worker_group", load.id.group.clone().unwrap_or_default()),
            ];
            set(&replicas, &labels, load.desired_replicas.into());
            set(&backlog, &labels, load.backlog as f64);
            set(&slots, &labels, load.used_slots as f64);
        }
    }
    registry
}

//! The series that name a resource. They are made anew at each scrape, so none outlives its resource.

use std::sync::atomic::AtomicU64;

use domain::census::{Entry, Priority, Roll, WorkerSummary};
use jiff::Timestamp;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::PREFIX;

pub(super) type Labels = Vec<(&'static str, String)>;
pub(super) type Gauges = Family<Labels, Gauge<f64, AtomicU64>>;

struct Series {
    not_ready: Gauges,
    deleting: Gauges,
    unreachable: Gauges,
    phase: Gauges,
    ramp: Gauges,
    current_build: Gauges,
    unserved_builds: Gauges,
    old_builds: Gauges,
    oldest_build: Gauges,
    unnamed: Gauges,
}

pub(super) fn registry(roll: &Roll, now: Timestamp) -> Registry {
    let mut registry = Registry::with_prefix(PREFIX);
    let series = Series::register(&mut registry);
    for entry in &roll.named {
        series.add(entry);
        if let Some(worker) = &entry.worker {
            series.add_worker(entry, worker, now);
        }
    }
    for (priority, state) in [
        (Priority::Troubled, "troubled"),
        (Priority::Settled, "settled"),
        (Priority::Dependant, "dependant"),
    ] {
        let count = roll.unnamed.get(&priority).copied().unwrap_or_default();
        set(
            &series.unnamed,
            &vec![("state", state.into())],
            count as f64,
        );
    }
    registry
}

impl Series {
    fn register(registry: &mut Registry) -> Self {
        let mut gauges = |name: &str, help: &str| {
            let family = Gauges::default();
            registry.register(name, help, family.clone());
            family
        };
        Self {
            not_ready: gauges("resource_not_ready", "1 for a resource that is not Ready"),
            deleting: gauges(
                "resource_deleting",
                "1 for a resource that is being deleted",
            ),
            unreachable: gauges(
                "connection_unreachable",
                "1 for a connection that gets no answer",
            ),
            phase: gauges("worker_phase", "1 for the phase of a worker's rollout"),
            ramp: gauges(
                "worker_ramp_ratio",
                "Share of new workflows that a ramp takes",
            ),
            current_build: gauges(
                "worker_current_build_healthy",
                "0 while the current build is down",
            ),
            unserved_builds: gauges(
                "worker_unserved_builds",
                "Old builds whose pinned workflows have no pod",
            ),
            old_builds: gauges(
                "worker_old_builds",
                "Builds that are neither target nor current",
            ),
            oldest_build: gauges(
                "worker_oldest_build_age_seconds",
                "Time since the oldest build stopped taking new work",
            ),
            unnamed: gauges(
                "unnamed_resources",
                "Resources that the limit leaves without series",
            ),
        }
    }

    fn add(&self, entry: &Entry) {
        if let Some(reason) = &entry.not_ready {
            let more = [
                ("reason", reason.clone()),
                ("stalled", entry.stalled.to_string()),
            ];
            set(&self.not_ready, &labels(entry, &more), 1.0);
        }
        if entry.deleting {
            set(&self.deleting, &labels(entry, &[]), 1.0);
        }
        if entry.unreachable {
            set(&self.unreachable, &labels(entry, &[]), 1.0);
        }
    }

    fn add_worker(&self, entry: &Entry, worker: &WorkerSummary, now: Timestamp) {
        let phase = [("phase", worker.phase.to_string())];
        set(&self.phase, &labels(entry, &phase), 1.0);
        let labels = labels(entry, &[]);
        set(&self.ramp, &labels, worker.ramp);
        set(&self.old_builds, &labels, worker.old_builds as f64);
        if let Some(healthy) = worker.current_build_healthy {
            set(&self.current_build, &labels, u8::from(healthy).into());
        }
        let unserved = worker.unserved_builds as f64;
        set(&self.unserved_builds, &labels, unserved);
        if let Some(since) = worker.draining_since {
            let age = now.duration_since(since).as_secs_f64().max(0.0);
            set(&self.oldest_build, &labels, age.floor());
        }
    }
}

/// Prometheus gives every series the operator's own `namespace`, so the resource's has another label.
fn labels(entry: &Entry, more: &[(&'static str, String)]) -> Labels {
    let mut labels = vec![
        ("group", entry.group.to_owned()),
        ("kind", entry.kind.to_owned()),
        ("resource_namespace", entry.key.namespace.to_string()),
        ("name", entry.key.name.to_string()),
    ];
    labels.extend(
        entry
            .outage
            .as_deref()
            .map(|name| ("outage", name.to_owned())),
    );
    labels.extend_from_slice(more);
    labels
}

pub(super) fn set(gauges: &Gauges, labels: &Labels, value: f64) {
    gauges.get_or_create(labels).set(value);
}

#[cfg(test)]
mod tests {
    use domain::census::RolloutPhase;
    use domain::resource::Key;

    use super::*;

    #[test]
    fn a_worker_has_at_most_eight_series() {
        let now = Timestamp::from_second(100).unwrap();
        let entry = Entry {
            group: "g",
            kind: "K",
            key: Key::new("shop", "orders"),
            not_ready: Some("Said \"no\"".into()),
            stalled: false,
            deleting: true,
            unreachable: false,
            outage: Some("temporal".into()),
            worker: Some(WorkerSummary {
                phase: RolloutPhase::Blocked,
                ramp: 0.25,
                current_build_healthy: Some(false),
                unserved_builds: 1,
                old_builds: 2,
                draining_since: Timestamp::from_second(40).ok(),
            }),
        };
        let roll = Roll {
            named: vec![entry],
            unnamed: [(Priority::Settled, 3)].into(),
        };
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry(&roll, now)).unwrap();
        let identity =
            r#"group="g",kind="K",resource_namespace="shop",name="orders",outage="temporal""#;
        let text = text.replace(identity, "ID");
        let lines = text
            .lines()
            .filter_map(|line| line.strip_prefix("temporal_operator_"));
        let mut lines = Vec::from_iter(lines);
        lines.sort_unstable();
        assert_eq!(
            lines,
            [
                "resource_deleting{ID} 1.0",
                r#"resource_not_ready{ID,reason="Said \"no\"",stalled="false"} 1.0"#,
                r#"unnamed_resources{state="dependant"} 0.0"#,
                r#"unnamed_resources{state="settled"} 3.0"#,
                r#"unnamed_resources{state="troubled"} 0.0"#,
                "worker_current_build_healthy{ID} 0.0",
                "worker_old_builds{ID} 2.0",
                "worker_oldest_build_age_seconds{ID} 60.0",
                r#"worker_phase{ID,phase="Blocked"} 1.0"#,
                "worker_ramp_ratio{ID} 0.25",
                "worker_unserved_builds{ID} 1.0",
            ]
        );
    }
}

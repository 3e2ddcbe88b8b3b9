//! Prometheus metrics. Every label takes its values from a fixed set, never from a resource's name.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use domain::reason::Reason;
use domain::resource::{Kind, Status};
use parking_lot::Mutex;
use ports::Telemetry;
use ports::kubernetes::Store;
use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels<const N: usize> = [(&'static str, &'static str); N];
type Census = Box<dyn Fn(&mut BTreeMap<Population, i64>) + Send + Sync>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EncodeLabelSet)]
struct Population {
    kind: &'static str,
    ready: bool,
    reason: String,
    deleting: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Call {
    method: String,
    code: String,
}

pub struct Metrics {
    registry: Registry,
    reconciles: Family<Labels<1>, Counter>,
    errors: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    drift_repairs: Family<Labels<1>, Counter>,
    events: Family<Labels<2>, Counter>,
    calls: Family<Call, Counter>,
    resources: Family<Population, Gauge>,
    leader: Gauge,
    contested_workers: Gauge,
    censuses: Mutex<Vec<Census>>,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("temporal_operator"),
            reconciles: Family::default(),
            errors: Family::default(),
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.002, 4.0, 8))
            }),
            drift_repairs: Family::default(),
            events: Family::default(),
            calls: Family::default(),
            resources: Family::default(),
            leader: Gauge::default(),
            contested_workers: Gauge::default(),
            censuses: Mutex::default(),
        };
        let registry = &mut metrics.registry;
        registry.register(
            "reconciles",
            "Passes over a resource",
            metrics.reconciles.clone(),
        );
        registry.register(
            "reconcile_errors",
            "Passes that failed",
            metrics.errors.clone(),
        );
        registry.register(
            "reconcile_duration_seconds",
            "Time of a pass",
            metrics.durations.clone(),
        );
        registry.register(
            "drift_repairs",
            "Objects put back",
            metrics.drift_repairs.clone(),
        );
        registry.register("events", "Steps reported as Events", metrics.events.clone());
        registry.register("temporal_calls", "Calls to Temporal", metrics.calls.clone());
        registry.register("resources", "Resources by state", metrics.resources.clone());
        registry.register(
            "contested_workers",
            "Workers whose status someone else writes too",
            metrics.contested_workers.clone(),
        );
        registry.register(
            "leader",
            "1 on the replica that acts",
            metrics.leader.clone(),
        );
        metrics
    }
}

impl Metrics {
    /// Counts this store's resources at each scrape.
    pub fn count_resources<K: Kind>(&self, store: Arc<dyn Store<K>>) {
        self.censuses.lock().push(Box::new(move |counts| {
            for resource in store.all() {
                let population = Population {
                    kind: K::KIND,
                    ready: resource.verdict() == domain::condition::Verdict::Ready,
                    reason: resource
                        .status
                        .conditions()
                        .ready_reason()
                        .unwrap_or("")
                        .into(),
                    deleting: resource.meta.deleting,
                };
                *counts.entry(population).or_default() += 1;
            }
        }));
    }

    pub fn started_leading(&self) {
        self.leader.set(1);
    }

    pub(crate) fn call_finished(&self, method: String, code: tonic::Code) {
        self.calls
            .get_or_create(&Call {
                method,
                code: format!("{code:?}"),
            })
            .inc();
    }

    pub(crate) fn event_published(&self, kind: &'static str, reason: Reason) {
        self.events
            .get_or_create(&[("kind", kind), ("reason", reason.as_str())])
            .inc();
    }

    /// Renders all metrics in the OpenMetrics text format.
    pub fn encode(&self) -> String {
        // Held to the end, so that two scrapes do not refill the gauges together.
        let censuses = self.censuses.lock();
        let mut counts = BTreeMap::new();
        censuses.iter().for_each(|census| census(&mut counts));
        self.resources.clear();
        for (population, count) in counts {
            self.resources.get_or_create(&population).set(count);
        }
        let mut text = String::new();
        let _infallible = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}

impl Telemetry for Metrics {
    fn pass_finished(&self, kind: &'static str, took: Duration, failure: Option<Reason>) {
        self.reconciles.get_or_create(&[("kind", kind)]).inc();
        self.durations
            .get_or_create(&[("kind", kind)])
            .observe(took.as_secs_f64());
        if let Some(reason) = failure {
            self.errors
                .get_or_create(&[("kind", kind), ("reason", reason.as_str())])
                .inc();
        }
    }

    fn workers_contested(&self, count: usize) {
        self.contested_workers
            .set(count.try_into().unwrap_or(i64::MAX));
    }

    fn drift_repaired(&self, kind: &'static str) {
        self.drift_repairs.get_or_create(&[("kind", kind)]).inc();
    }
}

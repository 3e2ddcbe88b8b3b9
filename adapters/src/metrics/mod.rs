//! Prometheus metrics. Only those in `named` and `load` have a label that holds a resource's name.

mod load;
mod named;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use domain::census::{Census, Counted};
use domain::reason::Reason;
use domain::resource::{Key, Status};
use parking_lot::Mutex;
use ports::kubernetes::Store;
use ports::{Telemetry, VersionLoad};
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

const PREFIX: &str = "temporal_operator";

type Labels<const N: usize> = [(&'static str, &'static str); N];
type Source = Box<dyn Fn(&mut BTreeMap<Population, i64>, Option<&mut Census>) + Send + Sync>;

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
    sources: Mutex<Vec<Source>>,
    loads: Mutex<BTreeMap<Key, Vec<VersionLoad>>>,
    /// How many resources may have series of their own.
    named_resources: usize,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix(PREFIX),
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
            sources: Mutex::default(),
            loads: Mutex::default(),
            named_resources: 0,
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
    /// Gives up to this many resources series of their own.
    pub fn naming(named_resources: usize) -> Self {
        Self {
            named_resources,
            ..Self::default()
        }
    }

    /// Counts this store's resources at each scrape.
    pub fn count_resources<K: Counted>(&self, store: Arc<dyn Store<K>>) {
        self.sources
            .lock()
            .push(Box::new(move |counts, mut census| {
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
                    if let Some(census) = &mut census {
                        census.add(&resource);
                    }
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
        let sources = self.sources.lock();
        let mut counts = BTreeMap::new();
        let mut census = (self.named_resources > 0).then(Census::default);
        for source in sources.iter() {
            source(&mut counts, census.as_mut());
        }
        self.resources.clear();
        for (population, count) in counts {
            self.resources.get_or_create(&population).set(count);
        }
        let mut page = String::new();
        if let Some(census) = census {
            let named = named::registry(&census.roll(self.named_resources), jiff::Timestamp::now());
            let _infallible = text::encode_registry(&mut page, &named);
            let loads = load::registry(&self.loads.lock(), self.named_resources);
            let _infallible = text::encode_registry(&mut page, &loads);
        }
        let _infallible = text::encode(&mut page, &self.registry);
        page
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

    fn worker_load(&self, worker: &Key, versions: Vec<VersionLoad>) {
        let mut loads = self.loads.lock();
        if versions.is_empty() {
            loads.remove(worker);
        } else {
            loads.insert(worker.clone(), versions);
        }
    }

    fn drift_repaired(&self, kind: &'static str) {
        self.drift_repairs.get_or_create(&[("kind", kind)]).inc();
    }
}

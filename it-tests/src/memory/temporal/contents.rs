//! The work that a namespace in memory holds, behind a visibility store that lags.

use std::time::Duration;

use async_trait::async_trait;
use domain::lifecycle::{Countable, Marker};
use domain::namespace::LiveNamespace;
use ports::temporal::{Contents, Fault, Progress, Result};
use tokio::time::Instant;

use super::{MemoryTemporal, State, fail};
use crate::memory::Effect;

/// How long new work goes uncounted. It is most of the time between the operator's two reads.
pub const VISIBILITY_LAG: Duration = Duration::from_secs(4);

/// A workflow, a standalone activity or a Worker Deployment.
#[derive(Clone, Debug)]
pub struct Work {
    /// The serial number of the work's namespace, so that the work ends with that namespace.
    pub namespace: u64,
    /// The counts that include it.
    pub counts_as: Vec<Countable>,
    pub started: Instant,
}

#[derive(Debug, Default)]
pub struct Workload {
    pub work: Vec<Work>,
    /// A count that the credentials may not ask for.
    pub denied: Option<Countable>,
    /// Each count that was answered, with its time and its namespace.
    pub counts: Vec<(Instant, String, Countable)>,
}

impl State {
    /// Nothing happens if the namespace is absent.
    pub fn start_work(&mut self, namespace: &str, counts_as: Vec<Countable>) {
        let work = self.namespaces.get(namespace).map(|held| Work {
            namespace: held.serial,
            counts_as,
            started: Instant::now(),
        });
        self.workload.work.extend(work);
    }

    fn count(&mut self, namespace: &str, what: &Countable) -> Result<u64> {
        let Some(serial) = self.namespaces.get(namespace).map(|held| held.serial) else {
            return fail(Fault::NotFound, "no such namespace");
        };
        if self.workload.denied.as_ref() == Some(what) {
            return fail(Fault::PermissionDenied, "Request unauthorized.");
        }
        let asked = (Instant::now(), namespace.to_owned(), what.clone());
        self.workload.counts.push(asked);
        let count = if *what == Countable::Schedules {
            let ids = self.schedules.keys();
            ids.filter(|id| id.namespace == namespace).count()
        } else {
            let visible = self.workload.work.iter().filter(|work| {
                work.namespace == serial && work.started.elapsed() >= VISIBILITY_LAG
            });
            visible.filter(|work| work.counts_as.contains(what)).count()
        };
        Ok(count as u64)
    }

    pub fn clear_marker(&mut self, namespace: &str) -> Result<()> {
        let Some(held) = self.namespaces.get_mut(namespace) else {
            return fail(Fault::NotFound, "no such namespace");
        };
        held.live.marker = Marker::default();
        Ok(())
    }
}

#[async_trait]
impl Contents for MemoryTemporal {
    async fn count(&self, namespace: &str, what: &Countable) -> Result<u64> {
        let label = || format!("Temporal: count {what:?} of {namespace}");
        let count = || self.state.lock().count(namespace, what);
        self.process.call_temporal(Effect::Read, label, count).await
    }

    async fn check_attributes_removable(&self) -> Result<()> {
        self.read("read", "the visibility store", |_| ()).await
    }

    async fn clear_marker(&self, live: &LiveNamespace) -> Result<Progress> {
        let clear = |state: &mut State| state.clear_marker(&live.name);
        self.write("clear the marker of", &live.name, clear).await?;
        Ok(Progress::Done)
    }
}

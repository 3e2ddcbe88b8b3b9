//! Keeps track of the workers whose status someone else writes too.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain::resource::{Kind, Meta, Resource};
use domain::workers::contest::{Contest, Ruling};
use parking_lot::Mutex;
use ports::{Clock, Telemetry};

pub struct Contests {
    clock: Arc<dyn Clock>,
    telemetry: Arc<dyn Telemetry>,
    quiet_period: Duration,
    /// The workers are filed by their UID. No other kind has an entry.
    workers: Mutex<HashMap<String, Contest>>,
}

impl Contests {
    pub(super) fn new(
        clock: Arc<dyn Clock>,
        telemetry: Arc<dyn Telemetry>,
        quiet_period: Duration,
    ) -> Self {
        Self {
            clock,
            telemetry,
            quiet_period,
            workers: Mutex::default(),
        }
    }

    /// Takes each change to a cache of workers, and returns whether someone else wrote a status.
    pub(super) fn observe<K: Kind>(
        &self,
        old: Option<&Resource<K>>,
        new: Option<&Resource<K>>,
    ) -> bool {
        let Some(old) = old else { return false };
        let Some(new) = new.filter(|new| new.meta.uid == old.meta.uid) else {
            let gone = self.workers.lock().remove(&old.meta.uid);
            if gone.is_some_and(|contest| contest.is_contested()) {
                self.count();
            }
            return false;
        };
        let (has_new_status, now) = (old.status != new.status, self.clock.now());
        self.update(&new.meta, |contest| {
            contest.observe(&old.meta, &new.meta, has_new_status, now)
        })
    }

    /// A worker's pass asks this before it writes anything.
    pub(super) fn rule(&self, worker: &Meta) -> Ruling {
        let now = self.clock.now();
        self.update(worker, |contest| contest.rule(self.quiet_period, now))
    }

    pub(super) fn is_contested(&self, worker: &Meta) -> bool {
        let workers = self.workers.lock();
        workers.get(&worker.uid).is_some_and(Contest::is_contested)
    }

    /// Runs a write of ours to the resource's status, so that it is not taken for someone else's.
    pub(super) async fn own_write<T, E>(
        &self,
        over: &Meta,
        write: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        if let Some(contest) = self.workers.lock().get_mut(&over.uid) {
            contest.begin_write(over);
        }
        let written = write.await?;
        if let Some(contest) = self.workers.lock().get_mut(&over.uid) {
            contest.end_write();
        }
        Ok(written)
    }

    fn update<T>(&self, worker: &Meta, change: impl FnOnce(&mut Contest) -> T) -> T {
        let mut workers = self.workers.lock();
        let contest = workers.entry(worker.uid.clone()).or_default();
        let was_contested = contest.is_contested();
        let result = change(contest);
        if contest.is_contested() != was_contested {
            drop(workers);
            self.count();
        }
        result
    }

    fn count(&self) {
        let workers = self.workers.lock();
        let contested = workers.values().filter(|contest| contest.is_contested());
        self.telemetry.workers_contested(contested.count());
    }
}

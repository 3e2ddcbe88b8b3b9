//! Counts the workflows that are pinned to old builds, for the status alone. No pass waits for a
//! count: it takes the last one, and the next is made in the background.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use domain::workers::live::VersionId;
use domain::workers::plan::Tally;
use parking_lot::Mutex;
use ports::temporal::Service;
use ports::work::WorkClass;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

/// The rest after each count leaves most of the visibility budget to calls that decide something.
const REST: Duration = Duration::from_secs(1);

/// A count that no pass has asked for in this many of its lifetimes is of a build that has gone.
const FORGOTTEN_AFTER: u32 = 10;

/// The counts of one Temporal namespace. Dropping them ends their tasks.
#[derive(Default)]
pub(crate) struct Counts {
    entries: Mutex<BTreeMap<(String, Tally), Entry>>,
    turn: Arc<tokio::sync::Mutex<()>>,
    tasks: Mutex<JoinSet<()>>,
}

struct Entry {
    asked_at: Instant,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    count: Option<i64>,
    tried_at: Option<Instant>,
    is_queued: bool,
}

impl Counts {
    /// Returns the last count, and starts another if the last try is `max_age` old.
    pub(super) fn last(
        &self,
        service: &Arc<dyn Service>,
        namespace: &str,
        deployment: &str,
        tally: &Tally,
        max_age: Duration,
    ) -> Option<i64> {
        let shared = self.state_of(deployment, tally, max_age);
        let mut state = shared.lock();
        if state.is_queued || state.tried_at.is_some_and(|at| at.elapsed() < max_age) {
            return state.count;
        }
        state.is_queued = true;
        let versions = Vec::from_iter(tally.builds.iter().map(|build_id| VersionId {
            deployment: deployment.into(),
            build_id: build_id.clone(),
        }));
        let (service, namespace) = (service.clone(), namespace.to_owned());
        let (turn, shared) = (self.turn.clone(), shared.clone());
        let mut tasks = self.tasks.lock();
        while tasks.try_join_next().is_some() {}
        // This is the least urgent class.
        tasks.spawn(WorkClass::Create.scope(async move {
            let _turn = turn.lock().await;
            let count = count(&*service, &namespace, &versions).await;
            shared.lock().record(count);
            sleep(REST).await;
        }));
        state.count
    }

    fn state_of(&self, deployment: &str, tally: &Tally, max_age: Duration) -> Arc<Mutex<State>> {
        let (mut entries, now) = (self.entries.lock(), Instant::now());
        let life = max_age.saturating_mul(FORGOTTEN_AFTER);
        let key = (deployment.to_owned(), tally.clone());
        if !entries.contains_key(&key) {
            entries.retain(|_, entry| now - entry.asked_at < life);
        }
        let entry = entries.entry(key).or_insert_with(|| Entry {
            asked_at: now,
            state: Arc::default(),
        });
        entry.asked_at = now;
        entry.state.clone()
    }
}

impl State {
    /// A count that failed leaves the last one standing.
    fn record(&mut self, count: Option<i64>) {
        self.count = count.or(self.count);
        self.tried_at = Some(Instant::now());
        self.is_queued = false;
    }
}

async fn count(service: &dyn Service, namespace: &str, versions: &[VersionId]) -> Option<i64> {
    let workers = service.workers()?;
    let count = workers.count_pinned_workflows(namespace, versions).await;
    count
        .inspect_err(|error| tracing::warn!(%error, "cannot count the workflows of old builds"))
        .ok()
}

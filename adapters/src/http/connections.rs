//! Bounds the connections of one port, so that its callers cannot use up our memory or our files.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

const MOST_CONNECTIONS: usize = 128;

/// A connection has this long for its handshake and its request before it can lose its place.
const GRACE: Duration = Duration::from_millis(250);

/// Holds the time since which a connection has had no request in progress, or `None` during one.
#[derive(Clone)]
pub(super) struct IdleSince(Arc<Mutex<Option<Instant>>>);

impl IdleSince {
    pub(super) fn now() -> Self {
        Self(Arc::new(Mutex::new(Some(Instant::now()))))
    }

    pub(super) async fn during<T>(self, request: impl Future<Output = T>) -> T {
        *self.0.lock() = None;
        let answer = request.await;
        *self.0.lock() = Some(Instant::now());
        answer
    }
}

#[derive(Default)]
pub(super) struct Connections(Vec<(JoinHandle<()>, IdleSince)>);

impl Connections {
    /// Returns once another connection may be served. If none is free, the one that has been idle
    /// longest is closed, so that idle callers cannot keep a probe out.
    pub(super) async fn make_room(&mut self) {
        loop {
            self.0.retain(|(task, _)| !task.is_finished());
            if self.0.len() < MOST_CONNECTIONS {
                return;
            }
            let connections = self.0.iter().enumerate();
            let idle =
                connections.filter_map(|(place, (_, idle))| Some(((*idle.0.lock())?, place)));
            match idle.min() {
                Some((since, place)) if since.elapsed() >= GRACE => {
                    self.0.swap_remove(place).0.abort();
                }
                _ => sleep(GRACE / 5).await,
            }
        }
    }

    pub(super) fn add(&mut self, task: JoinHandle<()>, idle: IdleSince) {
        self.0.push((task, idle));
    }

    pub(super) async fn closed(self) {
        for (task, _) in self.0 {
            let _aborted = task.await;
        }
    }
}

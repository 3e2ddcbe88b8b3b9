//! Gives each team its own bound on concurrent calls, in front of a bound that all teams share.
//!
//! A team's backlog then waits here, and not in the shared line ahead of other teams' calls.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use ports::work::Team;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(crate) struct Shares {
    calls_at_once: usize,
    /// A team's share is kept only while one of its calls runs or waits.
    in_use: Mutex<HashMap<Team, Weak<Semaphore>>>,
}

impl Shares {
    pub(crate) fn new(calls_at_once: usize) -> Self {
        Self {
            calls_at_once,
            in_use: Mutex::default(),
        }
    }

    /// Waits for room in the current team's share, which is held until the result is dropped. That
    /// is never `None`, because nothing closes a share.
    pub(crate) async fn enter(&self) -> Option<OwnedSemaphorePermit> {
        self.share_of(Team::current()).acquire_owned().await.ok()
    }

    fn share_of(&self, team: Team) -> Arc<Semaphore> {
        let mut in_use = self.in_use.lock();
        if let Some(share) = in_use.get(&team).and_then(Weak::upgrade) {
            return share;
        }
        in_use.retain(|_, share| share.strong_count() > 0);
        let share = Arc::new(Semaphore::new(self.calls_at_once));
        in_use.insert(team, Arc::downgrade(&share));
        share
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures::future::join_all;
    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_teams_backlog_is_not_ahead_of_another_teams_call() {
        let (shares, of_all) = (Shares::new(2), Semaphore::new(2));
        let order = Mutex::new(String::new());
        let call = |team: char| {
            let (shares, of_all, order) = (&shares, &of_all, &order);
            Team::new(team.to_string().into()).scope(async move {
                let _share = shares.enter().await;
                let _turn = of_all.acquire().await;
                order.lock().push(team);
                sleep(Duration::from_secs(1)).await;
            })
        };
        join_all("aaaaaab".chars().map(call)).await;
        let position = order.lock().find('b');
        assert!(matches!(position, Some(2 | 3)), "{position:?}");

        let _share = shares.enter().await;
        assert_eq!(shares.in_use.lock().len(), 1, "idle teams are forgotten");
    }
}

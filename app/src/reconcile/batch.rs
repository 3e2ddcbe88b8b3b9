//! Sends the writes of many passes as one call.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use ports::temporal::{Fault, Progress, Result, TemporalError};
use tokio::sync::{Mutex, oneshot};
use tokio::time::Instant;

/// A batch is sent once no item has joined it for this long, and no other item is expected.
const QUIET: Duration = Duration::from_millis(20);
const LONGEST_WAIT_IN_QUIETS: usize = 30;

/// A batch waits this long for an expected item, and then assumes that its pass will not send it.
const EXPECTED_FOR: Duration = Duration::from_secs(2);

type Waiting<Value> = Vec<((String, Value), oneshot::Sender<Result<Progress>>)>;

/// Collects items, each a name and a value, and sends them together.
pub(super) struct Batch<Value> {
    waiting: parking_lot::Mutex<Waiting<Value>>,
    /// The names that the next batch waits for, each with the time when it stops waiting.
    expected: parking_lot::Mutex<HashMap<String, Instant>>,
    /// The names that have been gathered, and whose call has not been answered yet.
    underway: parking_lot::Mutex<HashSet<String>>,
}

impl<Value> Default for Batch<Value> {
    fn default() -> Self {
        Self {
            waiting: parking_lot::Mutex::default(),
            expected: parking_lot::Mutex::default(),
            underway: parking_lot::Mutex::default(),
        }
    }
}

impl<Value: Clone> Batch<Value> {
    /// Makes the next batch wait a while for this name, whose pass must first record its intent.
    pub(super) fn expect(&self, name: &str) {
        let until = Instant::now() + EXPECTED_FOR;
        self.expected.lock().insert(name.into(), until);
    }

    /// A pass that runs out of time leaves its item with the sender. Until that has finished, a
    /// read cannot say that the item will not land.
    pub(super) async fn wait_out(&self, name: &str, turn: &Mutex<()>) {
        if self.underway.lock().contains(name) {
            drop(turn.lock().await);
        }
    }

    /// Returns the result for this item. Whichever caller gets `turn` sends for all who wait.
    /// `send` must be all or nothing.
    pub(super) async fn submit<Sent>(
        &self,
        item: (String, Value),
        turn: &Mutex<()>,
        send: impl Fn(Vec<(String, Value)>) -> Sent,
    ) -> Result<Progress>
    where
        Sent: Future<Output = Result<Progress>>,
    {
        let (reply, mut result) = oneshot::channel();
        self.expected.lock().remove(&item.0);
        self.waiting.lock().push((item, reply));
        let abandoned = || {
            Err(TemporalError::new(
                Fault::Unavailable,
                "The call was abandoned.",
            ))
        };
        let _turn = tokio::select! {
            biased;
            result = &mut result => return result.unwrap_or_else(|_| abandoned()),
            turn = turn.lock() => turn,
        };
        let mut parts = vec![self.gather().await];
        while let Some(mut part) = self.next_part(&mut parts) {
            let outcome = send(part.iter().map(|(item, _)| item.clone()).collect()).await;
            // Halving a refused batch finds the guilty items, and lets the others through.
            if part.len() > 1
                && outcome
                    .as_ref()
                    .is_err_and(|error| error.fault == Fault::Refused)
            {
                parts.extend([part.split_off(part.len() / 2), part]);
                continue;
            }
            for (_, reply) in part {
                let _caller_gave_up = reply.send(outcome.clone());
            }
        }
        result.await.unwrap_or_else(|_| abandoned())
    }

    async fn gather(&self) -> Waiting<Value> {
        for _ in 0..LONGEST_WAIT_IN_QUIETS {
            let before = self.waiting.lock().len();
            tokio::time::sleep(QUIET).await;
            let now = Instant::now();
            let complete = self.expected.lock().values().all(|until| *until <= now);
            if self.waiting.lock().len() == before && complete {
                break;
            }
        }
        self.expected.lock().clear();
        std::mem::take(&mut *self.waiting.lock())
    }

    /// Returns the next part to send, and brings `underway` up to date.
    fn next_part(&self, parts: &mut Vec<Waiting<Value>>) -> Option<Waiting<Value>> {
        // A pass that ran out of time has reported already; its write must not start later.
        for part in parts.iter_mut() {
            part.retain(|(_, reply)| !reply.is_closed());
        }
        parts.retain(|part| !part.is_empty());
        let names = parts.iter().flatten().map(|((name, _), _)| name.clone());
        *self.underway.lock() = names.collect();
        parts.pop()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each item is submitted after as many milliseconds as it says.
    async fn submit_all(items: &[i32], expected: &[i32]) -> (Vec<bool>, Vec<Vec<i32>>) {
        let (batch, turn) = (Batch::default(), Mutex::new(()));
        let accepted = parking_lot::Mutex::new(Vec::new());
        let send = |items: Vec<(String, i32)>| async {
            let items = Vec::from_iter(items.into_iter().map(|(_, item)| item));
            if items.iter().any(|item| *item < 0) {
                return Err(TemporalError::new(Fault::Refused, "negative"));
            }
            accepted.lock().push(items);
            Ok(Progress::Done)
        };
        expected
            .iter()
            .for_each(|item| batch.expect(&item.to_string()));
        let submitted = items.iter().map(async |item| {
            tokio::time::sleep(Duration::from_millis(item.unsigned_abs().into())).await;
            batch.submit((item.to_string(), *item), &turn, send).await
        });
        let results = futures::future::join_all(submitted).await;
        (
            results.iter().map(Result::is_ok).collect(),
            accepted.into_inner(),
        )
    }

    #[tokio::test(start_paused = true)]
    async fn writes_that_arrive_together_go_together() {
        assert_eq!(
            submit_all(&[1, 2, 3], &[]).await,
            (vec![true; 3], vec![vec![1, 2, 3]])
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_batch_waits_for_what_is_expected_but_not_for_ever() {
        let (_, accepted) = submit_all(&[1, 300, 400, 500], &[300]).await;
        assert_eq!(accepted, [vec![1, 300], vec![400], vec![500]]);
        let (_, accepted) = submit_all(&[1, 700, 800], &[9]).await;
        assert_eq!(accepted, [[1], [700], [800]]);
    }

    #[tokio::test(start_paused = true)]
    async fn only_the_guilty_item_fails() {
        let (results, accepted) = submit_all(&[1, 2, -3, 4], &[]).await;
        assert_eq!(results, [true, true, false, true]);
        assert_eq!(accepted.concat(), [1, 2, 4]);
    }

    #[tokio::test(start_paused = true)]
    async fn what_was_expected_long_ago_delays_nothing() {
        let (batch, turn) = (Batch::default(), Mutex::new(()));
        batch.expect("deleted");
        tokio::time::sleep(EXPECTED_FOR).await;
        let started = Instant::now();
        let sent = batch.submit(("new".into(), ()), &turn, async |_| Ok(Progress::Done));
        assert_eq!((sent.await, started.elapsed()), (Ok(Progress::Done), QUIET));
    }

    #[tokio::test(start_paused = true)]
    async fn an_item_whose_pass_gave_up_can_be_waited_out() {
        let (batch, turn) = (Batch::default(), Mutex::new(()));
        let landed = parking_lot::Mutex::new(Vec::new());
        let slowly = |items| async {
            tokio::time::sleep(Duration::from_secs(10)).await;
            *landed.lock() = items;
            Ok(Progress::Done)
        };
        let submit = |name: &str| batch.submit((name.into(), ()), &turn, slowly);
        let impatient = async {
            let gave_up = tokio::time::timeout(Duration::from_secs(1), submit("b"));
            gave_up.await.unwrap_err();
            batch.wait_out("other", &turn).await;
            assert_eq!(landed.lock().len(), 0, "no other name waits");
            batch.wait_out("b", &turn).await;
            assert_eq!(landed.lock().len(), 2);
        };
        assert_eq!(tokio::join!(submit("a"), impatient).0, Ok(Progress::Done));
    }

    #[tokio::test(start_paused = true)]
    async fn a_half_holds_nothing_whose_pass_has_given_up() {
        let (batch, turn) = (Batch::default(), Mutex::new(()));
        let sent = parking_lot::Mutex::new(Vec::new());
        let refuse = |items: Vec<(String, ())>| async {
            sent.lock()
                .push(String::from_iter(items.into_iter().map(|(name, ())| name)));
            tokio::time::sleep(Duration::from_secs(10)).await;
            Err(TemporalError::new(Fault::Refused, "no"))
        };
        let submit = |name: &str| batch.submit((name.into(), ()), &turn, refuse);
        let impatient = tokio::time::timeout(Duration::from_secs(1), submit("b"));
        let (refused, gave_up) = tokio::join!(submit("a"), impatient);
        assert!(refused.is_err() && gave_up.is_err());
        assert_eq!(*sent.lock(), ["ab", "a"]);
    }
}

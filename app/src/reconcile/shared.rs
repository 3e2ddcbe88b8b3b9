//! Lets many passes share one read.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::resync::Round;

/// An answer that may be a whole resync period old. It may prove that nothing needs doing. It
/// never justifies a write or serves as a read-back, so it can only be asked a question.
pub struct Listed<T>(T);

impl<T> Listed<T> {
    pub(crate) fn proves(&self, nothing_to_do: impl FnOnce(&T) -> bool) -> bool {
        nothing_to_do(&self.0)
    }

    pub(crate) fn join<U, Both>(
        self,
        other: Listed<U>,
        join: impl FnOnce(T, U) -> Both,
    ) -> Listed<Both> {
        Listed(join(self.0, other.0))
    }
}

/// Lists objects by name once in each round. A failed list is not repeated: each pass then reads
/// for itself.
pub(crate) struct Listing<T>(Mutex<Option<(Round, Option<ByName<T>>)>>);

type ByName<T> = BTreeMap<String, T>;

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Listing<T> {
    pub(crate) async fn pick(
        &self,
        round: Round,
        list: impl Future<Output = Option<ByName<T>>>,
        name: &str,
    ) -> Option<Listed<T>> {
        let mut held = self.0.lock().await;
        if held
            .as_ref()
            .is_none_or(|(listed_in, _)| *listed_in != round)
        {
            // The old list is freed before the new one arrives.
            *held = None;
            *held = Some((round, list.await));
        }
        held.as_ref()?.1.as_ref()?.get(name).cloned().map(Listed)
    }
}

/// A read waits this long before it starts, so that callers woken together can share it.
const GATHERING: Duration = Duration::from_millis(1);

/// After a read, the next waits this many times as long as it took. A lone caller hardly notices,
/// while a crowd shares a few reads instead of keeping the Service busy with them.
const REST_IN_READS: u32 = 8;
const LONGEST_REST: Duration = Duration::from_secs(1);

/// A read whose callers share an answer whenever that is as good as their own.
pub(crate) struct Reader<T> {
    started: AtomicU64,
    last: Mutex<Option<Answer<T>>>,
}

struct Answer<T> {
    number: u64,
    asked_at: Instant,
    answered_at: Instant,
    value: T,
}

impl<T> Answer<T> {
    fn rested_at(&self) -> Instant {
        self.answered_at + LONGEST_REST.min((self.answered_at - self.asked_at) * REST_IN_READS)
    }
}

impl<T> Default for Reader<T> {
    fn default() -> Self {
        Self {
            started: AtomicU64::new(0),
            last: Mutex::new(None),
        }
    }
}

impl<T: Clone, E: Clone> Reader<Result<T, E>> {
    /// Returns the answer of a read that started after this call did. The failure of a read that
    /// was already running also serves, since two timeouts in a row would use up the pass.
    pub(crate) async fn fresh(&self, read: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        self.no_older_than(Duration::ZERO, read).await
    }

    /// Works as `fresh` does, but also accepts a success from a read that started less than `age` ago.
    pub(crate) async fn no_older_than(
        &self,
        age: Duration,
        read: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let (started_before, called_at) = (self.started.load(Ordering::SeqCst), Instant::now());
        let mut last = self.last.lock().await;
        let serves = |answer: &&Answer<Result<T, E>>| {
            answer.number > started_before
                || match answer.value {
                    Ok(_) => answer.asked_at.elapsed() < age,
                    Err(_) => answer.answered_at > called_at,
                }
        };
        if let Some(answer) = last.as_ref().filter(serves) {
            return answer.value.clone();
        }
        let gathered_at = Instant::now() + GATHERING;
        let rested_at = last.as_ref().map_or(gathered_at, Answer::rested_at);
        tokio::time::sleep_until(gathered_at.max(rested_at)).await;
        let (number, asked_at) = (
            self.started.fetch_add(1, Ordering::SeqCst) + 1,
            Instant::now(),
        );
        let value = read.await;
        *last = Some(Answer {
            number,
            asked_at,
            answered_at: Instant::now(),
            value: value.clone(),
        });
        value
    }
}

/// Reads objects by name, and answers concurrent callers with a single list.
pub(crate) struct Finder<T, E> {
    wanted: parking_lot::Mutex<Vec<Weak<str>>>,
    reader: Reader<Result<Arc<HashMap<String, T>>, E>>,
}

impl<T, E> Default for Finder<T, E> {
    fn default() -> Self {
        Self {
            wanted: parking_lot::Mutex::default(),
            reader: Reader::default(),
        }
    }
}

impl<T: Clone, E: Clone> Finder<T, E> {
    /// Awaits `find` if no other caller is asking, and otherwise `list`, but never both.
    pub(crate) async fn fresh(
        &self,
        name: &str,
        find: impl Future<Output = Result<Option<T>, E>>,
        list: impl Future<Output = Result<Vec<T>, E>>,
        name_of: fn(&T) -> &str,
    ) -> Result<Option<T>, E> {
        // The name counts as wanted from before any read that can serve this call, until it ends.
        let name = Arc::<str>::from(name);
        self.wanted.lock().push(Arc::downgrade(&name));
        let read = async {
            let wanted = self.still_wanted();
            let mut found = match wanted.len() {
                1 => Vec::from_iter(find.await?),
                _ => list.await?,
            };
            found.retain(|item| wanted.contains(name_of(item)));
            let named = found.into_iter().map(|item| (name_of(&item).into(), item));
            Ok(Arc::new(named.collect()))
        };
        Ok(self.reader.fresh(read).await?.get(&*name).cloned())
    }

    fn still_wanted(&self) -> HashSet<Box<str>> {
        let mut wanted = self.wanted.lock();
        wanted.retain(|name| name.strong_count() > 0);
        let names = wanted.iter().filter_map(Weak::upgrade);
        names.map(|name| Box::from(&*name)).collect()
    }
}

/// An unused entry is dropped after this long, which outlasts any retry. Relearning costs a list.
const FORGOTTEN_AFTER: Duration = Duration::from_hours(1);

/// Holds one `T` for each Temporal namespace, with the time of its last use. Namespaces come and
/// go, so adding one drops the entries that are idle.
pub(crate) struct PerNamespace<T>(parking_lot::Mutex<HashMap<String, (Arc<T>, Instant)>>);

impl<T> Default for PerNamespace<T> {
    fn default() -> Self {
        Self(parking_lot::Mutex::default())
    }
}

impl<T: Default> PerNamespace<T> {
    pub(crate) fn of(&self, namespace: &str) -> Arc<T> {
        let (mut all, now) = (self.0.lock(), Instant::now());
        if let Some((held, used_at)) = all.get_mut(namespace) {
            *used_at = now;
            return held.clone();
        }
        all.retain(|_, (held, used_at)| {
            Arc::strong_count(held) > 1 || now - *used_at < FORGOTTEN_AFTER
        });
        let new = Arc::<T>::default();
        all.insert(namespace.to_owned(), (new.clone(), now));
        new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_fresh_read_never_takes_the_answer_that_was_already_in_flight() {
        let (reader, reads) = (Reader::<Result<u64, ()>>::default(), AtomicU64::new(0));
        let read = || async {
            let number = reads.fetch_add(1, Ordering::SeqCst) + 1;
            tokio::time::sleep(Duration::from_millis(10)).await;
            Ok(number)
        };
        let after = async |millis| {
            tokio::time::sleep(Duration::from_millis(millis)).await;
            reader.fresh(read()).await
        };
        let answers = futures::future::join_all([0, 0, 5, 8, 30].map(after)).await;
        assert_eq!(
            answers,
            [1, 1, 2, 2, 2].map(Ok),
            "the last joins in the rest"
        );
        assert_eq!(
            reader.no_older_than(Duration::from_secs(1), read()).await,
            Ok(2)
        );
        assert_eq!(reader.fresh(read()).await, Ok(3));
    }

    #[tokio::test(start_paused = true)]
    async fn a_crowd_shares_one_list_and_a_lone_caller_asks_by_name() {
        let (finder, calls) = (Finder::<&str, ()>::default(), Mutex::new(Vec::new()));
        let ask = async |name| {
            let find = async {
                calls.lock().await.push(name);
                Ok(Some(name))
            };
            let list = async {
                calls.lock().await.push("all");
                Ok(vec!["a", "b", "c"])
            };
            finder.fresh(name, find, list, |item| item).await.unwrap()
        };
        let crowd = futures::future::join_all(["b", "absent", "a"].map(ask)).await;
        assert_eq!(crowd, [Some("b"), None, Some("a")]);
        assert_eq!(ask("c").await, Some("c"));
        assert_eq!(calls.into_inner(), ["all", "c"]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_failure_serves_all_who_waited_for_it_and_nobody_later() {
        let (reader, reads) = (Reader::<Result<(), u64>>::default(), AtomicU64::new(0));
        let after = async |seconds| {
            tokio::time::sleep(Duration::from_secs(seconds)).await;
            let hang = async {
                tokio::time::sleep(Duration::from_secs(15)).await;
                Err(reads.fetch_add(1, Ordering::SeqCst) + 1)
            };
            reader.fresh(hang).await
        };
        let answers = futures::future::join_all([0, 1, 14, 16].map(after)).await;
        assert_eq!(answers, [1, 1, 1, 2].map(Err));
    }

    #[tokio::test(start_paused = true)]
    async fn only_an_idle_namespace_that_nobody_holds_is_forgotten() {
        let (all, minutes) = (PerNamespace::<()>::default(), Duration::from_mins);
        let held = all.of("held");
        let [idle, used] = ["idle", "used"].map(|name| Arc::downgrade(&all.of(name)));
        tokio::time::sleep(minutes(40)).await;
        all.of("used");
        tokio::time::sleep(minutes(40)).await;
        all.of("new");
        assert_eq!((idle.strong_count(), used.strong_count()), (0, 1));
        assert!(Arc::ptr_eq(&held, &all.of("held")));
    }
}

//! Keeps the calls to each Temporal namespace within a rate that adapts to its refusals.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use ports::work::WorkClass;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

/// This is a fifth of Temporal's default limit, which the namespace's own application shares.
pub const VISIBILITY_CALLS_PER_SECOND: u16 = 2;

/// Temporal allows a namespace 50 descriptions of Worker Deployments and their versions a second.
/// 200 autoscaled workers need 40 for their polls, and about 3 for their health.
const DESCRIPTIONS_PER_SECOND: f64 = 45.0;
const OTHER_CALLS_PER_SECOND: f64 = 200.0;

/// A refusal halves the rate, down to this, and each call that passes multiplies it by `RECOVERY`.
/// So under a steady limit, about one call in 35 is refused.
const LOWEST_RATE: f64 = 0.25;
const RECOVERY: f64 = 1.02;

/// After a rest, this many calls go at once, which is about what one pass needs.
const BURST: f64 = 4.0;

/// One turn in this many goes to the call that has waited longest, so that no class starves.
const FAIR_TURN: u64 = 5;

/// A budget that nobody has used for this long starts again at its full rate.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(60);

/// Names one of the limits that Temporal keeps for each namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Limit {
    Visibility,
    Descriptions,
    Other,
}

impl Limit {
    /// Returns `None` for a call that counts against a limit of the whole Service.
    fn of(method: &str) -> Option<Self> {
        match method {
            "register_namespace" | "update_namespace" | "delete_namespace" => None,
            "add_search_attributes" | "remove_search_attributes" => None,
            "list_schedules" | "list_worker_deployments" | "list_workers" => Some(Self::Visibility),
            "list_workflow_executions" => Some(Self::Visibility),
            count if count.starts_with("count_") => Some(Self::Visibility),
            describe if describe.starts_with("describe_worker_deployment") => {
                Some(Self::Descriptions)
            }
            _ => Some(Self::Other),
        }
    }
}

/// The budgets of all namespaces. Connections to one address share them, as they share its limits.
pub struct Budgets {
    visibility_rate: f64,
    all: Mutex<HashMap<(String, String, Limit), Arc<Budget>>>,
}

impl Default for Budgets {
    fn default() -> Self {
        Self::new(VISIBILITY_CALLS_PER_SECOND)
    }
}

impl Budgets {
    pub fn new(visibility_calls_per_second: u16) -> Self {
        Self {
            visibility_rate: visibility_calls_per_second.max(1).into(),
            all: Mutex::default(),
        }
    }

    /// Returns the budget that this call draws on, if it is made on behalf of one namespace.
    pub(crate) fn of(&self, address: &str, namespace: &str, method: &str) -> Option<Arc<Budget>> {
        if namespace.is_empty() {
            return None;
        }
        let limit = Limit::of(method)?;
        let key = (address.to_lowercase(), namespace.to_owned(), limit);
        let is_in_use = |budget: &Arc<Budget>| {
            Arc::strong_count(budget) > 1
                || budget.state.lock().counted_at.elapsed() < FORGOTTEN_AFTER
        };
        let mut all = self.all.lock();
        if let Some(budget) = all.get(&key).filter(|budget| is_in_use(budget)) {
            return Some(budget.clone());
        }
        all.retain(|_, budget| is_in_use(budget));
        let budget = Arc::new(Budget::new(match limit {
            Limit::Visibility => self.visibility_rate,
            Limit::Descriptions => DESCRIPTIONS_PER_SECOND,
            Limit::Other => OTHER_CALLS_PER_SECOND,
        }));
        all.insert(key, budget.clone());
        Some(budget)
    }
}

/// A token bucket whose callers are served by their class of work.
pub(crate) struct Budget {
    full_rate: f64,
    state: Mutex<State>,
    line_moved: Notify,
}

struct State {
    /// The calls that may start in a second.
    rate: f64,
    tokens: f64,
    counted_at: Instant,
    /// The waiting calls, by the order of their arrival.
    line: BTreeMap<u64, WorkClass>,
    arrivals: u64,
    turns: u64,
    /// The number of the last turn that was given before the rate was last cut.
    cut_after: u64,
}

/// The right to send one call.
#[derive(Clone, Copy)]
pub(crate) struct Turn(u64);

/// A call's place in the line, which it leaves when it is served or abandoned.
struct Place<'a> {
    budget: &'a Budget,
    number: u64,
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.budget.state.lock().line.remove(&self.number);
        self.budget.line_moved.notify_waiters();
    }
}

impl Budget {
    fn new(full_rate: f64) -> Self {
        let state = State {
            rate: full_rate,
            tokens: BURST,
            counted_at: Instant::now(),
            line: BTreeMap::new(),
            arrivals: 0,
            turns: 0,
            cut_after: 0,
        };
        Self {
            full_rate,
            state: Mutex::new(state),
            line_moved: Notify::new(),
        }
    }

    pub(crate) async fn turn(&self) -> Turn {
        let place = Place {
            budget: self,
            number: self.state.lock().join(WorkClass::current()),
        };
        loop {
            let line_moved = self.line_moved.notified();
            let taken = self.state.lock().take(place.number);
            match taken {
                Ok(turn) => return turn,
                Err(Some(token_at)) => drop(timeout_at(token_at, line_moved).await),
                Err(None) => line_moved.await,
            }
        }
    }

    pub(crate) fn note_success(&self) {
        let mut state = self.state.lock();
        state.rate = self.full_rate.min(state.rate * RECOVERY);
    }

    /// Calls that were under way together cut the rate only once.
    pub(crate) fn note_refusal(&self, Turn(number): Turn) {
        let mut state = self.state.lock();
        if number > state.cut_after {
            state.cut_after = state.turns;
            state.rate = LOWEST_RATE.max(state.rate / 2.0);
        }
        state.tokens = 0.0;
        state.counted_at = Instant::now();
    }
}

impl State {
    fn join(&mut self, class: WorkClass) -> u64 {
        self.arrivals += 1;
        self.line.insert(self.arrivals, class);
        self.arrivals
    }

    /// Fails with the time of the next token, or with `None` if another call gets that first.
    fn take(&mut self, number: u64) -> Result<Turn, Option<Instant>> {
        let next = if (self.turns + 1).is_multiple_of(FAIR_TURN) {
            self.line.first_key_value()
        } else {
            self.line.iter().min_by_key(|(_, class)| **class)
        };
        if next.is_none_or(|(next, _)| *next != number) {
            return Err(None);
        }
        let now = Instant::now();
        let earned = (now - self.counted_at).as_secs_f64() * self.rate;
        self.tokens = BURST.min(self.tokens + earned);
        self.counted_at = now;
        if self.tokens < 1.0 {
            let wait = Duration::from_secs_f64((1.0 - self.tokens) / self.rate);
            return Err(Some(now + wait.max(Duration::from_millis(1))));
        }
        self.tokens -= 1.0;
        self.turns += 1;
        Ok(Turn(self.turns))
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;
    use tokio::time::{sleep, timeout};

    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    /// Keeps 32 callers busy for a minute against a server that allows `limit` calls a second, with
    /// a burst of twice that. Returns how many calls passed, and how many were refused.
    async fn press(budget: &Budget, limit: f64) -> (u32, u32) {
        let server = Mutex::new((2.0 * limit, Instant::now()));
        let counts = Mutex::new((0, 0));
        let admits = || {
            let (tokens, at) = &mut *server.lock();
            *tokens = (2.0 * limit).min(*tokens + at.elapsed().as_secs_f64() * limit);
            *at = Instant::now();
            let is_admitted = *tokens >= 1.0;
            *tokens -= f64::from(u8::from(is_admitted));
            is_admitted
        };
        let caller = async |_| {
            loop {
                let turn = budget.turn().await;
                sleep(Duration::from_millis(10)).await;
                if admits() {
                    budget.note_success();
                    counts.lock().0 += 1;
                } else {
                    budget.note_refusal(turn);
                    counts.lock().1 += 1;
                }
            }
        };
        let _never_ends = timeout(MINUTE, join_all((0..32).map(caller))).await;
        counts.into_inner()
    }

    #[tokio::test(start_paused = true)]
    async fn it_slows_down_to_a_limit_and_recovers_when_that_is_lifted() {
        let budget = Budget::new(DESCRIPTIONS_PER_SECOND);
        let (passed, refused) = press(&budget, 2.0).await;
        assert!(
            passed > 90 && refused * 10 < passed + refused,
            "{passed} passed and {refused} were refused"
        );
        press(&budget, 50.0).await;
        let (passed, refused) = press(&budget, 50.0).await;
        assert!((2_600..=2_710).contains(&passed), "{passed}");
        assert_eq!(refused, 0);
    }

    #[tokio::test(start_paused = true)]
    async fn urgent_calls_go_first_and_the_others_still_get_turns() {
        let (budget, order) = (Budget::new(1.0), Mutex::new(String::new()));
        budget.note_refusal(Turn(0));
        let call = |(class, letter): (WorkClass, char)| {
            let (budget, order) = (&budget, &order);
            class.scope(async move {
                budget.turn().await;
                order.lock().push(letter);
            })
        };
        let bulk = [(WorkClass::Resync, 'r'); 3].into_iter();
        join_all(bulk.chain([(WorkClass::Deadline, 'D'); 6]).map(call)).await;
        assert_eq!(*order.lock(), "DDDDrDDrr");
    }

    #[tokio::test(start_paused = true)]
    async fn an_abandoned_call_holds_up_nobody() {
        let budget = Budget::new(1.0);
        budget.note_refusal(Turn(0));
        let impatient = timeout(Duration::from_millis(1), budget.turn());
        let (gave_up, served) = tokio::join!(impatient, timeout(MINUTE, budget.turn()));
        assert!(gave_up.is_err() && served.is_ok());
    }

    #[tokio::test(start_paused = true)]
    async fn visibility_calls_have_a_small_budget_of_their_own_in_each_namespace() {
        let budgets = Budgets::default();
        let seconds_for_24 = async |namespace, method| {
            let started = Instant::now();
            for _ in 0..24 {
                budgets.of("a:1", namespace, method).unwrap().turn().await;
            }
            started.elapsed().as_secs()
        };
        let seconds = tokio::join!(
            seconds_for_24("orders", "count_workflow_executions"),
            seconds_for_24("billing", "list_schedules"),
            seconds_for_24("orders", "describe_schedule"),
        );
        assert_eq!(seconds, (10, 10, 0));
        sleep(FORGOTTEN_AFTER).await;
        budgets.of("a:1", "new", "describe_schedule");
        assert_eq!(budgets.all.lock().len(), 1);
    }
}

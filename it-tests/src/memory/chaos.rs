//! Numbers every port call of a run, and decides what goes wrong with it.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

/// How long a stale read stays stale.
const LAG: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    CrashBefore,
    CrashAfter,
    /// The call takes effect, and the caller is told that it failed.
    LostReply,
    /// The call fails, and takes no effect.
    Error,
    /// The answer arrives late, when the world may have moved on, and so do all watch events.
    StaleRead,
}

impl Mishap {
    pub const ALL: [Self; 5] = [
        Self::CrashBefore,
        Self::CrashAfter,
        Self::LostReply,
        Self::Error,
        Self::StaleRead,
    ];
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Plan {
    #[default]
    Calm,
    /// This mishap happens once, at the call with this number.
    Once(usize, Mishap),
    /// A random mishap happens at one call in this many.
    OneIn(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Read,
    Write,
}

/// A failure that was made up. Whether the call took effect is not told.
#[derive(Debug)]
pub struct Injected;

pub struct Chaos {
    state: Mutex<State>,
    /// Signalled when the operator's process is to die.
    pub crashed: Notify,
    after_write: Mutex<Option<Arc<dyn Fn() + Send + Sync>>>,
    delay: Mutex<Option<Delay>>,
}

type Delay = Box<dyn Fn(&str) -> Duration + Send + Sync>;

pub struct State {
    pub plan: Plan,
    pub calls: usize,
    /// The calls that changed something, or would have on a real server.
    pub writes: usize,
    pub journal: Vec<(Duration, String)>,
    pub(super) incarnation: usize,
    pub(super) watches_lag_until: Instant,
    random: fastrand::Rng,
    started: Instant,
}

impl Chaos {
    pub fn new(seed: u64, plan: Plan) -> Arc<Self> {
        let state = State {
            plan,
            calls: 0,
            writes: 0,
            journal: Vec::new(),
            incarnation: 0,
            watches_lag_until: Instant::now(),
            random: fastrand::Rng::with_seed(seed),
            started: Instant::now(),
        };
        Arc::new(Self {
            state: Mutex::new(state),
            crashed: Notify::new(),
            after_write: Mutex::default(),
            delay: Mutex::default(),
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn elapsed(&self) -> Duration {
        self.state().started.elapsed()
    }

    pub fn note(&self, line: String) {
        let at = self.elapsed();
        self.state().journal.push((at, line));
    }

    /// `hook` runs after each write, before anything else can happen.
    pub fn after_each_write(&self, hook: impl Fn() + Send + Sync + 'static) {
        *self.after_write.lock() = Some(Arc::new(hook));
    }

    /// `hook` is given the label of each call as it starts, and says how much longer it takes.
    pub fn delay_calls(&self, hook: impl Fn(&str) -> Duration + Send + Sync + 'static) {
        *self.delay.lock() = Some(Box::new(hook));
    }

    /// No watch delivers an event for this long.
    pub fn silence_watches(&self, time: Duration) {
        self.state().watches_lag_until = Instant::now() + time;
    }

    pub(super) async fn call<T, E>(
        &self,
        incarnation: usize,
        effect: Effect,
        label: impl Fn() -> String,
        perform: impl FnOnce() -> Result<T, E>,
    ) -> Result<Result<T, E>, Injected> {
        let latency = self.state().random.u64(1..5);
        let delay = self.delay.lock().as_ref().map(|hook| hook(&label()));
        sleep(Duration::from_millis(latency) + delay.unwrap_or_default()).await;
        if self.state().incarnation != incarnation {
            return std::future::pending().await;
        }
        let mishap = self.state().next_mishap();
        if let Some(mishap) = mishap {
            self.note(format!("{mishap:?} at {}", label()));
        }
        match mishap {
            Some(Mishap::CrashBefore) => return self.crash().await,
            Some(Mishap::Error) => return Err(Injected),
            Some(Mishap::StaleRead) => self.state().watches_lag_until = Instant::now() + LAG,
            _ => {}
        }
        let result = perform();
        if effect == Effect::Write {
            self.note(format!(
                "{}{}",
                label(),
                if result.is_ok() { "" } else { ": not done" }
            ));
            self.state().writes += usize::from(result.is_ok());
            let hook = self.after_write.lock().clone();
            hook.iter().for_each(|hook| hook());
        }
        match mishap {
            Some(Mishap::CrashAfter) => return self.crash().await,
            Some(Mishap::LostReply) => return Err(Injected),
            Some(Mishap::StaleRead) => sleep(LAG / 2).await,
            _ => {}
        }
        Ok(result)
    }

    /// Ends the operator's process, which is then started again.
    pub fn kill(&self) {
        self.state().incarnation += 1;
        self.crashed.notify_one();
    }

    async fn crash<T>(&self) -> T {
        self.kill();
        std::future::pending().await
    }
}

impl State {
    fn next_mishap(&mut self) -> Option<Mishap> {
        self.calls += 1;
        match self.plan {
            Plan::Calm => None,
            Plan::Once(number, mishap) => (number == self.calls).then_some(mishap),
            Plan::OneIn(odds) if self.random.u32(..odds) == 0 => self.random.choice(Mishap::ALL),
            Plan::OneIn(_) => None,
        }
    }
}

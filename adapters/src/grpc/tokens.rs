//! Keeps a channel's OAuth 2 token, and renews it before it expires.

use std::time::Duration;

use domain::connection::Sensitive;
use parking_lot::Mutex;
use ports::temporal::{Result, TemporalError};
use tokio::time::Instant;

use super::token_server::{Issued, TokenServer};

/// A token whose server names no lifetime is taken to last this long.
const ASSUMED_LIFETIME: Duration = Duration::from_mins(5);
const LONGEST_LIFETIME: Duration = Duration::from_hours(24);

/// After a failure the token server is left alone for this long, however many calls need it.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);

/// Temporal denies a revoked token and a missing right in the same words. So a denial replaces
/// only a token of this age, and the age doubles each time, lest a missing right use up a quota.
const FIRST_AGE_TO_DOUBT: Duration = Duration::from_secs(2);

pub(super) struct Tokens {
    server: TokenServer,
    state: Mutex<State>,
    /// One caller at a time asks the server.
    turn: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    held: Option<Held>,
    failure: Option<(TemporalError, Instant)>,
    /// Denials have replaced this many tokens in a row.
    doubts: u32,
}

struct Held {
    token: Sensitive,
    asked_at: Instant,
    lifetime: Duration,
    is_doubted: bool,
}

impl Held {
    fn is_due(&self) -> bool {
        self.is_doubted || self.asked_at.elapsed() > self.lifetime * 2 / 3
    }
}

impl State {
    fn unexpired(&self) -> Option<Sensitive> {
        let held = self.held.as_ref()?;
        (held.asked_at.elapsed() < held.lifetime).then(|| held.token.clone())
    }

    /// Returns `None` if the server should be asked.
    fn answer(&self) -> Option<Result<Sensitive>> {
        match (&self.held, &self.failure) {
            (Some(held), _) if !held.is_due() => Some(Ok(held.token.clone())),
            (_, Some((error, at))) if at.elapsed() < PAUSE_AFTER_FAILURE => {
                Some(self.unexpired().ok_or_else(|| error.clone()))
            }
            _ => None,
        }
    }

    fn record(&mut self, issued: Result<Issued>, asked_at: Instant) -> Result<Sensitive> {
        let Issued { token, lifetime } = match issued {
            Ok(issued) => issued,
            Err(error) => {
                tracing::warn!(%error, "cannot get a token");
                self.failure = Some((error.clone(), Instant::now()));
                return self.unexpired().ok_or(error);
            }
        };
        let was_doubted = self.held.as_ref().is_some_and(|old| old.is_doubted);
        self.doubts = if was_doubted { self.doubts + 1 } else { 0 };
        self.failure = None;
        let lifetime = lifetime.filter(|lifetime| !lifetime.is_zero());
        self.held = Some(Held {
            token: token.clone(),
            asked_at,
            lifetime: lifetime.unwrap_or(ASSUMED_LIFETIME).min(LONGEST_LIFETIME),
            is_doubted: false,
        });
        Ok(token)
    }

    fn doubt(&mut self, denied: &Sensitive) -> bool {
        let age_to_doubt = FIRST_AGE_TO_DOUBT * 2_u32.saturating_pow(self.doubts);
        self.held.as_mut().is_some_and(|held| {
            let is_replaced = held.token != *denied;
            held.is_doubted |= !is_replaced && held.asked_at.elapsed() > age_to_doubt;
            is_replaced || held.is_doubted
        })
    }
}

impl Tokens {
    pub(super) fn new(server: TokenServer) -> Self {
        Self {
            server,
            state: Mutex::default(),
            turn: tokio::sync::Mutex::default(),
        }
    }

    /// The old token serves until it expires, while a renewal is under way or keeps failing.
    pub(super) async fn current(&self) -> Result<Sensitive> {
        let usable = {
            let state = self.state.lock();
            let is_doubted = state.held.as_ref().is_some_and(|held| held.is_doubted);
            state.unexpired().filter(|_| !is_doubted)
        };
        let _turn = match (self.turn.try_lock(), usable) {
            (Ok(turn), _) => turn,
            (Err(_), Some(token)) => return Ok(token),
            (Err(_), None) => self.turn.lock().await,
        };
        if let Some(answer) = self.state.lock().answer() {
            return answer;
        }
        let asked_at = Instant::now();
        let issued = self.server.issue().await;
        self.state.lock().record(issued, asked_at)
    }

    /// Notes that Temporal denied this token, and returns whether another is worth a try.
    pub(super) fn doubt(&self, denied: &Sensitive) -> bool {
        self.state.lock().doubt(denied)
    }
}

#[cfg(test)]
mod tests {
    use ports::temporal::Fault;

    use super::*;

    fn issue(state: &mut State, token: &str, age: u64) -> Sensitive {
        let issued = Issued {
            token: Sensitive::new(token),
            lifetime: Some(Duration::from_secs(30)),
        };
        let asked_at = Instant::now() - Duration::from_secs(age);
        state.record(Ok(issued), asked_at).unwrap()
    }

    #[test]
    fn a_token_is_renewed_early_and_outlasts_a_failed_renewal() {
        let mut state = State::default();
        let down = TemporalError::new(Fault::Unavailable, "down");
        let token = issue(&mut state, "a", 0);
        assert_eq!(state.answer(), Some(Ok(token.clone())));
        issue(&mut state, "a", 21);
        assert_eq!(state.answer(), None);
        assert_eq!(state.record(Err(down.clone()), Instant::now()), Ok(token));
        issue(&mut state, "a", 31);
        assert!(state.record(Err(down.clone()), Instant::now()).is_err());
        assert_eq!(state.answer(), Some(Err(down)));
    }

    #[test]
    fn denials_replace_tokens_ever_more_slowly() {
        let mut state = State::default();
        let first = issue(&mut state, "a", 9);
        assert!(state.doubt(&first));
        for (token, age) in [("b", 5), ("c", 9)] {
            let token = issue(&mut state, token, age);
            assert!(state.doubt(&token));
        }
        let last = issue(&mut state, "d", 9);
        assert!(!state.doubt(&last));
        assert!(
            state.doubt(&first),
            "a call with an old token may try again"
        );
    }
}

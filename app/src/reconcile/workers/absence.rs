//! Warns of a connection that stays missing. One that is applied along with its worker may arrive
//! a moment after it, which is worth no Warning.

use std::time::Duration;

use domain::event::Event;
use domain::reason::Reason;
use tokio::time::Instant;

use crate::reconcile::runtime::Halt;

const GRACE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) enum ConnectionAbsence {
    #[default]
    None,
    Since(Instant),
    Warned,
}

impl ConnectionAbsence {
    /// Takes note of how a pass ended, and returns the Warning if it has become due.
    pub(super) fn note(&mut self, halt: Option<&Halt>) -> Option<Event> {
        let problem = match halt {
            Some(Halt::Problem(problem)) if problem.reason == Reason::ConnectionNotFound => problem,
            // The pass may not have got as far as the connection.
            Some(Halt::Kubernetes(_)) => return None,
            _ => {
                *self = Self::None;
                return None;
            }
        };
        match self {
            Self::None => *self = Self::Since(Instant::now()),
            Self::Since(since) if since.elapsed() >= GRACE => {
                *self = Self::Warned;
                return Some(Event::warning(problem.reason, problem.message.clone()));
            }
            Self::Since(_) | Self::Warned => {}
        }
        None
    }

    pub(super) fn until_warning(&self) -> Option<Duration> {
        match self {
            Self::Since(since) => Some(GRACE.saturating_sub(since.elapsed())),
            Self::None | Self::Warned => None,
        }
    }
}

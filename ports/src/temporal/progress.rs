//! How far a write has come when its call returns.

use std::time::Duration;

/// Only Temporal Cloud ever leaves a write pending.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Done,
    Pending {
        /// The operation that carries the write out. It is `None` if the write has not started,
        /// because the Service is still busy with an earlier one.
        operation: Option<String>,
        check_after: Duration,
    },
}

impl Progress {
    pub fn operation(&self) -> Option<&str> {
        match self {
            Self::Done => None,
            Self::Pending { operation, .. } => operation.as_deref(),
        }
    }

    /// Whether the write is done, or will go on without being sent again.
    pub fn has_started(&self) -> bool {
        *self == Self::Done || self.operation().is_some()
    }
}

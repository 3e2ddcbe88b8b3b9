//! How a call to Temporal fails.

use std::fmt::{self, Display};

use domain::reason::Reason;

/// The message holds no credential, and no text that changes from one try to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct TemporalError {
    pub fault: Fault,
    pub message: String,
}

/// The class of a failure, from which the caller decides what to do next.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The settings cannot be used, so nothing was dialled.
    Misconfigured,
    /// No connection could be made, or it broke.
    Unreachable,
    /// The Service is busy, unwell or silent. Try again later.
    Unavailable,
    Unauthenticated,
    PermissionDenied,
    /// The object, or a namespace or search attribute that it needs, is confirmed to be absent.
    NotFound,
    AlreadyExists,
    /// The object changed since it was read. Read it again.
    Stale,
    /// The Service will not take this request as things stand.
    Refused,
    /// This Service can never carry out the request, or not without harm to others.
    Unsupported,
    /// The feature is switched off, for the Service or the namespace, or the server is too old for
    /// it. The reason says which.
    SwitchedOff(Reason),
    /// The namespace is active on another cluster. The same call may pass after a failover.
    Passive,
}

impl TemporalError {
    /// Whether another call would fare no better now.
    pub fn is_outage(&self) -> bool {
        matches!(self.fault, Fault::Unavailable | Fault::Unreachable)
    }

    pub fn new(fault: Fault, message: impl Into<String>) -> Self {
        Self {
            fault,
            message: message.into(),
        }
    }

    /// Whether the Service objects to the request itself, rather than to something that is missing,
    /// taken or down for now.
    pub fn is_rejection(&self) -> bool {
        matches!(
            self.fault,
            Fault::Refused | Fault::Unsupported | Fault::PermissionDenied
        )
    }

    /// Whether the write certainly did not happen, and would fare no better if sent again now.
    pub fn is_refusal(&self) -> bool {
        match self.fault {
            Fault::Misconfigured
            | Fault::Unauthenticated
            | Fault::PermissionDenied
            | Fault::NotFound
            | Fault::AlreadyExists
            | Fault::Refused
            | Fault::Unsupported
            | Fault::SwitchedOff(_) => true,
            Fault::Unreachable | Fault::Unavailable | Fault::Stale | Fault::Passive => false,
        }
    }
}

impl Display for TemporalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for TemporalError {}

pub type Result<T> = std::result::Result<T, TemporalError>;

//! Why a pass ended as it did. One reason feeds the condition, the Event and the metric label.

use std::fmt::{self, Display};
use std::time::Duration;

use crate::condition::Finding;

/// A kind's own reasons stand beside its rules. `docs/troubleshooting.md` must explain each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reason(&'static str);

impl Reason {
    pub const CONNECTED: Self = Reason::new("Connected");
    pub const CREATED: Self = Reason::new("Created");
    pub const ADOPTED: Self = Reason::new("Adopted");
    pub const UPDATED: Self = Reason::new("Updated");
    pub const RECONCILED: Self = Reason::new("Reconciled");
    pub const PAUSED: Self = Reason::new("Paused");
    pub const RESTORING: Self = Reason::new("Restoring");
    pub const DELETED: Self = Reason::new("Deleted");
    pub const LEFT_IN_PLACE: Self = Reason::new("LeftInPlace");

    pub const INVALID_SPEC: Self = Reason::new("InvalidSpec");
    pub const INVALID_CONFIGURATION: Self = Reason::new("InvalidConfiguration");
    pub const CONNECTION_FAILED: Self = Reason::new("ConnectionFailed");
    pub const HEALTH_CHECK_FAILED: Self = Reason::new("HealthCheckFailed");
    pub const UNAUTHENTICATED: Self = Reason::new("Unauthenticated");
    pub const CONNECTION_NOT_FOUND: Self = Reason::new("ConnectionNotFound");
    pub const CONNECTION_NOT_READY: Self = Reason::new("ConnectionNotReady");
    pub const NAMESPACE_NOT_FOUND: Self = Reason::new("NamespaceNotFound");
    pub const NAMESPACE_NOT_READY: Self = Reason::new("NamespaceNotReady");
    pub const DESCRIBE_FAILED: Self = Reason::new("DescribeFailed");
    pub const CREATE_FAILED: Self = Reason::new("CreateFailed");
    pub const UPDATE_FAILED: Self = Reason::new("UpdateFailed");
    pub const DELETE_FAILED: Self = Reason::new("DeleteFailed");
    pub const CONFLICT: Self = Reason::new("Conflict");
    pub const OPERATION_PENDING: Self = Reason::new("OperationPending");
    pub const OWNERSHIP_CONFLICT: Self = Reason::new("OwnershipConflict");
    pub const OWNERSHIP_UNVERIFIED: Self = Reason::new("OwnershipUnverified");
    pub const WAITING_FOR_DEPENDANTS: Self = Reason::new("WaitingForDependants");
    pub const SERVICE_CHANGED: Self = Reason::new("ServiceChanged");

    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    pub const fn as_str(self) -> &'static str {
        self.0
    }

    /// Waiting is part of normal work: it is neither an error nor worth a warning.
    pub fn is_waiting(self) -> bool {
        [
            Self::CONNECTION_NOT_FOUND,
            Self::CONNECTION_NOT_READY,
            Self::NAMESPACE_NOT_FOUND,
            Self::NAMESPACE_NOT_READY,
            Self::OPERATION_PENDING,
            Self::PAUSED,
            crate::workers::pool::WAITING_FOR_PODS,
            crate::workers::template::PARENT_NOT_FOUND,
            Self::RESTORING,
            Self::WAITING_FOR_DEPENDANTS,
        ]
        .contains(&self)
            || crate::workers::reason::IN_PROGRESS.contains(&self)
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// When to look at a resource again. A change to it or to a dependency always comes first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    /// Soon, then less and less often.
    Backoff,
    /// With the rest of its Connection's resources.
    Resync,
    After(Duration),
    OnChange,
}

/// Why a resource is not Ready. The message names the cause and the remedy, and holds no text
/// that changes from one try to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub reason: Reason,
    pub message: String,
    pub retry: Retry,
}

impl Problem {
    /// One that may pass by itself.
    pub fn passing(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            retry: Retry::Backoff,
        }
    }

    /// One that lasts until someone changes Temporal or another resource.
    pub fn lasting(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            retry: Retry::Resync,
        }
    }

    /// One that only an edit of this resource can end.
    pub fn until_changed(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            retry: Retry::OnChange,
        }
    }

    pub fn finding(&self) -> Finding {
        Finding::failure(self.reason, self.message.clone())
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.reason, self.message)
    }
}

impl std::error::Error for Problem {}

//! Cloud answers a write with an operation, and carries out one at a time on each object.

use std::time::Duration;

use domain::connection::cloud::{CHECK_AFTER, Phase};
use ports::temporal::{Fault, Progress, Result, TemporalError};
use proto::cloud::cloudservice::v1::GetAsyncOperationRequest;
use proto::cloud::operation::v1::AsyncOperation;
use proto::cloud::operation::v1::async_operation::State;
use proto::cloud::resource::v1::ResourceState;

use super::{Cloud, Ops};
use crate::grpc::{call, optional};

/// The polling interval that Cloud asks for is kept within these bounds.
const SOONEST: Duration = Duration::from_millis(100);
const LATEST: Duration = Duration::from_secs(60);

const NO_REASON: &str = "it gives no reason";

/// An object's version and phase, which decide whether it can be written to.
pub(super) struct Revision {
    pub version: String,
    pub phase: Phase,
    pub operation: String,
}

/// Cloud carries out a request once for each ID. So a resend keeps its ID, and no other write has it.
pub(super) fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Returns `None` for an object that has been deleted.
pub(super) fn phase(state: i32) -> Option<Phase> {
    Some(match ResourceState::try_from(state) {
        Ok(ResourceState::Deleted) => return None,
        Ok(ResourceState::Active) => Phase::Active,
        Ok(ResourceState::Activating) => Phase::Activating,
        Ok(ResourceState::Updating) => Phase::Updating,
        Ok(ResourceState::Deleting) => Phase::Deleting,
        Ok(ResourceState::UpdateFailed) => Phase::UpdateFailed(NO_REASON.into()),
        Ok(other) => Phase::Halted(other.as_str_name().replace("RESOURCE_STATE_", "")),
        Err(_) => Phase::Halted(format!("in state {state}")),
    })
}

pub(super) fn outcome(operation: Option<AsyncOperation>) -> Result<Progress> {
    let operation = operation.unwrap_or_default();
    let ended = match operation.state() {
        State::Fulfilled => return Ok(Progress::Done),
        State::Failed => "failed",
        State::Cancelled => "was cancelled",
        State::Rejected => "was rejected",
        State::Unspecified | State::Pending | State::InProgress => {
            let asked = operation
                .check_duration
                .and_then(|pace| Duration::try_from(pace).ok());
            return Ok(Progress::Pending {
                operation: Some(operation.id).filter(|id| !id.is_empty()),
                check_after: asked.unwrap_or(CHECK_AFTER).clamp(SOONEST, LATEST),
            });
        }
    };
    let reason = failure_reason(&operation);
    Err(TemporalError::new(
        Fault::Refused,
        format!("Temporal Cloud's operation {ended}: {reason}."),
    ))
}

pub(super) fn failure_reason(operation: &AsyncOperation) -> &str {
    match operation.failure_reason.trim_end_matches(['.', ' ', '\n']) {
        "" => NO_REASON,
        reason => reason,
    }
}

/// Returns the outcome of a write, as far as its reply tells.
pub(super) fn started(reply: Result<Option<AsyncOperation>>) -> Result<Progress> {
    match reply {
        Err(error)
            if error.fault == Fault::Refused && error.message.contains("nothing to change") =>
        {
            Ok(Progress::Done)
        }
        other => outcome(other?),
    }
}

pub(super) fn stale() -> TemporalError {
    TemporalError::new(
        Fault::Stale,
        "It changed in Temporal Cloud since it was read.",
    )
}

impl Cloud {
    pub(super) async fn operation(&self, id: &str) -> Result<Option<AsyncOperation>> {
        let request = GetAsyncOperationRequest {
            async_operation_id: id.into(),
        };
        Ok(call!(self.channel, Ops::get_async_operation, "", request)
            .await?
            .async_operation)
    }

    /// Returns `Pending` while the object is busy, without the operation, which is another write's.
    pub(super) async fn running_write_at(&self, revision: &Revision) -> Result<Progress> {
        let busy = |check_after| Progress::Pending {
            operation: None,
            check_after,
        };
        // The object may go on naming an operation that has ended.
        if !revision.operation.is_empty()
            && let Some(operation) = optional(self.operation(&revision.operation).await)?
            && let Ok(Progress::Pending { check_after, .. }) = outcome(operation)
        {
            return Ok(busy(check_after));
        }
        Ok(match revision.phase {
            Phase::Active | Phase::UpdateFailed(_) | Phase::Halted(_) => Progress::Done,
            Phase::Activating | Phase::Updating | Phase::Deleting => busy(CHECK_AFTER),
        })
    }

    /// Works as `started` does, for a write that carried `version`. Cloud does not document how it
    /// refuses a stale version or a busy object, so `reread` tells those from refused content.
    pub(super) async fn started_at(
        &self,
        version: &str,
        reply: Result<Option<AsyncOperation>>,
        reread: impl Future<Output = Result<Option<Revision>>>,
    ) -> Result<Progress> {
        let refused = reply.is_err();
        let error = match started(reply) {
            Err(error) if refused && matches!(error.fault, Fault::Refused | Fault::Stale) => error,
            other => return other,
        };
        let Some(now) = reread.await? else {
            return Err(TemporalError {
                fault: Fault::NotFound,
                ..error
            });
        };
        if let busy @ Progress::Pending { .. } = self.running_write_at(&now).await? {
            return Ok(busy);
        }
        Err(if now.version == version {
            error
        } else {
            stale()
        })
    }
}

//! What keeps a namespace that exists from doing its work, and what that means for its dependants.

use super::{Namespace, NamespaceDetails};
use crate::condition::{ConditionUpdate, READY, Verdict};
use crate::lifecycle::Verb;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Resource;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub deprecated: bool,
    pub replication: Replication,
}

/// The part that the Connection's cluster has in a namespace. `active` names the active cluster.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Replication {
    #[default]
    Active,
    Passive {
        active: String,
    },
    /// The namespace is on several clusters, and the credentials may not read this one's name.
    Unknown {
        active: String,
    },
}

impl Replication {
    pub const REMEDY: &str = "Point the connection at the active cluster, fail the namespace over \
        to this one, or give this one the redirection policy all-apis-forwarding.";
}

impl Standing {
    pub fn check_not_deprecated(&self, name: &str) -> Result<(), Problem> {
        if !self.deprecated {
            return Ok(());
        }
        let message = format!(
            "The Temporal namespace {name:?} is deprecated, so no new workflow can start in it. \
             Temporal cannot undo that. Move to another namespace."
        );
        Err(Problem::persistent(Reason::NamespaceDeprecated, message))
    }

    /// A passive cluster that forwards its calls works, so this only explains what has failed.
    pub fn explain_failure(&self, name: &str) -> Option<Problem> {
        let cause = match &self.replication {
            Replication::Active => return None,
            Replication::Passive { active } => {
                format!("is passive on this cluster, and active on {active:?}")
            }
            Replication::Unknown { active } => format!(
                "seems passive on this cluster, whose name the credentials may not read. It is \
                 active on {active:?}"
            ),
        };
        let remedy = Replication::REMEDY;
        let message = format!("The Temporal namespace {name:?} {cause}. {remedy}");
        Some(Problem::transient(Reason::NamespacePassive, message))
    }
}

pub(super) fn remark(details: &NamespaceDetails) -> Option<ConditionUpdate> {
    if let Some(active) = details.active_cluster.as_ref().filter(|_| details.passive) {
        let message = format!(
            "The namespace matches the spec. It is passive on this cluster and active on \
             {active:?}, so schedules and workers work here only if this cluster forwards calls."
        );
        return Some(ConditionUpdate::success(Reason::NamespacePassive, message));
    }
    let why = details.failed_update.as_ref()?;
    let message = format!(
        "The namespace matches the spec, and serves. Temporal Cloud reports it as UPDATE_FAILED: {why}."
    );
    Some(ConditionUpdate::success(Reason::Reconciled, message))
}

impl Resource<Namespace> {
    /// Returns whether the resources in the namespace may go on.
    pub fn verdict_for_dependants(&self) -> Verdict {
        match self.verdict() {
            Verdict::NotReady if self.serves_despite_update() || self.fails_only_in_archival() => {
                Verdict::Ready
            }
            verdict => verdict,
        }
    }

    /// A namespace on Cloud serves as before while an update of it runs, and after one has failed.
    pub(super) fn serves_despite_update(&self) -> bool {
        let (status, conditions) = (&self.status, &self.status.conditions);
        let is_on_cloud = status.details.namespace_id.is_some();
        let is_updating = conditions.has_ready_reason(Reason::OperationPending)
            && (status.operation.as_ref()).is_some_and(|running| running.action == Verb::Update);
        is_on_cloud && (is_updating || conditions.has_ready_reason(Reason::UpdateFailed))
    }

    /// Fails if the namespace is deprecated, which its dependants then report as their own reason.
    pub fn check_not_deprecated(&self) -> Result<(), Problem> {
        match self.status.conditions.get(READY) {
            Some(ready) if ready.reason == Reason::NamespaceDeprecated.as_str() => Err(
                Problem::persistent(Reason::NamespaceDeprecated, &ready.message),
            ),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_blamed_on_replication_only_as_far_as_that_is_known() {
        let blame = |replication| {
            let standing = Standing {
                deprecated: false,
                replication,
            };
            standing.explain_failure("orders").map(|it| it.message)
        };
        assert_eq!(blame(Replication::Active), None);
        let known = blame(Replication::Passive { active: "b".into() }).unwrap();
        assert!(known.contains(r#"is passive on this cluster, and active on "b""#));
        let guessed = blame(Replication::Unknown { active: "b".into() }).unwrap();
        assert!(guessed.contains("seems passive"));
    }
}

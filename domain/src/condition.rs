//! Standard Kubernetes conditions.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::cut;
use crate::reason::Reason;

pub const READY: &str = "Ready";
pub(crate) const RECONCILING: &str = "Reconciling";
pub(crate) const STALLED: &str = "Stalled";

/// A message is cut to this many characters, as a server's error may not fit a status or an Event.
const LONGEST_MESSAGE: usize = 4096;

/// One aspect of the resource's state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// Which aspect this is.
    #[serde(rename = "type")]
    pub kind: String,
    /// Whether it holds.
    pub status: Truth,
    /// Why, in one word.
    pub reason: String,
    /// Why, for a person.
    pub message: String,
    /// The generation of the spec that this describes.
    #[serde(default)]
    pub observed_generation: i64,
    /// When `status` last changed.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub last_transition_time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Truth {
    True,
    False,
    Unknown,
}

/// What one pass found, about to be recorded as a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct ConditionUpdate {
    pub holds: bool,
    pub reason: Reason,
    pub message: String,
    /// What the resource declares was refused, and would be again. The reason cannot always say so:
    /// `CreateFailed` stands for an outage too.
    pub rejected: bool,
}

impl ConditionUpdate {
    pub fn success(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            holds: true,
            reason,
            message: message.into(),
            rejected: false,
        }
    }

    pub fn failure(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            holds: false,
            reason,
            message: message.into(),
            rejected: false,
        }
    }

    /// Whether the update reports a failure, rather than a success or a normal wait.
    pub fn is_failure(&self) -> bool {
        !self.holds && !self.reason.is_waiting()
    }

    /// Whether only a person can end it: the reason says so, or what the spec declares was rejected.
    pub(crate) fn stalls(&self) -> bool {
        self.rejected || self.reason.stalls()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Ready,
    NotReady,
    /// No pass has finished for this generation yet.
    Awaited,
}

/// The state of the resource, by aspect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
pub struct Conditions(Vec<Condition>);

impl Conditions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, kind: &str) -> Option<&Condition> {
        self.0.iter().find(|condition| condition.kind == kind)
    }

    pub fn ready_reason(&self) -> Option<&str> {
        self.get(READY).map(|ready| ready.reason.as_str())
    }

    pub fn has_ready_reason(&self, reason: Reason) -> bool {
        self.ready_reason() == Some(reason.as_str())
    }

    pub(crate) fn verdict(&self, generation: i64) -> Verdict {
        match self
            .get(READY)
            .filter(|ready| ready.observed_generation == generation)
        {
            Some(ready) if ready.status == Truth::True => Verdict::Ready,
            Some(_) => Verdict::NotReady,
            None => Verdict::Awaited,
        }
    }

    /// Recording the same update again changes nothing, so it costs no write.
    pub(crate) fn set(
        &mut self,
        kind: &str,
        update: &ConditionUpdate,
        generation: i64,
        now: Timestamp,
    ) {
        let status = if update.holds {
            Truth::True
        } else {
            Truth::False
        };
        let unchanged = self.get(kind).filter(|old| old.status == status);
        let condition = Condition {
            kind: kind.to_owned(),
            status,
            reason: update.reason.as_str().to_owned(),
            message: cut(&update.message, LONGEST_MESSAGE).into(),
            observed_generation: generation,
            last_transition_time: unchanged.map_or(to_second(now), |old| old.last_transition_time),
        };
        match self.0.iter_mut().find(|old| old.kind == kind) {
            Some(old) => *old = condition,
            None => self.0.push(condition),
        }
    }

    /// Sets `Ready`, and while that is false either `Stalled` or `Reconciling`.
    pub(crate) fn set_readiness(
        &mut self,
        ready: &ConditionUpdate,
        generation: i64,
        now: Timestamp,
    ) {
        self.set(READY, ready, generation, now);
        let stalled = ready.stalls();
        let holding = ConditionUpdate::success(ready.reason, &ready.message);
        for (kind, applies) in [(STALLED, stalled), (RECONCILING, !stalled)] {
            if applies && !ready.holds {
                self.set(kind, &holding, generation, now);
            } else {
                self.remove(kind);
            }
        }
    }

    pub(crate) fn remove(&mut self, kind: &str) {
        self.0.retain(|condition| condition.kind != kind);
    }
}

/// Kubernetes stores whole seconds, so a finer time would never compare equal to its record.
pub(crate) fn to_second(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn the_time_moves_only_when_the_status_does() {
        let mut conditions = Conditions::default();
        conditions.set(
            READY,
            &ConditionUpdate::success(Reason::Created, "a"),
            1,
            at(1),
        );
        conditions.set(
            READY,
            &ConditionUpdate::success(Reason::Reconciled, "b"),
            2,
            at(2),
        );
        assert_eq!(conditions.get(READY).unwrap().last_transition_time, at(1));
        conditions.set(
            READY,
            &ConditionUpdate::failure(Reason::Conflict, "c"),
            2,
            at(3),
        );
        assert_eq!(conditions.get(READY).unwrap().last_transition_time, at(3));
    }

    #[test]
    fn a_verdict_holds_for_its_generation_only() {
        let mut conditions = Conditions::default();
        assert_eq!(conditions.verdict(1), Verdict::Awaited);
        conditions.set(
            READY,
            &ConditionUpdate::success(Reason::Created, ""),
            1,
            at(1),
        );
        assert_eq!(conditions.verdict(1), Verdict::Ready);
        assert_eq!(conditions.verdict(2), Verdict::Awaited);
    }

    #[test]
    fn a_status_stores_its_conditions_and_omits_an_empty_list() {
        let mut status = crate::namespace::NamespaceStatus::default();
        assert_eq!(serde_json::json!(status), serde_json::json!({}));
        status.conditions.set(
            READY,
            &ConditionUpdate::success(Reason::Created, ""),
            1,
            at(1),
        );
        assert_eq!(
            serde_json::json!(status)["conditions"][0]["reason"],
            "Created"
        );
    }
}

//! Schedule: one schedule of a namespace.
//!
//! Temporal rewrites what it is sent, so both a spec and a live schedule are reduced to what they
//! mean, and only that is compared.

mod adoption;
mod annotations;
mod calendar;
mod coding;
mod cron;
mod declared;
mod exclusion;
mod field;
mod firing;
mod interval;
mod payload;
mod record;
mod restore;
mod retry;
mod run_limit;
pub mod spec;
mod status;
mod timing;
mod unreadable;
mod workflow;

use std::time::Duration;

use jiff::Timestamp;

pub(crate) use self::annotations::UNREADABLE_FIELDS;
pub use self::calendar::Calendar;
pub use self::coding::Coding;
use self::declared::DeclaredFields;
use self::field::{Flaw, at, note, span, unless_default};
pub use self::payload::{AttributeValue, AttributeValues, Memo, Payload};
pub use self::retry::RetryPolicy;
pub use self::run_limit::RunLimit;
use self::spec::{ActionSpec, PoliciesSpec, StateSpec};
pub use self::spec::{Overlap, ScheduleSpec};
pub use self::status::ScheduleDetails;
pub use self::timing::Timing;
pub use self::workflow::Workflow;
use crate::condition::ConditionUpdate;
use crate::duration::{self, DAY};
use crate::lifecycle::{
    self, Changes, Common, Creation, Decision, Evidence, Managed, Marker, Missing, ObjectId,
    ObjectStatus, Placement,
};
use crate::namespace::RESERVED_PREFIX;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Kind, Lookup, Meta, Resource};
pub use crate::schedule::interval::Interval;
use crate::search_attribute::Attributes;

/// Temporal gives this window to a schedule that is created without one.
pub const DEFAULT_CATCHUP_WINDOW: Duration = DAY.saturating_mul(365);
const SHORTEST_CATCHUP_WINDOW: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct Schedule;

pub(crate) type ScheduleStatus = ObjectStatus<ScheduleDetails>;

/// A field that is `None` is unmanaged.
#[derive(Clone, Debug, PartialEq)]
pub struct DesiredSchedule {
    pub id: ObjectId,
    pub timing: Timing,
    pub workflow: Workflow,
    pub overlap: Overlap,
    pub catchup_window: Option<Duration>,
    pub pause_on_failure: bool,
    pub paused: Option<bool>,
    pub notes: Option<String>,
    pub remaining_actions: Option<i64>,
    /// `Some(None)` declares that there is none.
    pub retry_policy: Option<Option<RetryPolicy>>,
    pub memo: Option<Memo>,
    pub attributes: Option<AttributeValues>,
    pub marker: Marker,
    /// Only a restore sets these, and only a create sends them.
    pub extras: Extras,
    pub declared: DeclaredFields,
    /// This command prints the manifest of the schedule as it is.
    pub export_command: String,
    /// This says how to resume the schedule, should it be restored paused.
    pub resume_advice: String,
}

/// What a schedule can have that a manifest may omit and the status can keep.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// This is `None` if the schedule has no run limit.
    pub remaining_actions: Option<i64>,
    /// The retry policy, the versioning override and the like, as the adapter encodes them. They
    /// hold no payload, and are empty if none is set.
    pub settings: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveSchedule {
    pub timing: Timing,
    /// This is empty if the schedule has an action that this release does not know.
    pub workflow: Workflow,
    /// This is `None` if the schedule has a policy that this release does not know.
    pub overlap: Option<Overlap>,
    pub catchup_window: Duration,
    pub pause_on_failure: bool,
    pub paused: bool,
    pub notes: String,
    pub retry_policy: Option<RetryPolicy>,
    /// This and `was_seen` come from the status.
    pub run_limit: Option<RunLimit>,
    pub was_seen: bool,
    /// The server is asked this only if the memo differs from the spec's.
    pub memo_can_change: bool,
    /// The owner marker's keys are left out of the memo.
    pub memo: Memo,
    pub attributes: AttributeValues,
    pub marker: Marker,
    pub coding: Coding,
    pub extras: Extras,
    /// Whether its workflow is started with headers, which are payloads.
    pub has_headers: bool,
    /// Whether `extras.settings` holds more than a retry policy.
    pub has_undeclarable_settings: bool,
    /// Whether it has fields that this release does not know.
    pub has_unknown_fields: bool,
    /// The next few runs after `read_at`, in order.
    pub upcoming: Vec<Timestamp>,
    pub read_at: Timestamp,
    /// An update must carry this conflict token.
    pub version: Vec<u8>,
    /// The schedule as the server encoded it, so that an update can keep what we do not know.
    pub encoded: Vec<u8>,
}

impl DesiredSchedule {
    fn from_spec(spec: &ScheduleSpec, placement: &Placement) -> Result<Self, Flaw> {
        let mut memo_keys = spec.memo.iter().flat_map(|memo| memo.keys());
        if memo_keys.any(|key| key.starts_with(RESERVED_PREFIX)) {
            let cause =
                format!("keys that start with {RESERVED_PREFIX} are reserved for owner markers");
            return Err(at("memo", cause));
        }
        let policies = spec.policies.clone().unwrap_or_default();
        let state = spec.state.clone().unwrap_or_default();
        if spec.notes.is_some() && state.notes.is_some() && spec.notes != state.notes {
            return Err(at(
                "notes",
                "it differs from state.notes; remove one of them",
            ));
        }
        let retry_policy = spec.action.workflow.retry_policy.as_ref();
        let memo = spec
            .memo
            .as_ref()
            .map(|memo| payload::read_memo("memo", memo));
        let attributes = spec
            .search_attributes
            .as_deref()
            .map(payload::read_own_attributes);
        let timing = Timing::from_spec(&spec.schedule)?;
        exclusion::check(&spec.schedule.exclude_calendars, &timing)?;
        Ok(Self {
            id: ObjectId::of::<Schedule>(
                &spec.schedule_id,
                placement.temporal_namespace.as_deref(),
            ),
            timing,
            workflow: Workflow::from_spec(&spec.action.workflow, &spec.schedule_id)?,
            overlap: policies.overlap.unwrap_or_default(),
            catchup_window: span(
                "policies.catchupWindow",
                &policies.catchup_window,
                SHORTEST_CATCHUP_WINDOW,
            )?,
            pause_on_failure: policies.pause_on_failure.unwrap_or_default(),
            paused: state.paused,
            notes: state.notes.or_else(|| spec.notes.clone()),
            remaining_actions: state.remaining_actions,
            retry_policy: retry_policy.map(RetryPolicy::from_spec).transpose()?,
            memo: memo.transpose()?,
            attributes: attributes.transpose()?,
            marker: placement.marker.clone(),
            extras: Extras::default(),
            declared: DeclaredFields::of(spec),
            export_command: adoption::export_command(placement),
            resume_advice: record::resume_advice(placement),
        })
    }

    /// Returns what an update of `live` must lead to. That keeps unreadable payloads, and the
    /// pause of a restore.
    pub fn over(&self, live: &LiveSchedule) -> Self {
        let mut wanted = self.clone();
        wanted
            .workflow
            .keep_unreadable(&live.stored_workflow(), &self.declared);
        restore::respect_pause(&mut wanted, live);
        wanted.remaining_actions = self
            .remaining_actions
            .filter(|count| live.needs_limit(*count));
        wanted
            .retry_policy
            .take_if(|policy| *policy == live.retry_policy);
        wanted
    }

    fn differences(&self, live: &LiveSchedule) -> Changes {
        let mut changes = Changes::default();
        self.timing.compare(&live.timing, &mut changes);
        self.workflow.compare(
            &live.workflow_beside(&self.workflow),
            &self.id.name,
            &mut changes,
        );
        let overlap = Some(self.overlap);
        note(&mut changes, "policies.overlap", live.overlap, overlap);
        let window = self.catchup_window.map(duration::format);
        let live_window = duration::format(live.catchup_window);
        changes.compare("policies.catchupWindow", live_window, window);
        let pauses = Some(self.pause_on_failure);
        changes.compare("policies.pauseOnFailure", live.pause_on_failure, pauses);
        changes.compare("state.paused", live.paused, self.paused);
        changes.compare("state.notes", &live.notes, self.notes.as_ref());
        let left = live.extras.remaining_actions.map(|count| count.to_string());
        let limit = self.remaining_actions.map(|count| count.to_string());
        changes.compare("state.remainingActions", left.unwrap_or_default(), limit);
        changes.compare(
            "action.workflow.retryPolicy",
            RetryPolicy::describe(live.retry_policy.as_ref()),
            (self.retry_policy.as_ref()).map(|policy| RetryPolicy::describe(policy.as_ref())),
        );
        changes.0.extend(memo_changes(self.memo.as_ref(), live).0);
        if let Some(wanted) = &self.attributes {
            payload::compare_attributes(&mut changes, "searchAttributes", &live.attributes, wanted);
        }
        changes
    }
}

impl LiveSchedule {
    pub fn memo_differs_from(&self, spec: &ScheduleSpec) -> bool {
        let read = |memo| payload::read_memo("memo", memo).ok();
        !memo_changes(spec.memo.as_ref().and_then(read).as_ref(), self).is_empty()
    }

    /// Returns this schedule's spec, without its references. The pause is left out, so that
    /// it stays with whoever is on call. The error says what a manifest cannot hold.
    pub fn to_spec(&self, id: &str, registered: &Attributes) -> Result<ScheduleSpec, String> {
        let mut workflow = (self.workflow.to_spec(id, registered))
            .map_err(|part| format!("a manifest cannot hold its workflow's {part}"))?;
        workflow.retry_policy = self.retry_policy.as_ref().map(RetryPolicy::to_spec);
        let state = StateSpec {
            remaining_actions: self.extras.remaining_actions,
            ..StateSpec::default()
        };
        let policies = PoliciesSpec {
            overlap: self.overlap.and_then(unless_default),
            catchup_window: (self.catchup_window != DEFAULT_CATCHUP_WINDOW)
                .then(|| duration::format(self.catchup_window)),
            pause_on_failure: self.pause_on_failure.then_some(true),
        };
        Ok(ScheduleSpec {
            schedule_id: id.to_owned(),
            schedule: self.timing.to_spec(),
            action: ActionSpec { workflow },
            policies: unless_default(policies),
            state: unless_default(state),
            memo: payload::write_memo(&self.memo).and_then(unless_default),
            search_attributes: payload::write_own_attributes(&self.attributes, registered)
                .and_then(unless_default),
            ..ScheduleSpec::default()
        })
    }
}

impl Kind for Schedule {
    const KIND: &'static str = "Schedule";
    const PLURAL: &'static str = "schedules";
    type Spec = ScheduleSpec;
    type Status = ScheduleStatus;

    fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
        lifecycle::lookups(resource)
    }
}

impl Managed for Schedule {
    const FINALIZER: &'static str = "temporal.simonemms.com/schedule";
    const NOUN: &'static str = "schedule";
    const TAKEN: Reason = Reason::ScheduleTaken;
    const LIVES_IN_NAMESPACE: bool = true;
    const DETAILS_OUTLIVE_OBJECT: bool = true;
    type Details = ScheduleDetails;
    type Desired = DesiredSchedule;
    type Live = LiveSchedule;

    fn common(spec: &ScheduleSpec) -> Common<'_> {
        Common {
            connection: &spec.connection_ref,
            namespace: spec
                .namespace_ref
                .as_ref()
                .map(|parent| parent.name.as_str()),
            temporal_namespace: spec.temporal_namespace.as_deref(),
            deletion_policy: spec.deletion_policy,
        }
    }

    fn object_name<'a>(_: &'a Meta, spec: &'a ScheduleSpec) -> &'a str {
        &spec.schedule_id
    }

    fn validate(spec: &ScheduleSpec) -> Result<(), Problem> {
        Self::desire(spec, &Placement::default()).map(drop)
    }

    fn desire(spec: &ScheduleSpec, placement: &Placement) -> Result<DesiredSchedule, Problem> {
        DesiredSchedule::from_spec(spec, placement)
            .map_err(|Flaw(message)| Problem::until_changed(Reason::InvalidSchedule, message))
    }

    fn compare(desired: &DesiredSchedule, live: &LiveSchedule) -> Result<Changes, Problem> {
        unreadable::check_comparable(desired, live)?;
        check_memo(desired, live)?;
        let changes = desired.over(live).differences(live);
        if changes.is_empty() {
            restore::check_not_held(desired, live)?;
        }
        Ok(changes)
    }

    fn evidence(_: &ScheduleSpec, live: &LiveSchedule) -> Evidence {
        Evidence::Marker(live.marker.clone())
    }

    /// A memo may be fixed at creation. An omitted one is unmanaged, and so agrees with any.
    fn immutable_fields_agree(earlier: &ScheduleSpec, later: &ScheduleSpec) -> bool {
        let read = |spec: &ScheduleSpec| {
            payload::read_memo("memo", &spec.memo.clone().unwrap_or_default()).ok()
        };
        later.memo.is_none() || read(earlier) == read(later)
    }

    fn details(live: &LiveSchedule) -> ScheduleDetails {
        ScheduleDetails::of(live)
    }

    fn presumed_details(applied: &ScheduleSpec) -> ScheduleDetails {
        let desired = Self::desire(applied, &Placement::default()).ok();
        let declared = desired.and_then(|desired| desired.remaining_actions);
        ScheduleDetails {
            run_limit: declared.map(RunLimit::settled),
            ..ScheduleDetails::default()
        }
    }

    fn note_decision(
        desired: &DesiredSchedule,
        live: &LiveSchedule,
        decision: &Decision,
        details: &mut ScheduleDetails,
    ) {
        // A status that shows the schedule and no limit means that the spec had none. So the first
        // pass to show the schedule records the limit, even if it may write nothing.
        let is_first_shown = !live.was_seen && details.paused.is_some();
        if is_first_shown || !matches!(decision, Decision::Refuse(_)) {
            details.run_limit =
                (desired.remaining_actions).map(|count| RunLimit::next(count, live));
        }
    }

    /// An old server answers success, and drops the memo.
    fn explain_unapplied(changes: &Changes) -> Option<Problem> {
        let is_memo = changes
            .0
            .iter()
            .all(|change| change.field.starts_with("memo"));
        is_memo.then(|| memo_immutable(changes))
    }

    fn check_adoptable(desired: &DesiredSchedule, live: &LiveSchedule) -> Result<(), Problem> {
        // An unreadable payload is reported first, as the other refusal's remedy cannot print it.
        unreadable::check_comparable(desired, live)?;
        adoption::check(desired, live)
    }

    fn decide_creation(
        desired: &DesiredSchedule,
        missing: Missing<ScheduleDetails>,
    ) -> Result<Creation<DesiredSchedule>, Problem> {
        restore::decide_creation(desired, missing)
    }

    fn remark(desired: &DesiredSchedule, details: &ScheduleDetails) -> Option<ConditionUpdate> {
        details.remark(desired)
    }

    fn marker_advice(_: &str, _: &lifecycle::Claim, _: &ScheduleDetails) -> Option<String> {
        let advice = "Temporal cannot change a schedule's memo, so another resource adopts it only \
                      under the ownerScope that it was created with. Otherwise delete the schedule \
                      in Temporal, and that resource creates it again.";
        Some(advice.into())
    }
}

fn memo_changes(wanted: Option<&Memo>, live: &LiveSchedule) -> Changes {
    let mut changes = Changes::default();
    if let Some(wanted) = wanted {
        let clears = wanted.is_empty();
        // Temporal drops a null from the schedule's own memo, and what we cannot read is kept.
        let [mut held, wanted] = [&live.memo, wanted].map(|memo| {
            let mut memo = memo.clone();
            memo.retain(|_, payload| payload.is_set());
            memo
        });
        held.retain(|key, _| {
            clears || wanted.contains_key(key) || !live.coding.decoded_memo.contains(key)
        });
        payload::compare_entries(&mut changes, "memo", &held, &wanted);
    }
    changes
}

fn check_memo(desired: &DesiredSchedule, live: &LiveSchedule) -> Result<(), Problem> {
    let changes = memo_changes(desired.memo.as_ref(), live);
    if changes.is_empty() || live.memo_can_change {
        return Ok(());
    }
    Err(memo_immutable(&changes))
}

fn memo_immutable(changes: &Changes) -> Problem {
    let message = format!(
        "Temporal cannot change a schedule's memo, which differs in {}, so nothing is updated. \
         Declare the memo that it holds, remove spec.memo, or delete the schedule in Temporal \
         to have it created again.",
        changes.fields()
    );
    Problem::persistent(Reason::MemoImmutable, message)
}

#[cfg(test)]
mod tests;

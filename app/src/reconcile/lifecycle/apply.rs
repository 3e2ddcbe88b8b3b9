//! Brings the object in line with the spec.

use std::time::Duration;

use domain::condition::{ConditionUpdate, Verdict};
use domain::event::Event;
use domain::lifecycle::{
    Changes, Claim, Creation, Decision, Missing, Proof, Rival, Verb, decide, has_inherited_marker,
    may_yet_win, move_status, record_details,
};
use domain::problem::{Problem, Retry};
use domain::reason::Reason;
use domain::resource::{ConnectionId, Resource};
use ports::kubernetes::KubernetesError;
use ports::temporal::{Fault, Progress};

use super::dependencies::{self, Dependencies, RECENT};
use super::handle::ObjectHandle;
use super::state::KindState;
use super::{Driver, ListScope, namesakes};
use crate::reconcile::queue::{Lane, Trigger};
use crate::reconcile::runtime::{Halt, Report, StatusWriter};
use crate::reconcile::{Context, faults};

/// A write can land in a namespace that has just been deleted and is still cached. So whatever
/// a pass has changed is looked at again after this long.
const SECOND_LOOK: Duration = Duration::from_secs(5);

/// A pass reads and writes at most this many times while others keep changing the object.
const TRIES: usize = 3;

pub(super) async fn apply<K: Driver>(
    state: &KindState,
    writer: &mut StatusWriter<K>,
) -> Result<Report, Halt> {
    let (context, resource) = (&*state.context, writer.resource.clone());
    let spec = resource.usable_spec()?;
    writer.add_finalizer().await?;
    domain::lifecycle::validate::<K>(spec)?;
    let dependencies = dependencies::for_apply(context, &resource, spec).await?;
    if writer.trigger == Trigger::Due
        && let Some(desired) = listed_at_rest(state, &resource, spec, &dependencies).await
    {
        return Ok(success::<K>(
            context,
            &desired,
            &writer.status,
            Reason::Reconciled,
        ));
    }

    let object = ObjectHandle::open(state, &resource, spec, &dependencies, RECENT).await?;
    let claim = placed_claim(&object, false).await?;
    move_status::<K>(&mut writer.status, claim, &object.placement, spec);
    let desired = K::desire(spec, &object.placement)?;
    object.await_operation(&mut writer.status).await?;
    let mut tries = 1;
    let reason = loop {
        let is_last_try = tries == TRIES;
        match converge(state, writer, &object, &desired, is_last_try).await {
            Err(Halt::Problem(problem)) if problem.reason == Reason::Conflict && !is_last_try => {
                tries += 1;
            }
            result => break result?,
        }
    };
    let mut report = success::<K>(context, &desired, &writer.status, reason);
    // An update that has come undone by its second look would otherwise be sent every few seconds.
    let was_updated = resource.status.conditions.has_ready_reason(Reason::Updated);
    if was_updated && reason == Reason::Updated && writer.trigger == Trigger::Due {
        report.retry = Retry::Resync;
    }
    Ok(report)
}

fn success<K: Driver>(
    context: &Context,
    desired: &K::Desired,
    status: &K::Status,
    reason: Reason,
) -> Report {
    let matches = || ConditionUpdate::success(reason, format!("The {} matches the spec.", K::NOUN));
    let ready = K::remark(desired, &status.details).unwrap_or_else(matches);
    let retry = if reason == Reason::Reconciled {
        Retry::Resync
    } else {
        Retry::After(SECOND_LOOK.min(context.resyncs.period()))
    };
    Report { ready, retry }
}

/// Returns the declared object only if a listing proves that a full pass would change nothing, in
/// Temporal or in the status.
async fn listed_at_rest<K: Driver>(
    state: &KindState,
    resource: &Resource<K>,
    spec: &K::Spec,
    dependencies: &Dependencies,
) -> Option<K::Desired> {
    let (resyncs, stored) = (&state.context.resyncs, &resource.status);
    let is_settled = stored.conditions.has_ready_reason(Reason::Reconciled)
        || stored.conditions.has_ready_reason(Reason::NamespacePassive);
    if !K::IS_LISTED || !is_settled || resource.verdict() != Verdict::Ready {
        return None;
    }
    // The Connection's own pass asks the Service who it is in each round.
    let age = resyncs.period().saturating_mul(2);
    let Ok(object) = ObjectHandle::open(state, resource, spec, dependencies, age).await else {
        return None;
    };
    let connection = &dependencies.connection.meta.key;
    let scope = ListScope {
        context: &state.context,
        session: &object.session,
        connection,
        round: resyncs.round(&Lane::Connection(ConnectionId::shared(connection.clone()))),
    };
    let listed = K::listed(&scope, &object.id).await?;
    let claim = placed_claim(&object, true).await;
    let (Ok(desired), Ok(mut claim)) = (K::desire(spec, &object.placement), claim) else {
        return None;
    };
    let is_at_rest = listed.proves(|live| {
        let found = (live, object.weigh(live, &claim));
        decide_on(&object, &desired, Some(found), &mut claim) == Decision::Rest
            && claim == stored.claim
            && K::details(live) == stored.details
            && !has_inherited_marker::<K>(spec, live, &claim)
    });
    is_at_rest.then_some(desired)
}

/// Returns the claim as it stands where the object now is. It also records what a later edit of the
/// Connection's address is judged by.
async fn placed_claim<K: Driver>(
    object: &ObjectHandle<'_, K>,
    is_listed: bool,
) -> Result<Claim, Problem> {
    let stored = &object.resource.status.claim;
    let mut claim = stored.placed_in::<K>(&object.placement);
    claim.connection = Some(K::common(object.spec).connection.label());
    // A listing that holds the object shows that its namespace is there, which saves a call.
    if is_listed && K::common(object.spec).temporal_namespace.is_some() {
        return Ok(claim);
    }
    if let Some(id) = namespace_id(object).await? {
        claim.temporal_namespace_id = Some(id);
    }
    Ok(claim)
}

/// Returns the ID of the Temporal namespace that the spec leads to. A Namespace resource has it on
/// record, unless that resource is on another Service or has had no pass yet.
async fn namespace_id<K: Driver>(object: &ObjectHandle<'_, K>) -> Result<Option<String>, Problem> {
    let (placement, parent) = (&object.placement, K::common(object.spec).namespace);
    let Some(name) = &placement.temporal_namespace else {
        return Ok(None);
    };
    let key = parent.map(|parent| object.resource.meta.key.sibling(parent));
    if let Some(parent) = key.and_then(|key| object.context.stores.namespaces.get(&key)) {
        let claim = &parent.status.claim;
        let service = claim.service.as_ref();
        let is_here = service.is_some_and(|known| known.is_same_as(&placement.service.id));
        if is_here && claim.connection.is_some() {
            return Ok(claim.temporal_namespace_id.clone());
        }
    }
    match object.session.service.namespaces().find(name).await {
        Ok(None) if parent.is_none() => {
            let message = format!(
                "Temporal has no namespace {name:?}. Have it created, or correct temporalNamespace."
            );
            Err(Problem::transient(Reason::NamespaceNotFound, message))
        }
        Ok(found) => Ok(found.and_then(|live| live.instance)),
        Err(error) if error.is_refusal() => Ok(None),
        Err(error) => {
            let subject = format!("the namespace {name:?}");
            Err(faults::problem(Verb::Describe, subject, &error))
        }
    }
}

/// Observes, decides, records the intent and acts. It returns the reason that the resource is Ready.
async fn converge<K: Driver>(
    state: &KindState,
    writer: &mut StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
    desired: &K::Desired,
    is_last_try: bool,
) -> Result<Reason, Halt> {
    let found = object.observe(&writer.status).await?;
    if found.is_none() {
        K::check_restorable(&writer.status.details)?;
        object.check_not_held_back(Verb::Create).await?;
    }
    let before = writer.status.claim.clone();

    let lock = state.claim_locks.lock(&object.id);
    let lock = writer.stopwatch.stopped_for(lock).await;
    let decision = decide_and_record(object, desired, found.as_ref(), &mut writer.status);
    let at_rest = writer.status.claim.reason_at_rest(&before);
    let mut creation = Creation::AsDeclared;
    match &decision {
        Decision::Refuse(problem) => return Err(refuse(writer, object, problem)),
        Decision::Create => creation = intend_creation(writer, object, desired)?,
        // One write then both stores the claim and reports it.
        Decision::Rest => {
            let report = success::<K>(object.context, desired, &writer.status, at_rest);
            writer.set_ready(&report.ready);
        }
        Decision::Update(_) => {}
    }
    let (amended, warning) = match creation {
        Creation::Never => return Ok(Reason::Reconciled),
        Creation::AsDeclared => (None, None),
        Creation::Amended { desired, warning } => (Some(desired), warning),
    };
    // A status write succeeds only on a resource that is current, so it saves asking.
    let is_known_current = writer.status != writer.stored().status;
    writer.save().await?;
    drop(lock);
    if let Decision::Update(changes) = &decision
        && let Err(refusal) = object.check_not_held_back(Verb::Update).await
        && K::holds_back(&refusal, changes)
    {
        return Err(refusal.into());
    }
    if decision != Decision::Rest && !is_known_current {
        writer.check_current().await?;
    }
    if let Err(withdrawn) = object.check_granted(None) {
        // No create has been sent, so an intent from this pass must not stay on record.
        if decision == Decision::Create {
            writer.status.claim = before;
        }
        return Err(withdrawn.into());
    }

    match (decision, found) {
        (Decision::Update(changes), Some((live, _))) => {
            update(writer, object, desired, &live, &changes, is_last_try).await?;
            Ok(Reason::Updated)
        }
        (Decision::Create, _) => {
            create(writer, object, amended.as_ref().unwrap_or(desired), &before).await?;
            writer.events.extend(warning);
            read_back(Verb::Create, object, desired, &mut writer.status).await?;
            Ok(Reason::Created)
        }
        (Decision::Rest, Some((live, _)))
            if has_inherited_marker::<K>(object.spec, &live, &writer.status.claim) =>
        {
            writer.check_current().await?;
            renew_marker(object, &live, &mut writer.status).await?;
            Ok(at_rest)
        }
        _ => Ok(at_rest),
    }
}

fn decide_on<K: Driver>(
    object: &ObjectHandle<'_, K>,
    desired: &K::Desired,
    found: Option<(&K::Live, Proof)>,
    claim: &mut Claim,
) -> Decision {
    let rival = object.strongest_rival(claim);
    let rival = rival.map(|rival| Rival::of(object.resource, &rival.resource));
    let meta = &object.resource.meta;
    decide::<K>(meta, &object.id, desired, found, rival.as_ref(), claim)
}

fn decide_and_record<K: Driver>(
    object: &ObjectHandle<'_, K>,
    desired: &K::Desired,
    found: Option<&(K::Live, Proof)>,
    status: &mut K::Status,
) -> Decision {
    let observed = found.map(|(live, proof)| (live, proof.clone()));
    let decision = decide_on(object, desired, observed, &mut status.claim);
    record_details::<K>(status, found);
    if let Some((live, _)) = found {
        K::note_decision(desired, live, &decision, &mut status.details);
    }
    decision
}

/// A resource that may yet win its object is tried again shortly, with no report of its loss.
fn refuse<K: Driver>(
    writer: &StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
    problem: &Problem,
) -> Halt {
    let loser = namesakes::locate(&object.context.stores, writer.resource.clone());
    let winner = object.strongest_rival(&writer.status.claim);
    if problem.reason == K::TAKEN
        && let Some(winner) = winner
    {
        if may_yet_win(&loser, &winner) {
            return KubernetesError::Conflict.into();
        }
        if !Rival::of(object.resource, &winner.resource).may_be_named {
            let other = &winner.resource.meta.key;
            tracing::info!(%other, "another team's resource names the same object");
        }
    }
    problem.clone().into()
}

/// Puts the intent to create the object into the status, unless the kind says never to make it.
fn intend_creation<K: Driver>(
    writer: &mut StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
    desired: &K::Desired,
) -> Result<Creation<K::Desired>, Problem> {
    let missing = Missing {
        meta: &object.resource.meta,
        was_held: writer.status.claim.is_established(),
        now: object.context.clock.now(),
        details: &mut writer.status.details,
    };
    let creation = K::decide_creation(desired, missing)?;
    if matches!(creation, Creation::Never) {
        writer.status.claim.withdraw();
        return Ok(creation);
    }
    writer.status.claim.intend(K::fingerprint(desired));
    // The resource's return to Ready then wakes its dependants, however this pass ends.
    if object.resource.verdict() == Verdict::Ready {
        let message = "The object has vanished, and is being made again.";
        writer.set_ready(&ConditionUpdate::failure(Reason::Restoring, message));
    }
    Ok(creation)
}

/// `before` is the claim as it was before this pass announced the create.
async fn create<K: Driver>(
    writer: &mut StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
    desired: &K::Desired,
    before: &Claim,
) -> Result<(), Problem> {
    let claim = &mut writer.status.claim;
    let (id, progress) = match K::create(&object.session, desired).await {
        Ok(accepted) => accepted,
        Err(error) => {
            // An earlier try whose reply was lost may have landed since. The next read will tell.
            let may_be_ours = error.fault == Fault::AlreadyExists && before.has_intent();
            if error.is_refusal() && !may_be_ours {
                return Err(object.note_refusal(Verb::Create, &error, claim).await);
            }
            return Err(object.problem(Verb::Create, &error));
        }
    };
    if id.is_some() || progress == Progress::Done {
        claim.note_created(id);
    } else if !progress.has_started() && !before.has_intent() {
        // The create has to wait its turn, so whatever turns up meanwhile is someone else's.
        claim.withdraw();
    }
    if before.is_established() && progress.has_started() {
        object.context.telemetry.drift_repaired(K::KIND);
        let message = format!("Restored {}, which had vanished.", object.subject());
        writer.events.push(Event::normal(Reason::Created, message));
    }
    object.check_written(Verb::Create, Ok(progress), &mut writer.status)
}

async fn update<K: Driver>(
    writer: &mut StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
    desired: &K::Desired,
    live: &K::Live,
    changes: &Changes,
    is_last_try: bool,
) -> Result<(), Problem> {
    let written = K::update(&object.session, desired, live).await;
    // It takes several calls to tell this refusal from an outage, so it is not tried again soon.
    if let Err(error) = &written
        && error.fault == Fault::SwitchedOff(Reason::ArchivalURIRefused)
    {
        let claim = &mut writer.status.claim;
        return Err(object.note_refusal(Verb::Update, error, claim).await);
    }
    let outcome = object.check_written(Verb::Update, written, &mut writer.status);
    if outcome.is_ok() {
        match read_back(Verb::Update, object, desired, &mut writer.status).await {
            Err(problem) if problem.reason == Reason::Conflict && is_last_try => {
                return Err(object.note_unapplied(problem).await);
            }
            read => read?,
        }
    }
    // The pass that awaits an operation no longer knows its changes, so they are announced now.
    if outcome.is_ok() || writer.status.operation.is_some() {
        let did = if object.resource.verdict() == Verdict::Ready {
            object.context.telemetry.drift_repaired(K::KIND);
            "Repaired drift in"
        } else {
            "Updated"
        };
        let message = format!("{did} {} of {}.", changes.fields(), object.subject());
        writer.events.push(Event::normal(Reason::Updated, message));
    }
    outcome
}

/// Temporal answers success to some writes that it drops, so only a read makes a resource Ready.
async fn read_back<K: Driver>(
    verb: Verb,
    object: &ObjectHandle<'_, K>,
    desired: &K::Desired,
    status: &mut K::Status,
) -> Result<(), Problem> {
    let found = object.observe(status).await?;
    if found.is_none() {
        K::check_restorable(&status.details)?;
    }
    let decision = decide_and_record(object, desired, found.as_ref(), status);
    decision.check_applied::<K>(verb, &object.id)
}

/// Replaces an inherited marker with the resource's own, so that the status is not the only proof.
async fn renew_marker<K: Driver>(
    object: &ObjectHandle<'_, K>,
    live: &K::Live,
    status: &mut K::Status,
) -> Result<(), Problem> {
    object.check_not_held_back(Verb::Update).await?;
    match K::set_marker(&object.session, live, &object.ours).await {
        Err(error) if error.is_refusal() => {
            tracing::info!(%error, "the object keeps the marker of its earlier resource");
            Ok(())
        }
        written => object.check_written(Verb::Update, written, status),
    }
}

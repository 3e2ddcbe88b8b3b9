//! Removes the object of a deleted resource, or leaves it in place.

use std::time::Duration;

use domain::condition::ConditionUpdate;
use domain::event::Event;
use domain::lifecycle::{
    DeletionPolicy, Occupancy, Precedence, Proof, Removal, Verb, decide_removal, release_unseen,
};
use domain::problem::Problem;
use domain::reason::Reason;
use ports::kubernetes::KubernetesError;
use ports::temporal::Fault;
use tokio::time::Instant;

use super::handle::ObjectHandle;
use super::state::KindState;
use super::waits::Seen;
use super::{Driver, SurveyScope, dependencies, handover, namesakes};
use crate::reconcile::faults;
use crate::reconcile::runtime::{Cleanup, Halt, Report, StatusWriter};

pub(super) async fn cleanup<K: Driver>(
    state: &KindState,
    writer: &mut StatusWriter<K>,
) -> Result<Cleanup, Halt> {
    match remove(state, writer).await {
        Err(Halt::Problem(problem)) if problem.reason == Reason::NotGranted => {
            Ok(leave(writer, "this resource is not granted its Connection"))
        }
        ending => ending,
    }
}

async fn remove<K: Driver>(
    state: &KindState,
    writer: &mut StatusWriter<K>,
) -> Result<Cleanup, Halt> {
    let (context, resource) = (&*state.context, writer.resource.clone());
    let Ok(spec) = &resource.spec else {
        return Ok(leave(writer, "the spec cannot be read"));
    };
    if let Some(wait) = handover::wait_for_heir(state, &resource) {
        return Ok(Cleanup::LookAgain(wait));
    }
    if handover::hand_over(&context.stores, writer, spec).await? {
        return Ok(Cleanup::Done);
    }
    let claim = &resource.status.claim;
    if let Some(why) = release_unseen(K::common(spec).deletion_policy, claim) {
        return Ok(leave(writer, why));
    }
    if let Some(Report { ready, retry }) = writer.paused() {
        let paused = Problem::persistent(ready.reason, ready.message);
        return Err(Problem { retry, ..paused }.into());
    }

    let dependencies = dependencies::for_deletion(context, &resource, spec).await?;
    let object = ObjectHandle::open(state, &resource, spec, &dependencies, Duration::ZERO);
    let object = object.await?;
    if !claim.holds_in::<K>(&object.placement) {
        return Ok(leave(writer, "the Connection now leads to another Service"));
    }
    let Some((live, proof)) = observe_after_operation(&object, &mut writer.status).await? else {
        return Ok(gone(writer, &object));
    };
    let rival = object.strongest_rival(claim);
    let rival = rival.map(|rival| Precedence::of(&rival.resource));
    match decide_removal(&resource, &proof, rival.as_ref()) {
        Removal::DeleteIfEmpty => delete_if_empty(state, writer, &object, &live).await,
        Removal::Disown(message) => disown(writer, &object, &live, message).await,
        Removal::Disowned(message) => Ok(Cleanup::LeftInPlace(message)),
        Removal::Leave(why) => Ok(leave(writer, why)),
        Removal::Hold(problem) => Err(problem.into()),
    }
}

/// Qualifies advice to create a Connection or a Secret, which a deletion may have made impossible.
pub(super) fn qualify_advice(mut halt: Halt) -> Halt {
    let asks_to_create = [Reason::ConnectionNotFound, Reason::InvalidConfiguration];
    if let Halt::Problem(problem) = &mut halt
        && asks_to_create.contains(&problem.reason)
    {
        problem.message +=
            " In a Kubernetes namespace that is being deleted, nothing can be created.";
    }
    halt
}

/// Lets the resource go, and does not touch its object.
pub(super) fn leave<K: Driver>(writer: &mut StatusWriter<K>, why: &str) -> Cleanup {
    if writer.status.claim.ownership.is_some() {
        let message = format!("Left the {} in place, because {why}.", K::NOUN);
        let event = Event::normal(Reason::LeftInPlace, message);
        writer.events.push(event);
    }
    Cleanup::Done
}

fn gone<K: Driver>(writer: &mut StatusWriter<K>, object: &ObjectHandle<'_, K>) -> Cleanup {
    let subject = object.subject();
    let message = if K::ALWAYS_EXISTS {
        format!("Temporal no longer holds this resource's settings for {subject}.")
    } else {
        format!("Temporal no longer holds {subject}.")
    };
    writer.events.push(Event::normal(Reason::Deleted, message));
    let warning = K::deletion_warning(&writer.status.details);
    writer.events.extend(warning);
    Cleanup::Done
}

/// Whether Temporal still shows the object that this resource made. For some seconds it lists the
/// attributes of a namespace that has gone, and those are no longer anyone's.
async fn is_there<K: Driver>(
    writer: &StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
) -> Result<bool, Problem> {
    let found = object.observe(&writer.status).await?;
    Ok(found.is_some_and(|(_, proof)| proof != Proof::Unlike))
}

/// Cloud may deny a read of what it has deleted. Only the end of our own deletion makes a denial
/// mean "absent", so that operation stays on record until a read has answered.
async fn observe_after_operation<K: Driver>(
    object: &ObjectHandle<'_, K>,
    status: &mut K::Status,
) -> Result<Option<(K::Live, Proof)>, Problem> {
    let was_deleting = status.is_deleting_object();
    let awaited = status.operation.clone();
    object.await_operation(status).await?;
    if !was_deleting {
        return object.observe(status).await;
    }
    match K::find_for(&object.session, &object.id, status).await {
        Ok(None) => Ok(None),
        Ok(Some(live)) => {
            let proof = object.weigh(&live, &status.claim);
            Ok(Some((live, proof)))
        }
        Err(error) if error.fault == Fault::PermissionDenied => Ok(None),
        Err(error) => {
            status.operation = awaited;
            Err(object.problem(Verb::Describe, &error))
        }
    }
}

/// Deletes the object once two reads have found it empty, or at once under `Purge`.
async fn delete_if_empty<K: Driver>(
    state: &KindState,
    writer: &mut StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
    live: &K::Live,
) -> Result<Cleanup, Halt> {
    object.check_not_held_back(Verb::Delete).await?;
    let (streaks, meta) = (&state.streaks, &object.resource.meta);
    let scope = SurveyScope {
        context: object.context,
        session: &object.session,
        home: &meta.key.namespace,
        service: &object.placement.service.id,
        id: &object.id,
        purges: K::common(object.spec).deletion_policy == DeletionPolicy::Purge,
    };
    let asked_at = Instant::now();
    let survey = match K::survey(&scope, live).await {
        Ok(Some(survey)) => survey,
        Ok(None) => return delete(writer, object, live).await,
        Err(error) if error.fault == Fault::Unsupported => {
            return keep(writer, object, live, &error.message).await;
        }
        Err(error) if error.fault == Fault::NotFound && !is_there(writer, object).await? => {
            return Ok(gone(writer, object));
        }
        Err(error) => {
            let subject = format!("what {} holds", object.subject());
            return Err(faults::problem(Verb::Describe, subject, &error).into());
        }
    };
    let occupancy = survey.occupancy();
    let unconfirmed = match &occupancy {
        Occupancy::Waiting(problem) => {
            streaks.forget(&meta.key);
            return Err(problem.clone().into());
        }
        Occupancy::SeemsEmpty if scope.purges => None,
        Occupancy::SeemsEmpty => streaks.until_confirmed(meta, Seen::Empty, asked_at),
        Occupancy::SeemsOccupied => streaks.until_confirmed(meta, Seen::Occupied, asked_at),
        Occupancy::Occupied => None,
    };
    if let Some(wait) = unconfirmed {
        return Ok(Cleanup::LookAgain(wait));
    }
    if occupancy == Occupancy::SeemsEmpty {
        return delete(writer, object, live).await;
    }
    streaks.forget(&meta.key);
    let mut why = survey.describe();
    if let Some(command) = K::removal_command(&object.id, live, &scope.service.address) {
        why += &format!(" To delete it all the same, run `{command}`.");
    }
    keep(writer, object, live, &why).await
}

async fn delete<K: Driver>(
    writer: &mut StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
    live: &K::Live,
) -> Result<Cleanup, Halt> {
    let preparation = K::before_deletion(object.spec, live)?;
    // The cache may not show yet that someone has switched to Orphan.
    writer.check_current().await?;
    // An heir that has appeared during this pass gets the object in the next one.
    if namesakes::heir(&object.context.stores, &writer.resource).is_some() {
        return Err(KubernetesError::Conflict.into());
    }
    object.check_granted(Some(live))?;
    writer.status.details = K::details(live);
    if let Some(desired) = preparation {
        object.check_not_held_back(Verb::Update).await?;
        let written = K::update(&object.session, &desired, live).await;
        object.check_written(Verb::Update, written, &mut writer.status)?;
    }
    match K::delete(&object.session, &object.id, live).await {
        Err(error) if error.fault == Fault::Unsupported => {
            return keep(writer, object, live, &error.message).await;
        }
        Err(error) if error.fault == Fault::NotFound => {}
        written => object.check_written(Verb::Delete, written, &mut writer.status)?,
    }
    if !K::ALWAYS_EXISTS && is_there(writer, object).await? {
        let subject = object.subject();
        let message = format!("Temporal still shows {subject} after its deletion.");
        return Err(Problem::transient(Reason::DeleteFailed, message).into());
    }
    Ok(gone(writer, object))
}

/// Stores the verdict that the object stays, and only then clears its marker. So a later pass does
/// not delete the object if it looks empty by then, or blame the missing marker on someone else.
async fn keep<K: Driver>(
    writer: &mut StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
    live: &K::Live,
    why: &str,
) -> Result<Cleanup, Halt> {
    let subject = object.subject();
    let message = format!("Left {subject} in place, where a new resource can adopt it. {why}");
    writer.set_ready(&ConditionUpdate::failure(Reason::LeftInPlace, &message));
    writer.status.left_in_place = Some(message.clone());
    writer.save().await?;
    disown(writer, object, live, message).await
}

/// Clears the marker of an object that stays. `message` says why it stays.
async fn disown<K: Driver>(
    writer: &mut StatusWriter<K>,
    object: &ObjectHandle<'_, K>,
    live: &K::Live,
    mut message: String,
) -> Result<Cleanup, Halt> {
    object.check_not_held_back(Verb::Update).await?;
    match K::clear_marker(&object.session, live).await {
        Err(error) if error.is_refusal() && error.fault != Fault::NotFound => {
            let status = &writer.status;
            let advice = K::marker_advice(&object.id.name, &status.claim, &status.details);
            let advice = advice.unwrap_or_default();
            message += &format!(" Its owner marker stays. {advice} {error}");
        }
        written => {
            let cleared = object.check_written(Verb::Update, written, &mut writer.status);
            cleared.map_err(|problem| Problem {
                message: format!("{message} {}", problem.message),
                ..problem
            })?;
        }
    }
    Ok(Cleanup::LeftInPlace(message))
}

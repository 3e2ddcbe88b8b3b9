//! A resource that goes because its CRD does takes nothing with it, whatever its policy.

use std::time::Duration;

use domain::event::Event;
use domain::lifecycle::{Ownership, Proof, Verb};
use domain::problem::Problem;
use domain::reason::Reason;
use domain::resource::Resource;

use super::cleanup::leave;
use super::handle::ObjectHandle;
use super::state::KindState;
use super::waits::Seen;
use super::{Driver, dependencies};
use crate::reconcile::faults;
use crate::reconcile::runtime::{Cleanup, Halt, StatusWriter};

/// A failing Service may delay the CRD's deletion this long while we try to clear a marker.
const PATIENCE: Duration = Duration::from_secs(10);
const BETWEEN_TRIES: Duration = Duration::from_secs(1);

enum Obstacle {
    Transient(String),
    Persistent(String),
}

impl From<Problem> for Obstacle {
    fn from(problem: Problem) -> Self {
        Self::Transient(problem.message)
    }
}

pub(super) async fn orphan<K: Driver>(state: &KindState, writer: &mut StatusWriter<K>) -> Cleanup {
    const WHY: &str = "the CRD of this resource is being deleted";
    let resource = writer.resource.clone();
    let (meta, status) = (&resource.meta, &resource.status);
    let (Ok(spec), Some(Ownership::Creating | Ownership::Created)) =
        (&resource.spec, status.claim.ownership)
    else {
        return leave(writer, WHY);
    };
    if status.is_deleting_object() {
        let message = format!("The Service had begun to delete the {} already.", K::NOUN);
        writer.events.push(Event::normal(Reason::Deleted, message));
        return Cleanup::Done;
    }
    let name = K::object_name(meta, spec);
    let Some(advice) = K::marker_advice(name, &status.claim, &status.details) else {
        return leave(writer, WHY);
    };
    let since = state.streaks.note(meta, Seen::Uninstalling);
    let cleared = tokio::time::timeout(PATIENCE, clear_marker(state, &resource, spec)).await;
    let silence = || Obstacle::Transient("The Service does not answer.".into());
    match cleared.unwrap_or_else(|_| Err(silence())) {
        Ok(()) => leave(writer, WHY),
        Err(Obstacle::Transient(_)) if since.elapsed() < PATIENCE => {
            Cleanup::LookAgain(BETWEEN_TRIES)
        }
        Err(Obstacle::Transient(cause) | Obstacle::Persistent(cause)) => {
            let message = format!(
                "Left the {} {name:?} in place, because {WHY}. Its owner marker stays. {advice} \
                 {cause}",
                K::NOUN
            );
            Cleanup::LeftInPlace(message.trim_end().to_owned())
        }
    }
}

async fn clear_marker<K: Driver>(
    state: &KindState,
    resource: &Resource<K>,
    spec: &K::Spec,
) -> Result<(), Obstacle> {
    let impossible = |cause: &str| Err(Obstacle::Persistent(cause.into()));
    if !K::CAN_CHANGE_MARKER {
        return impossible("");
    }
    if resource.meta.paused() {
        return impossible("The resource is paused.");
    }
    let dependencies = match dependencies::for_deletion(&state.context, resource, spec).await {
        Ok(dependencies) => dependencies,
        Err(Halt::Kubernetes(error)) => return Err(Obstacle::Transient(error.to_string())),
        Err(Halt::Problem(_) | Halt::Awaiting) => {
            return impossible("The Connection has gone, or cannot be used.");
        }
    };
    let object = ObjectHandle::open(state, resource, spec, &dependencies, Duration::ZERO);
    let object = object.await?;
    if !resource.status.claim.holds_in::<K>(&object.placement) {
        return impossible("The Connection now leads to another Service.");
    }
    let Some((live, Proof::Ours { .. })) = object.observe(&resource.status).await? else {
        return Ok(());
    };
    match K::clear_marker(&object.session, &live).await {
        // The Service finishes a write that it has started, whether or not the resource is there.
        Ok(progress) if progress.has_started() => Ok(()),
        Ok(progress) => Ok(faults::check_done(&object.subject(), &progress)?),
        Err(error) if error.is_refusal() => impossible(&error.message),
        Err(error) => Err(object.problem(Verb::Update, &error).into()),
    }
}

//! A resource that goes because its CRD does takes nothing with it, whatever its policy.

use std::time::Duration;

use domain::event::Event;
use domain::lifecycle::{Action, Ownership, Proof};
use domain::problem::{Problem, Reason};
use ports::temporal::Fault;

use super::Driver;
use super::finalize::Ending;
use super::pass::Pass;
use crate::reconcile::deletions::Seen;
use crate::reconcile::faults;
use crate::reconcile::record::Halt;

/// How long a Service that fails may hold up the CRD, for the sake of clearing a marker.
const PATIENCE: Duration = Duration::from_secs(10);
const BETWEEN_TRIES: Duration = Duration::from_secs(1);

/// Why a marker has not been cleared.
enum Obstacle {
    Transient(String),
    Persistent(String),
}

impl From<Problem> for Obstacle {
    fn from(problem: Problem) -> Self {
        Self::Transient(problem.message)
    }
}

impl<K: Driver> Pass<'_, K> {
    /// Returns `None` unless the CRD is being deleted.
    pub async fn orphan_if_uninstalling(&mut self, spec: &K::Spec) -> Result<Option<Ending>, Halt> {
        // These take nothing with them anyway, and have left no marker.
        if matches!(self.status.claim.ownership, None | Some(Ownership::Adopted)) {
            return Ok(None);
        }
        let asked = self.lifecycle.store.is_uninstalling();
        if !self.record.stopwatch.stopped_for(asked).await? {
            return Ok(None);
        }
        let running = self.status.operation.as_ref();
        if running.is_some_and(|operation| operation.action == Action::Delete) {
            let message = format!("The Service had begun to delete the {} already.", K::NOUN);
            self.events.push(Event::normal(Reason::DELETED, message));
            return Ok(Some(Ending::Release));
        }
        let meta = &self.resource.meta;
        let name = K::object_name(meta, spec);
        let left = format!(
            "Left the {} {name:?} in place, because the CRD of this resource is being deleted.",
            K::NOUN
        );
        let Some(advice) = K::marker_advice(name, &self.status.details) else {
            self.events.push(Event::normal(Reason::LEFT_IN_PLACE, left));
            return Ok(Some(Ending::Release));
        };
        let deletions = &self.lifecycle.context.deletions;
        let since = deletions.seen_since(&meta.uid, Seen::Uninstalling);
        let cleared = tokio::time::timeout(PATIENCE, self.clear_own_marker(spec)).await;
        let silence = || Obstacle::Transient("The Service does not answer.".into());
        let event = match cleared.unwrap_or_else(|_| Err(silence())) {
            Ok(()) => Event::normal(Reason::LEFT_IN_PLACE, left),
            Err(Obstacle::Transient(_)) if since.elapsed() < PATIENCE => {
                return Ok(Some(Ending::LookAgain(BETWEEN_TRIES)));
            }
            Err(Obstacle::Transient(cause) | Obstacle::Persistent(cause)) => {
                let message = format!("{left} Its owner marker stays. {advice} {cause}");
                Event::warning(Reason::LEFT_IN_PLACE, message.trim_end())
            }
        };
        self.events.push(event);
        Ok(Some(Ending::Release))
    }

    async fn clear_own_marker(&self, spec: &K::Spec) -> Result<(), Obstacle> {
        if !K::CLEARS_MARKER {
            return Err(Obstacle::Persistent(String::new()));
        }
        if self.resource.meta.paused() {
            return Err(Obstacle::Persistent("The resource is paused.".into()));
        }
        let dependencies = match self.dependencies_for_deletion(spec).await {
            Ok(dependencies) => dependencies,
            Err(Halt::Kubernetes(error)) => return Err(Obstacle::Transient(error.to_string())),
            Err(Halt::Problem(_) | Halt::Awaiting) => {
                let cause = "The Connection has gone, or cannot be used.";
                return Err(Obstacle::Persistent(cause.into()));
            }
        };
        let site = self.site(spec, &dependencies, Duration::ZERO).await?;
        if !self.status.claim.holds_in::<K>(&site.setting) {
            let cause = "The Connection now leads to another Service.";
            return Err(Obstacle::Persistent(cause.into()));
        }
        let Some((live, Proof::Ours { .. })) = self.observe(spec, &site).await? else {
            return Ok(());
        };
        let Err(error) = K::clear_marker(&site.session, &live).await else {
            return Ok(());
        };
        match error.fault {
            // The Service has taken the write, and finishes it without us.
            Fault::Pending {
                operation: Some(_), ..
            } => Ok(()),
            _ if error.is_refusal() => Err(Obstacle::Persistent(error.message)),
            _ => Err(faults::problem(Action::Update, site.subject::<K>(), &error).into()),
        }
    }
}

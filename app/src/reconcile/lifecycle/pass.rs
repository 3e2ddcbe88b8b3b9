//! One pass over one resource, and the steps that converging and finalizing share.

use std::sync::Arc;
use std::time::Duration;

use domain::condition::{Finding, READY};
use domain::event::Event;
use domain::lifecycle::{Action, Marker, ObjectId, Operation, Ownership, Proof, Setting};
use domain::problem::{Problem, Reason, Retry};
use domain::resource::Resource;
use futures::{FutureExt, TryFutureExt};
use ports::kubernetes::KubernetesError;
use ports::temporal::{Fault, TemporalError};

use super::finalize::Ending;
use super::{Driver, Lifecycle};
use crate::reconcile::deletions::retry_while_held;
use crate::reconcile::faults;
use crate::reconcile::queue::{Outcome, Trigger};
use crate::reconcile::record::{Conclusion, Halt, Record};
use crate::reconcile::sessions::Session;

const TIME_LIMIT: Duration = Duration::from_secs(30);

const WAY_OUT: &str =
    "To let the resource go and leave the object, set spec.deletionPolicy to Orphan.";

const NOTHING_NEW: &str =
    "In a Kubernetes namespace that is being deleted, nothing can be created.";

pub(super) struct Pass<'a, K: Driver> {
    pub lifecycle: &'a Lifecycle<K>,
    /// As it was when the pass began.
    pub resource: Arc<Resource<K>>,
    pub record: Record<'a, K>,
    /// As it will be saved, however the pass ends.
    pub status: K::Status,
    /// What has happened, to be announced when the pass ends.
    pub events: Vec<Event>,
}

/// Where a pass's object is.
pub(super) struct Site {
    pub session: Arc<Session>,
    pub object: ObjectId,
    pub setting: Setting,
    /// This resource's marker, whether or not the object should carry it.
    pub ours: Marker,
}

impl Site {
    pub fn subject<K: Driver>(&self) -> String {
        format!("the {} {}", K::NOUN, self.object)
    }
}

impl<'a, K: Driver> Pass<'a, K> {
    pub fn new(lifecycle: &'a Lifecycle<K>, resource: Arc<Resource<K>>) -> Self {
        let record = Record::new(&lifecycle.context, &*lifecycle.store, resource.clone());
        Self {
            lifecycle,
            status: resource.status.clone(),
            resource,
            record,
            events: Vec::new(),
        }
    }

    pub async fn run(mut self, trigger: Trigger) -> Outcome {
        if let Some(wait) = self.heir_wait() {
            return Outcome::fine(Retry::After(wait));
        }
        let outcome = if self.resource.meta.deleting {
            match self.run_deletion().await {
                Ok(outcome) => outcome,
                // The next pass announces what this one would have.
                Err(error) => return error.into(),
            }
        } else {
            self.run_convergence(trigger).await
        };
        self.announce().await;
        outcome
    }

    async fn run_convergence(&mut self, trigger: Trigger) -> Outcome {
        let stopwatch = self.record.stopwatch.clone();
        let work = self.converge(trigger);
        let result = stopwatch.within(Some((TIME_LIMIT, Reason::CONNECTION_FAILED)), work);
        match result.await.or_else(Halt::conclude) {
            Ok(conclusion) => self.report(conclusion).await,
            Err(outcome) => outcome,
        }
    }

    /// Fails only if the finalizer could not be removed.
    async fn run_deletion(&mut self) -> Result<Outcome, KubernetesError> {
        let stopwatch = self.record.stopwatch.clone();
        let work = async {
            if self.hand_over().await? {
                return Ok(Ending::Release);
            }
            self.finalize().await
        };
        let result = stopwatch.within(Some((TIME_LIMIT, Reason::CONNECTION_FAILED)), work);
        Ok(match result.await.map_err(Halt::conclude) {
            Ok(Ending::Release) => {
                self.record.release(K::FINALIZER).await?;
                Outcome::DONE
            }
            Ok(Ending::LookAgain(wait)) => Outcome::fine(Retry::After(wait)),
            Err(Ok(conclusion)) => self.report_held(conclusion).await,
            Err(Err(outcome)) => outcome,
        })
    }

    /// Says what holds the deletion, and how to end it.
    async fn report_held(&mut self, (mut finding, retry): Conclusion) -> Outcome {
        let asks_to_create = [Reason::CONNECTION_NOT_FOUND, Reason::INVALID_CONFIGURATION];
        if asks_to_create.contains(&finding.reason) {
            finding.message = format!("{} {NOTHING_NEW}", finding.message);
        }
        if finding.reason != Reason::OPERATION_PENDING {
            finding.message = format!("{} {WAY_OUT}", finding.message);
        }
        // A new failure is logged with its Event. A wait has none, and nor has a failure that
        // began before the deletion.
        let before = &self.record.stored.status;
        let has_event = Event::for_new_failure(&before.conditions, &finding).is_some();
        let is_repeat = before.conditions.has_ready_reason(finding.reason)
            && before.observed_generation == Some(self.resource.meta.generation);
        if !has_event && !is_repeat {
            tracing::info!(reason = %finding.reason, "{}", finding.message);
        }
        let resync_period = self.lifecycle.context.cadence.period();
        self.report((finding, retry_while_held(retry, resync_period)))
            .await
    }

    async fn report(&mut self, (finding, retry): Conclusion) -> Outcome {
        self.mark(&finding);
        self.record.report(&self.status, (finding, retry)).await
    }

    pub fn mark(&mut self, finding: &Finding) {
        let (generation, now) = (
            self.resource.meta.generation,
            self.lifecycle.context.clock.now(),
        );
        self.status.observed_generation = Some(generation);
        self.status.conditions.set(READY, finding, generation, now);
    }

    /// Ownership is announced by the pass that stored it, so once.
    async fn announce(self) {
        let (before, after) = (
            &self.resource.status.claim,
            &self.record.stored.status.claim,
        );
        let settled = match after
            .ownership
            .filter(|_| after.ownership != before.ownership)
        {
            Some(Ownership::Created) => Some((Reason::CREATED, "Created the")),
            Some(Ownership::Adopted) => {
                Some((Reason::ADOPTED, "Adopted, and will never delete, the"))
            }
            _ => None,
        };
        let name = self
            .resource
            .spec
            .as_ref()
            .map(|spec| K::object_name(&self.resource.meta, spec));
        let settled = settled.zip(name.ok()).map(|((reason, verb), name)| {
            Event::normal(reason, format!("{verb} {} {name:?}.", K::NOUN))
        });
        for event in settled.into_iter().chain(self.events) {
            self.record.announce(event).await;
        }
    }

    pub fn check_not_paused(&self) -> Result<(), Problem> {
        let meta = &self.resource.meta;
        if !meta.paused() {
            return Ok(());
        }
        let Finding {
            reason, message, ..
        } = Finding::paused(meta, &self.status.conditions);
        Err(Problem {
            reason,
            message,
            retry: Retry::OnChange,
        })
    }

    /// A fresh read, and what it proves.
    pub async fn observe(
        &self,
        spec: &K::Spec,
        site: &Site,
    ) -> Result<Option<(K::Live, Proof)>, Problem> {
        let found = self.read(spec, site).await;
        found.map_err(|error| faults::problem(Action::Describe, site.subject::<K>(), &error))
    }

    /// As `observe`, for a caller that tells one fault from another.
    pub async fn read(
        &self,
        spec: &K::Spec,
        site: &Site,
    ) -> Result<Option<(K::Live, Proof)>, TemporalError> {
        let found = (K::find_for(&site.session, &site.object, &self.status))
            .or_else(|error| {
                K::explain_failed_read(&site.session, &site.object, spec, error).map(Err)
            })
            .await?;
        Ok(found.map(|live| {
            let proof = Proof::weigh(K::evidence(spec, &live), &self.status.claim, &site.ours);
            (live, proof)
        }))
    }

    /// Explains a write that has not succeeded, and notes it if the Service is still at it.
    pub fn unfinished(&mut self, action: Action, site: &Site, error: &TemporalError) -> Problem {
        if let Fault::Pending {
            operation: Some(id),
            ..
        } = &error.fault
        {
            self.status.operation = Some(Operation {
                id: id.clone(),
                action,
            });
        }
        faults::problem(action, site.subject::<K>(), error)
    }

    /// Stops the pass while a write of an earlier one is running, or if it failed.
    pub async fn await_operation(&mut self, site: &Site) -> Result<(), Problem> {
        let Some(Operation { id, action }) = self.status.operation.clone() else {
            return Ok(());
        };
        let failed = match site.session.service.outcome_of(&id).await {
            Ok(()) => None,
            Err(error) if error.fault == Fault::NotFound => None,
            Err(error) if error.fault == Fault::Refused => Some(error),
            Err(error) => {
                return Err(faults::problem(
                    Action::Describe,
                    site.subject::<K>(),
                    &error,
                ));
            }
        };
        self.status.operation = None;
        match failed {
            Some(error) => Err(self.refused(action, site, &error).await),
            None => Ok(()),
        }
    }

    /// Takes back the intent of a refused create, and holds the write back for a while.
    pub async fn refused(&mut self, action: Action, site: &Site, error: &TemporalError) -> Problem {
        if action == Action::Create {
            self.status.claim.withdraw();
        }
        let mut problem = faults::problem(action, site.subject::<K>(), error);
        if error.fault == Fault::AlreadyExists {
            problem.reason = K::TAKEN;
        }
        let circumstances = K::circumstances(&site.session, &site.object).await;
        self.lifecycle.refusals.note(
            &self.resource.meta.key,
            action,
            problem.clone(),
            circumstances,
        );
        problem
    }

    pub async fn check_not_held_back(&self, action: Action, site: &Site) -> Result<(), Halt> {
        match self
            .lifecycle
            .refusals
            .standing(&self.resource.meta.key, action)
        {
            Some((problem, then))
                if then == K::circumstances(&site.session, &site.object).await =>
            {
                Err(problem.into())
            }
            _ => Ok(()),
        }
    }
}

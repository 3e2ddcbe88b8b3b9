//! One resource's way to its object, with the steps that applying and cleaning up share.

use std::sync::Arc;
use std::time::Duration;

use domain::lifecycle::{Claim, Marker, Namesake, ObjectId, Operation, Placement, Proof, Verb};
use domain::problem::Problem;
use domain::resource::{Kind, Resource};
use ports::temporal::{self, Fault, Progress, TemporalError};

use super::dependencies::{Dependencies, identify};
use super::refusals::Refusals;
use super::state::KindState;
use super::{Driver, grants, namesakes, read};
use crate::reconcile::sessions::Session;
use crate::reconcile::{Context, faults};

/// Where the object is and how to reach it. None of this changes during a pass.
pub(super) struct ObjectHandle<'a, K: Kind> {
    pub context: &'a Context,
    /// The resource as it was when the pass began.
    pub resource: &'a Resource<K>,
    pub spec: &'a K::Spec,
    pub session: Arc<Session>,
    pub id: ObjectId,
    pub placement: Placement,
    /// The resource's own marker, whether or not the object should carry it.
    pub ours: Marker,
    refusals: &'a Refusals,
}

impl<'a, K: Driver> ObjectHandle<'a, K> {
    /// Accepts an answer about the Service's identity that is at most `age` old.
    pub(super) async fn open(
        state: &'a KindState,
        resource: &'a Resource<K>,
        spec: &'a K::Spec,
        dependencies: &Dependencies,
        age: Duration,
    ) -> Result<Self, Problem> {
        let namespace = dependencies.temporal_namespace.as_deref();
        grants::check(&state.context.stores, resource, namespace, None)?;
        let service = identify(&dependencies.session, age).await?;
        let connection = dependencies.connection.spec.as_ref().ok();
        let scope = connection.and_then(|spec| spec.owner_scope.as_deref());
        let ours = Marker::of(&resource.meta, scope);
        let mut placement = Placement {
            name: K::object_name(&resource.meta, spec).to_owned(),
            temporal_namespace: dependencies.temporal_namespace.clone(),
            marker: Marker::default(),
            service,
        };
        if !resource.status.claim.is_adopted_in::<K>(&placement) {
            placement.marker = ours.clone();
        }
        Ok(Self {
            context: &state.context,
            resource,
            spec,
            session: dependencies.session.clone(),
            id: placement.object_id::<K>(),
            placement,
            ours,
            refusals: &state.refusals,
        })
    }

    pub(super) fn subject(&self) -> String {
        self.id.describe::<K>()
    }

    pub(super) fn problem(&self, verb: Verb, error: &TemporalError) -> Problem {
        faults::problem(verb, self.subject(), error)
    }

    pub(super) fn weigh(&self, live: &K::Live, claim: &Claim) -> Proof {
        Proof::weigh(K::evidence(self.spec, live), claim, &self.ours)
    }

    pub(super) fn strongest_rival(&self, claim: &Claim) -> Option<Namesake<K>> {
        namesakes::strongest_rival(self.context, &self.resource.meta, claim, &self.placement)
    }

    /// A grant may be withdrawn during a pass, so this is asked again after each read.
    pub(super) fn check_granted(&self, live: Option<&K::Live>) -> Result<(), Problem> {
        let namespace = self.placement.temporal_namespace.as_deref();
        grants::check(&self.context.stores, self.resource, namespace, live)
    }

    /// Reads the object afresh, and weighs what it proves about its owner.
    pub(super) async fn observe(
        &self,
        status: &K::Status,
    ) -> Result<Option<(K::Live, Proof)>, Problem> {
        let found = read::<K>(&self.session, &self.id, self.spec, Some(status)).await?;
        self.check_granted(found.as_ref())?;
        Ok(found.map(|live| {
            let proof = self.weigh(&live, &status.claim);
            (live, proof)
        }))
    }

    /// Succeeds if the write is done. One that the Service is still carrying out goes into the
    /// status, so that a later pass awaits it.
    pub(super) fn check_written(
        &self,
        verb: Verb,
        written: temporal::Result<Progress>,
        status: &mut K::Status,
    ) -> Result<(), Problem> {
        let progress = written.map_err(|error| self.problem(verb, &error))?;
        if let Some(id) = progress.operation() {
            let id = id.to_owned();
            status.operation = Some(Operation { id, action: verb });
        }
        faults::check_done(&self.subject(), &progress)
    }

    /// Fails while the write of an earlier pass is still running, or if that write failed.
    pub(super) async fn await_operation(&self, status: &mut K::Status) -> Result<(), Problem> {
        let Some(Operation { id, action }) = status.operation.clone() else {
            return Ok(());
        };
        match self.session.service.outcome_of(&id).await {
            Ok(progress) => faults::check_done(&self.subject(), &progress)?,
            Err(error) if error.fault == Fault::NotFound => {}
            Err(error) if error.fault == Fault::Refused => {
                status.operation = None;
                return Err(self.note_refusal(action, &error, &mut status.claim).await);
            }
            Err(error) => return Err(self.problem(Verb::Describe, &error)),
        }
        status.operation = None;
        Ok(())
    }

    /// Holds a refused write back for a while. If it was a create, its intent is withdrawn.
    pub(super) async fn note_refusal(
        &self,
        verb: Verb,
        error: &TemporalError,
        claim: &mut Claim,
    ) -> Problem {
        if verb == Verb::Create {
            claim.withdraw();
        }
        let mut problem = self.problem(verb, error);
        if error.fault == Fault::AlreadyExists {
            problem.reason = K::TAKEN;
        }
        let circumstances = K::circumstances(&self.session, &self.id).await;
        let key = &self.resource.meta.key;
        self.refusals.note(key, verb, &problem, circumstances);
        problem
    }

    /// Holds back an update that Temporal accepts each time, and stores differently each time.
    pub(super) async fn note_unapplied(&self, unapplied: Problem) -> Problem {
        let message = format!(
            "{unapplied} Either the Service stores that value differently, or another client keeps \
             changing it. Put the value that Temporal shows into the spec, or stop that client.",
            unapplied = unapplied.message
        );
        let problem = Problem::persistent(Verb::Update.failure(), message);
        let circumstances = K::circumstances(&self.session, &self.id).await;
        let key = &self.resource.meta.key;
        self.refusals
            .note(key, Verb::Update, &problem, circumstances);
        problem
    }

    /// Fails with the recent refusal of this write, unless its circumstances have changed since.
    pub(super) async fn check_not_held_back(&self, verb: Verb) -> Result<(), Problem> {
        if let Some((problem, then)) = self.refusals.in_force(&self.resource.meta.key, verb)
            && then == K::circumstances(&self.session, &self.id).await
        {
            return Err(problem);
        }
        Ok(())
    }
}

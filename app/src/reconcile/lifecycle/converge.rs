//! Brings the object to the spec.

use std::time::Duration;

use domain::condition::{Finding, Verdict};
use domain::event::Event;
use domain::lifecycle::{
    Action, Changes, Claim, Creation, Decision, Missing, Ownership, Proof, decide,
};
use domain::problem::{Problem, Reason, Retry};
use domain::resource::ConnectionId;
use ports::kubernetes::KubernetesError;
use ports::temporal::Fault;

use super::Driver;
use super::dependencies::Dependencies;
use super::pass::{Pass, Site};
use crate::reconcile::queue::{Lane, Trigger};
use crate::reconcile::record::{Conclusion, Halt};

/// A write can land in a namespace that has just been deleted and is still cached. So whatever
/// a pass has changed is looked at again after this long.
const SECOND_LOOK: Duration = Duration::from_secs(5);

/// Ownership is tied to the Service's identity, so a pass that may write needs a recent one.
pub(super) const RECENT: Duration = Duration::from_secs(1);

/// How often one pass reads again after finding that its update was stale.
const TRIES: usize = 3;

impl<K: Driver> Pass<'_, K> {
    pub async fn converge(&mut self, trigger: Trigger) -> Result<Conclusion, Halt> {
        let resource = self.resource.clone();
        if resource.meta.paused() {
            return Ok((
                Finding::paused(&resource.meta, &self.status.conditions),
                Retry::OnChange,
            ));
        }
        let spec = resource.usable_spec()?;
        self.record.hold(K::FINALIZER).await?;
        K::validate(spec)?;
        let dependencies = self.ready_dependencies(spec).await?;
        if trigger == Trigger::Due && self.listing_proves_rest(spec, &dependencies).await {
            return Ok(self.success(Reason::RECONCILED));
        }

        let site = self.site(spec, &dependencies, RECENT).await?;
        let placed = self.placed_claim(spec, &site).await?;
        let before = std::mem::replace(&mut self.status.claim, placed);
        if !before.holds_in::<K>(&site.setting) {
            self.status.operation = None;
        }
        if !before.keeps_details_in::<K>(&site.setting, K::common(spec).connection) {
            self.status.details = K::Details::default();
        }
        let desired = K::desire(spec, &site.setting)?;
        self.await_operation(&site).await?;
        let mut tries = 1;
        loop {
            match self.settle(spec, &site, &desired).await {
                Err(Halt::Problem(problem))
                    if problem.reason == Reason::CONFLICT && tries < TRIES =>
                {
                    tries += 1
                }
                result => return result.map(|reason| self.success(reason)),
            }
        }
    }

    fn success(&self, reason: Reason) -> Conclusion {
        let matches = || Finding::success(reason, format!("The {} matches the spec.", K::NOUN));
        let finding = K::remark(&self.status.details).unwrap_or_else(matches);
        if reason == Reason::RECONCILED {
            return (finding, Retry::Resync);
        }
        (
            finding,
            Retry::After(SECOND_LOOK.min(self.lifecycle.context.cadence.period())),
        )
    }

    /// True only if a full pass would change nothing, in Temporal or in the status.
    async fn listing_proves_rest(&self, spec: &K::Spec, dependencies: &Dependencies) -> bool {
        let settled = self.status.conditions.has_ready_reason(Reason::RECONCILED);
        if !settled || self.resource.verdict() != Verdict::Ready {
            return false;
        }
        let cadence = &self.lifecycle.context.cadence;
        // The Connection's own pass asks again in each round.
        let Ok(site) = self
            .site(spec, dependencies, cadence.period().saturating_mul(2))
            .await
        else {
            return false;
        };
        let connection = ConnectionId::shared(dependencies.connection.meta.key.clone());
        let round = cadence.round(&Lane::Connection(connection));
        let (Ok(desired), Some(listed)) = (
            K::desire(spec, &site.setting),
            K::listed(&site.session, &site.object, round).await,
        ) else {
            return false;
        };
        let Ok(mut claim) = self.placed_claim(spec, &site).await else {
            return false;
        };
        listed.proves(|live| {
            let found = Some((
                live,
                Proof::weigh(K::evidence(spec, live), &claim, &site.ours),
            ));
            let rival = self.strongest_rival(&site);
            let decision = decide::<K>(
                &self.resource.meta,
                &site.object,
                &desired,
                found,
                rival.as_ref(),
                &mut claim,
            );
            decision == Decision::Rest
                && claim == self.status.claim
                && K::details(live) == self.status.details
                && !self.has_inherited_marker(spec, live)
        })
    }

    async fn settle(
        &mut self,
        spec: &K::Spec,
        site: &Site,
        desired: &K::Desired,
    ) -> Result<Reason, Halt> {
        let found = self.observe(spec, site).await?;
        if found.is_none() {
            K::check_restorable(&self.status.details)?;
            self.check_not_held_back(Action::Create, site).await?;
        }
        let before = self.status.claim.clone();

        let lock = self.lifecycle.claim_locks.lock(&site.object);
        let lock = self.record.stopwatch.stopped_for(lock).await;
        let decision = self.decide(site, desired, found.as_ref());
        let at_rest = reason_at_rest(&before, &self.status.claim);
        let mut amended = None;
        match &decision {
            // The pass is repeated shortly, with no report that would be out of date by then.
            Decision::Refuse(problem) if problem.reason == K::TAKEN && self.may_yet_win(site) => {
                return Err(KubernetesError::Stale.into());
            }
            Decision::Refuse(problem) => return Err(problem.clone().into()),
            Decision::Create => {
                match self.plan_creation(desired)? {
                    Creation::AsDeclared => {}
                    Creation::Amended { desired, warning } => amended = Some((desired, warning)),
                    Creation::Never => {
                        self.status.claim.withdraw();
                        return Ok(Reason::RECONCILED);
                    }
                }
                self.status.claim.intend(K::fingerprint(desired));
                // Its return to Ready then wakes its dependants, however this pass ends.
                if self.resource.verdict() == Verdict::Ready {
                    self.mark(&Finding::failure(
                        Reason::RESTORING,
                        "The object has vanished, and is being made again.",
                    ));
                }
            }
            // One write then both stores the claim and reports it.
            Decision::Rest => self.mark(&self.success(at_rest).0),
            Decision::Update(_) => {}
        }
        self.record.save(&self.status).await?;
        drop(lock);

        match (decision, found) {
            (Decision::Update(changes), Some((live, _))) => {
                self.update(site, desired, &live, &changes).await?;
                self.read_back(Action::Update, spec, site, desired).await?;
                self.note_update(site, &changes);
                Ok(Reason::UPDATED)
            }
            (Decision::Create, _) => {
                let sent = amended.as_ref().map_or(desired, |(desired, _)| desired);
                let created = self.create(site, sent, before.has_intent()).await;
                if before.is_established() && (created.is_ok() || self.status.operation.is_some()) {
                    self.note_restore(site);
                }
                created?;
                self.events.extend(amended.and_then(|(_, warning)| warning));
                self.read_back(Action::Create, spec, site, desired).await?;
                Ok(Reason::CREATED)
            }
            (Decision::Rest, Some((live, _))) if self.has_inherited_marker(spec, &live) => {
                self.renew_marker(site, &live).await?;
                Ok(at_rest)
            }
            _ => Ok(at_rest),
        }
    }

    fn decide(
        &mut self,
        site: &Site,
        desired: &K::Desired,
        found: Option<&(K::Live, Proof)>,
    ) -> Decision {
        let (meta, rival) = (&self.resource.meta, self.strongest_rival(site));
        let observed = found.map(|(live, proof)| (live, proof.clone()));
        let decision = decide::<K>(
            meta,
            &site.object,
            desired,
            observed,
            rival.as_ref(),
            &mut self.status.claim,
        );
        let is_gone = found.is_none_or(|(_, proof)| matches!(proof, Proof::Foreign(_)));
        if K::DETAILS_OUTLIVE_OBJECT && is_gone {
            return decision;
        }
        let held = found.filter(|_| self.status.claim.is_established());
        self.status.details = held.map(|(live, _)| K::details(live)).unwrap_or_default();
        decision
    }

    fn plan_creation(&mut self, desired: &K::Desired) -> Result<Creation<K::Desired>, Problem> {
        let missing = Missing {
            meta: &self.resource.meta,
            was_held: self.status.claim.is_established(),
            now: self.lifecycle.context.clock.now(),
            details: &mut self.status.details,
        };
        K::plan_creation(desired, missing)
    }

    async fn create(
        &mut self,
        site: &Site,
        desired: &K::Desired,
        tried_before: bool,
    ) -> Result<(), Problem> {
        match K::create(&site.session, desired).await {
            Ok(id) => {
                self.status.claim.note_created(id);
                Ok(())
            }
            // An earlier try whose reply was lost may have landed since. The next read will tell.
            Err(error) if error.fault == Fault::AlreadyExists && tried_before => {
                Err(self.unfinished(Action::Create, site, &error))
            }
            Err(error) if error.is_refusal() => {
                Err(self.refused(Action::Create, site, &error).await)
            }
            Err(error) => {
                match &error.fault {
                    Fault::Pending {
                        created: id @ Some(_),
                        ..
                    } => self.status.claim.note_created(id.clone()),
                    // It had to wait its turn, so whatever turns up meanwhile is someone else's.
                    Fault::Pending {
                        operation: None, ..
                    } if !tried_before => self.status.claim.withdraw(),
                    _ => {}
                }
                Err(self.unfinished(Action::Create, site, &error))
            }
        }
    }

    async fn update(
        &mut self,
        site: &Site,
        desired: &K::Desired,
        live: &K::Live,
        changes: &Changes,
    ) -> Result<(), Halt> {
        self.check_not_held_back(Action::Update, site).await?;
        K::update(&site.session, desired, live)
            .await
            .map_err(|error| {
                if matches!(
                    error.fault,
                    Fault::Pending {
                        operation: Some(_),
                        ..
                    }
                ) {
                    self.note_update(site, changes);
                }
                self.unfinished(Action::Update, site, &error).into()
            })
    }

    /// Temporal answers success to some writes that it drops, so only a read makes us Ready.
    async fn read_back(
        &mut self,
        action: Action,
        spec: &K::Spec,
        site: &Site,
        desired: &K::Desired,
    ) -> Result<(), Problem> {
        let found = self.observe(spec, site).await?;
        if found.is_none() {
            K::check_restorable(&self.status.details)?;
        }
        let accepted = || {
            format!(
                "Temporal accepted the {} of {}",
                action.verb(),
                site.subject::<K>()
            )
        };
        match self.decide(site, desired, found.as_ref()) {
            Decision::Rest => Ok(()),
            Decision::Refuse(problem) => Err(problem),
            Decision::Create => Err(Problem::passing(
                action.failure(),
                format!("{}, but it is not there.", accepted()),
            )),
            Decision::Update(changes) => Err(K::explain_unapplied(&changes).unwrap_or_else(|| {
                let message = format!(
                    "{}, but it still differs in {}.",
                    accepted(),
                    changes.fields()
                );
                Problem::passing(Reason::CONFLICT, message)
            })),
        }
    }

    fn note_update(&mut self, site: &Site, changes: &Changes) {
        let drifted = self.resource.verdict() == Verdict::Ready;
        if drifted {
            self.lifecycle.context.telemetry.drift_repaired(K::KIND);
        }
        let verb = if drifted {
            "Repaired drift in"
        } else {
            "Updated"
        };
        let message = format!("{verb} {} of {}.", changes.fields(), site.subject::<K>());
        self.events.push(Event::normal(Reason::UPDATED, message));
    }

    fn note_restore(&mut self, site: &Site) {
        self.lifecycle.context.telemetry.drift_repaired(K::KIND);
        let message = format!("Restored {}, which had vanished.", site.subject::<K>());
        self.events.push(Event::normal(Reason::CREATED, message));
    }
}

fn reason_at_rest(before: &Claim, now: &Claim) -> Reason {
    match now.ownership {
        Some(Ownership::Adopted) if before.ownership != now.ownership => Reason::ADOPTED,
        Some(Ownership::Created) if before.has_intent() => Reason::CREATED,
        _ => Reason::RECONCILED,
    }
}

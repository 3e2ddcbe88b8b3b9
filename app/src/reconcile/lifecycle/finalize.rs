//! Decides what a deleted resource takes with it.

use std::time::Duration;

use domain::event::Event;
use domain::lifecycle::{Action, Proof, Removal, Standing, decide_removal, release_unseen};
use domain::problem::{Problem, Reason};
use ports::kubernetes::KubernetesError;
use ports::temporal::Fault;

use super::Driver;
use super::pass::{Pass, Site};
use crate::reconcile::faults;
use crate::reconcile::record::Halt;

/// How a pass over a deleted resource ends, if nothing has gone wrong.
pub(super) enum Ending {
    Release,
    /// The wait is too short to be worth a status.
    LookAgain(Duration),
}

impl<K: Driver> Pass<'_, K> {
    pub async fn finalize(&mut self) -> Result<Ending, Halt> {
        let resource = self.resource.clone();
        let Ok(spec) = &resource.spec else {
            return Ok(self.leave("the spec cannot be read"));
        };
        if let Some(ending) = self.orphan_if_uninstalling(spec).await? {
            return Ok(ending);
        }
        if let Some(why) = release_unseen(K::common(spec).deletion_policy, &self.status.claim) {
            return Ok(self.leave(why));
        }
        self.check_not_paused()?;
        let dependencies = self.dependencies_for_deletion(spec).await?;
        let site = self.site(spec, &dependencies, Duration::ZERO).await?;
        if !self.status.claim.holds_in::<K>(&site.setting) {
            return Ok(self.leave("the Connection now leads to another Service"));
        }
        let Some((live, proof)) = self.observe_after_operation(spec, &site).await? else {
            return Ok(self.gone(&site));
        };
        if let Some(verdict) = self.status.left_in_place.clone() {
            let marked = matches!(proof, Proof::Ours { .. }).then_some(&live);
            return self.disown(&site, marked, verdict).await;
        }
        let standing = Standing::new(&resource.meta, proof.strength_of(&self.status.claim));
        if self
            .strongest_rival(&site)
            .is_some_and(|rival| rival > standing)
        {
            return Ok(self.leave("another resource manages it"));
        }
        match decide_removal(&proof) {
            Removal::Delete => self.delete(spec, &site, &live).await,
            Removal::Leave(why) => Ok(self.leave(why)),
            Removal::Hold(problem) => Err(problem.into()),
        }
    }

    /// Cloud may deny a read of what it has deleted. Only the end of our own deletion makes that
    /// mean "absent", so the operation stays on record until a read has answered.
    async fn observe_after_operation(
        &mut self,
        spec: &K::Spec,
        site: &Site,
    ) -> Result<Option<(K::Live, Proof)>, Problem> {
        let awaited = self.status.operation.clone();
        self.await_operation(site).await?;
        let deletion = awaited.filter(|operation| operation.action == Action::Delete);
        match self.read(spec, site).await {
            Ok(found) => Ok(found),
            Err(error) if error.fault == Fault::PermissionDenied && deletion.is_some() => Ok(None),
            Err(error) => {
                self.status.operation = deletion;
                Err(faults::problem(
                    Action::Describe,
                    site.subject::<K>(),
                    &error,
                ))
            }
        }
    }

    async fn delete(
        &mut self,
        spec: &K::Spec,
        site: &Site,
        live: &K::Live,
    ) -> Result<Ending, Halt> {
        self.check_not_held_back(Action::Delete, site).await?;
        let policy = K::common(spec).deletion_policy;
        if let Some(ending) = self.check_vacant(policy, site, live).await? {
            return Ok(ending);
        }
        let first = K::before_deletion(spec, live)?;
        // The cache may not show yet that someone has switched to Orphan.
        if !self.lifecycle.store.is_current(&self.record.stored).await? {
            return Err(KubernetesError::Stale.into());
        }
        self.check_no_heir()?;
        self.status.details = K::details(live);
        if let Some(desired) = first {
            self.check_not_held_back(Action::Update, site).await?;
            let updated = K::update(&site.session, &desired, live).await;
            updated.map_err(|error| self.unfinished(Action::Update, site, &error))?;
        }
        match K::delete(&site.session, &site.object, live).await {
            Err(error) if error.fault == Fault::Unsupported => {
                return self.keep(site, live, &error.message).await;
            }
            Err(error) if error.fault != Fault::NotFound => {
                return Err(self.unfinished(Action::Delete, site, &error).into());
            }
            _ => {}
        }
        if self.observe(spec, site).await?.is_some() {
            let message = format!(
                "Temporal still shows {} after its deletion.",
                site.subject::<K>()
            );
            return Err(Problem::passing(Reason::DELETE_FAILED, message).into());
        }
        Ok(self.gone(site))
    }

    fn gone(&mut self, site: &Site) -> Ending {
        let message = format!("Temporal no longer holds {}.", site.subject::<K>());
        self.events.push(Event::normal(Reason::DELETED, message));
        self.events
            .extend(K::deletion_warning(&self.status.details));
        Ending::Release
    }

    fn leave(&mut self, why: &str) -> Ending {
        if self.status.claim.ownership.is_some() {
            let message = format!("Left the {} in place, because {why}.", K::NOUN);
            self.events
                .push(Event::normal(Reason::LEFT_IN_PLACE, message));
        }
        Ending::Release
    }
}

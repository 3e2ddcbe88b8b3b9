//! Decides what a deleted resource takes with it. Returning `Ok` lets the resource go.

use std::time::Duration;

use domain::event::Event;
use domain::lifecycle::{Action, Removal, Standing, decide_removal, release_unseen};
use domain::problem::{Problem, Reason};
use ports::kubernetes::KubernetesError;
use ports::temporal::Fault;

use super::Driver;
use super::pass::{Pass, Site};
use crate::reconcile::record::Halt;

impl<K: Driver> Pass<'_, K> {
    pub async fn finalize(&mut self) -> Result<(), Halt> {
        let resource = self.resource.clone();
        let Ok(spec) = &resource.spec else {
            return self.leave("the spec cannot be read");
        };
        if let Some(why) = release_unseen(K::common(spec).deletion_policy, &self.status.claim) {
            return self.leave(why);
        }
        self.check_not_paused()?;
        let dependencies = self.dependencies_for_deletion(spec).await?;
        let site = self.site(spec, &dependencies, Duration::ZERO).await?;
        if !self.status.claim.holds_in::<K>(&site.setting) {
            return self.leave("the Connection now leads to another Service");
        }
        self.await_operation(&site).await?;

        let Some((live, proof)) = self.observe(spec, &site).await? else {
            return self.gone(&site);
        };
        let standing = Standing::new(&resource.meta, proof.strength_of(&self.status.claim));
        if self
            .strongest_rival(&site)
            .is_some_and(|rival| rival > standing)
        {
            return self.leave("another resource manages it");
        }
        match decide_removal(&proof) {
            Removal::Delete => self.delete(spec, &site, &live).await,
            Removal::Leave(why) => self.leave(why),
            Removal::Hold(problem) => Err(problem.into()),
        }
    }

    async fn delete(&mut self, spec: &K::Spec, site: &Site, live: &K::Live) -> Result<(), Halt> {
        self.check_not_held_back(Action::Delete, site).await?;
        let first = K::before_deletion(spec, live)?;
        // The cache may not show yet that someone has switched to Orphan.
        if !self.lifecycle.store.is_current(&self.record.stored).await? {
            return Err(KubernetesError::Stale.into());
        }
        self.check_no_heir()?;
        self.status.details = K::details(live);
        if let Some(desired) = first {
            let updated = K::update(&site.session, &desired, live).await;
            updated.map_err(|error| self.unfinished(Action::Delete, site, &error))?;
        }
        match K::delete(&site.session, &site.object, live).await {
            Err(error) if error.fault == Fault::Unsupported => {
                let message = format!("Left {} in place. {error}", site.subject::<K>());
                self.events
                    .push(Event::warning(Reason::LEFT_IN_PLACE, message));
                return Ok(());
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
        self.gone(site)
    }

    fn gone(&mut self, site: &Site) -> Result<(), Halt> {
        let message = format!("Temporal no longer holds {}.", site.subject::<K>());
        self.events.push(Event::normal(Reason::DELETED, message));
        self.events
            .extend(K::deletion_warning(&self.status.details));
        Ok(())
    }

    fn leave(&mut self, why: &str) -> Result<(), Halt> {
        if self.status.claim.ownership.is_some() {
            let message = format!("Left the {} in place, because {why}.", K::NOUN);
            self.events
                .push(Event::normal(Reason::LEFT_IN_PLACE, message));
        }
        Ok(())
    }
}

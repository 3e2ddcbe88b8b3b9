//! Gives a deleted resource's object to its heir, so that a rename deletes nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain::event::Event;
use domain::lifecycle::{
    Action, Evidence, HANDED_OVER, Heir, Location, Marker, Standing, bequeath, has_legacy,
    weigh_heir,
};
use domain::resource::{Key, Lookup, Meta, Resource};
use parking_lot::Mutex;
use ports::kubernetes::KubernetesError;
use tokio::time::Instant;

use super::Driver;
use super::dependencies::declared_name;
use super::pass::{Pass, Site};
use crate::reconcile::record::{Halt, Record};

/// Argo CD deletes the old resource a moment before it applies the new one.
const HEIR_WAIT: Duration = Duration::from_secs(2);

/// The deleted resources that wait for an heir, or have done so. A restart begins each wait again.
#[derive(Default)]
pub(super) struct HeirWaits(Mutex<HashMap<Key, HeirWait>>);

struct HeirWait {
    uid: String,
    /// `None` once a pass has found the wait to be over.
    until: Option<Instant>,
}

impl HeirWaits {
    /// The first call for a resource starts its wait.
    fn remaining(&self, meta: &Meta) -> Option<Duration> {
        let (mut waits, now) = (self.0.lock(), Instant::now());
        let known = waits.remove(&meta.key).filter(|wait| wait.uid == meta.uid);
        let mut wait = known.unwrap_or_else(|| HeirWait {
            uid: meta.uid.clone(),
            until: Some(now + HEIR_WAIT),
        });
        wait.until.take_if(|until| *until <= now);
        let remaining = wait.until.map(|until| until - now);
        waits.insert(meta.key.clone(), wait);
        remaining
    }

    pub fn is_waiting(&self, key: &Key) -> bool {
        let waits = self.0.lock();
        waits.get(key).is_some_and(|wait| wait.until.is_some())
    }

    pub fn forget(&self, key: &Key) {
        self.0.lock().remove(key);
    }
}

impl<K: Driver> Pass<'_, K> {
    /// How much longer a deleted resource must wait for an heir before anything else is done.
    pub fn heir_wait(&self) -> Option<Duration> {
        let (waits, meta) = (&self.lifecycle.heir_waits, &self.resource.meta);
        if !has_legacy(&self.resource) {
            waits.forget(&meta.key);
            return None;
        }
        let remaining = waits.remaining(meta)?;
        let heir = self.heir().map(|(heir, _)| heir);
        (heir < Some(Heir::Certain)).then_some(remaining)
    }

    /// Returns whether an heir has the object now, so that this resource can go.
    pub async fn hand_over(&mut self) -> Result<bool, KubernetesError> {
        let (Some((_, heir)), Ok(spec)) = (self.heir(), &self.resource.spec) else {
            return Ok(false);
        };
        let (context, meta) = (&self.lifecycle.context, &self.resource.meta);
        let connection =
            (context.stores.connections).get(&meta.key.sibling(K::common(spec).connection));
        let scope = connection.and_then(|found| found.spec.as_ref().ok()?.owner_scope.clone());
        let status = bequeath(&self.resource, &Marker::of(meta, scope.as_deref()), &heir);

        let mut record = Record::new(context, &*self.lifecycle.store, heir.clone());
        record.stopwatch = self.record.stopwatch.clone();
        if !heir.status.claim.has_inherited(Some(&meta.uid)) {
            // The cache may not show yet that someone has switched to Orphan.
            if !self.lifecycle.store.is_current(&self.record.stored).await? {
                return Err(KubernetesError::Stale);
            }
            record.hold(K::FINALIZER).await?;
            record.save(&status).await?;
        }
        let message = format!(
            "The {} {:?} has passed from {} {:?} to {:?}, and nothing is deleted.",
            K::NOUN,
            K::object_name(meta, spec),
            K::KIND,
            meta.key.name,
            heir.meta.key.name,
        );
        let event = Event::normal(HANDED_OVER, message);
        record.announce(event.clone()).await;
        self.events.push(event);
        Ok(true)
    }

    /// Stops a deletion for an heir that has appeared during this pass. The next pass serves it.
    pub fn check_no_heir(&self) -> Result<(), KubernetesError> {
        match self.heir() {
            Some(_) => Err(KubernetesError::Stale),
            None => Ok(()),
        }
    }

    pub fn is_heir_of(&self, other: &Resource<K>) -> bool {
        let (here, there) = (self.locate(other), self.locate(&self.resource));
        has_legacy(other) && weigh_heir((other, &here), (&self.resource, &there)).is_some()
    }

    /// The surest one, and among those the one that would win the object anyway.
    fn heir(&self) -> Option<(Heir, Arc<Resource<K>>)> {
        let leaving = &*self.resource;
        if !has_legacy(leaving) {
            return None;
        }
        let name = K::object_name(&leaving.meta, leaving.spec.as_ref().ok()?);
        let mut namesakes = self.lifecycle.store.find(&Lookup::Names(name.into()));
        namesakes.retain(|other| other.meta.key != leaving.meta.key);
        let here = self.locate(leaving);
        let heirs = namesakes.into_iter().filter_map(|other| {
            let heir = weigh_heir((leaving, &here), (&other, &self.locate(&other)))?;
            Some((heir, other))
        });
        heirs.max_by_key(|(heir, other)| {
            let standing = Standing::new(&other.meta, other.status.claim.ownership);
            (*heir, standing)
        })
    }

    /// Where a resource has its claim, or else where its references lead.
    fn locate(&self, resource: &Resource<K>) -> Location {
        let (context, key) = (&self.lifecycle.context, &resource.meta.key);
        let (claim, Ok(spec)) = (&resource.status.claim, &resource.spec) else {
            return Location::default();
        };
        let common = K::common(spec);
        let connection = context
            .stores
            .connections
            .get(&key.sibling(common.connection));
        let referred = Location {
            service: connection.and_then(|found| found.status.service.clone()),
            temporal_namespace: (common.namespace)
                .and_then(|name| declared_name(context, key, name)),
        };
        let recorded = Location {
            service: claim.service.clone(),
            temporal_namespace: claim.temporal_namespace.clone(),
        };
        let (first, second) = match claim.ownership {
            Some(_) => (recorded, referred),
            None => (referred, recorded),
        };
        Location {
            service: first.service.or(second.service),
            temporal_namespace: first.temporal_namespace.or(second.temporal_namespace),
        }
    }

    /// Whether the object is this resource's, and still carries a predecessor's marker.
    pub fn has_inherited_marker(&self, spec: &K::Spec, live: &K::Live) -> bool {
        match K::evidence(spec, live) {
            Evidence::Marker(found) => self.status.claim.owns_by_inheritance(&found),
            Evidence::Likeness { .. } | Evidence::Incompatible(_) => false,
        }
    }

    /// Puts our marker in place of an inherited one, so that the status is not the only proof.
    pub async fn renew_marker(&mut self, site: &Site, live: &K::Live) -> Result<(), Halt> {
        self.check_not_held_back(Action::Update, site).await?;
        match K::set_marker(&site.session, live, &site.ours).await {
            Err(error) if error.is_refusal() => {
                tracing::info!(%error, "the object keeps the marker of its earlier resource");
                Ok(())
            }
            Err(error) => Err(self.unfinished(Action::Update, site, &error).into()),
            Ok(()) => Ok(()),
        }
    }
}

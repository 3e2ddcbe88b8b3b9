//! Other resources that name the same object.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use domain::connection::ServiceId;
use domain::lifecycle::{ObjectId, Standing, contends, is_untried};
use domain::resource::{Lookup, Resource};
use tokio::sync::{Mutex, MutexGuard};

use super::Driver;
use super::dependencies::recorded_namespace;
use super::pass::{Pass, Site};

const LOCKS: usize = 256;

/// Held from looking for rivals until the claim is stored, so that two resources that appear at
/// the same moment cannot both win. Never held over a call to Temporal.
pub(super) struct ClaimLocks(Vec<Mutex<()>>);

impl Default for ClaimLocks {
    fn default() -> Self {
        Self((0..LOCKS).map(|_| Mutex::new(())).collect())
    }
}

impl ClaimLocks {
    pub async fn lock(&self, object: &ObjectId) -> MutexGuard<'_, ()> {
        let mut hasher = DefaultHasher::new();
        object.hash(&mut hasher);
        self.0[hasher.finish() as usize % LOCKS].lock().await
    }
}

fn standing<K: Driver>(resource: &Resource<K>) -> Standing {
    Standing::new(&resource.meta, resource.status.claim.ownership)
}

impl<K: Driver> Pass<'_, K> {
    pub fn strongest_rival(&self, site: &Site) -> Option<Standing> {
        self.rivals(site).iter().map(|rival| standing(rival)).max()
    }

    /// Whether the winner is about to hand the object to this resource, or has still to show that
    /// it can read it.
    pub fn may_yet_win(&self, site: &Site) -> bool {
        let winner = (self.rivals(site).into_iter()).max_by_key(|rival| standing(rival));
        winner.is_some_and(|winner| {
            let is_senior = standing(&winner) > standing(&self.resource);
            (is_untried(&winner) && is_senior) || self.is_heir_of(&winner)
        })
    }

    fn rivals(&self, site: &Site) -> Vec<Arc<Resource<K>>> {
        let (store, ObjectId { namespace, name }) = (&self.lifecycle.store, &site.object);
        let mut namesakes = if K::LIVES_IN_NAMESPACE {
            // In this order, one that records its namespace meanwhile is not missed.
            let within = |recorded| store.find(&Lookup::NamesIn(recorded, name.clone()));
            [None, Some(namespace.clone())].map(within).concat()
        } else {
            store.find(&Lookup::Names(name.clone()))
        };
        namesakes.retain(|other| self.is_rival(other, site));
        namesakes
    }

    fn is_rival(&self, other: &Resource<K>, site: &Site) -> bool {
        let (claim, Ok(spec)) = (&other.status.claim, &other.spec) else {
            return false;
        };
        let holding = claim.ownership.is_some() && other.meta.has_finalizer(K::FINALIZER);
        if other.meta.key == self.resource.meta.key || (other.meta.deleting && !holding) {
            return false;
        }
        let is_predecessor = self.status.claim.has_inherited(Some(&other.meta.uid));
        if is_predecessor || !contends(other) {
            return false;
        }
        let context = &self.lifecycle.context;
        let same_namespace = || match &claim.temporal_namespace {
            Some(recorded) => *recorded == site.object.namespace,
            None => {
                recorded_namespace(context, other, spec).as_ref() == Some(&site.object.namespace)
            }
        };
        let is_ours = |service: &ServiceId| service.is_same_as(&site.setting.service.id);
        let same_service = || match claim.service.as_ref().filter(|_| holding) {
            Some(won_on) => is_ours(won_on),
            None => {
                let connection = context
                    .stores
                    .connections
                    .get(&other.meta.key.sibling(K::common(spec).connection));
                connection.is_some_and(|found| found.status.service.as_ref().is_some_and(is_ours))
            }
        };
        (!K::LIVES_IN_NAMESPACE || same_namespace()) && same_service()
    }
}

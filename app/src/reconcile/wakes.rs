//! Which change wakes which other resource. Each function installs one rule.

use domain::condition::Verdict;
use domain::lifecycle::{Managed, contends};
use domain::namespace::Namespace;
use domain::nexus_endpoint::NexusEndpoint;
use domain::problem::Reason;
use domain::resource::{Kind, Lookup, Resource};
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;
use ports::kubernetes::Store;

use super::runtime::KindHandle;

fn referring_to<D: Kind>(dependency: &Resource<D>) -> Lookup {
    Lookup::refers_to::<D>(dependency.meta.key.clone())
}

/// Wakes the dependants of a `D` when it gets a verdict, or goes.
pub fn on_verdict<D: Kind, K: Kind>(dependencies: &dyn Store<D>, dependants: KindHandle<K>) {
    let state = |dependency: &Resource<D>| (dependency.verdict(), dependency.meta.deleting);
    dependencies.listen(Box::new(move |old, new| {
        let (before, now) = (old.map(state), new.map(state));
        let concerns_them = before != now && now != Some((Verdict::Awaited, false));
        if let Some(dependency) = new.or(old).filter(|_| concerns_them) {
            dependants.wake(&referring_to(dependency), |_| true);
        }
    }));
}

/// A resource that goes, or moves to another Service or namespace, may free its name for a rival
/// or its place under a limit for a sibling.
pub fn successors<K: Managed>(served: KindHandle<K>) {
    served.store.clone().listen(Box::new(move |old, new| {
        let Some(left) =
            old.filter(|old| new.is_none_or(|new| new.status.claim.has_left(&old.status.claim)))
        else {
            return;
        };
        // One with no verdict yet may be in the middle of losing.
        let waits = |other: &Resource<K>, reason| {
            let lost = other.status.conditions.has_ready_reason(reason)
                || other.verdict() == Verdict::Awaited;
            lost && !other.meta.deleting && other.meta.key != left.meta.key
        };
        for lookup in K::lookups(left) {
            match lookup {
                Lookup::Names(_) => served.wake(&lookup, |other| waits(other, K::TAKEN)),
                Lookup::Refers(Namespace::KIND, _) => {
                    served.wake(&lookup, |other| waits(other, Reason::CREATE_FAILED))
                }
                Lookup::Refers(..) | Lookup::NamesIn(..) => {}
            }
        }
    }));
}

fn namesakes<K: Managed>(resource: &Resource<K>) -> Option<Lookup> {
    let name = K::object_name(&resource.meta, resource.spec.as_ref().ok()?);
    Some(Lookup::Names(name.into()))
}

/// A new resource may be the heir that a deleted one waits for, and an heir has work to do once it
/// is given the object.
pub fn heirs<K: Managed>(served: KindHandle<K>) {
    served.store.clone().listen(Box::new(move |old, new| {
        let Some(new) = new else { return };
        let (key, inherited) = (&new.meta.key, &new.status.claim.inherited_markers);
        match old {
            Some(old) if old.status.claim.inherited_markers != *inherited => served.waker.wake(key),
            Some(_) => {}
            None => namesakes(new).iter().for_each(|lookup| {
                served.wake(lookup, |other| {
                    other.meta.deleting && other.meta.key.namespace == key.namespace
                })
            }),
        }
    }));
}

/// A resource that loses its standing no longer blocks those that had lost to it.
pub fn lost_standing<K: Managed>(served: KindHandle<K>) {
    served.store.clone().listen(Box::new(move |old, new| {
        if let (Some(old), Some(new)) = (old, new)
            && contends(old)
            && !contends(new)
            && let Some(lookup) = namesakes(new)
        {
            served.wake(&lookup, |other| {
                other.status.conditions.has_ready_reason(K::TAKEN)
            });
        }
    }));
}

/// Temporal refuses a schedule that uses a search attribute which its namespace lacks.
pub fn refused_schedules(attributes: &dyn Store<SearchAttribute>, schedules: KindHandle<Schedule>) {
    let is_ready = |attribute: &&Resource<SearchAttribute>| attribute.verdict() == Verdict::Ready;
    attributes.listen(Box::new(move |old, new| {
        if let (None, Some(new)) = (old.filter(is_ready), new.filter(is_ready))
            && let Ok(spec) = &new.spec
        {
            let namespace = new.meta.key.sibling(&spec.namespace_ref.name);
            // One that has no verdict yet may be in the middle of being refused.
            schedules.wake(&Lookup::refers_to::<Namespace>(namespace), |schedule| {
                schedule.verdict() != Verdict::Ready
            });
        }
    }));
}

/// A deleted Namespace may be waiting for a resource on it to go.
pub fn departed_dependants<K: Managed>(
    dependants: &dyn Store<K>,
    namespaces: KindHandle<Namespace>,
) {
    dependants.listen(Box::new(move |old, new| {
        if let Some(old) = old
            && new.is_none_or(|new| new.meta.is_released(K::FINALIZER))
            && let Some(name) = old.status.claim.temporal_namespace.clone()
        {
            namespaces.wake(&Lookup::Names(name), |namespace| namespace.meta.deleting);
        }
    }));
}

/// A deleted SearchAttribute may be waiting for a Schedule to go, or to stop using it.
pub fn unused_attributes(schedules: &dyn Store<Schedule>, attributes: KindHandle<SearchAttribute>) {
    schedules.listen(Box::new(move |old, new| {
        if let Some(old) = old
            && new
                .is_none_or(|new| new.status.observed_generation != old.status.observed_generation)
            && let Ok(spec) = &old.spec
        {
            let namespace = old.meta.key.sibling(&spec.namespace_ref.name);
            attributes.wake(&Lookup::refers_to::<Namespace>(namespace), |attribute| {
                attribute.meta.deleting
            });
        }
    }));
}

/// Temporal refuses to delete a namespace that an endpoint targets. The old target left the status
/// before the update was sent, so every deleted Namespace tries again.
pub fn retargeted_endpoints(
    endpoints: &dyn Store<NexusEndpoint>,
    namespaces: KindHandle<Namespace>,
) {
    endpoints.listen(Box::new(move |old, new| {
        if let (Some(old), Some(new)) = (old, new)
            && is_updated(new)
            && old.status != new.status
        {
            let all = namespaces.store.all();
            let deleted = all.iter().filter(|namespace| namespace.meta.deleting);
            deleted.for_each(|namespace| namespaces.waker.wake(&namespace.meta.key));
        }
    }));
}

fn is_updated(endpoint: &Resource<NexusEndpoint>) -> bool {
    endpoint.status.conditions.has_ready_reason(Reason::UPDATED)
}

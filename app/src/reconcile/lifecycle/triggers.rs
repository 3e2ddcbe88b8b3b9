//! Which changes to other resources call for a pass, whatever the kind.

use domain::condition::Verdict;
use domain::lifecycle::{Managed, contends};
use domain::namespace::Namespace;
use domain::reason::Reason;
use domain::resource::{Kind, Lookup, Resource};

use crate::reconcile::Context;
use crate::reconcile::connections::triggers::on_checked_connection;
use crate::reconcile::runtime::KindHandle;

pub(super) fn install<K: Managed>(context: &Context, handle: &KindHandle<K>) {
    on_checked_connection(context, handle);
    on_checked_namespace(context, handle.clone());
    let woken = handle.clone();
    handle.store.listen(Box::new(move |old, new| {
        if let Some(old) = old
            && new.is_none_or(|new| new.status.claim.has_left(&old.status.claim))
        {
            wake_successors(&woken, old);
        }
        let Some(new) = new else { return };
        let Some(old) = old else {
            // A new resource may be the heir that a deleted one is waiting for.
            let team = &new.meta.key.namespace;
            return wake_namesakes(&woken, new, |other| {
                other.meta.deleting && other.meta.key.namespace == *team
            });
        };
        // An heir has work to do once it is given the object.
        if old.status.claim.inherited_markers != new.status.claim.inherited_markers {
            woken.enqueuer.enqueue(&new.meta.key);
        }
        // A resource that stops contending no longer blocks those that had lost to it.
        if contends(old) && !contends(new) {
            wake_namesakes(&woken, new, |other| {
                other.status.conditions.has_ready_reason(K::TAKEN)
            });
        }
    }));
}

/// Wakes the dependants of a Namespace when it gets a verdict, is deleted or goes.
fn on_checked_namespace<K: Managed>(context: &Context, dependants: KindHandle<K>) {
    let state = |namespace: &Resource<Namespace>| {
        (namespace.verdict_for_dependants(), namespace.meta.deleting)
    };
    context.stores.namespaces.listen(Box::new(move |old, new| {
        let is_being_checked = new.map(state) == Some((Verdict::Awaited, false));
        if let Some(namespace) = new.or(old)
            && old.map(state) != new.map(state)
            && !is_being_checked
        {
            let lookup = Lookup::refers_to::<Namespace>(namespace.meta.key.clone());
            dependants.wake(&lookup, |_| true);
            if let Ok(spec) = &namespace.spec {
                let name = Namespace::object_name(&namespace.meta, spec);
                dependants.wake(&Lookup::Within(name.into()), |dependant| {
                    let spec = dependant.spec.as_ref();
                    spec.is_ok_and(|spec| K::common(spec).temporal_namespace.is_some())
                });
            }
        }
    }));
}

/// A resource that goes, or moves to another Service or namespace, may free its name for a rival
/// or its place under a limit for a sibling.
fn wake_successors<K: Managed>(handle: &KindHandle<K>, left: &Resource<K>) {
    for lookup in K::lookups(left) {
        let reason = match lookup {
            Lookup::Names(_) => K::TAKEN,
            Lookup::Refers(Namespace::KIND, _) | Lookup::Within(_) => Reason::CreateFailed,
            Lookup::Refers(..) | Lookup::NamesIn(..) => continue,
        };
        handle.wake(&lookup, |other| {
            // A resource with no verdict yet may be in the middle of losing.
            let has_lost = other.status.conditions.has_ready_reason(reason)
                || other.verdict() == Verdict::Awaited;
            has_lost && !other.meta.deleting && other.meta.key != left.meta.key
        });
    }
}

fn wake_namesakes<K: Managed>(
    handle: &KindHandle<K>,
    of: &Resource<K>,
    wanted: impl Fn(&Resource<K>) -> bool,
) {
    if let Ok(spec) = &of.spec {
        let name = K::object_name(&of.meta, spec);
        handle.wake(&Lookup::Names(name.into()), wanted);
    }
}

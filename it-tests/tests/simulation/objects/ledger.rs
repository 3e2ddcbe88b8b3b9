//! Remembers who really made each object, and holds every write against the invariants of
//! docs/guarantees.md. An error starts with the number of the one that broke.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use domain::condition::Verdict;
use domain::lifecycle::{DeletionPolicy, ObjectId, Ownership};
use domain::resource::Resource;
use it_tests::memory::temporal::State;
use it_tests::memory::{Stored, Table};

use super::subjects::{Object, Subject, object_of};
use crate::engine::Actor;

pub struct Ledger<K: Subject> {
    pub table: Arc<Table<K>>,
    objects: BTreeMap<ObjectId, Entry>,
    resources: Vec<Stored<K>>,
    /// The UIDs that have made an object, or could not know that they had not.
    makers: BTreeSet<String>,
    /// Objects that someone else has changed since the operator made or adopted them.
    disturbed: BTreeSet<ObjectId>,
}

struct Entry {
    object: Object,
    /// The UID of the resource that it was made for. `None` if a stranger made it.
    maker: Option<String>,
    /// A stranger made it inside one of the windows of docs/guarantees.md.
    in_window: bool,
}

fn wants_deletion<K: Subject>(resource: &Resource<K>) -> bool {
    resource.meta.deleting
        && K::common(resource.spec.as_ref().unwrap()).deletion_policy != DeletionPolicy::Orphan
        && matches!(
            resource.status.claim.ownership,
            Some(Ownership::Creating | Ownership::Created)
        )
}

impl<K: Subject> Ledger<K> {
    pub fn new(table: Arc<Table<K>>) -> Self {
        let (objects, resources) = Default::default();
        Self {
            table,
            objects,
            resources,
            makers: BTreeSet::new(),
            disturbed: BTreeSet::new(),
        }
    }

    pub fn audit(&mut self, actor: Actor, state: &State) -> Result<(), String> {
        let before = std::mem::replace(&mut self.resources, self.table.all());
        let now = K::objects(state);
        let mut old = std::mem::take(&mut self.objects);
        for (id, object) in now {
            let entry = match old
                .remove(&id)
                .filter(|entry| entry.object.serial == object.serial)
            {
                Some(entry)
                    if actor == Actor::Operator
                        && !self.may_become(&id, &entry.object, &object) =>
                {
                    return Err(format!("4: what no spec declares of {id} was changed"));
                }
                Some(entry) => Entry { object, ..entry },
                None => self.appeared(actor, &id, object)?,
            };
            self.objects.insert(id, entry);
        }
        for (id, entry) in old {
            let with_its_namespace =
                K::LIVES_IN_NAMESPACE && state.require_namespace(&id.namespace).is_err();
            if actor == Actor::Operator && !with_its_namespace {
                self.check_deletion(&id, &entry)?;
            } else {
                self.disturbed.insert(id);
            }
        }
        before
            .iter()
            .try_for_each(|before| self.check_resource(before, state))
    }

    pub fn note_meddling(&mut self, id: &ObjectId) {
        self.disturbed.insert(id.clone());
    }

    fn naming<'a>(&'a self, id: &'a ObjectId) -> impl Iterator<Item = &'a Stored<K>> {
        self.resources
            .iter()
            .filter(move |resource| object_of(resource) == *id)
    }

    /// Whether the resource is going, and leaves its object though its policy says to delete it.
    fn leaves_object(&self, resource: &Resource<K>) -> bool {
        resource.meta.deleting
            && (resource.status.left_in_place.is_some() || self.table.is_uninstalling())
    }

    /// Of what no spec declares, the operator changes only a leaving resource's own marker.
    fn may_become(&self, id: &ObjectId, before: &Object, after: &Object) -> bool {
        let is_leaving_maker = |named: &Stored<K>| {
            before.marker.as_ref() == Some(&named.meta.uid) && self.leaves_object(named)
        };
        let is_disowned = after.marker.is_none() && self.naming(id).any(is_leaving_maker);
        before.unmanaged == after.unmanaged && (before.marker == after.marker || is_disowned)
    }

    fn appeared(&mut self, actor: Actor, id: &ObjectId, object: Object) -> Result<Entry, String> {
        if actor == Actor::Outside {
            let in_window = self
                .naming(id)
                .any(|named| !K::TELLS_STRANGERS_APART || named.meta.deleting);
            return Ok(Entry {
                object,
                maker: None,
                in_window,
            });
        }
        let claims = self
            .naming(id)
            .filter_map(|named| Some((named.status.claim.ownership?, &named.meta.uid)));
        let maker = claims
            .max()
            .ok_or(format!("2: {id} was created with no intent on record"))?
            .1
            .clone();
        self.makers.insert(maker.clone());
        Ok(Entry {
            object,
            maker: Some(maker),
            in_window: false,
        })
    }

    fn check_deletion(&self, id: &ObjectId, entry: &Entry) -> Result<(), String> {
        // A switch to Orphan comes too late only once the last read of the resource has passed.
        let confirmed = self.table.confirmed();
        let asked = |named: &&Stored<K>| {
            wants_deletion(named)
                || confirmed
                    .iter()
                    .any(|then| then.meta.uid == named.meta.uid && wants_deletion(then))
        };
        let entitled =
            |named: &Stored<K>| entry.in_window || entry.maker.as_ref() == Some(&named.meta.uid);
        let allowed = self.naming(id).filter(asked).any(entitled);
        allowed
            .then_some(())
            .ok_or(format!("1: {id}, made by {:?}, was deleted", entry.maker))
    }

    fn check_resource(&self, before: &Stored<K>, state: &State) -> Result<(), String> {
        let (uid, key) = (&before.meta.uid, &before.meta.key);
        let after = self.resources.iter().find(|after| after.meta.uid == *uid);
        if after.is_some_and(|after| Arc::ptr_eq(after, before)) {
            return Ok(());
        }
        let id = object_of(before);
        let disturbed = self.disturbed.contains(&id);
        let made_it = self
            .objects
            .get(&id)
            .is_some_and(|entry| entry.maker.as_ref() == Some(uid));
        let Some(after) = after else {
            let should_go = wants_deletion(before) && !self.leaves_object(before);
            let leaked = made_it && should_go && !disturbed;
            return if leaked {
                Err(format!("{key} has gone and left {id} behind"))
            } else {
                Ok(())
            };
        };
        let (was, is) = (before.status.claim.ownership, after.status.claim.ownership);
        let newly_ready = after.verdict() == Verdict::Ready && before.verdict() != Verdict::Ready;
        match is {
            _ if was != is && before.status.claim.is_established() => {
                Err(format!("2: {key} flipped from {was:?} to {is:?}"))
            }
            None | Some(Ownership::Adopted) if was != is && made_it && !disturbed => {
                Err(format!("2: {key} made {id}, and is now {is:?}"))
            }
            Some(Ownership::Created) if was != is && !self.makers.contains(uid) => {
                let in_window = !K::TELLS_STRANGERS_APART && disturbed;
                in_window
                    .then_some(())
                    .ok_or(format!("2: {key} claims {id}, and never made it"))
            }
            _ if newly_ready
                && !disturbed
                && !K::matches(after.spec.as_ref().unwrap(), &id, state) =>
            {
                Err(format!("5: {key} is Ready, and {id} differs from it"))
            }
            _ => Ok(()),
        }
    }
}

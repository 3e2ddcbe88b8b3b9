//! Holds each deletion against what the object held. Short of `Purge`, the only work that may be
//! lost began after the operator's first read, and was still invisible at its last.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use domain::lifecycle::{Countable, DeletionPolicy, ObjectId};
use it_tests::memory::temporal::{State, VISIBILITY_LAG, Work};
use it_tests::memory::{Stored, Table};
use tokio::time::Instant;

use super::subjects::{Subject, object_of};
use crate::base::{BETWEEN_READS, Base};
use crate::engine::Actor;

/// No pass outlasts this, so nothing older can have gone into its verdict.
const PASS: Duration = Duration::from_secs(40);

#[derive(Default)]
pub struct Losses {
    /// The serial number of each object at the last audit, by kind.
    objects: BTreeMap<&'static str, BTreeMap<ObjectId, u64>>,
    /// When each resource was deleted, by its UID.
    deleted_at: BTreeMap<String, Instant>,
    /// The resources that went with their CRD.
    uninstalled: BTreeSet<String>,
    /// The resources whose status has said that their object stays.
    leaving: BTreeSet<String>,
    /// Since when each schedule has been there, and since when it has used each attribute.
    schedules: BTreeMap<(ObjectId, Option<String>), Instant>,
    /// The namespaces that held anything at the last audit, or that could not be read.
    occupied: BTreeSet<String>,
    last_occupied: BTreeMap<String, Instant>,
}

impl Losses {
    pub fn audit(&mut self, actor: Actor, base: &Base) -> Result<(), String> {
        let state = base.temporal.lock();
        let now = Instant::now();
        let occupied = std::mem::take(&mut self.occupied).into_iter();
        self.last_occupied.extend(occupied.map(|name| (name, now)));

        for (id, serial, asked_at) in self.deletions(actor, &base.namespaces, &state)? {
            use Countable::{Activities, Schedules, WorkerDeployments, Workflows};
            for what in [Workflows, Activities, WorkerDeployments] {
                check_work(&state, (&id.name, serial), &what, asked_at)?;
            }
            let (_, last_read) = two_reads(&state, &id.name, &Schedules, asked_at)?;
            let mut schedules = self.schedules.iter();
            if schedules.any(|((held, _), since)| held.namespace == id.name && *since < last_read) {
                return Err(format!("{id} was deleted with a schedule"));
            }
        }
        for (id, _, asked_at) in self.deletions(actor, &base.attributes, &state)? {
            let Some(namespace) = state.namespaces.get(&id.namespace) else {
                continue;
            };
            let with_a_value = Countable::WorkflowsWith(id.name.clone());
            for what in [&with_a_value, &Countable::OpenWorkflows] {
                check_work(&state, (&id.namespace, namespace.serial), what, asked_at)?;
            }
            let (_, last_read) = two_reads(&state, &id.namespace, &with_a_value, asked_at)?;
            let mut uses = self.schedules.iter();
            if uses.any(|((_, used), since)| used.as_ref() == Some(&id.name) && *since < last_read)
            {
                return Err(format!("{id} was removed while a schedule used it"));
            }
        }
        self.deletions(actor, &base.endpoints, &state)?;
        self.deletions(actor, &base.schedules, &state)?;

        self.check_what_stays(&base.namespaces, &state)?;
        self.check_what_stays(&base.attributes, &state)?;
        self.note_contents(&state);
        Ok(())
    }

    /// The objects that the operator has just deleted under `Delete`, each with its serial number
    /// and the time when its resource was deleted.
    fn deletions<K: Subject>(
        &mut self,
        actor: Actor,
        table: &Table<K>,
        state: &State,
    ) -> Result<Vec<(ObjectId, u64, Instant)>, String> {
        let mut deleted = table.all();
        deleted.retain(|resource| resource.meta.deleting);
        for uid in deleted.iter().map(|resource| &resource.meta.uid) {
            if !self.deleted_at.contains_key(uid) {
                self.deleted_at.insert(uid.clone(), Instant::now());
                self.uninstalled
                    .extend(table.is_uninstalling().then(|| uid.clone()));
            }
        }
        let objects = K::objects(state).into_iter();
        let now = BTreeMap::from_iter(objects.map(|(id, object)| (id, object.serial)));
        let before = self.objects.insert(K::KIND, now.clone());
        let mut found = Vec::new();
        for (id, serial) in before.unwrap_or_default() {
            let with_its_namespace =
                K::LIVES_IN_NAMESPACE && state.require_namespace(&id.namespace).is_err();
            if actor == Actor::Outside || now.contains_key(&id) || with_its_namespace {
                continue;
            }
            // The last read of a resource is what its deletion goes by.
            let confirmed = table.confirmed();
            let is_deleted = |then: &Stored<K>| {
                let mut uids = deleted.iter().map(|resource| &resource.meta.uid);
                uids.any(|uid| *uid == then.meta.uid)
            };
            let asker = confirmed
                .iter()
                .rfind(|then| object_of(then) == id && is_deleted(then))
                .ok_or(format!("{id} was deleted with no fresh read of a resource"))?;
            let (uid, spec) = (&asker.meta.uid, asker.spec.as_ref().unwrap());
            if self.uninstalled.contains(uid) || asker.meta.paused() {
                return Err(format!("{id} was deleted in an uninstall or a pause"));
            }
            if K::common(spec).deletion_policy == DeletionPolicy::Purge {
                continue;
            }
            if self.leaving.contains(uid) {
                return Err(format!("{id} was left in place, and deleted later"));
            }
            found.push((id, serial, self.deleted_at[uid]));
        }
        Ok(found)
    }

    /// A fault must not make an empty object stay, either.
    fn check_what_stays<K: Subject>(
        &mut self,
        table: &Table<K>,
        state: &State,
    ) -> Result<(), String> {
        for resource in table.all() {
            let is_new = resource.status.left_in_place.is_some()
                && self.leaving.insert(resource.meta.uid.clone());
            let id = object_of(&resource);
            let namespace = if K::LIVES_IN_NAMESPACE {
                &id.namespace
            } else {
                &id.name
            };
            let occupied_at = self.last_occupied.get(namespace);
            let had_cause = occupied_at.is_some_and(|at| at.elapsed() < PASS);
            if is_new && !had_cause && K::is_removable(state) {
                return Err(format!("{id} held nothing, and was left in place"));
            }
        }
        Ok(())
    }

    fn note_contents(&mut self, state: &State) {
        let before = std::mem::take(&mut self.schedules);
        for (id, held) in &state.schedules {
            let used = held.live.workflow.attributes.keys().cloned().map(Some);
            for key in used.chain([None]).map(|name| (id.clone(), name)) {
                let since = before.get(&key).copied().unwrap_or_else(Instant::now);
                self.schedules.insert(key, since);
            }
        }
        for (name, held) in &state.namespaces {
            let workload = &state.workload;
            let has_work = workload
                .work
                .iter()
                .any(|work| work.namespace == held.serial);
            let has_schedule = state.schedules.keys().any(|id| id.namespace == *name);
            if has_work || has_schedule || workload.denied.is_some() {
                self.occupied.insert(name.clone());
            }
        }
    }
}

/// The first and the last count since a resource was deleted, which must be far enough apart.
fn two_reads(
    state: &State,
    namespace: &str,
    what: &Countable,
    asked_at: Instant,
) -> Result<(Instant, Instant), String> {
    let counts = state.workload.counts.iter();
    let reads = counts.filter(|(at, of, kind)| *at >= asked_at && of == namespace && kind == what);
    let times = Vec::from_iter(reads.map(|(at, ..)| *at));
    match times[..] {
        [first, .., last] if last - first >= BETWEEN_READS => Ok((first, last)),
        _ => Err(format!(
            "a deletion in {namespace} lacked two counts of {what:?}"
        )),
    }
}

fn check_work(
    state: &State,
    (namespace, serial): (&str, u64),
    what: &Countable,
    asked_at: Instant,
) -> Result<(), String> {
    let (first_read, last_read) = two_reads(state, namespace, what, asked_at)?;
    let is_lost = |work: &&Work| {
        let was_known = work.started <= first_read || work.started + VISIBILITY_LAG < last_read;
        work.namespace == serial && work.counts_as.contains(what) && was_known
    };
    match state.workload.work.iter().find(is_lost) {
        Some(work) => Err(format!("a deletion in {namespace} lost {work:?}")),
        None => Ok(()),
    }
}

//! What becomes of the object of a resource that the base has, and the input lacks.

use std::collections::BTreeMap;

use domain::connection::grant;
use domain::lifecycle::{
    Countable, DeletionPolicy, Evidence, Marker, ObjectId, Ownership, Proof, Removal, bequeath,
    decide_removal, release_unseen,
};
use domain::namespace::Namespace;
use domain::problem::Problem;
use domain::resource::{Key, Kind, Meta, Resource};
use domain::search_attribute::SearchAttribute;

use super::candidate::Reached;
use super::report::{Effect, Entry};
use super::{Planner, Sides};
use crate::reconcile::lifecycle::{Driver, read};

type Fate = (Effect, String);

const NOT_GRANTED: &str = "this resource is not granted its Connection";

fn stays(why: &str) -> Fate {
    (Effect::Leave, format!("It stays in Temporal: {why}."))
}

/// `sentences` say what the object holds.
fn kept(sentences: &str) -> Fate {
    (Effect::Leave, format!("It stays in Temporal. {sentences}"))
}

impl Planner {
    /// Returns an entry for each removal, and what the cluster holds once they are done.
    pub(super) async fn removals<K: Driver>(
        &self,
        sides: &Sides<'_, K>,
    ) -> (Vec<Entry>, Vec<Resource<K>>) {
        let mut remaining = sides.stored.clone().unwrap_or_default();
        let mut namesakes = BTreeMap::<ObjectId, Vec<_>>::new();
        for (key, declared) in &sides.input {
            let name = K::object_name(&declared.meta, &declared.spec);
            let object = self.object_of::<K>(key, name, &declared.spec);
            namesakes
                .entry(object)
                .or_default()
                .push((key, &declared.spec));
        }
        let mut entries = Vec::new();
        for (key, declared) in sides.removed() {
            let leaving = remaining.remove(&key).unwrap_or_else(|| {
                let mut assumed = unapplied::<K>(&key, &declared.spec);
                assumed.meta.annotations = declared.meta.annotations.clone();
                // With no cluster to ask, the worse is assumed: that the resource made its object.
                if sides.stored.is_none() {
                    assumed.status.claim.ownership = Some(Ownership::Created);
                }
                assumed
            });
            let spec = leaving.spec.as_ref().unwrap_or(&declared.spec);
            let object = self.object_of::<K>(&key, K::object_name(&leaving.meta, spec), spec);
            let mut entry = Entry::new(K::KIND, &key, &declared.place);
            entry.object = Some(format!("{} {object}", K::NOUN));

            let claim = &leaving.status.claim;
            let mut others = namesakes.get(&object).into_iter().flatten().copied();
            let heir = others.find(|(other, later)| {
                claim.ownership.is_some()
                    && other.namespace == key.namespace
                    && K::immutable_fields_agree(spec, later)
                    && self.check_granted::<K>(other, later).is_ok()
                    && self.share_a_service::<K>(&key, spec, later)
            });
            let fate = if let Some((other, later)) = heir {
                if sides.stored.is_some() {
                    let heir = remaining.entry(other.clone());
                    let heir = heir.or_insert_with(|| unapplied::<K>(other, later));
                    heir.status = bequeath(&leaving, &Marker::of(&leaving.meta, None), heir);
                }
                let note = format!(
                    "{} {other} takes it over, if that is applied before this one is deleted.",
                    K::KIND
                );
                Ok((Effect::HandOver, note))
            } else if let Some(why) = release_unseen(K::common(spec).deletion_policy, claim) {
                Ok(stays(why))
            } else if self.check_granted::<K>(&key, spec).is_err() {
                Ok(stays(NOT_GRANTED))
            } else {
                self.fate(&leaving, spec, &object, &mut entry).await
            };
            match fate {
                Ok((effect, note)) => {
                    entry.effect = effect;
                    entry.note = Some(note);
                }
                Err(problem) => entry = entry.refused(&problem),
            }
            entries.push(entry);
        }
        (entries, remaining.into_values().collect())
    }

    fn reached<K: Driver>(&self, key: &Key, spec: &K::Spec) -> Option<&Reached> {
        let connection = K::common(spec).connection.key(key);
        self.connections.get(&connection)?.as_ref()
    }

    fn share_a_service<K: Driver>(&self, key: &Key, one: &K::Spec, other: &K::Spec) -> bool {
        let connection = |spec: &K::Spec| K::common(spec).connection.key(key);
        self.lead_to_one_service(&connection(one), &connection(other))
    }

    /// The keys are those of two Connections.
    pub(super) fn lead_to_one_service(&self, one: &Key, other: &Key) -> bool {
        match (self.connections.get(one), self.connections.get(other)) {
            (Some(Some(one)), Some(Some(other))) => one.facts.id.is_same_as(&other.facts.id),
            _ => self.declared_services.behind(one) == self.declared_services.behind(other),
        }
    }

    /// Decides for a resource that has the right to delete its object.
    async fn fate<K: Driver>(
        &self,
        leaving: &Resource<K>,
        spec: &K::Spec,
        object: &ObjectId,
        entry: &mut Entry,
    ) -> Result<Fate, Problem> {
        let purges = K::common(spec).deletion_policy == DeletionPolicy::Purge;
        let connection = K::common(spec).connection.key(&leaving.meta.key);
        let home = &*leaving.meta.key.namespace;
        let mut found = None;
        if let Some(reached) = self.reached::<K>(&leaving.meta.key, spec) {
            let live = read::<K>(&reached.session, object, spec, None).await;
            found = live.ok().map(|live| (reached, live));
        }
        let Some((reached, live)) = found else {
            entry.unchecked = true;
            let why = self.why_kept_for_schedules::<K>(home, &connection, object, purges, entry);
            return Ok(match why.await? {
                Some(why) => kept(&why),
                None => deleted::<K>(purges, None),
            });
        };
        let Some(live) = live else {
            return Ok((Effect::Leave, "Temporal does not have it.".into()));
        };
        if grant::check_live::<K>(&reached.grants, &leaving.meta, spec, &live).is_err() {
            return Ok(stays(NOT_GRANTED));
        }
        let evidence = K::evidence(spec, &live);
        if self.report.ownership_known {
            let ours = Marker::of(&leaving.meta, reached.owner_scope.as_deref());
            let proof = Proof::weigh(evidence, &leaving.status.claim, &ours);
            match decide_removal(leaving, &proof, None) {
                Removal::DeleteIfEmpty => {}
                Removal::Leave(why) => return Ok(stays(why)),
                Removal::Disown(note) | Removal::Disowned(note) => {
                    return Ok((Effect::Leave, note));
                }
                Removal::Hold(problem) => return Err(problem),
            }
        } else if matches!(evidence, Evidence::Marker(Marker { uid: None, .. })) {
            return Ok(stays("it has no owner marker"));
        }

        let mut workflows = None;
        if let Some((namespace, what)) = workflows_in::<K>(object) {
            let contents = reached.session.service.contents();
            workflows = contents.count(namespace, &what).await.ok();
            entry.unchecked = workflows.is_none();
        }
        if let Some(count @ 1..) = workflows
            && !purges
        {
            return Ok(stays(&format!("it is not empty (workflows: {count})")));
        }
        if let Some(why) = self.why_kept::<K>(reached, object, purges, entry).await {
            return Ok(kept(&why));
        }
        let for_schedules =
            self.why_kept_for_schedules::<K>(home, &connection, object, purges, entry);
        if let Some(why) = for_schedules.await? {
            return Ok(kept(&why));
        }
        K::before_deletion(spec, &live)?;
        Ok(deleted::<K>(purges, workflows))
    }
}

/// Says where to count the workflows that keep an object from being deleted, and which.
fn workflows_in<K: Driver>(object: &ObjectId) -> Option<(&str, Countable)> {
    if K::KIND == Namespace::KIND {
        Some((object.name.as_str(), Countable::Workflows))
    } else if K::KIND == SearchAttribute::KIND {
        Some((
            object.namespace.as_str(),
            Countable::WorkflowsWith(object.name.clone()),
        ))
    } else {
        None
    }
}

fn deleted<K: Driver>(purges: bool, workflows: Option<u64>) -> Fate {
    let is_namespace = K::KIND == Namespace::KIND;
    let note = match (purges, workflows) {
        _ if K::ALWAYS_EXISTS => {
            "The settings that it wrote are unset, where Temporal still has those values."
                .to_owned()
        }
        (true, Some(count)) if is_namespace => {
            format!("Purge deletes it with all that it holds. Workflows that go: {count}.")
        }
        (true, Some(count)) => {
            format!("Purge deletes it. Workflows that have a value for it: {count}.")
        }
        (true, None) => "Purge deletes it with all that it holds.".to_owned(),
        (false, _) if is_namespace || K::KIND == SearchAttribute::KIND => {
            "It is deleted, unless the operator then finds it in use.".to_owned()
        }
        (false, _) => "It is deleted from Temporal.".to_owned(),
    };
    (Effect::Delete, note)
}

pub(super) fn unapplied<K: Kind>(key: &Key, spec: &K::Spec) -> Resource<K> {
    Resource {
        meta: Meta {
            key: key.clone(),
            created: jiff::Timestamp::MAX,
            ..Meta::default()
        },
        spec: Ok(spec.clone()),
        status: Default::default(),
    }
}

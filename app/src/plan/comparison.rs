//! What the manifests alone say of a change, with no word from Temporal.

use std::collections::BTreeMap;

use adapters::manifests::Admission;
use domain::connection::grant;
use domain::lifecycle::ObjectId;
use domain::namespace::Namespace;
use domain::plan::{Declarations, Holders, ObjectSite, edits, review};
use domain::problem::Problem;
use domain::reason::Reason;
use domain::resource::{Key, Kind, Meta, Resource};
use serde_json::json;

use super::Planner;
use super::candidate::declared_fields;
use super::report::{Effect, Entry};
use crate::reconcile::lifecycle::Driver;

/// One kind's resources: as they will be, and as the base and the cluster have them, if given.
pub(crate) struct Sides<'a, K: Kind> {
    pub input: Declarations<K>,
    pub base: Option<Declarations<K>>,
    pub stored: Option<BTreeMap<Key, Resource<K>>>,
    pub admission: &'a Admission,
}

impl<K: Kind> Sides<'_, K> {
    pub(super) fn stored(&self, key: &Key) -> Option<&Resource<K>> {
        self.stored.as_ref()?.get(key)
    }

    /// Returns the spec that an apply would replace. The cluster knows that better than the base.
    pub(super) fn earlier(&self, key: &Key) -> Option<&K::Spec> {
        match &self.stored {
            Some(stored) => stored.get(key)?.spec.as_ref().ok(),
            None => Some(&self.base.as_ref()?.get(key)?.spec),
        }
    }

    pub(super) fn knows_the_past(&self) -> bool {
        self.base.is_some() || self.stored.is_some()
    }

    pub(crate) fn removed(&self) -> Declarations<K> {
        let base = self.base.iter().flatten();
        base.filter(|(key, _)| !self.input.contains_key(*key))
            .map(|(key, declared)| (key.clone(), declared.clone()))
            .collect()
    }

    pub(super) fn check_edit(&self, key: &Key, spec: &K::Spec) -> Result<(), Problem> {
        let earlier = self.earlier(key);
        match earlier.and_then(|earlier| self.admission.refusal_of_edit::<K>(earlier, spec)) {
            Some(cause) => {
                let message = format!("The API server refuses this change: {cause}.");
                Err(Problem::persistent(Reason::InvalidSpec, message))
            }
            None => Ok(()),
        }
    }

    /// Gives the entry the effect that the edit of its manifest has.
    pub(super) fn compare(&self, key: &Key, spec: &K::Spec, entry: &mut Entry) {
        entry.changes = Vec::new();
        entry.effect = match self.earlier(key) {
            Some(earlier) if earlier == spec => Effect::Unchanged,
            Some(earlier) => {
                entry.changes = edits(earlier, spec);
                Effect::Update
            }
            None if self.knows_the_past() => {
                entry.changes = declared_fields(&json!(spec));
                Effect::Create
            }
            None => Effect::Valid,
        };
    }
}

impl Planner {
    /// Plans one kind of object, with its removals.
    pub(crate) async fn add_objects<K: Driver>(&mut self, sides: Sides<'_, K>) {
        let (removals, remaining) = self.removals(&sides).await;
        let mut entries = if self.is_offline {
            self.unread(&sides.input)
        } else {
            self.add(&sides.input, remaining, sides.base.as_ref()).await
        };
        for (key, declared) in &sides.input {
            let Some(mut entry) = entries.remove(key) else {
                continue;
            };
            if let Err(problem) = self.amend(&sides, key, &declared.spec, &mut entry) {
                entry = entry.refused(&problem);
            }
            entries.insert(key.clone(), entry);
        }
        if self.is_offline {
            self.refuse_rivals(&sides, &mut entries);
        }
        self.report.entries.extend(entries.into_values());
        self.report.entries.extend(removals);
    }

    /// Refuses all but one of the resources that the manifests show to name one object. A paused
    /// resource is no rival, as only the cluster knows whether it holds its object.
    fn refuse_rivals<K: Driver>(&self, sides: &Sides<'_, K>, entries: &mut BTreeMap<Key, Entry>) {
        // A resource that the base has is the older one, so it asks first.
        let (older, newer): (Vec<_>, Vec<_>) =
            (sides.input.iter()).partition(|(key, _)| sides.earlier(key).is_some());
        let mut holders = Holders::default();
        for (key, declared) in older.into_iter().chain(newer) {
            let Some(entry) = entries.get_mut(key) else {
                continue;
            };
            if entry.effect == Effect::Refused || declared.meta.paused() {
                continue;
            }
            let common = K::common(&declared.spec);
            let connection = common.connection.key(key);
            let parent = common.namespace.map(|name| key.sibling(name));
            let name = K::object_name(&declared.meta, &declared.spec);
            let site = ObjectSite {
                service: self.declared_services.behind(&connection).clone(),
                unknown_namespace: parent
                    .filter(|it| K::LIVES_IN_NAMESPACE && !self.declared_names.contains_key(it)),
                object: self.object_of::<K>(key, name, &declared.spec),
            };
            if let Err(problem) = holders.claim::<K>(site, &declared.meta) {
                entry.changes.clear();
                *entry = entry.clone().refused(&problem);
            }
        }
    }

    /// Notes the Temporal name of each Namespace resource, whether it stays or goes.
    pub(crate) fn name_namespaces(&mut self, sides: &Sides<'_, Namespace>) {
        for (key, declared) in sides.base.iter().flatten().chain(&sides.input) {
            let name = declared.spec.name.as_deref().unwrap_or(&key.name);
            self.declared_names.insert(key.clone(), name.to_owned());
        }
        self.removed_namespaces = sides.removed().into_keys().collect();
    }

    pub(super) fn object_of<K: Driver>(&self, key: &Key, name: &str, spec: &K::Spec) -> ObjectId {
        ObjectId::of::<K>(name, self.namespace_of::<K>(key, spec))
    }

    /// Passes a resource whose Connection the plan does not know.
    pub(super) fn check_granted<K: Driver>(
        &self,
        key: &Key,
        spec: &K::Spec,
    ) -> Result<(), Problem> {
        let Some(grants) = self.grants.get(&K::common(spec).connection.key(key)) else {
            return Ok(());
        };
        let meta = Meta {
            key: key.clone(),
            ..Meta::default()
        };
        grant::check::<K>(grants, &meta, spec, self.namespace_of::<K>(key, spec))
    }

    pub(super) fn namespace_of<'a, K: Driver>(
        &'a self,
        key: &Key,
        spec: &'a K::Spec,
    ) -> Option<&'a str> {
        let namespace = K::common(spec).namespace.map(|name| {
            let key = key.sibling(name);
            let stored = self.namespaces.get(&key).map(|it| &it.temporal_name);
            let known = self.declared_names.get(&key).or(stored);
            known.map_or(name, String::as_str)
        });
        namespace.or(K::common(spec).temporal_namespace)
    }

    fn unread<K: Driver>(&self, input: &Declarations<K>) -> BTreeMap<Key, Entry> {
        let entries = input.iter().map(|(key, declared)| {
            let name = K::object_name(&declared.meta, &declared.spec);
            let object = self.object_of::<K>(key, name, &declared.spec);
            let mut entry = Entry::new(K::KIND, key, &declared.place);
            entry.object = Some(format!("{} {object}", K::NOUN));
            entry.unchecked = true;
            (key.clone(), entry)
        });
        entries.collect()
    }

    fn amend<K: Driver>(
        &self,
        sides: &Sides<'_, K>,
        key: &Key,
        spec: &K::Spec,
        entry: &mut Entry,
    ) -> Result<(), Problem> {
        sides.check_edit(key, spec)?;
        entry.warning = review::<K>(spec)?;
        if self.is_offline {
            self.check_granted::<K>(key, spec)?;
        }
        if let Some(name) = K::common(spec).namespace
            && self.removed_namespaces.contains(&key.sibling(name))
        {
            let message = format!(
                "The input removes Namespace {name:?}. Keep it, or remove this resource too."
            );
            return Err(Problem::persistent(Reason::NamespaceNotFound, message));
        }
        if entry.unchecked {
            sides.compare(key, spec, entry);
        } else if let Some(earlier) = sides.earlier(key)
            && !matches!(entry.effect, Effect::Refused | Effect::Create)
            && K::common(earlier).deletion_policy != K::common(spec).deletion_policy
        {
            let edited = edits(earlier, spec).into_iter();
            entry
                .changes
                .extend(edited.filter(|edit| edit.field == "deletionPolicy"));
            entry.effect = Effect::Update;
        }
        Ok(())
    }
}

//! Plans the kinds that run pods, and those that serve them. It needs no call to Temporal.

use std::collections::BTreeSet;

use domain::plan::{ConfigMaps, Revision, goes_with_companion, review_companion};
use domain::resource::{Key, Kind};
use domain::workers::{LEAVE_RUNNING, WorkerKind};

use super::report::{Effect, Entry};
use super::{Planner, Sides};

/// What the workers of every kind share.
#[derive(Default)]
pub(crate) struct Fleet {
    pub config_maps: ConfigMaps,
    pub earlier_config_maps: ConfigMaps,
    /// The input has a worker under each of these keys.
    pub workers: BTreeSet<Key>,
}

impl Planner {
    pub(crate) fn add_workers<K: WorkerKind>(&mut self, sides: &Sides<'_, K>, fleet: &Fleet) {
        for (key, declared) in &sides.input {
            let mut entry = Entry::new(K::KIND, key, &declared.place);
            sides.compare(key, &declared.spec, &mut entry);
            let stored = sides.stored(key);
            let mut meta = stored.map_or(&declared.meta, |it| &it.meta).clone();
            meta.key = key.clone();
            let target = stored.and_then(|it| it.status.target_version.as_ref());
            let earlier = sides.earlier(key).map(|spec| Revision {
                spec,
                config_maps: &fleet.earlier_config_maps,
            });
            let revision = Revision {
                spec: &declared.spec,
                config_maps: &fleet.config_maps,
            };
            let build = revision.build(&meta, earlier, target.map(|it| it.build_id.as_str()));
            match sides.check_edit(key, &declared.spec).and(build) {
                Ok(build) if sides.knows_the_past() => {
                    if build.is_new && entry.effect == Effect::Unchanged {
                        entry.effect = Effect::Update;
                    }
                    entry.build = Some(build);
                }
                Ok(_) => {}
                Err(problem) => entry = entry.refused(&problem),
            }
            self.report.entries.push(entry);
        }
        for (key, declared) in sides.removed() {
            let meta = sides.stored(&key).map_or(&declared.meta, |it| &it.meta);
            let (effect, note) = if fleet.workers.contains(&key) {
                (
                    Effect::HandOver,
                    "The worker of the other kind with this name takes its versions over.",
                )
            } else if meta.is_switched_on(LEAVE_RUNNING) {
                (Effect::Leave, "Its annotation leaves its pods running.")
            } else {
                (Effect::Delete, "Its versions are deleted, with their pods.")
            };
            let mut entry = Entry::new(K::KIND, &key, &declared.place);
            entry.effect = effect;
            entry.note = Some(note.into());
            self.report.entries.push(entry);
        }
    }

    /// Plans a kind of which there is no more to say than how its manifests change.
    pub(crate) fn add_plain<K: Kind>(&mut self, sides: &Sides<'_, K>) {
        for (key, declared) in &sides.input {
            let mut entry = Entry::new(K::KIND, key, &declared.place);
            sides.compare(key, &declared.spec, &mut entry);
            let reviewed = review_companion::<K>(&key.name, &declared.spec);
            if let Err(problem) = reviewed.and(sides.check_edit(key, &declared.spec)) {
                entry = entry.refused(&problem);
            }
            self.report.entries.push(entry);
        }
        for (key, declared) in sides.removed() {
            let mut entry = Entry::new(K::KIND, &key, &declared.place);
            entry.effect = Effect::Delete;
            entry.note = goes_with_companion::<K>(&declared.spec).map(str::to_owned);
            self.report.entries.push(entry);
        }
    }
}

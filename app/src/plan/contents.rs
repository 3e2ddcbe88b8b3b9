//! What keeps a removed resource's object in Temporal, besides the workflows that would go with it.

use domain::lifecycle::{
    Content, Countable, DeletionPolicy, Managed, ObjectId, Occupancy, Survey, release_unseen,
};
use domain::namespace::Namespace;
use domain::plan::{Departures, ScheduleFate};
use domain::problem::Problem;
use domain::resource::{Key, Kind};
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;
use domain::workers::{LEAVE_RUNNING, WorkerKind};
use ports::temporal::Fault;

use super::candidate::Reached;
use super::removals::unapplied;
use super::report::Entry;
use super::{Planner, Sides};

impl Planner {
    /// Call this after `name_namespaces`, and before any kind is planned.
    pub(crate) fn note_departing_schedules(&mut self, sides: &Sides<'_, Schedule>) {
        for (key, declared) in sides.removed() {
            let stored = sides.stored(&key);
            let spec = sides.earlier(&key).unwrap_or(&declared.spec);
            let policy = Schedule::common(spec).deletion_policy;
            let goes = match stored {
                Some(stored) => release_unseen(policy, &stored.status.claim).is_none(),
                None => policy != DeletionPolicy::Orphan,
            };
            if goes {
                let name = Schedule::object_name(&declared.meta, spec);
                let namespace = self.object_of::<Schedule>(&key, name, spec).namespace;
                // Outside its grant, a removed Schedule leaves its schedule in the namespace.
                if self.check_granted::<Schedule>(&key, spec).is_ok() {
                    self.departures.entry(namespace).or_default().schedules += 1;
                }
                self.note_schedule(unapplied::<Schedule>(&key, spec), ScheduleFate::Deleted);
            }
        }
        self.note_remaining_schedules(sides);
    }

    /// Call this before any kind is planned.
    pub(crate) fn note_departing_workers<K: WorkerKind>(&mut self, sides: &Sides<'_, K>) {
        for declared in sides.removed().into_values() {
            if !declared.meta.is_switched_on(LEAVE_RUNNING) {
                let namespace = declared.spec.worker_options.temporal_namespace.clone();
                self.departures.entry(namespace).or_default().workers += 1;
            }
        }
    }

    /// Says why an attribute stays for a schedule, if it does. An error means that its deletion
    /// would wait for a Schedule that the change does not remove.
    pub(super) async fn why_kept_for_schedules<K: Kind>(
        &self,
        home: &str,
        connection: &Key,
        object: &ObjectId,
        purges: bool,
        entry: &mut Entry,
    ) -> Result<Option<String>, Problem> {
        if K::KIND != SearchAttribute::KIND {
            return Ok(None);
        }
        let users = self.schedule_users(home, connection, object, entry).await;
        let mut survey = Survey {
            contents: Vec::new(),
            wait: users.wait,
        };
        if !purges {
            survey.contents.extend(users.unmanaged);
        }
        match survey.occupancy() {
            Occupancy::Waiting(problem) => Err(problem),
            Occupancy::SeemsEmpty => Ok(None),
            Occupancy::Occupied | Occupancy::SeemsOccupied => Ok(Some(survey.describe())),
        }
    }

    /// Says why the object stays, if it does. The operator's credentials may read more than a
    /// plan's, so a failed read only marks the entry as not checked.
    pub(super) async fn why_kept<K: Kind>(
        &self,
        reached: &Reached,
        object: &ObjectId,
        purges: bool,
        entry: &mut Entry,
    ) -> Option<String> {
        let service = &reached.session.service;
        let mut contents = Vec::new();
        let (namespace, counted, departures);
        if K::KIND == SearchAttribute::KIND {
            if let Err(error) = service.contents().check_attributes_removable().await {
                if error.fault == Fault::Unsupported {
                    return Some(error.message);
                }
                entry.unchecked = true;
            }
            if purges {
                return None;
            }
            namespace = &object.namespace;
            counted = vec![Countable::OpenWorkflows];
            departures = Departures::default();
        } else if K::KIND == Namespace::KIND && !purges {
            namespace = &object.name;
            let Ok(Some(live)) = service.namespaces().find(namespace).await else {
                entry.unchecked = true;
                return None;
            };
            if live.history_archival.enabled || live.visibility_archival.enabled {
                contents.push(Content::Archival);
            }
            counted = vec![
                Countable::Schedules,
                Countable::Activities,
                Countable::WorkerDeployments,
            ];
            let from = |name: &str| self.departures.get(name).copied().unwrap_or_default();
            // On Cloud a worker names its namespace by the ID.
            let id = live
                .cloud
                .as_ref()
                .map_or(namespace.as_str(), |it| it.id.as_str());
            departures = Departures {
                schedules: from(namespace.as_str()).schedules,
                workers: from(id).workers,
            };
        } else {
            return None;
        }
        for what in counted {
            let count = service.contents().count(namespace, &what).await;
            match count {
                Ok(count) => contents.extend(departures.remainder(what, count)),
                Err(_) => entry.unchecked = true,
            }
        }
        let survey = Survey {
            contents,
            wait: None,
        };
        (!survey.contents.is_empty()).then(|| survey.describe())
    }
}

//! The same objects, with work in their namespaces, and with purges, pauses and uninstalls.

use std::sync::Arc;

use app::reconcile::operator::Operator;
use domain::lifecycle::{Countable, Managed, ObjectId, Placement};
use domain::resource::{Key, Kind, PAUSE_ANNOTATION};
use domain::schedule::{DesiredSchedule, Schedule, ScheduleSpec};
use fastrand::Rng;
use it_tests::memory::{Chaos, Process, Table};
use parking_lot::Mutex;
use serde_json::json;

use super::losses::Losses;
use super::subjects::{NAMESPACES, Subject};
use super::{CONNECTION, Change, Objects, TEAMS};
use crate::engine::{Actor, Scenario, every_seed, every_single_fault};

const ATTRIBUTE: &str = "a";
const PURGE: Change = Change::Apply {
    variant: 0,
    policy: "Purge",
};

#[test]
fn lose_nothing_at_any_single_fault() {
    every_single_fault(|chaos| Deletions::around(Objects::new(chaos)));
}

#[test]
fn lose_nothing_among_work_pauses_and_uninstalls() {
    every_seed(2_000, |chaos| Deletions::around(Objects::new(chaos)));
}

#[test]
fn lose_nothing_among_work_pauses_and_uninstalls_on_cloud() {
    let on_cloud = |chaos: &Arc<Chaos>| Deletions::around(Objects::on_cloud(chaos));
    every_seed(1_000, on_cloud);
}

struct Deletions {
    objects: Objects,
    losses: Mutex<Losses>,
}

/// What a user can do to the resources of any kind.
trait Switches {
    fn kind(&self) -> &'static str;
    fn set_paused(&self, key: &Key, paused: bool);
    fn uninstall(&self);
    fn reinstall(&self);
    fn is_stuck_uninstalling(&self) -> bool;
}

impl<K: Kind> Switches for Table<K> {
    fn kind(&self) -> &'static str {
        K::KIND
    }

    fn set_paused(&self, key: &Key, paused: bool) {
        self.change(key, |resource| {
            let annotations = &mut resource.meta.annotations;
            annotations.insert(PAUSE_ANNOTATION.into(), paused.to_string());
        });
    }

    fn uninstall(&self) {
        Table::uninstall(self);
    }

    fn reinstall(&self) {
        Table::reinstall(self);
    }

    fn is_stuck_uninstalling(&self) -> bool {
        self.is_uninstalling() && !self.all().is_empty()
    }
}

fn schedule_using(attribute: &str, id: &str) -> ScheduleSpec {
    let mut spec = Schedule::fields(id, 0);
    spec["connectionRef"] = json!({ "name": CONNECTION });
    spec["action"]["workflow"]["searchAttributes"] =
        json!([{ "name": attribute, "type": "Keyword", "value": "\"x\"" }]);
    serde_json::from_value(spec).unwrap()
}

fn closed_workflow_with(attribute: &str) -> Vec<Countable> {
    vec![
        Countable::Workflows,
        Countable::WorkflowsWith(attribute.into()),
    ]
}

impl Deletions {
    fn around(objects: Objects) -> Self {
        let losses = Mutex::default();
        Self { objects, losses }
    }

    /// In the order of `Objects::parts`, and then Connections.
    fn tables(&self) -> [&dyn Switches; 5] {
        let base = &self.objects.base;
        [
            &*base.namespaces,
            &*base.attributes,
            &*base.endpoints,
            &*base.schedules,
            &*base.connections,
        ]
    }

    fn start_work(&self, namespace: &str, counts_as: Vec<Countable>) -> String {
        let step = format!("Work starts in {namespace}: {counts_as:?}");
        let mut state = self.objects.base.temporal.lock();
        state.start_work(namespace, counts_as);
        step
    }

    fn start_any_work(&self, random: &mut Rng) -> String {
        let counts_as = match random.u8(..6) {
            0 => vec![Countable::Workflows],
            1 => vec![Countable::Workflows, Countable::OpenWorkflows],
            2 => closed_workflow_with(ATTRIBUTE),
            3 => vec![Countable::Activities],
            4 => vec![Countable::WorkerDeployments],
            _ => return self.schedule_by_hand(),
        };
        self.start_work(NAMESPACES[usize::from(random.u8(..3) == 0)], counts_as)
    }

    fn schedule_by_hand(&self) -> String {
        let spec = schedule_using(ATTRIBUTE, "by-hand");
        let theirs = DesiredSchedule {
            id: ObjectId::of::<Schedule>("by-hand", Some(NAMESPACES[0])),
            ..Schedule::desire(&spec, &Placement::default()).unwrap()
        };
        let made = self.objects.base.temporal.lock().create_schedule(&theirs);
        format!("A stranger schedules work with {ATTRIBUTE}: {made:?}")
    }

    fn pause_or_resume(&self, random: &mut Rng) -> String {
        let position = random.usize(..self.objects.parts.len());
        let (part, table) = (&*self.objects.parts[position], self.tables()[position]);
        let key = Key::new(TEAMS[0], random.choice(part.names()).unwrap());
        let paused = random.u8(..3) > 0;
        // A paused Namespace stays Ready though a stranger deletes its object, and its children
        // then have no ending to check.
        let is_namespace = position == 0;
        table.set_paused(&key, paused);
        if paused && (is_namespace || random.bool()) {
            let deleted = self.objects.make(part, Change::Delete, &key, random);
            return format!("Pause and {deleted}");
        }
        format!("Set paused to {paused} on {} {key}", table.kind())
    }

    fn uninstall(&self, wanted: impl FnMut(&&dyn Switches) -> bool) -> String {
        let tables = Vec::from_iter(self.tables().into_iter().filter(wanted));
        tables.iter().for_each(|table| table.uninstall());
        let kinds = Vec::from_iter(tables.iter().map(|table| table.kind()));
        format!("Delete the CRDs of {kinds:?}")
    }

    fn reinstall(&self) -> String {
        self.tables().iter().for_each(|table| table.reinstall());
        format!("Install again; {}", self.objects.apply_all(TEAMS[0]))
    }

    fn assert_held(&self, namespaces: &[&str], attributes: &[&str]) {
        let state = self.objects.base.temporal.lock();
        assert_eq!(Vec::from_iter(state.namespaces.keys()), namespaces);
        let names = state.attributes.keys().map(|(_, name)| name);
        assert_eq!(Vec::from_iter(names), attributes);
    }
}

impl Scenario for Deletions {
    fn operator(&self, process: &Process) -> Operator {
        self.objects.operator(process)
    }

    fn scripted_step(&self, number: usize) -> Option<String> {
        let (objects, team) = (&self.objects, TEAMS[0]);
        let base = &objects.base;
        Some(match number {
            0 => objects.apply_all(team),
            1 => {
                let spec = schedule_using("b", "nightly");
                base.schedules.apply(&Key::new(team, "nightly"), spec);
                "The Schedule uses b".into()
            }
            2 => {
                base.attributes.delete(&Key::new(team, "b"));
                "Delete SearchAttribute b".into()
            }
            3 => {
                self.assert_held(&NAMESPACES, &["a", "b"]);
                // The first read cannot see this yet.
                let work = self.start_work(NAMESPACES[0], closed_workflow_with(ATTRIBUTE));
                format!("{work}; {}", objects.delete_all(team))
            }
            4 => {
                self.assert_held(&NAMESPACES[..1], &["a"]);
                objects.apply_all(team)
            }
            5 => self.uninstall(|_| true),
            6 => {
                self.assert_held(&NAMESPACES, &["a", "b"]);
                let state = base.temporal.lock();
                let mut markers = state.namespaces.values().map(|held| &held.live.marker);
                assert!(markers.all(|marker| marker.uid.is_none()));
                return None;
            }
            _ => return None,
        })
    }

    fn random_step(&self, number: usize, random: &mut Rng) -> String {
        let (objects, team) = (&self.objects, TEAMS[0]);
        if number == 0 {
            return objects.apply_all(team);
        }
        match random.u8(..24) {
            0..=5 => self.start_any_work(random),
            6 => {
                objects.base.temporal.lock().workload.work.clear();
                "Retention removes all work".into()
            }
            7 => {
                let counts = [Countable::Workflows, Countable::Activities];
                let denied = random.choice(counts).filter(|_| random.bool());
                let step = format!("The credentials may not count {denied:?}");
                objects.base.temporal.lock().workload.denied = denied;
                step
            }
            8 => objects.make_all(PURGE, team, |position| position == 0),
            9 | 10 => self.pause_or_resume(random),
            11 => self.uninstall(|_| random.u8(..3) > 0),
            12 | 13 => self.reinstall(),
            14..=16 => objects.delete_all(team),
            _ => objects.random_step(number, random),
        }
    }

    fn audit(&self, actor: Actor) -> Result<(), String> {
        self.losses.lock().audit(actor, &self.objects.base)?;
        self.objects.audit(actor)
    }

    fn converged(&self) -> Result<(), String> {
        let tables = self.tables();
        match tables.iter().find(|table| table.is_stuck_uninstalling()) {
            Some(table) => Err(format!("the CRD of {} never goes", table.kind())),
            None => self.objects.converged(),
        }
    }
}

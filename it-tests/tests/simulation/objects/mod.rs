//! The kinds on the common lifecycle. Two teams declare the same few objects, and strangers
//! change them in Temporal.

mod deletions;
mod ending;
mod grants;
mod ledger;
mod losses;
mod restores;
mod schedule;
mod subjects;

use std::sync::Arc;

use app::reconcile::operator::Operator;
use domain::lifecycle::ObjectId;
use domain::resource::Key;
use fastrand::Rng;
use it_tests::memory::temporal::State;
use it_tests::memory::{Chaos, Process};
use parking_lot::Mutex;
use serde_json::json;

use self::ledger::Ledger;
use self::subjects::{NAMESPACES, Subject};
use crate::base::Base;
use crate::engine::{Actor, Scenario, every_seed, every_single_fault};

const TEAMS: [&str; 2] = ["red", "blue"];
const CONNECTION: &str = "temporal";

#[test]
fn survive_every_single_fault() {
    every_single_fault(Objects::new);
}

#[test]
fn survive_faults_among_edits_and_strangers() {
    every_seed(3_000, Objects::new);
}

#[test]
fn survive_every_single_fault_on_cloud() {
    every_single_fault(Objects::on_cloud);
}

#[test]
fn survive_faults_among_edits_and_strangers_on_cloud() {
    every_seed(3_000, Objects::on_cloud);
}

#[derive(Clone, Copy, Debug)]
enum Change {
    Apply {
        variant: usize,
        policy: &'static str,
    },
    Delete,
    Orphan,
    StrangerWrites,
    StrangerDeletes,
    StrangerReplaces,
}

const APPLY: Change = Change::Apply {
    variant: 0,
    policy: "Delete",
};
const EDIT: Change = Change::Apply {
    variant: 1,
    policy: "Delete",
};

/// A `Ledger` of any kind.
trait Part: Send + Sync {
    fn kind(&self) -> &'static str;
    fn names(&self) -> &'static [&'static str];
    fn make(&self, change: Change, key: &Key, state: &mut State, random: &mut Rng);
    fn audit(&self, actor: Actor, state: &State) -> Result<(), String>;
    fn converged(&self, base: &Base, state: &State) -> Result<(), String>;
    fn connections_in_use(&self) -> Vec<Key>;
}

impl<K: Subject> Part for Mutex<Ledger<K>> {
    fn kind(&self) -> &'static str {
        K::KIND
    }

    fn names(&self) -> &'static [&'static str] {
        K::NAMES
    }

    fn make(&self, change: Change, key: &Key, state: &mut State, random: &mut Rng) {
        let (mut ledger, object) = (
            self.lock(),
            ObjectId::of::<K>(&key.name, Some(NAMESPACES[0])),
        );
        match change {
            Change::Apply { variant, policy } => {
                let mut spec = K::fields(&key.name, variant);
                if state.cloud.is_some() {
                    K::add_cloud_fields(&mut spec, variant);
                }
                spec["connectionRef"] = json!({ "name": CONNECTION });
                spec["deletionPolicy"] = json!(policy);
                return ledger
                    .table
                    .apply(key, serde_json::from_value(spec).unwrap());
            }
            Change::Delete => return ledger.table.delete(key),
            Change::Orphan => {
                return ledger.table.edit(key, |spec| {
                    let mut fields = json!(spec);
                    fields["deletionPolicy"] = json!("Orphan");
                    *spec = serde_json::from_value(fields).unwrap();
                });
            }
            Change::StrangerWrites => K::meddle(&object, state, random),
            Change::StrangerDeletes => K::destroy(&object, state),
            Change::StrangerReplaces => {
                K::destroy(&object, state);
                K::meddle(&object, state, random);
            }
        }
        ledger.note_meddling(&object);
    }

    fn audit(&self, actor: Actor, state: &State) -> Result<(), String> {
        self.lock().audit(actor, state)
    }

    fn converged(&self, base: &Base, state: &State) -> Result<(), String> {
        ending::check(&self.lock().table.all(), base, state)
    }

    fn connections_in_use(&self) -> Vec<Key> {
        self.lock()
            .table
            .all()
            .iter()
            .map(|resource| resource.meta.key.sibling(CONNECTION))
            .collect()
    }
}

struct Objects {
    base: Base,
    /// Namespaces first.
    parts: Vec<Box<dyn Part>>,
}

impl Objects {
    fn new(chaos: &Arc<Chaos>) -> Self {
        let base = Base::new(chaos);
        let parts: Vec<Box<dyn Part>> = vec![
            Box::new(Mutex::new(Ledger::new(base.namespaces.clone()))),
            Box::new(Mutex::new(Ledger::new(base.attributes.clone()))),
            Box::new(Mutex::new(Ledger::new(base.endpoints.clone()))),
            Box::new(Mutex::new(Ledger::new(base.schedules.clone()))),
        ];
        Self { base, parts }
    }

    fn on_cloud(chaos: &Arc<Chaos>) -> Self {
        let objects = Self::new(chaos);
        objects.base.temporal.lock().cloud = Some(Default::default());
        objects
    }

    fn connect(&self, team: &str) {
        let spec = serde_json::from_value(json!({ "address": "memory:7233" })).unwrap();
        self.base
            .connections
            .apply(&Key::new(team, CONNECTION), spec);
    }

    fn make(&self, part: &dyn Part, change: Change, key: &Key, random: &mut Rng) -> String {
        part.make(change, key, &mut self.base.temporal.lock(), random);
        format!("{change:?} {} {key}", part.kind())
    }

    /// Makes the change to each name that `wanted` picks by its position.
    fn make_all(&self, change: Change, team: &str, wanted: impl Fn(usize) -> bool) -> String {
        let mut made = Vec::new();
        for part in &self.parts {
            for (_, name) in part
                .names()
                .iter()
                .enumerate()
                .filter(|(position, _)| wanted(*position))
            {
                made.push(self.make(
                    &**part,
                    change,
                    &Key::new(team, name),
                    &mut Rng::with_seed(1),
                ));
            }
        }
        made.join("; ")
    }

    fn apply_all(&self, team: &str) -> String {
        self.connect(team);
        self.make_all(APPLY, team, |_| true)
    }

    fn delete_all(&self, team: &str) -> String {
        self.base.connections.delete(&Key::new(team, CONNECTION));
        self.make_all(Change::Delete, team, |_| true)
    }
}

impl Scenario for Objects {
    fn operator(&self, process: &Process) -> Operator {
        self.base.operator(process)
    }

    fn scripted_step(&self, number: usize) -> Option<String> {
        let team = TEAMS[0];
        Some(match number {
            0 => {
                let theirs = Key::new(team, NAMESPACES[1]);
                let by_hand = self.make(
                    &*self.parts[0],
                    Change::StrangerWrites,
                    &theirs,
                    &mut Rng::with_seed(3),
                );
                self.audit(Actor::Outside).unwrap();
                format!("{by_hand}; {}", self.apply_all(team))
            }
            1 => self.make_all(EDIT, team, |position| position == 0),
            2 => self.make_all(Change::StrangerDeletes, team, |position| position == 0),
            3 => self.delete_all(team),
            _ => return None,
        })
    }

    fn random_step(&self, number: usize, random: &mut Rng) -> String {
        if number == 0 && random.u8(..4) > 0 {
            return self.apply_all(TEAMS[0]);
        }
        let team = TEAMS[usize::from(random.u8(..4) == 0)];
        let change = match random.u8(..16) {
            0 => return self.apply_all(team),
            1 => return self.delete_all(team),
            2..=5 => Change::Apply {
                variant: random.usize(..3),
                policy: "Delete",
            },
            6 => Change::Apply {
                variant: random.usize(..3),
                policy: "Orphan",
            },
            7..=10 => Change::Delete,
            11 => Change::Orphan,
            12 | 13 => Change::StrangerWrites,
            14 => Change::StrangerDeletes,
            _ => Change::StrangerReplaces,
        };
        let part = &*self.parts[random.usize(..self.parts.len())];
        self.make(
            part,
            change,
            &Key::new(team, random.choice(part.names()).unwrap()),
            random,
        )
    }

    fn audit(&self, actor: Actor) -> Result<(), String> {
        let state = self.base.temporal.lock();
        self.parts
            .iter()
            .try_for_each(|part| part.audit(actor, &state))
    }

    fn converged(&self) -> Result<(), String> {
        let state = self.base.temporal.lock();
        self.parts
            .iter()
            .try_for_each(|part| part.converged(&self.base, &state))?;
        let in_use: Vec<Key> = self
            .parts
            .iter()
            .flat_map(|part| part.connections_in_use())
            .collect();
        ending::check_connections(&self.base, &in_use)
    }
}

//! A schedule that people pause and limit, that uses its runs up, and that vanishes. A restore
//! must never start work that had stopped.

use std::sync::Arc;

use app::reconcile::operator::Operator;
use domain::lifecycle::{Managed, ObjectId};
use domain::resource::Key;
use domain::schedule::{LiveSchedule, Schedule};
use fastrand::Rng;
use it_tests::memory::{Chaos, Process};
use parking_lot::Mutex;
use serde_json::{Value, from_value, json};

use crate::base::Base;
use crate::engine::{Actor, Scenario, every_seed, every_single_fault};

#[test]
fn survive_every_single_fault() {
    every_single_fault(Restores::new);
}

#[test]
fn survive_faults_among_pauses_limits_and_removals() {
    every_seed(1_000, Restores::new);
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Apply {
        hours: u8,
    },
    Pause,
    Resume,
    Limit,
    UseUp,
    AddHeader,
    Vanish,
    /// The status loses its record first, as one that the last release stored has none.
    VanishUnrecorded,
}

const STORY: [Step; 10] = [
    Step::Apply { hours: 1 },
    Step::Limit,
    Step::Pause,
    Step::Vanish,
    Step::Resume,
    Step::AddHeader,
    Step::Vanish,
    Step::Resume,
    Step::UseUp,
    Step::Vanish,
];

/// What the schedule must be like if the operator makes it again.
#[derive(Clone, Debug)]
enum Owed {
    Nothing,
    Paused,
    Alike(Box<LiveSchedule>),
}

struct Restores {
    base: Base,
    chaos: Arc<Chaos>,
    key: Key,
    id: ObjectId,
    /// It is set when the schedule vanishes, and holds until a person touches the restored one.
    owed: Mutex<Option<Owed>>,
}

impl Restores {
    fn new(chaos: &Arc<Chaos>) -> Self {
        Self {
            base: Base::new(chaos),
            chaos: chaos.clone(),
            key: Key::new("red", "nightly"),
            id: ObjectId::of::<Schedule>("nightly", Some("one")),
            owed: Mutex::default(),
        }
    }

    fn live(&self) -> Option<LiveSchedule> {
        let state = self.base.temporal.lock();
        state.schedules.get(&self.id).map(|held| held.live.clone())
    }

    fn status(&self) -> Value {
        json!(
            self.base
                .schedules
                .get(&self.key)
                .map(|stored| stored.status.clone())
        )
    }

    fn apply(&self, hours: u8) {
        let (base, connection) = (&self.base, json!({"name": "temporal"}));
        let address = json!({"address": "memory:7233"});
        base.connections
            .apply(&self.key.sibling("temporal"), from_value(address).unwrap());
        let namespace = json!({"connectionRef": connection});
        base.namespaces
            .apply(&self.key.sibling("one"), from_value(namespace).unwrap());
        let spec = json!({
            "connectionRef": connection, "namespaceRef": {"name": "one"}, "scheduleId": "nightly",
            "schedule": {"intervals": [{"every": format!("{hours}h")}]},
            "action": {"workflow": {"type": "Report", "taskQueue": "queue"}},
        });
        base.schedules.apply(&self.key, from_value(spec).unwrap());
    }

    fn by_hand(&self, edit: impl FnOnce(&mut LiveSchedule)) {
        if let Some(held) = self.base.temporal.lock().schedules.get_mut(&self.id) {
            edit(&mut held.live);
            held.live.version.push(0);
            *self.owed.lock() = None;
        }
    }

    /// Nobody can restore what the operator has not seen, so the schedule vanishes only once the
    /// status has caught up. A read from before the last change must not be under way either, so
    /// each change by hand leaves a note of its own.
    fn vanish(&self, recorded: bool) {
        let (Some(live), status) = (self.live(), self.status()) else {
            return;
        };
        let seen = status["restore"]["notes"].as_str().unwrap_or_default();
        if status["restore"].is_null() || seen != live.notes {
            return;
        }
        let used_up = live.extras.remaining_actions == Some(0);
        if !recorded {
            // An upgrade restarts the operator, so no pass or cache still holds the record.
            self.chaos.kill();
            self.base.schedules.change(&self.key, |stored| {
                let details = &mut stored.status.details;
                (details.restore, details.finished) = (None, None);
                details.next_run = (!used_up && !live.paused).then(|| "within 15m".into());
            });
        }
        // Without a record, a pause hides that the limit is used up.
        let owed = if used_up && (recorded || !live.paused) {
            Owed::Nothing
        } else if live.has_headers || !recorded {
            Owed::Paused
        } else {
            Owed::Alike(live.into())
        };
        *self.owed.lock() = Some(owed);
        self.base.temporal.lock().schedules.remove(&self.id);
    }

    fn take(&self, step: Step, number: usize) -> String {
        let by_hand = |edit: fn(&mut LiveSchedule)| {
            self.by_hand(|live| {
                edit(live);
                live.notes = format!("step {number}");
            });
        };
        match step {
            Step::Apply { hours } => self.apply(hours),
            Step::Pause => by_hand(|live| live.paused = true),
            Step::Resume => by_hand(|live| live.paused = false),
            Step::Limit => by_hand(|live| {
                live.extras.remaining_actions = Some(3);
                live.extras.settings = b"a retry policy".into();
            }),
            Step::UseUp => by_hand(|live| live.extras.remaining_actions = Some(0)),
            Step::AddHeader => by_hand(|live| live.has_headers = true),
            Step::Vanish => self.vanish(true),
            Step::VanishUnrecorded => self.vanish(false),
        }
        format!("{step:?}")
    }
}

impl Scenario for Restores {
    fn operator(&self, process: &Process) -> Operator {
        self.base.operator(process)
    }

    fn scripted_step(&self, number: usize) -> Option<String> {
        Some(self.take(*STORY.get(number)?, number))
    }

    fn random_step(&self, number: usize, random: &mut Rng) -> String {
        let step = match random.u8(..12) {
            _ if number == 0 => STORY[0],
            0 | 1 => Step::Apply {
                hours: random.u8(1..4),
            },
            2 => Step::Pause,
            3 => Step::Resume,
            4 => Step::Limit,
            5 => Step::UseUp,
            6 => Step::AddHeader,
            7 => Step::VanishUnrecorded,
            _ => Step::Vanish,
        };
        self.take(step, number)
    }

    fn audit(&self, _: Actor) -> Result<(), String> {
        let (owed, live) = (self.owed.lock().clone(), self.live());
        let (Some(owed), Some(live)) = (owed, live) else {
            return Ok(());
        };
        let state = |of: &LiveSchedule| (of.paused, of.notes.clone(), of.extras.clone());
        match &owed {
            Owed::Paused if live.paused => Ok(()),
            Owed::Alike(before) if state(before) == state(&live) => Ok(()),
            _ => Err(format!(
                "it came back as {:?}, and was owed {owed:?}",
                state(&live)
            )),
        }
    }

    fn converged(&self) -> Result<(), String> {
        let (live, owed) = (self.live(), self.owed.lock().clone());
        let expected = match (&live, owed) {
            (None, Some(Owed::Nothing)) => "Finished",
            (None, _) => return Err("the schedule is missing".into()),
            (Some(live), _) if live.extras.remaining_actions == Some(0) => "Finished",
            (Some(live), _) if live.paused && live.notes.starts_with("Restored") => {
                "RestoredPaused"
            }
            (Some(_), _) => "Reconciled",
        };
        let status = self.status();
        let seen = status["restore"]["notes"].as_str().unwrap_or_default();
        let current = live.is_none_or(|live| live.notes == seen);
        if status["conditions"][0]["reason"] == expected && current {
            return Ok(());
        }
        Err(format!(
            "the {} ends as {status}, not as {expected}",
            Schedule::NOUN
        ))
    }
}

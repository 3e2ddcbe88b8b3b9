//! What the simulation must know of Schedule.

use std::collections::BTreeMap;

use domain::duration;
use domain::lifecycle::{Managed, Marker, ObjectId, Placement};
use domain::schedule::{DesiredSchedule, Schedule};
use fastrand::Rng;
use it_tests::memory::temporal::State;
use serde_json::{Value, json};

use super::subjects::{NAMESPACES, Object, Subject};

const STRANGERS_VARIANT: usize = 9;

impl Subject for Schedule {
    const NAMES: &[&str] = &["nightly"];

    fn fields(name: &str, variant: usize) -> Value {
        json!({
            "scheduleId": name,
            "namespaceRef": { "name": NAMESPACES[0] },
            "schedule": { "intervals": [{ "every": format!("{}h", variant + 1) }] },
            "action": { "workflow": { "type": "Report", "taskQueue": "queue" } },
        })
    }

    fn objects(state: &State) -> BTreeMap<ObjectId, Object> {
        let entries = state.schedules.iter().map(|(id, held)| {
            let unmanaged = format!("{} {}", held.live.paused, held.live.notes);
            (
                id.clone(),
                Object {
                    serial: held.serial,
                    unmanaged,
                    marker: held.live.marker.uid.clone(),
                },
            )
        });
        entries.collect()
    }

    fn matches(spec: &Self::Spec, object: &ObjectId, state: &State) -> bool {
        let wanted = duration::parse(&spec.schedule.intervals[0].every).unwrap();
        let held = state.schedules.get(object);
        held.is_some_and(|held| {
            held.live
                .timing
                .intervals
                .iter()
                .map(|interval| interval.every)
                .eq([wanted])
        })
    }

    fn meddle(object: &ObjectId, state: &mut State, random: &mut Rng) {
        let mut spec = Self::fields(&object.name, STRANGERS_VARIANT);
        spec["connectionRef"] = json!({});
        let theirs = DesiredSchedule {
            id: object.clone(),
            paused: Some(random.bool()),
            notes: Some(format!("note {}", random.u8(..))),
            marker: Marker {
                uid: (random.u8(..4) == 0).then(|| "another-cluster".into()),
                scope: None,
            },
            ..Self::desire(
                &serde_json::from_value(spec).unwrap(),
                &Placement::default(),
            )
            .unwrap()
        };
        let _refused = match state.schedules.get(object).map(|held| held.live.clone()) {
            Some(live) => state.update_schedule(&theirs, &live),
            None => state.create_schedule(&theirs),
        };
    }

    fn destroy(object: &ObjectId, state: &mut State) {
        state.schedules.remove(object);
    }
}

//! Which schedules still use a search attribute once a change has been applied.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::resource::Resource;
use crate::schedule::Schedule;
use crate::search_attribute::{ScheduleUsers, ScheduleUses};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScheduleFate {
    /// The schedule is brought to the resource's spec.
    Applied,
    /// The resource stays and its schedule is not written, as it is paused or not in the change.
    Untouched,
    /// The resource goes, and has the right to delete its schedule.
    Deleted,
}

/// A Schedule resource and what a change does with it. One that goes and leaves its schedule
/// behind has none of these, since that schedule is then like any other that no resource manages.
#[derive(Clone, Debug)]
pub struct PlannedSchedule {
    pub resource: Arc<Resource<Schedule>>,
    pub fate: ScheduleFate,
}

/// Returns what the operator finds once the Schedules have settled. `planned` are those in the
/// attribute's Temporal namespace, and `home` is its Kubernetes namespace.
pub fn users_after(
    attribute: &str,
    home: &str,
    uses: &ScheduleUses,
    planned: &[&PlannedSchedule],
) -> ScheduleUsers {
    let (mut freed, mut held) = (BTreeSet::new(), BTreeSet::new());
    let mut remaining = Vec::new();
    for schedule in planned {
        let Ok(spec) = &schedule.resource.spec else {
            continue;
        };
        if schedule.fate != ScheduleFate::Deleted {
            remaining.push(schedule.resource.clone());
        }
        let Some(used) = uses.get(&spec.schedule_id) else {
            continue;
        };
        let ends_the_use = match schedule.fate {
            // An update clears the workflow's omitted attributes, but not the schedule's own.
            ScheduleFate::Applied => {
                spec.search_attributes.is_some() || !used.own.contains(attribute)
            }
            ScheduleFate::Untouched => false,
            ScheduleFate::Deleted => used.is_marked,
        };
        if ends_the_use {
            freed.insert(spec.schedule_id.as_str());
        } else {
            held.insert(spec.schedule_id.as_str());
        }
    }
    let mut ids = Vec::new();
    for (id, used) in uses {
        // In a rename, the heir keeps the schedule that the removed resource would have deleted.
        let is_freed = freed.contains(id.as_str()) && !held.contains(id.as_str());
        if used.includes(attribute) && !is_freed {
            ids.push(id.clone());
        }
    }
    ScheduleUsers::sort(attribute, home, ids, &remaining)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::ScheduleFate::{Applied, Deleted, Untouched};
    use super::*;
    use crate::resource::Meta;
    use crate::search_attribute::ScheduleUse;

    fn planned(fate: ScheduleFate, own: Value) -> PlannedSchedule {
        let spec = json!({
            "connectionRef": {}, "namespaceRef": {}, "scheduleId": "s", "schedule": {},
            "action": {"workflow": {"type": "T", "taskQueue": "q"}}, "searchAttributes": own,
        });
        let resource = Arc::new(Resource {
            meta: Meta::default(),
            spec: Ok(from_value(spec).unwrap()),
            status: Default::default(),
        });
        PlannedSchedule { resource, fate }
    }

    #[test]
    fn an_attribute_is_judged_by_the_schedules_as_the_change_leaves_them() {
        let names = || BTreeSet::from(["A".to_owned()]);
        let unused = ScheduleUse::default();
        let unmarked = ScheduleUse {
            workflow: names(),
            ..ScheduleUse::default()
        };
        let in_workflow = ScheduleUse {
            is_marked: true,
            ..unmarked.clone()
        };
        let own = ScheduleUse {
            own: names(),
            is_marked: true,
            ..ScheduleUse::default()
        };
        let omits = |fate| planned(fate, Value::Null);
        let declares = |fate| planned(fate, json!([{"name": "A", "type": "Int", "value": "1"}]));
        let cases = [
            (&unused, vec![], "goes"),
            (&unused, vec![declares(Applied)], "waits"),
            (&in_workflow, vec![], "stays"),
            (&in_workflow, vec![omits(Applied)], "goes"),
            (&in_workflow, vec![omits(Untouched)], "waits"),
            (&unmarked, vec![omits(Deleted)], "stays"),
            (&own, vec![], "stays"),
            (&own, vec![declares(Deleted)], "goes"),
            (&own, vec![omits(Applied)], "waits"),
            (&own, vec![planned(Applied, json!([]))], "goes"),
            (&own, vec![declares(Deleted), omits(Applied)], "waits"),
        ];
        for (used, schedules, expected) in cases {
            let uses = ScheduleUses::from([("s".to_owned(), used.clone())]);
            let users = users_after("A", "team", &uses, &Vec::from_iter(&schedules));
            let found = match (users.unmanaged, users.wait) {
                (Some(_), _) => "stays",
                (None, Some(_)) => "waits",
                (None, None) => "goes",
            };
            assert_eq!(found, expected, "{used:?} {schedules:?}");
        }
    }
}

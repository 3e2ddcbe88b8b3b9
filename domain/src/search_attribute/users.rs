//! What the schedules that use an attribute mean for its removal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::lifecycle::{Content, name_dependant, wait_for_users};
use crate::problem::Problem;
use crate::resource::{Key, Kind, Resource};
use crate::schedule::{LiveSchedule, Schedule, ScheduleSpec};

/// The attributes that one schedule uses in Temporal now.
#[derive(Clone, Debug, Default)]
pub struct ScheduleUse {
    pub(crate) own: BTreeSet<String>,
    pub(crate) workflow: BTreeSet<String>,
    pub(crate) is_marked: bool,
}

impl ScheduleUse {
    pub fn includes(&self, attribute: &str) -> bool {
        self.own.contains(attribute) || self.workflow.contains(attribute)
    }
}

impl From<LiveSchedule> for ScheduleUse {
    fn from(live: LiveSchedule) -> Self {
        Self {
            own: live.attributes.into_keys().collect(),
            workflow: live.workflow.attributes.into_keys().collect(),
            is_marked: live.marker.uid.is_some(),
        }
    }
}

/// The schedules of one namespace, by ID.
pub type ScheduleUses = BTreeMap<String, ScheduleUse>;

#[derive(Debug, PartialEq)]
pub struct ScheduleUsers {
    /// The removal waits for the Schedule resources that use the attribute.
    pub wait: Option<Problem>,
    /// Those of them that are another team's, and that `wait` therefore does not name.
    pub unnamed: BTreeSet<Key>,
    /// The attribute stays for the schedules that use it and have no resource.
    pub unmanaged: Option<Content>,
}

impl ScheduleUsers {
    /// `ids` are the schedules that use the attribute in Temporal, and `resources` are the
    /// Schedules that hold one in its namespace. `home` is the attribute's Kubernetes namespace.
    pub fn sort(
        attribute: &str,
        home: &str,
        ids: Vec<String>,
        resources: &[Arc<Resource<Schedule>>],
    ) -> Self {
        let (mut awaited, mut unmanaged) = (BTreeSet::new(), ids.clone());
        let mut unnamed = BTreeSet::new();
        for resource in resources {
            let Ok(spec) = &resource.spec else { continue };
            // The spec counts too, since Temporal's list may not show a new schedule yet.
            if ids.contains(&spec.schedule_id) || declares(spec, attribute) {
                let key = &resource.meta.key;
                awaited.insert(name_dependant(Schedule::KIND, key, home));
                if *key.namespace != *home {
                    unnamed.insert(key.clone());
                }
            }
            unmanaged.retain(|id| *id != spec.schedule_id);
        }
        Self {
            wait: wait_for_users(&Vec::from_iter(awaited)),
            unnamed,
            unmanaged: (!unmanaged.is_empty()).then_some(Content::UnmanagedSchedules(unmanaged)),
        }
    }
}

fn declares(spec: &ScheduleSpec, attribute: &str) -> bool {
    let own = spec.search_attributes.iter().flatten();
    let workflows = spec.action.workflow.search_attributes.iter().flatten();
    own.chain(workflows).any(|used| used.name == attribute)
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::resource::Meta;

    fn schedule(id: &str, uses: &str) -> Arc<Resource<Schedule>> {
        let used = json!([{"name": uses, "type": "Int", "value": "1"}]);
        let spec = json!({
            "connectionRef": {}, "namespaceRef": {}, "scheduleId": id, "schedule": {},
            "action": {"workflow": {"type": "T", "taskQueue": "q", "searchAttributes": used}},
        });
        Arc::new(Resource {
            meta: Meta {
                key: Key::new("team", id),
                ..Meta::default()
            },
            spec: Ok(from_value(spec).unwrap()),
            status: Default::default(),
        })
    }

    #[test]
    fn a_resource_is_awaited_and_a_strangers_schedule_keeps_the_attribute() {
        let resources = [
            schedule("edited", "B"),
            schedule("new", "A"),
            schedule("other", "B"),
        ];
        let users = ScheduleUsers::sort(
            "A",
            "team",
            vec!["edited".into(), "theirs".into()],
            &resources,
        );
        let awaited = ["Schedule team/edited".into(), "Schedule team/new".into()];
        let expected = ScheduleUsers {
            wait: wait_for_users(&awaited),
            unnamed: BTreeSet::new(),
            unmanaged: Some(Content::UnmanagedSchedules(vec!["theirs".into()])),
        };
        assert_eq!(users, expected);
    }

    #[test]
    fn another_teams_schedule_is_awaited_and_not_named() {
        let users = ScheduleUsers::sort("A", "platform", Vec::new(), &[schedule("private", "A")]);
        assert_eq!(users.unnamed, BTreeSet::from([Key::new("team", "private")]));
        let message = users.wait.unwrap().message;
        assert!(
            !message.contains("team") && !message.contains("private"),
            "{message}"
        );
    }
}

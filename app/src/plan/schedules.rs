//! Finds the schedules that keep a removed search attribute, or that its removal waits for.

use std::sync::Arc;

use domain::lifecycle::{Managed, ObjectId};
use domain::plan::{PlannedSchedule, ScheduleFate, users_after};
use domain::resource::{Key, Resource};
use domain::schedule::Schedule;
use domain::search_attribute::{ScheduleUsers, ScheduleUses};

use super::removals::unapplied;
use super::report::Entry;
use super::{Planner, Sides};
use crate::reconcile::drivers::schedule_uses;

impl Planner {
    pub(super) fn note_schedule(&mut self, resource: Resource<Schedule>, fate: ScheduleFate) {
        let resource = Arc::new(resource);
        self.schedules.push(PlannedSchedule { resource, fate });
    }

    /// Notes the Schedules of the input, and those that only the cluster holds.
    pub(super) fn note_remaining_schedules(&mut self, sides: &Sides<'_, Schedule>) {
        for (key, declared) in &sides.input {
            let fate = if declared.meta.paused() {
                ScheduleFate::Untouched
            } else {
                ScheduleFate::Applied
            };
            self.note_schedule(unapplied::<Schedule>(key, &declared.spec), fate);
        }
        for (key, stored) in sides.stored.iter().flatten() {
            let is_in_base = sides.base.as_ref().is_some_and(|it| it.contains_key(key));
            let is_in_change = is_in_base || sides.input.contains_key(key);
            if !is_in_change && stored.status.claim.ownership.is_some() {
                self.note_schedule(stored.clone(), ScheduleFate::Untouched);
            }
        }
    }

    /// `home` and `connection` are the attribute's. If Temporal's schedules cannot be read, the answer
    /// comes from the resources alone, and the entry is marked as not checked.
    pub(super) async fn schedule_users(
        &self,
        home: &str,
        connection: &Key,
        attribute: &ObjectId,
        entry: &mut Entry,
    ) -> ScheduleUsers {
        let mut beside = Vec::from_iter(&self.schedules);
        beside.retain(|it| self.is_in(&it.resource, connection, &attribute.namespace));
        if let Some(Some(reached)) = self.connections.get(connection) {
            let read = || schedule_uses::read(&*reached.session.service, &attribute.namespace);
            let shared = reached.schedule_uses.of(&attribute.namespace);
            if let Ok(uses) = shared.get_or_init(read).await {
                return users_after(&attribute.name, home, uses, &beside);
            }
        }
        entry.unchecked = true;
        users_after(&attribute.name, home, &ScheduleUses::new(), &beside)
    }

    /// Whether the resource has its schedule in this namespace of the Connection's Service.
    fn is_in(&self, resource: &Resource<Schedule>, connection: &Key, namespace: &str) -> bool {
        let (key, Ok(spec)) = (&resource.meta.key, &resource.spec) else {
            return false;
        };
        if self.check_granted::<Schedule>(key, spec).is_err() {
            return false;
        }
        let claim = &resource.status.claim;
        if claim.ownership.is_some()
            && let Some(Some(reached)) = self.connections.get(connection)
        {
            return claim.is_in(&reached.facts.id, namespace);
        }
        let own = Schedule::common(spec).connection.key(key);
        self.namespace_of::<Schedule>(key, spec) == Some(namespace)
            && self.lead_to_one_service(&own, connection)
    }
}

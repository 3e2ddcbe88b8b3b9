//! Schedules in memory.

use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::schedule::{DEFAULT_CATCHUP_WINDOW, DesiredSchedule, LiveSchedule};
use ports::temporal::{Fault, Result, Schedules};

use super::{Held, MemoryTemporal, State, fail};

impl State {
    pub fn create_schedule(&mut self, desired: &DesiredSchedule) -> Result<()> {
        self.require_namespace(&desired.id.namespace)?;
        self.require_attributes(desired)?;
        if self.schedules.contains_key(&desired.id) {
            return fail(Fault::AlreadyExists, "the schedule exists");
        }
        let mut held = self.hold(LiveSchedule {
            catchup_window: DEFAULT_CATCHUP_WINDOW,
            memo: desired.memo.clone().unwrap_or_default(),
            marker: desired.marker.clone(),
            extras: desired.extras.clone(),
            ..Default::default()
        });
        held.live.version = held.serial.to_be_bytes().into();
        overwrite(&mut held.live, desired.clone());
        self.schedules.insert(desired.id.clone(), held);
        Ok(())
    }

    fn describe_schedule(&self, id: &ObjectId) -> Result<Option<LiveSchedule>> {
        let live = self.schedules.get(id).map(|held| held.live.clone());
        let mut used = live.iter().flat_map(|live| live.workflow.attributes.keys());
        if !used.all(|name| (self.attributes).contains_key(&(id.namespace.clone(), name.clone()))) {
            return fail(Fault::Refused, "its search attribute has been removed");
        }
        Ok(live)
    }

    /// Like the dev server, it drops a stale update in silence.
    pub fn update_schedule(
        &mut self,
        desired: &DesiredSchedule,
        read: &LiveSchedule,
    ) -> Result<()> {
        self.require_attributes(desired)?;
        let Some(Held { live, .. }) = self.schedules.get_mut(&desired.id) else {
            return fail(Fault::Stale, "no such schedule");
        };
        if live.version == read.version {
            overwrite(live, desired.over(read));
        }
        Ok(())
    }

    fn require_attributes(&self, desired: &DesiredSchedule) -> Result<()> {
        let mut used = desired
            .attributes
            .iter()
            .flatten()
            .chain(&desired.workflow.attributes);
        if used.all(|(name, _)| {
            self.attributes
                .contains_key(&(desired.id.namespace.clone(), name.clone()))
        }) {
            Ok(())
        } else {
            fail(Fault::NotFound, "no such search attribute")
        }
    }
}

fn overwrite(live: &mut LiveSchedule, desired: DesiredSchedule) {
    live.version.push(0);
    live.extras.remaining_actions = desired.remaining_actions.or(live.extras.remaining_actions);
    live.retry_policy = desired.retry_policy.unwrap_or(live.retry_policy.clone());
    live.timing = desired.timing;
    live.workflow = desired.workflow;
    live.overlap = Some(desired.overlap);
    live.pause_on_failure = desired.pause_on_failure;
    live.catchup_window = desired.catchup_window.unwrap_or(live.catchup_window);
    live.paused = desired.paused.unwrap_or(live.paused);
    live.notes = desired.notes.unwrap_or(live.notes.clone());
    live.attributes = desired.attributes.unwrap_or(live.attributes.clone());
}

#[async_trait]
impl Schedules for MemoryTemporal {
    async fn find(&self, id: &ObjectId) -> Result<Option<LiveSchedule>> {
        let find = |state: &State| state.describe_schedule(id);
        self.read("find schedule", &id.name, find).await?
    }

    async fn list(&self, namespace: &str) -> Result<Vec<String>> {
        let list = |state: &State| {
            state.require_namespace(namespace)?;
            let own = state
                .schedules
                .keys()
                .filter(|id| id.namespace == namespace);
            Ok(own.map(|id| id.name.clone()).collect())
        };
        self.read("list schedules of", namespace, list).await?
    }

    async fn create(&self, desired: &DesiredSchedule) -> Result<()> {
        self.write("create schedule", &desired.id.name, |state| {
            state.create_schedule(desired)
        })
        .await
    }

    async fn update(&self, desired: &DesiredSchedule, live: &LiveSchedule) -> Result<()> {
        self.write("update schedule", &desired.id.name, |state| {
            state.update_schedule(desired, live)
        })
        .await
    }

    async fn delete(&self, id: &ObjectId) -> Result<()> {
        let delete = |state: &mut State| match state.schedules.remove(id) {
            Some(_) => Ok(()),
            None => fail(Fault::NotFound, "no such schedule"),
        };
        self.write("delete schedule", &id.name, delete).await
    }
}

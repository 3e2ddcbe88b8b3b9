//! Task queues' settings, in memory.

use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::task_queue::{Edits, Settings};
use ports::temporal::{Fault, Result, TaskQueues};

use super::MemoryTemporal;
use super::state::{State, fail};

fn key(state: &State, id: &ObjectId) -> Option<(u64, String)> {
    Some((state.namespaces.get(&id.namespace)?.serial, id.name.clone()))
}

#[async_trait]
impl TaskQueues for MemoryTemporal {
    async fn settings(&self, id: &ObjectId) -> Result<Option<Settings>> {
        let read = |state: &State| {
            Some(
                state
                    .task_queues
                    .get(&key(state, id)?)
                    .cloned()
                    .unwrap_or_default(),
            )
        };
        self.read("read task queue", &id.name, read).await
    }

    async fn edit(&self, id: &ObjectId, edits: &Edits) -> Result<()> {
        let edit = |state: &mut State| {
            let Some(key) = key(state, id) else {
                return fail(Fault::NotFound, "no such namespace");
            };
            let held = state.task_queues.entry(key).or_default();
            for (setting, value) in edits {
                held.remove(setting);
                held.extend(value.map(|value| (setting.clone(), value)));
            }
            Ok(())
        };
        self.write("edit task queue", &id.name, edit).await
    }
}

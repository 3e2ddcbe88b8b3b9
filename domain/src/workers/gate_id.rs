//! Names one run of a gate. Temporal refuses a workflow ID that it still holds, so each has its own.

use std::str::FromStr;

use super::naming::gate_workflow_id;

/// A run of a build's gate on one of its workflow task queues.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct GateId {
    pub build_id: String,
    pub task_queue: String,
    /// The percentage of the step whose gate this is. It is `None` for `rollout.gate`.
    pub step: Option<u8>,
    /// How often a person had retried the build.
    pub retries: i32,
    /// How many attempts had failed before this one.
    pub failures: u32,
}

impl GateId {
    /// Tells the run from the build's others. For the first run of `rollout.gate` it is the name of
    /// the task queue, as with the worker controller.
    pub fn key(&self) -> String {
        let mut key = self.task_queue.clone();
        if let Some(step) = self.step {
            key += &format!("~step{step}");
        }
        if self.retries > 0 {
            key += &format!("~retry{}", self.retries);
        }
        if self.failures > 0 {
            key += &format!("~attempt{}", self.failures.saturating_add(1));
        }
        key
    }

    pub(super) fn from_key(build_id: &str, key: &str) -> Self {
        let (rest, attempt) = split_number::<u32>(key, "~attempt");
        let (rest, retries) = split_number(rest, "~retry");
        let (task_queue, step) = split_number(rest, "~step");
        let parsed = Self {
            build_id: build_id.into(),
            task_queue: task_queue.into(),
            step,
            retries: retries.unwrap_or_default(),
            failures: attempt.unwrap_or_default().saturating_sub(1),
        };
        if parsed.key() == key {
            return parsed;
        }
        Self::first(build_id, key)
    }

    pub fn first(build_id: &str, task_queue: &str) -> Self {
        Self {
            build_id: build_id.into(),
            task_queue: task_queue.into(),
            ..Self::default()
        }
    }

    /// `deployment` is the Worker Deployment's name in Temporal.
    pub fn workflow_id(&self, deployment: &str) -> String {
        gate_workflow_id(deployment, &self.build_id, &self.key())
    }

    /// Returns the run on this task queue that has this workflow ID.
    pub(super) fn from_workflow_id(
        deployment: &str,
        build_id: &str,
        task_queue: &str,
        workflow_id: &str,
    ) -> Self {
        let first = Self::first(build_id, task_queue);
        let suffix = workflow_id.strip_prefix(&first.workflow_id(deployment));
        Self {
            task_queue: first.task_queue,
            ..Self::from_key(build_id, suffix.unwrap_or_default())
        }
    }
}

fn split_number<'a, N: FromStr>(key: &'a str, mark: &str) -> (&'a str, Option<N>) {
    let split = key.rsplit_once(mark);
    let number = split.and_then(|(rest, digits)| Some((rest, Some(digits.parse().ok()?))));
    number.unwrap_or((key, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_run_has_an_id_of_its_own_that_leads_back_to_it() {
        let run = |step, retries, failures| GateId {
            step,
            retries,
            failures,
            ..GateId::first("v2", "orders")
        };
        let cases = [
            (run(None, 0, 0), "test-shop/app:v2-orders"),
            (run(None, 0, 1), "test-shop/app:v2-orders~attempt2"),
            (run(Some(25), 0, 0), "test-shop/app:v2-orders~step25"),
            (
                run(Some(5), 1, 2),
                "test-shop/app:v2-orders~step5~retry1~attempt3",
            ),
        ];
        for (gate, workflow_id) in cases {
            assert_eq!(gate.workflow_id("shop/app"), workflow_id);
            assert_eq!(GateId::from_key("v2", &gate.key()), gate);
            let found = GateId::from_workflow_id("shop/app", "v2", "orders", workflow_id);
            assert_eq!(found, gate);
        }
        for queue in ["a~attempt1", "a~step007", "a~retry-1", "a~step5"] {
            assert_eq!(GateId::from_key("v2", queue).key(), queue);
        }
    }
}

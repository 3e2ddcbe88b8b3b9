//! What `TaskQueues` promises.

use domain::lifecycle::ObjectId;
use domain::task_queue::{Control, Edits, Setting, Settings, TaskType};
use ports::temporal::Service;

/// Panics at the first broken promise. The namespace must exist.
pub async fn check_task_queues(service: &dyn Service, namespace: &str) {
    let port = service.task_queues();
    let id = ObjectId {
        namespace: namespace.into(),
        name: "contract-queue".into(),
    };
    assert_eq!(port.settings(&id).await, Ok(Some(Settings::new())));
    let mut held = Settings::from([
        (Setting(TaskType::Activity, Control::RateLimit), 0.0),
        (Setting(TaskType::Nexus, Control::FairnessKeyRateLimit), 0.1),
        (
            Setting(TaskType::Workflow, Control::Weight("a".into())),
            2.0,
        ),
        (
            Setting(TaskType::Workflow, Control::Weight("b".into())),
            3.0,
        ),
    ]);
    let edits: Edits = held
        .iter()
        .map(|(setting, value)| (setting.clone(), Some(*value)))
        .collect();
    port.edit(&id, &edits).await.unwrap();
    loop {
        assert_eq!(port.settings(&id).await, Ok(Some(held.clone())));
        let Some((setting, _)) = held.pop_first() else {
            return;
        };
        port.edit(&id, &Edits::from([(setting, None)]))
            .await
            .unwrap();
    }
}

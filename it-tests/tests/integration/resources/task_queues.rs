//! TaskQueue, beside another client's settings on the same queue.

use adapters::GrpcConnector;
use domain::lifecycle::ObjectId;
use domain::task_queue::{Control, Edits, Setting, Settings, TaskType};
use it_tests::manifests::task_queue;
use ports::temporal::Connector;

use super::*;

#[tokio::test]
async fn only_the_settings_that_a_resource_wrote_are_unset() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    let service = GrpcConnector::default()
        .open(&world.temporal.settings())
        .unwrap();
    let port = service.task_queues();
    let id = ObjectId {
        namespace: "default".into(),
        name: "invoices".into(),
    };
    let weight = |key: &str| Setting(TaskType::Activity, Control::Weight(key.into()));
    port.edit(&id, &Edits::from([(weight("theirs"), Some(3.0))]))
        .await
        .unwrap();
    let reaches = async |wanted: Settings| {
        eventually("the queue has the settings", async || {
            (port.settings(&id).await.ok()?? == wanted).then_some(())
        })
        .await;
    };

    let limited = task_queue("default", "invoices");
    apply(scope, &[namespace("default"), limited]).await;
    scope.wait_ready("ttq", "invoices").await;
    let rate = Setting(TaskType::Activity, Control::RateLimit);
    reaches([(rate, 5.0), (weight("theirs"), 3.0)].into()).await;

    let mut weighted = task_queue("default", "invoices");
    weighted.0["spec"]["activity"] = json!({"fairnessWeights": {"ours": 2}});
    apply(scope, &[weighted]).await;
    reaches([(weight("ours"), 2.0), (weight("theirs"), 3.0)].into()).await;

    remove(scope, "ttq", "invoices").await;
    reaches([(weight("theirs"), 3.0)].into()).await;
}

//! What wakes a version at zero, and what keeps it from going there.
//!
//! Temporal's rates take half a minute to fall to zero, so the cases run side by side. Each has a
//! worker and a task queue of its own, and a result shows that a pod was started for it.

use it_tests::harness::{Operator, QUICK_SCALING, ScaledWorkers, Scope, quick_autoscaling};
use serde_json::json;

/// This is longer than an idle version takes to reach zero.
const LONG_SECONDS: u64 = 65;

#[tokio::test]
async fn each_kind_of_work_wakes_a_version_and_a_long_activity_keeps_its_pod() {
    let workers = ScaledWorkers::start(Scope::new().await, &[]).await;
    let flags = [&QUICK_SCALING[..], &["--worker-poll-period=2s"]].concat();
    let _operator = Operator::start(&[&workers.scope], &flags).await;
    tokio::join!(
        Box::pin(a_workflow_wakes(&workers)),
        Box::pin(a_signal_wakes_a_draining_build(&workers)),
        Box::pin(a_timer_wakes(&workers)),
        Box::pin(an_activity_wakes(&workers)),
        Box::pin(a_query_wakes(&workers)),
        Box::pin(a_nexus_call_wakes(&workers)),
        Box::pin(a_long_activity_keeps_its_pod(&workers)),
    );
}

async fn release(workers: &ScaledWorkers, name: &str, build: &str) -> String {
    let sizing = json!({"autoscaling": quick_autoscaling(2)});
    workers.release(name, build, sizing).await
}

/// Releases `v1`, and leaves a workflow asleep on it. Returns the name of its Deployment.
async fn with_a_sleeper(workers: &ScaledWorkers, name: &str, seconds: u64) -> String {
    let deployment = release(workers, name, "v1").await;
    workers
        .start_workflow(name, "Sleep", name, &[json!(seconds)])
        .await;
    // The answer follows the first task, which pins the workflow.
    workers.workflow(name, "query --name=build").await;
    deployment
}

async fn a_workflow_wakes(workers: &ScaledWorkers) {
    let name = "workflow";
    workers
        .reaches_zero(&release(workers, name, "v1").await)
        .await;
    workers.scope.wait_ready("wd", name).await;
    workers
        .start_workflow(name, "Sleep", name, &[json!(0)])
        .await;
    assert_eq!(workers.result(name).await, "v1");
}

async fn a_signal_wakes_a_draining_build(workers: &ScaledWorkers) {
    let name = "signal";
    let draining = with_a_sleeper(workers, name, 3600).await;
    release(workers, name, "v2").await;
    workers.reaches_zero(&draining).await;
    workers.workflow(name, "signal --name=wake").await;
    assert_eq!(workers.result(name).await, "v1");
}

async fn a_timer_wakes(workers: &ScaledWorkers) {
    let name = "timer";
    let deployment = with_a_sleeper(workers, name, LONG_SECONDS).await;
    workers.reaches_zero(&deployment).await;
    let described = workers.workflow(name, "describe").await;
    assert_eq!(
        described["workflowExecutionInfo"]["status"], "WORKFLOW_EXECUTION_STATUS_RUNNING",
        "the timer fired before the version reached zero"
    );
    assert_eq!(workers.result(name).await, "v1");
}

async fn an_activity_wakes(workers: &ScaledWorkers) {
    let name = "activity";
    workers
        .reaches_zero(&release(workers, name, "v1").await)
        .await;
    workers.start_activities(name, name, 1, 0).await;
    assert_eq!(workers.result(name).await, 0);
}

async fn a_query_wakes(workers: &ScaledWorkers) {
    let name = "query";
    workers
        .reaches_zero(&with_a_sleeper(workers, name, 3600).await)
        .await;
    let answer = workers.workflow(name, "query --name=build").await;
    assert_eq!(answer["queryResult"][0], "v1");
}

async fn a_nexus_call_wakes(workers: &ScaledWorkers) {
    let name = "nexus";
    let create = "operator nexus endpoint create --name=nexus --target-namespace=default --target-task-queue=nexus";
    workers.temporal.try_line(create).await.unwrap();
    workers
        .reaches_zero(&release(workers, name, "v1").await)
        .await;
    workers
        .start_workflow(name, "NexusCall", ScaledWorkers::CALLER, &[json!(name)])
        .await;
    assert_eq!(workers.result(name).await, "v1");
}

/// The kubelet kills a pod at once, so a version that went to zero would cost the activity an attempt.
async fn a_long_activity_keeps_its_pod(workers: &ScaledWorkers) {
    let name = "long";
    let deployment = release(workers, name, "v1").await;
    workers.start_activities(name, name, 1, LONG_SECONDS).await;
    assert_eq!(workers.result(name).await, 0);
    workers.reaches_zero(&deployment).await;
}

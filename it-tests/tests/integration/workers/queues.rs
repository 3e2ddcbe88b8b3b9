//! Builds that poll a task queue late, without the gate's workflow, or not at all.

use super::*;

async fn says(stage: &Stage, parts: &[&str]) {
    let has_all = |status: &Value| {
        let message = message(&json!({"status": status}));
        parts.iter().all(|part| message.contains(part))
    };
    stage.wait(has_all).await;
}

#[tokio::test]
async fn a_build_serves_every_queue_that_it_should() {
    // Temporal must go on listing the pollers of a quiet task queue.
    let config = ["matching.PollerHistoryTTL=\"5m\""];
    let stage = Stage::with_config("WorkerDeployment", &[], &config).await;
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    let run =
        |build: &str, queues: &[&str]| stage.side_program("queues_worker.py", Some(build), queues);
    let at_once = json!({"strategy": "AllAtOnce"});
    let session = "0b0e7c1e-5f0a-4c56-9d3e-2a1f6f3b8c47@host";

    // The first build has no other to compare with, so the spec says what it must poll.
    let _v1 = run("v1", &["work", "billing", session]);
    let declared = json!([{"name": "work"}, {"name": "billing"}, {"name": "typo"}]);
    stage
        .declare_idle("v1", json!({"strategy": "Manual"}))
        .await;
    let options = json!({"taskQueues": declared});
    stage
        .edit(json!({"workerOptions": options, "rollout": at_once}))
        .await;
    says(
        &stage,
        &["task queue \"typo\".", "workerOptions.taskQueues"],
    )
    .await;
    stage
        .edit(json!({"workerOptions": {"taskQueues": null}}))
        .await;
    stage.becomes_current("v1").await;

    // The second polls `billing` late, and lacks the gate there. No build needs v1's session.
    let _v2 = run("v2", &["work"]);
    let next = |build: &str, rollout: Value| json!({"workerOptions": {"unsafeCustomBuildID": build}, "rollout": rollout});
    let gated = json!({"gate": {"workflowType": "Gate"}});
    stage.edit(next("v2", gated)).await;
    says(&stage, &["v2", "task queue \"billing\" (Workflow)."]).await;
    let late = run("v2", &["billing!"]);
    says(&stage, &["\"billing\"", "not registered", "taskQueues"]).await;
    assert_eq!(stage.routing().await["currentVersionBuildID"], "v1");
    stage
        .edit(json!({"rollout": {"gate": {"taskQueues": ["work"]}}}))
        .await;
    stage.becomes_current("v2").await;

    // The third drops `billing`. Once the spec allows that, Temporal still refuses while it is busy.
    let _v3 = run("v3", &["work"]);
    stage.edit(next("v3", json!({"gate": null}))).await;
    says(&stage, &["v3", "task queue \"billing\" (Workflow)."]).await;
    drop(late);
    let start = [
        "workflow",
        "start",
        "--type=Invoice",
        "--task-queue=billing",
    ];
    stage.temporal.cli(&start).await;
    let stats = format!(
        "worker deployment describe-version --deployment-name {} --build-id v2 --report-task-queue-stats",
        stage.temporal_name()
    );
    eventually_ok("billing has a backlog", async || {
        let described = stage.temporal.try_line(&stats).await?;
        let mut rows = described["taskQueuesInfos"]
            .as_array()
            .into_iter()
            .flatten();
        let is_busy = rows.any(|row| row["stats"]["approximateBacklogCount"].as_i64() > Some(0));
        is_busy.then_some(()).ok_or(described.to_string())
    })
    .await;
    stage
        .edit(json!({"workerOptions": {"taskQueues": [{"name": "work"}]}}))
        .await;
    says(&stage, &["does not poll task queue \"billing\""]).await;
    let rollout = json!({"ignoreMissingTaskQueues": true});
    stage
        .edit(json!({"workerOptions": {"taskQueues": null}, "rollout": rollout}))
        .await;
    stage.becomes_current("v3").await;
}

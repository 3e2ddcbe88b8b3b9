//! Another controller that serves the same worker.

use it_tests::harness::{AuditedRequest, Samples, free_port, http_get};

use super::theirs::BUDGET;
use super::*;

#[tokio::test]
async fn a_worker_whose_status_someone_else_keeps_writing_is_left_alone_until_that_stops() {
    let address = format!("127.0.0.1:{}", free_port());
    let metrics = format!("--metrics-bind-address={address}");
    let stage = Stage::new(
        "WorkerDeployment",
        &["--contest-quiet-period=10s", &metrics],
    )
    .await;
    let contested = async || {
        let (_, text) = http_get(&format!("http://{address}/metrics"))
            .await
            .unwrap();
        Samples(text).sum("temporal_operator_contested_workers", &[])
    };
    let (scope, theirs) = (
        &stage.scope,
        Theirs::new(&stage.scope, stage.temporal.address()),
    );
    theirs.declare(json!({})).await;
    theirs.declare_budget().await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    scope.wait_ready("wrt", BUDGET).await;

    // Neither an autoscaler's writes, nor our own, nor a single one to the status hold the worker.
    for count in [0, 1, 0, 1] {
        stage.scale(&v1, count).await;
    }
    let write = async |count: u32| {
        let status = json!({"versionCount": count});
        scope.patch_status("wd", NAME, status).await;
    };
    write(50).await;
    stage.wait(|status| status["versionCount"] == 1).await;
    assert_eq!(stage.count_events("StatusContested").await, 0);
    assert_eq!(contested().await, 0.0);

    // A write that overtakes one of ours is not counted, so two may not be enough.
    let mut count = 50;
    eventually("the worker is contested", async || {
        count += 1;
        write(count).await;
        (contested().await > 0.0).then_some(())
    })
    .await;
    let warning = scope.wait_event(NAME, "StatusContested", "10s").await;
    assert_eq!(warning["type"], "Warning");
    assert_eq!(contested().await, 1.0);
    let since = jiff::Timestamp::now();
    stage.edit(json!({"template": template("v2")})).await;
    let budget = json!({"spec": {"template": {"spec": {"minAvailable": 2}}}});
    scope.patch("wrt", BUDGET, budget).await;
    // The other controller writes the same status again and again, which only a probe can show.
    let mut status = scope.get("wd", NAME).await.unwrap()["status"].take();
    status["conditions"][0]["message"] = "theirs".into();
    let probes = || {
        let mut writes = stage.operator.writes();
        writes.retain(|write| write.received > since);
        let is_probe = |write: &AuditedRequest| write.resource == "workerdeployments/status";
        assert!(writes.iter().all(is_probe), "{writes:?}");
        writes.iter().filter(|write| write.code == 200).count()
    };
    eventually("a second probe", async || {
        let has_probed_twice = probes() >= 2;
        scope.patch_status("wd", NAME, status.clone()).await;
        has_probed_twice.then_some(())
    })
    .await;
    assert_eq!(contested().await, 1.0);

    scope.wait_event(NAME, "Resumed", "").await;
    let v2 = stage.target("v2").await;
    stage.becomes_current(&v2).await;
    scope.wait_ready("wrt", BUDGET).await;
    assert_eq!(contested().await, 0.0);
    assert_eq!(stage.count_events("StatusContested").await, 1);
}

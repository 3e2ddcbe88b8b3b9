//! Builds that fail real workflows. They are released side by side, as each takes a minute to judge.
//!
//! Their workflows keep the dev server so busy that its calls time out beside other tests.

use futures::future::join_all;
use it_tests::harness::{
    Fault, Operator, Scope, Timers, Trial, Trials, condition, eventually, half_ramp,
};
use jiff::Timestamp;
use serde_json::{Value, json};

const PER_SECOND: u32 = 2;

/// So many workflows give the current build a record, and a ramp some to move.
const HISTORY: usize = 30;

fn judged_ramp() -> Value {
    half_ramp("1h", json!({"interval": "3s"}))
}

#[tokio::test]
#[ignore = "needs the machine to itself; `make test` runs it first"]
async fn each_fault_is_aborted_for_good_and_an_outage_of_both_builds_is_not() {
    let trials = Trials::start(Scope::new().await, Timers::Short).await;
    let flags = [
        "--worker-poll-period=2s",
        "--visibility-calls-per-second=20",
    ];
    let mut operator = Operator::start(&[&trials.scope], &flags).await;

    let faults = Fault::ALL.map(|fault| is_aborted(&trials, fault.name(), fault, judged_ramp()));
    let unasked = half_ramp("1h", Value::Null);
    let (aborted, ..) = tokio::join!(
        join_all(faults),
        Box::pin(is_aborted(&trials, "unasked", Fault::Workflow, unasked)),
        Box::pin(restarting_pods_are_aborted(&trials)),
        Box::pin(an_outage_is_ignored(&trials)),
        Box::pin(a_promoted_build_is_rolled_back(&trials)),
    );

    operator.kill();
    for Aborted { trial, .. } in &aborted {
        let lost = trials.scope.patch_status("wd", &trial.name, Value::Null);
        assert_eq!(lost.await["status"]["targetVersion"], Value::Null);
        let from_git = trial.manifest("v2", judged_ramp());
        trials.scope.apply(&from_git).await;
    }
    operator.restart();
    for before in &aborted {
        let worker = stalls(&trials, &before.trial).await;
        assert_eq!(abort_of(&worker), &before.abort);
        assert_eq!(before.trial.loses_its_ramp().await, before.ramp_ended_at);
    }
}

struct Aborted<'a> {
    trial: Trial<'a>,
    abort: Value,
    ramp_ended_at: Timestamp,
}

fn abort_of(worker: &Value) -> &Value {
    &worker["status"]["targetVersion"]["rollout"]["abort"]
}

fn analysis_of(worker: &Value) -> &Value {
    &worker["status"]["targetVersion"]["analysis"]
}

/// Waits for an abort that has taken the traffic away, and returns the worker.
async fn stalls(trials: &Trials, trial: &Trial<'_>) -> Value {
    let is_complete = |worker: &Value| abort_of(worker)["isComplete"] == true;
    let worker = trials.scope.wait_for("wd", &trial.name, is_complete).await;
    let stalled = condition(&worker, "Stalled");
    assert_eq!(stalled["status"], "True", "{worker:#}");
    assert_eq!(stalled["reason"], "RolloutAborted", "{worker:#}");
    assert_eq!(condition(&worker, "Ready")["status"], "False");
    assert_eq!(worker["status"]["targetVersion"]["buildID"], "v2");
    let event = trials.scope.wait_event(&trial.name, "RolloutAborted", "v2");
    assert_eq!(event.await["type"], "Warning");
    worker
}

/// Returns the names of the checks that failed, of which there must be one.
fn failed_checks(worker: &Value) -> String {
    let analysis = analysis_of(worker);
    assert_eq!(analysis["verdict"], "Failed", "{worker:#}");
    let checks = analysis["checks"].as_array().into_iter().flatten();
    let mut names = String::new();
    for check in checks.filter(|check| check["verdict"] == "Failed") {
        let (value, limit) = (check["value"].as_i64(), check["limit"].as_i64());
        assert!(value > limit, "{analysis:#}");
        names += check["name"].as_str().unwrap();
    }
    assert!(!names.is_empty(), "{analysis:#}");
    names
}

fn assert_names_failing_workflows(worker: &Value, trial: &Trial<'_>, fault: Fault) {
    let (analysis, started) = (analysis_of(worker), trial.workflows());
    let examples = analysis["examples"].as_array().cloned().unwrap_or_default();
    assert!(!examples.is_empty(), "{}: {analysis:#}", trial.name);
    for example in examples {
        let is_real = started.iter().any(|id| example["workflowID"] == *id);
        assert!(is_real, "{}: {example}", trial.name);
        let error = example["error"].as_str().unwrap_or_default();
        assert!(error.contains(&fault.error()), "{}: {example}", trial.name);
    }
}

async fn is_aborted<'a>(
    trials: &'a Trials,
    name: &str,
    fault: Fault,
    rollout: Value,
) -> Aborted<'a> {
    let trial = trials.settled_worker(name).await;
    let start_load = || trial.start_load(fault.workflow_type(), PER_SECOND, &[Fault::None]);
    if fault == Fault::Arrival {
        start_load();
        trial.has_started(HISTORY).await;
    }
    trial.release("v2", fault, rollout).await;
    if fault != Fault::Arrival {
        trial.ramps_to(50).await;
        start_load();
    }
    let worker = stalls(trials, &trial).await;
    trial.stop_load();
    failed_checks(&worker);
    assert_names_failing_workflows(&worker, &trial, fault);
    assert_eq!(worker["metadata"]["generation"], 2, "the spec was changed");
    Aborted {
        abort: abort_of(&worker).clone(),
        ramp_ended_at: trial.loses_its_ramp().await,
        trial,
    }
}

async fn restarting_pods_are_aborted(trials: &Trials) {
    let trial = trials.settled_worker("restarts").await;
    trial.release("v2", Fault::None, judged_ramp()).await;
    trial.ramps_to(50).await;
    let mut restarts = 0;
    eventually("the restarts abort the build", async || {
        restarts += 1;
        let container = json!({
            "name": "worker", "image": "localhost/idle", "imageID": "", "ready": true,
            "restartCount": restarts,
            "state": {"running": {"startedAt": Timestamp::now()}},
            "lastState": {"terminated": {"exitCode": 1, "finishedAt": Timestamp::now()}},
        });
        let status = json!({"containerStatuses": [container]});
        trial.set_pod_status("v2", status).await;
        let worker = trials.scope.get("wd", &trial.name).await?;
        abort_of(&worker).is_object().then_some(())
    })
    .await;
    let checks = failed_checks(&stalls(trials, &trial).await);
    assert!(checks.contains("Restarts"), "{checks}");
    trial.loses_its_ramp().await;
}

async fn an_outage_is_ignored(trials: &Trials) {
    let trial = trials.settled_worker("outage").await;
    trial.release("v2", Fault::None, judged_ramp()).await;
    let ramped_at = trial.ramps_to(50).await;
    let outage = [
        Fault::Workflow,
        Fault::Workflow,
        Fault::Workflow,
        Fault::FirstTask,
        Fault::LaterTask,
        Fault::Activity,
    ];
    trial.start_load("Order", 3, &outage);
    trial.has_started(150).await;
    trial.stop_load();

    let worker = trials.scope.get("wd", &trial.name).await.unwrap();
    assert_eq!(abort_of(&worker), &Value::Null, "{worker:#}");
    assert!(analysis_of(&worker)["checks"][0].is_object(), "{worker:#}");
    assert_eq!(trial.ramps_to(50).await, ramped_at);
}

async fn a_promoted_build_is_rolled_back(trials: &Trials) {
    let trial = trials.settled_worker("at-once").await;
    trial.start_load("Order", PER_SECOND, &[Fault::None]);
    trial.has_started(HISTORY).await;
    let analysis = json!({"interval": "3s", "afterPromotion": "10m"});
    let rollout = json!({"strategy": "AllAtOnce", "analysis": analysis});
    trial.release("v2", Fault::Workflow, rollout).await;
    trial
        .wait(|status| status["currentVersion"]["buildID"] == "v2")
        .await;

    let worker = stalls(trials, &trial).await;
    trial.stop_load();
    failed_checks(&worker);
    assert_names_failing_workflows(&worker, &trial, Fault::Workflow);
    trial.becomes_current("v1").await;
}

//! What holds a ramp back: lost pods and gates. These run side by side, as a pause is at least 30 s.

use std::time::Duration;

use it_tests::harness::{Fault, Operator, Scope, Timers, Trial, Trials, eventually_ok, half_ramp};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{NAME, message, worker};

const PAUSE: SignedDuration = SignedDuration::from_secs(30);

#[tokio::test]
async fn a_ramp_waits_for_its_pods_and_its_gates() {
    let trials = Trials::start(Scope::new().await, Timers::Short).await;
    let _operator = Operator::start(&[&trials.scope], &["--worker-poll-period=1s"]).await;
    tokio::join!(
        Box::pin(a_ramp_without_pods_is_withdrawn_and_resumes(&trials)),
        Box::pin(a_step_outlasts_its_pause_until_its_gate_passes(&trials)),
        Box::pin(a_gate_passes_on_its_last_attempt(&trials)),
        Box::pin(a_gate_fails_once_its_attempts_are_used(&trials)),
        Box::pin(a_gate_times_out(&trials)),
    );
}

async fn set_ready(trial: &Trial<'_>, status: &str) {
    let ready = json!({"type": "Ready", "status": status, "lastTransitionTime": Timestamp::now()});
    let status = json!({"conditions": [ready]});
    trial.set_pod_status("v2", status).await;
}

async fn a_ramp_without_pods_is_withdrawn_and_resumes(trials: &Trials) {
    let trial = trials.settled_worker("podless").await;
    let rollout = json!({"strategy": "Progressive", "steps": [
        {"rampPercentage": 10, "pause": "UntilPromoted"},
        {"rampPercentage": 50, "pauseDuration": "30s"},
    ]});
    trial.release("v2", Fault::None, rollout).await;
    trial.ramps_to(10).await;
    trial.annotate("promote", "v2").await;
    let began_at = trial.ramps_to(50).await;

    set_ready(&trial, "False").await;
    let scope = &trials.scope;
    scope.wait_reason("wd", &trial.name, "RampWithdrawn").await;
    let withdrawn_at = trial.loses_its_ramp().await;
    // This is the time that must not count towards the pause.
    sleep(Duration::from_secs(10)).await;
    assert_eq!(trial.loses_its_ramp().await, withdrawn_at);

    set_ready(&trial, "True").await;
    let resumed_at = trial.ramps_to(50).await;
    let routing = trial.becomes_current("v2").await;
    let promoted_at = routing["currentVersionChangedTime"].as_str().unwrap();
    let promoted_at: Timestamp = promoted_at.parse().unwrap();
    let served = withdrawn_at.duration_since(began_at) + promoted_at.duration_since(resumed_at);
    // Kubernetes' times are in whole seconds.
    assert!(served > PAUSE - SignedDuration::from_secs(2), "{served}");
}

async fn a_step_outlasts_its_pause_until_its_gate_passes(trials: &Trials) {
    let trial = trials.settled_worker("step-gate").await;
    let mut rollout = half_ramp("30s", Value::Null);
    rollout["steps"][0]["gate"] = json!({"workflowType": "PatientGate"});
    trial.release("v2", Fault::None, rollout).await;
    let began_at = trial.ramps_to(50).await;

    let is_overdue = || Timestamp::now().duration_since(began_at).as_secs() > PAUSE.as_secs() + 3;
    let status = trial.wait(|_| is_overdue()).await;
    assert_eq!(status["waitingFor"], "Gate", "{status:#}");
    assert_eq!(trial.ramps_to(50).await, began_at);

    let run = &status["targetVersion"]["testWorkflows"][0];
    let id = run["workflowID"].as_str().unwrap();
    let approve = ["workflow", "signal", "--name=approve", "-w", id];
    trials.temporal.cli(&approve).await;
    trial.becomes_current("v2").await;
}

async fn gated<'a>(trials: &'a Trials, name: &str, gate: Value) -> Trial<'a> {
    let trial = trials.settled_worker(name).await;
    let rollout = json!({"strategy": "AllAtOnce", "gate": gate});
    trial.release("v2", Fault::None, rollout).await;
    trial
}

/// Returns the worker, once its gate has failed and left `v1` current.
async fn fails_its_gate(trials: &Trials, trial: &Trial<'_>) -> Value {
    let scope = &trials.scope;
    let worker = scope.wait_reason("wd", &trial.name, "GateWorkflowFailed");
    let worker = worker.await;
    trial.becomes_current("v1").await;
    worker
}

async fn a_gate_passes_on_its_last_attempt(trials: &Trials) {
    let gate = json!({"workflowType": "FlakyGate", "input": 2, "attempts": 3});
    let trial = gated(trials, "lucky", gate).await;
    trial.becomes_current("v2").await;
    has_runs(trials, &trial, 3).await;
}

async fn a_gate_fails_once_its_attempts_are_used(trials: &Trials) {
    let gate = json!({"workflowType": "FlakyGate", "input": 2, "attempts": 2});
    let trial = gated(trials, "unlucky", gate).await;
    fails_its_gate(trials, &trial).await;
    let scope = &trials.scope;
    scope
        .wait_message("wd", &trial.name, "GateWorkflowFailed", "run 2 is unlucky")
        .await;
    has_runs(trials, &trial, 2).await;
}

async fn has_runs(trials: &Trials, trial: &Trial<'_>, count: usize) {
    let query = format!("--query=TaskQueue='{}'", trial.name);
    eventually_ok(&format!("{} has {count} runs", trial.name), async || {
        let runs = trials.temporal.cli(&["workflow", "list", &query]).await;
        let found = runs.as_array().map_or(0, Vec::len);
        (found == count).then_some(()).ok_or(runs.to_string())
    })
    .await;
}

async fn a_gate_times_out(trials: &Trials) {
    let gate = json!({"workflowType": "PatientGate", "timeout": "2s"});
    let trial = gated(trials, "slow", gate).await;
    let said = message(&fails_its_gate(trials, &trial).await);
    assert!(said.contains("TimedOut"), "{said}");
}

#[tokio::test]
async fn the_api_server_refuses_a_bad_analysis_step_or_gate_and_says_why() {
    let scope = Scope::new().await;
    let analysis = |fields: Value| half_ramp("30s", fields);
    let step = |mut fields: Value| {
        fields["rampPercentage"] = json!(50);
        json!({"strategy": "Progressive", "steps": [fields]})
    };
    let gate = |mut fields: Value| {
        fields["workflowType"] = json!("Gate");
        fields
    };
    let first_gate = |fields: Value| json!({"strategy": "AllAtOnce", "gate": gate(fields)});
    let step_gate = |fields: Value| step(json!({"pause": "UntilPromoted", "gate": gate(fields)}));
    let source = json!({"configMapKeyRef": {"name": "gate", "key": "input"}});
    let (one_pause, negative) = ("exactly one of pauseDuration and pause", "or equal to 0");
    #[rustfmt::skip]
    let cases = [
        (analysis(json!({"interval": "soon"})), "analysis.interval", "should match"),
        (analysis(json!({"afterPromotion": "-1m"})), "analysis.afterPromotion", "should match"),
        (analysis(json!({"minWorkflows": -1})), "analysis.minWorkflows", negative),
        (analysis(json!({"maxStuckWorkflows": -1})), "analysis.maxStuckWorkflows", negative),
        (analysis(json!({"maxPodRestarts": -1})), "analysis.maxPodRestarts", negative),
        (analysis(json!({"maxFailedPercent": 101})), "analysis.maxFailedPercent", "or equal to 100"),
        (analysis(json!({"maxActivityFailurePercent": 101})), "maxActivityFailurePercent", "or equal to 100"),
        (analysis(json!({"failureLimit": 0})), "analysis.failureLimit", "or equal to 1"),
        (analysis(json!({"onFailure": "Ignore"})), "analysis.onFailure", "Report"),
        (analysis(json!({"onInconclusive": "Abort"})), "analysis.onInconclusive", "Proceed"),
        (step(json!({})), "steps[0]", one_pause),
        (step(json!({"pause": "UntilPromoted", "pauseDuration": "1m"})), "steps[0]", one_pause),
        (step(json!({"pause": "Forever"})), "steps[0].pause", "UntilPromoted"),
        (first_gate(json!({"attempts": 0})), "gate.attempts", "or equal to 1"),
        (first_gate(json!({"timeout": "soon"})), "gate.timeout", "should match"),
        (step_gate(json!({"attempts": 11})), "steps[0].gate.attempts", "or equal to 10"),
        (step_gate(json!({"input": {}, "inputFrom": source})), "steps[0].gate", "not both"),
    ];
    let manifest = |rollout: &Value| worker("WorkerDeployment", NAME, json!({"rollout": rollout}));
    for (rollout, field, cause) in cases {
        let refusal = scope.try_apply(&manifest(&rollout)).await.err();
        let refusal = refusal.unwrap_or_else(|| panic!("{rollout} was accepted"));
        let says_why = refusal.contains(field) && refusal.contains(cause);
        assert!(says_why, "{rollout}: {refusal}");
    }
    let good = step_gate(json!({"attempts": 10, "timeout": "1m", "input": {}}));
    for rollout in [analysis(json!({})), good] {
        scope.apply(&manifest(&rollout)).await;
    }
}

//! What the status says of workers that do not work, and whether its advice does.

use it_tests::harness::{Security, condition, is_ready, repository, tool_path, try_run};

use super::*;

const QUICK_CHECKS: [&str; 1] = ["--worker-check-period=2s"];

impl Stage {
    pub(super) async fn stalls_with(&self, reason: &str) -> String {
        let worker = self.scope.wait_reason(&self.resource(), NAME, reason).await;
        assert_eq!(condition(&worker, "Stalled")["status"], "True");
        assert!(condition(&worker, "Reconciling").is_null());
        message(&worker)
    }

    /// Runs the `temporal` command with which `text` ends, as a person would in a shell.
    async fn follow(&self, text: &str) -> String {
        let command = &text[text.find("temporal work").expect(text)..];
        let home = tempfile::tempdir().unwrap();
        eventually_ok(command, async || {
            let mut shell = tokio::process::Command::new("/bin/sh");
            shell.args(["-c", command]).env_clear();
            shell.env("PATH", tool_path("")).env("HOME", home.path());
            try_run(shell.env("TEMPORAL_ADDRESS", self.temporal.address())).await
        })
        .await
    }
}

#[tokio::test]
async fn a_full_worker_is_ready_and_one_that_has_gone_or_cannot_be_updated_is_not() {
    let stage = Stage::new("TemporalWorkerDeployment", &QUICK_CHECKS).await;
    let gateway = Gateway::start(stage.temporal.address(), Security::Plain).await;
    stage.connect(json!({"hostPort": gateway.address()})).await;
    let busy = stage.side_program("busy_worker.py", Some("v1"), &[]);
    let rollout = json!({"strategy": "AllAtOnce"});
    stage.declare_idle("v1", rollout).await;
    let ready = stage.scope.wait_ready("twd", NAME).await;
    assert_eq!(condition(&ready, "Progressing")["reason"], "ActivePollers");

    // Heartbeats are listed only for a build that has no poller.
    let fill = "workflow start --type=Fill --task-queue=fill";
    stage.temporal.try_line(fill).await.unwrap();
    gateway.wait_calls("ListWorkers", 3).await;
    let deployment = stage.deployment("v1").await.unwrap();
    let name = deployment["metadata"]["name"].as_str().unwrap();
    for verb in ["restart", "status"] {
        let line = ["rollout", verb, "deployment", name];
        stage.scope.kubectl(&line).await;
    }
    let now = stage.scope.get("twd", NAME).await.unwrap();
    assert_eq!(now["status"]["conditions"], ready["status"]["conditions"]);

    let missing = json!({"template": template("missing"), "progressDeadlineSeconds": 3});
    stage.edit(missing).await;
    let advice = stage.stalls_with("ProgressDeadlineExceeded").await;
    assert!(advice.contains("cannot be pulled"), "{advice}");
    let mut idle = template("v1");
    idle["spec"]["containers"][0]["image"] = "localhost/idle".into();
    let mended = json!({"template": idle, "progressDeadlineSeconds": 600});
    stage.edit(mended).await;
    stage.scope.wait_ready("twd", NAME).await;

    drop(busy);
    let down = stage
        .scope
        .wait_reason("twd", NAME, "WaitingForPollers")
        .await;
    assert_eq!(condition(&down, "CurrentVersionHealthy")["status"], "False");
    assert!(condition(&down, "Stalled").is_null());
    stage.has_event("CurrentVersionDown").await;
    stage.edit(json!({"replicas": 0})).await;
    stage.scope.wait_ready("twd", NAME).await;
}

#[tokio::test]
async fn the_printed_commands_work_in_any_namespace_and_a_failed_gate_says_why() {
    let stage = Stage::new("WorkerDeployment", &QUICK_CHECKS).await;
    let create = "operator namespace create -n shop";
    stage.temporal.try_line(create).await.unwrap();
    let address = stage.temporal.address();
    stage.connect(json!({"hostPort": address})).await;
    let options = json!({"connectionRef": {"name": "workers"}, "temporalNamespace": "shop"});
    let manual = json!({"workerOptions": options, "rollout": {"strategy": "Manual"}});
    stage.declare(manual).await;
    stage.follow(&stage.waits_for("Promotion").await).await;
    stage.scope.wait_ready("wd", NAME).await;

    let claim = "manager-identity set --manager-identity on-call -n shop";
    stage.by_hand(claim).await;
    let mut broken = template("broken");
    broken["spec"]["containers"][0]["env"] = json!([{"name": "BROKEN", "value": "1"}]);
    let gate = json!({"workflowType": "SmokeTest", "input": {}});
    let rollout = json!({"strategy": "AllAtOnce", "gate": gate});
    let release = json!({"template": broken, "rollout": rollout});
    stage.edit(release).await;
    stage.follow(&stage.waits_for("Handback").await).await;
    let (failed, error) = ("GateWorkflowFailed", "this build is broken");
    let advice = stage.stalls_with(failed).await;
    assert!(advice.contains(error), "{advice}");
    stage.scope.wait_event(NAME, failed, error).await;
}

#[tokio::test]
async fn an_old_build_shows_its_workflows_also_once_kubernetes_has_forgotten_it() {
    let mut stage = Stage::new("WorkerDeployment", &QUICK_CHECKS).await;
    let (v1, _) = stage.with_a_draining_build(json!({})).await;
    let is_counted = |status: &Value| status["deprecatedVersions"][0]["pinnedWorkflows"] == 1;
    let status = stage.wait(is_counted).await;
    assert!(status["deprecatedVersions"][0]["drainingSince"].is_string());

    let manual = std::fs::read_to_string(repository().join("docs/workers.md")).unwrap();
    let query = manual.split("```").find(|it| it.contains("workflow list"));
    let version = format!("{}:{v1}", stage.temporal_name());
    let query = query.unwrap().replace("default/orders:BUILD", &version);
    assert!(stage.follow(&query).await.contains("first"));

    stage.operator.kill();
    let deployment = stage.deployment(&v1).await.unwrap();
    let name = deployment["metadata"]["name"].as_str().unwrap();
    stage.scope.delete("deployments", name).await;
    stage.scope.wait_gone("deployments", name).await;
    stage.scope.patch_status("wd", NAME, Value::Null).await;
    stage.operator.restart();
    let is_named = |status: &Value| status["strandedVersions"] == json!([v1]);
    stage.wait(is_named).await;
    stage.scope.wait_event(NAME, "WorkStranded", &v1).await;

    let end = "workflow terminate -w first";
    stage.temporal.try_line(end).await.unwrap();
    let is_clear = |it: &Value| is_ready(it) && it["status"]["strandedVersions"].is_null();
    stage.scope.wait_for("wd", NAME, is_clear).await;
}

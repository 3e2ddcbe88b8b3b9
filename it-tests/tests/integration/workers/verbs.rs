//! The `rollout` commands and the manual's rescue, as a person on call uses them.

use std::path::PathBuf;

use it_tests::harness::{documents, operator_binary, repository, tool_path, try_run};
use tempfile::TempDir;
use tokio::process::Command;

use super::*;

/// A person who may only get and patch the worker, and whose context names its namespace.
struct OnCall {
    home: TempDir,
}

impl OnCall {
    async fn new(stage: &Stage) -> Self {
        let rbac = "rbac.authorization.k8s.io/v1";
        let role = json!({"rules": [{
            "apiGroups": ["temporal.io"], "resources": [stage.resource()],
            "resourceNames": [NAME], "verbs": ["get", "patch"],
        }]});
        let binding = json!({
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "on-call"},
            "subjects": [{"kind": "ServiceAccount", "name": "on-call", "namespace": stage.scope.name()}],
        });
        stage
            .apply("v1", "ServiceAccount", "on-call", json!({}))
            .await;
        stage.apply(rbac, "Role", "on-call", role).await;
        stage.apply(rbac, "RoleBinding", "on-call", binding).await;

        let (cluster, namespace) = (stage.scope.cluster(), stage.scope.name());
        let file = cluster.kubeconfig_for(namespace, "on-call").await;
        let mut config = documents(&std::fs::read_to_string(file).unwrap()).remove(0);
        let mut elsewhere = config["contexts"][0].clone();
        elsewhere["name"] = "elsewhere".into();
        elsewhere["context"]["namespace"] = "elsewhere".into();
        config["contexts"][0]["context"]["namespace"] = namespace.into();
        config["contexts"].as_array_mut().unwrap().push(elsewhere);
        let person = Self {
            home: tempfile::tempdir().unwrap(),
        };
        std::fs::write(person.file("config"), config.to_string()).unwrap();
        std::os::unix::fs::symlink(operator_binary(), person.file("kubectl-temporal")).unwrap();
        person
    }

    fn file(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Runs `kubectl temporal rollout LINE`, and gives all that it printed. A failure must be status 1.
    async fn rollout(&self, line: &str) -> Result<String, String> {
        let mut kubectl = Command::new(tool_path("kubectl"));
        kubectl
            .env_clear()
            .current_dir(self.home.path())
            .kill_on_drop(true);
        kubectl
            .env("PATH", self.home.path())
            .env("HOME", self.home.path());
        kubectl.args(["temporal", "rollout"]).args(line.split(' '));
        let output = kubectl.arg("--kubeconfig=config").output().await.unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        match output.status.code() {
            Some(0) => Ok(text),
            Some(1) => Err(text),
            other => panic!("{other:?}: {text}"),
        }
    }

    async fn does(&self, line: &str) -> String {
        self.rollout(line).await.unwrap()
    }

    async fn is_told(&self, line: &str, words: &str) {
        let said = self.rollout(line).await.unwrap_err();
        assert!(said.contains(words), "{line}: {said}");
    }
}

impl Stage {
    async fn rests_at(&self, percentage: f64) {
        self.wait(|status| {
            status["targetVersion"]["rampPercentage"].as_f64() == Some(percentage)
                && status["waitingFor"] == "Promotion"
        })
        .await;
        let routed = self.routing().await["rampingVersionPercentage"].as_f64();
        assert_eq!(routed, Some(percentage));
    }

    /// Runs the block of `docs/workers.md` that holds these words.
    async fn rescue(&self, words: &str, bad: &str, good: &str) -> Result<String, String> {
        let page = std::fs::read_to_string(repository().join("docs/workers.md")).unwrap();
        let mut blocks = page.split("```").filter_map(|it| it.strip_prefix("sh\n"));
        let block = blocks.find(|block| block.contains(words)).unwrap();
        let home = tempfile::tempdir().unwrap();
        let mut shell = Command::new("/bin/sh");
        shell.args(["-euc", block]).env_clear();
        shell.env("PATH", tool_path("")).env("HOME", home.path());
        shell.env("TEMPORAL_ADDRESS", self.temporal.address());
        shell
            .env("WORKER", self.temporal_name())
            .env("WORKFLOW", "diverged");
        try_run(shell.env("BAD", bad).env("GOOD", good)).await
    }

    async fn versioning(&self, id: &str) -> Value {
        let described = self.temporal.cli(&["workflow", "describe", "-w", id]).await;
        described["workflowExecutionInfo"]["versioningInfo"].clone()
    }
}

#[tokio::test]
async fn each_verb_steers_a_ramp_and_the_manual_rescues_its_workflows() {
    let stage = Stage::new("WorkerDeployment", &["--worker-check-period=2s"]).await;
    let person = OnCall::new(&stage).await;
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    let steps = [5, 10, 20].map(|share| json!({"rampPercentage": share, "pause": "UntilPromoted"}));
    let rollout = json!({"strategy": "Progressive", "steps": steps});
    stage
        .declare(json!({"rollout": rollout, "sunset": {"scaledownDelay": "1h"}}))
        .await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    person.does("status orders --watch --timeout=2m").await;
    person.is_told("abort orders", "no previous build").await;
    person
        .is_told("status orders --context=elsewhere", "\"elsewhere\"")
        .await;
    let namespace = stage.scope.name();
    person
        .does(&format!("status orders --context=elsewhere -n {namespace}"))
        .await;

    stage.edit(json!({"template": template("v2")})).await;
    person
        .is_told("status orders --watch --timeout=1s", "did not complete")
        .await;
    let v2 = stage.target("v2").await;
    stage.rests_at(5.0).await;
    let shown = person.does("status orders").await;
    let rows = Vec::from_iter(
        shown
            .lines()
            .map(|line| Vec::from_iter(line.split_whitespace()).join(" ")),
    );
    for row in [
        format!("{v2} Ramping (target) 5% 1/1 -"),
        format!("{v1} Current 95% 1/1 -"),
    ] {
        assert!(rows.contains(&row), "{shown}");
    }

    person.does("pause orders").await;
    assert_eq!(stage.wait(|_| true).await["waitingFor"], "Resume");
    person.does("resume orders").await;
    person.does("promote orders").await;
    stage.rests_at(10.0).await;

    let gate = json!({"workflowType": "SmokeTest", "timeout": "0s"});
    stage.edit(json!({"rollout": {"gate": gate}})).await;
    stage.stalls_with("InvalidSpec").await;
    person
        .is_told("abort orders", "acts once the spec is valid")
        .await;
    stage.edit(json!({"rollout": {"gate": null}})).await;
    person
        .is_told("status orders --watch --timeout=2m", "is aborted")
        .await;
    person.is_told("promote orders", "Retry it first").await;
    stage
        .wait(|status| status["waitingFor"] == "NewBuild")
        .await;

    let through = |name: &str| json!({"workerOptions": {"connectionRef": {"name": name}}});
    stage.edit(through("missing")).await;
    stage.stalls_with("ConnectionNotFound").await;
    person
        .is_told("status orders --watch --timeout=2m", "is aborted")
        .await;
    stage.edit(through("workers")).await;
    stage.stalls_with("RolloutAborted").await;
    person.does("retry orders").await;
    stage.rests_at(5.0).await;
    person.does("promote orders --full").await;
    person.does("status orders --watch --timeout=2m").await;
    assert_eq!(stage.routing().await["currentVersionBuildID"], v2);

    for id in ["stuck", "diverged"] {
        stage.open_order(id, &v2).await;
    }
    person.does("abort orders").await;
    stage.becomes_current(&v1).await;
    stage
        .wait(|status| status["targetVersion"]["pinnedWorkflows"].as_i64() > Some(0))
        .await;

    let run = async |words: &str| {
        eventually_ok(words, async || stage.rescue(words, &v2, &v1).await).await
    };
    run("behavior pinned").await;
    for id in ["stuck", "diverged"] {
        stage.wait_pinned(id, &v1).await;
    }
    run("workflow reset").await;
    let nudge = "workflow signal -w stuck --name nudge";
    stage.temporal.try_line(nudge).await.unwrap();
    eventually_ok("the overrides are cleared", async || {
        stage.rescue("behavior unspecified", &v2, &v1).await?;
        for id in ["stuck", "diverged"] {
            let versioning = stage.versioning(id).await;
            if !versioning["versioningOverride"].is_null() {
                return Err(versioning.to_string());
            }
        }
        Ok(())
    })
    .await;
    for id in ["stuck", "diverged"] {
        assert_eq!(stage.ship_order(id).await, v1);
    }

    let worker = stage.scope.get("wd", NAME).await.unwrap();
    let entries = worker["metadata"]["managedFields"]
        .as_array()
        .unwrap()
        .iter();
    let writers = entries.filter(|entry| entry.to_string().contains("f:temporal.simonemms.com/"));
    let writers = Vec::from_iter(writers.map(|entry| entry["manager"].clone()));
    assert_eq!(writers, ["temporal-resource-operator"]);
}

#[tokio::test]
async fn a_verb_waits_for_the_operator_and_says_when_that_does_not_act() {
    let mut stage = Stage::new("TemporalWorkerDeployment", &[]).await;
    let person = OnCall::new(&stage).await;
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    stage
        .declare(json!({"rollout": {"strategy": "Manual"}}))
        .await;
    let v1 = stage.target("v1").await;
    let advice = stage.waits_for("Promotion").await;
    let printed = advice.split('`').nth(1).unwrap();
    let promote = printed
        .strip_prefix("temporal-resource-operator rollout ")
        .unwrap();

    stage.scope.set_paused("twd", NAME, true).await;
    person.is_told(promote, "the worker is paused").await;
    stage.scope.set_paused("twd", NAME, false).await;
    stage.becomes_current(&v1).await;
    person.does("status orders --watch --timeout=2m").await;

    stage.operator.kill();
    person
        .is_told("retry orders --timeout=1s", "did not answer")
        .await;
    stage.edit(json!({"template": template("v2")})).await;
    person
        .is_told("abort orders --timeout=1s", "nothing was changed")
        .await;
    let said = person.rollout("status orders --watch --timeout=1s").await;
    assert!(!said.unwrap_err().contains(&v1));
}

//! Deletions in which Kubernetes takes the Deployments without asking the operator.

use super::templates::budget;
use super::*;

impl Stage {
    async fn delete_in_the_foreground(&self) {
        let resource = self.resource();
        let delete = [
            "delete",
            &resource,
            NAME,
            "--cascade=foreground",
            "--wait=false",
        ];
        self.scope.kubectl(&delete).await;
    }

    /// Waits for a Deployment of the same build as `taken`, in its place.
    async fn gets_back(&self, taken: &Value) -> Value {
        let restored = eventually("the build has a Deployment again", async || {
            self.scope
                .list("deployments")
                .await
                .into_iter()
                .find(|found| {
                    let meta = &found["metadata"];
                    meta["labels"] == taken["metadata"]["labels"]
                        && meta["uid"] != taken["metadata"]["uid"]
                        && found["status"]["availableReplicas"] == 1
                })
        })
        .await;
        assert_eq!(restored["spec"], taken["spec"]);
        restored
    }

    async fn has_a_budget_for(&self, deployment: &Value) {
        let is_its = |copy: &Value| {
            copy["metadata"]["ownerReferences"][0]["uid"] == deployment["metadata"]["uid"]
        };
        eventually("the Deployment has its copy", async || {
            self.scope
                .list("poddisruptionbudgets")
                .await
                .into_iter()
                .find(is_its)
        })
        .await;
    }
}

#[tokio::test]
async fn a_build_with_pinned_work_gets_its_pods_and_copies_back_until_it_has_drained() {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    stage
        .scope
        .apply(&budget("pdb", json!(1)).to_string())
        .await;
    let (v1, v2) = stage.with_a_draining_build(json!({})).await;
    let original = stage.deployment(&v1).await.unwrap();
    stage.has_a_budget_for(&original).await;

    stage.operator.kill();
    stage.delete_in_the_foreground().await;
    stage.reaches_replicas(&v1, None).await;
    stage.operator.restart();
    let restored = stage.gets_back(&original).await;
    stage.has_a_budget_for(&restored).await;
    stage.reaches_replicas(&v2, None).await;
    assert!(stage.waits_for("PinnedWorkflows").await.contains(&v1));

    // This time the operator runs, and the old Deployment lingers, as it does while its pods stop.
    let name = restored["metadata"]["name"].as_str().unwrap();
    let finalizers = |list: Value| json!({"metadata": {"finalizers": list}});
    stage
        .scope
        .patch("deployments", name, finalizers(json!(["example.com/slow"])))
        .await;
    stage
        .scope
        .kubectl(&[
            "delete",
            "deployment",
            name,
            "--cascade=foreground",
            "--wait=false",
        ])
        .await;
    stage
        .has_a_budget_for(&stage.gets_back(&restored).await)
        .await;
    stage
        .scope
        .patch("deployments", name, finalizers(json!(null)))
        .await;

    // Temporal has kept a version Draining that drained just as another was deleted.
    stage.scope.wait_event(NAME, "VersionDeleted", &v2).await;
    assert_eq!(stage.ship_order("first").await, v1);
    stage.scope.wait_gone("wd", NAME).await;
    stage.scope.wait_gone("wrt", "pdb").await;
    for kind in ["deployments", "controllerrevisions", "poddisruptionbudgets"] {
        eventually(&format!("no {kind} are left"), async || {
            stage.scope.list(kind).await.is_empty().then_some(())
        })
        .await;
    }
    let gone = stage.describe().await.unwrap_err();
    assert!(gone.contains("no Worker Deployment found"), "{gone}");
}

#[tokio::test]
async fn a_change_of_kind_that_prunes_in_the_foreground_keeps_the_draining_build() {
    let mut stage = Stage::new("TemporalWorkerDeployment", &[]).await;
    let (v1, v2) = stage.with_a_draining_build(json!({})).await;
    stage.delete_in_the_foreground().await;
    stage.kind = "WorkerDeployment";
    stage.declare(json!({"template": template("v2")})).await;
    stage.scope.wait_gone("twd", NAME).await;
    stage.becomes_current(&v2).await;
    stage
        .wait(|status| status["deprecatedVersions"][0]["healthySince"].is_string())
        .await;
    assert_eq!(stage.ship_order("first").await, v1);
}

#[tokio::test]
async fn in_a_namespace_that_is_being_deleted_the_status_and_the_log_say_what_works() {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    stage.declare(json!({})).await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.open_order("first", &v1).await;
    let finalizers = json!([
        "temporal.io/delete-protection",
        "example.com/to-read-the-status"
    ]);
    stage
        .scope
        .patch("wd", NAME, json!({"metadata": {"finalizers": finalizers}}))
        .await;

    stage
        .scope
        .kubectl(&["delete", "namespace", stage.scope.name(), "--wait=false"])
        .await;
    let advice = stage.fails_with("WorkStranded").await;
    for part in [
        &v1,
        "namespace is being deleted",
        "temporal.io/skip-drain=true",
    ] {
        assert!(advice.contains(part), "{advice}");
    }
    let terminate = it_tests::harness::commands_in(&advice)[0].to_owned();
    let is_logged = async |operator: &Operator, text: &str| {
        eventually(text, async || operator.logs().contains(text).then_some(())).await;
    };
    is_logged(&stage.operator, "namespace is being deleted").await;

    stage.temporal.stop().await;
    let skip = json!({"metadata": {"annotations": {"temporal.io/skip-drain": "true"}}});
    stage.scope.patch("wd", NAME, skip).await;
    let advice = stage.fails_with("LeftInPlace").await;
    is_logged(&stage.operator, "LeftInPlace").await;
    let is_let_go = |worker: &Value| worker["metadata"]["finalizers"] == json!([finalizers[1]]);
    stage.scope.wait_for("wd", NAME, is_let_go).await;
    let no_finalizers = json!({"metadata": {"finalizers": null}});
    stage.scope.patch("wd", NAME, no_finalizers).await;
    stage.scope.wait_gone("tconn", "workers").await;

    stage.temporal.restart().await;
    let paste = async |line: &str| stage.scope.paste(line, stage.temporal.address(), "y").await;
    eventually_ok(&terminate, async || paste(&terminate).await).await;
    eventually("the pinned workflow is terminated", async || {
        let run = stage.temporal.try_line("workflow describe -w first").await;
        let status = &run.ok()?["workflowExecutionInfo"]["status"];
        (status == "WORKFLOW_EXECUTION_STATUS_TERMINATED").then_some(())
    })
    .await;
    for line in &it_tests::harness::commands_in(&advice)[..5] {
        assert!(line.contains("--namespace default"), "{line}");
        eventually_ok(line, async || paste(line).await).await;
    }
    let gone = stage.describe().await.unwrap_err();
    assert!(gone.contains("no Worker Deployment found"), "{gone}");
}

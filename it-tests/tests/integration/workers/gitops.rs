//! A worker that Git declares: under Argo CD itself, and under server-side apply, as Flux does it.

use it_tests::harness::{ArgoCd, Chart, Cluster, documents, operator_binary, repository, try_run};
use tokio::process::Command;

use super::templates::budget;
use super::*;

const BACKGROUND: &str = "PrunePropagationPolicy=background";

impl Stage {
    /// Argo CD needs a cluster of its own.
    async fn on_its_own_cluster() -> Self {
        let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::start());
        let scope = cluster.scope().await;
        Self {
            kind: "WorkerDeployment",
            operator: Operator::start(&[&scope], &["--worker-poll-period=500ms"]).await,
            _kubelet: Kubelet::start(&scope),
            scope,
            temporal,
        }
    }

    async fn leave_running(&self) -> Result<String, String> {
        let mut command = Command::new(operator_binary());
        command
            .args(["rollout", "leave-running", NAME, "-n", self.scope.name()])
            .env("KUBECONFIG", self.scope.cluster().kubeconfig());
        try_run(&mut command).await
    }

    /// Waits until the deletion has withdrawn the routing, and takes the way out that it names.
    async fn follow_the_way_out(&self) {
        let advice = self.waits_for("PinnedWorkflows").await;
        let command = format!("rollout leave-running {NAME} -n {}", self.scope.name());
        assert!(advice.ends_with(&command), "{advice}");
        assert_eq!(self.routing().await["currentVersionBuildID"], "");
        self.leave_running().await.unwrap();
        self.scope.wait_gone("wd", NAME).await;
    }

    /// Waits until the one copy is that of this template, and gives its UID.
    async fn only_copy(&self, template: &str) -> Value {
        eventually_ok("the worker has one copy", async || {
            let copies = self.scope.list("poddisruptionbudgets").await;
            let is_its = |copy: &Value| {
                let name = copy["metadata"]["name"].as_str().unwrap();
                name.starts_with(&format!("{NAME}-{template}-"))
            };
            match copies.as_slice() {
                [copy] if is_its(copy) => Ok(copy["metadata"]["uid"].clone()),
                other => Err(json!(other).to_string()),
            }
        })
        .await
    }
}

fn manifest(api_version: &str, kind: &str, name: &str, spec: Value) -> String {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
        .to_string()
}

/// Declares the Temporal namespace `shop`.
fn namespace(name: &str) -> String {
    let spec = json!({"name": "shop", "connectionRef": {"name": "temporal"}, "retention": "7d"});
    manifest("temporal.simonemms.com/v1beta1", "Namespace", name, spec)
}

fn release(tag: &str) -> String {
    let step = json!({"rampPercentage": 25, "pause": "UntilPromoted"});
    let rollout = json!({"strategy": "Progressive", "steps": [step]});
    let fields = json!({"template": template(tag), "rollout": rollout});
    worker("WorkerDeployment", NAME, fields)
}

#[tokio::test]
async fn under_argo_cd_no_release_revert_prune_or_move_loses_history() {
    let stage = Stage::on_its_own_cluster().await;
    let (scope, address) = (&stage.scope, stage.temporal.address());
    let argo = ArgoCd::start(scope, &["a", "b"]).await;

    // The first sync has a worker whose Temporal namespace is missing.
    let (ours, theirs) = ("temporal.simonemms.com/v1beta1", "temporal.io/v1alpha1");
    let connection = manifest(ours, "Connection", "temporal", json!({"address": address}));
    argo.write("a/connection.json", &connection);
    let host = json!({"hostPort": address});
    let connection = manifest(theirs, "TemporalConnection", "workers", host);
    argo.write("a/workers.json", &connection);
    argo.write("a/namespace.json", &namespace("shop"));
    argo.write("a/worker.json", &release("v1"));
    argo.write("a/template.json", &budget("one", json!(1)).to_string());
    let options = json!({"connectionRef": {"name": "workers"}, "temporalNamespace": "missing"});
    let early = worker(stage.kind, "early", json!({"workerOptions": options}));
    argo.write("a/early.json", &early);
    argo.sync("a", &[]).await;
    argo.shows("a", "early", "Progressing", "not found").await;
    for name in ["shop", NAME, "one"] {
        argo.shows("a", name, "Healthy", "").await;
    }
    let v1 = stage.target("v1").await;
    stage.open_order("first", &v1).await;
    let start = "workflow start -n shop --type Order --task-queue idle -w kept";
    eventually_ok(start, async || stage.temporal.try_line(start).await).await;

    // A release is reverted in the middle of its ramp.
    argo.git(&["rm", "a/early.json"]).await;
    argo.write("a/worker.json", &release("v2"));
    argo.sync("a", &[]).await;
    let v2 = stage.target("v2").await;
    argo.shows("a", NAME, "Suspended", "Ramping").await;
    argo.write("a/worker.json", &release("v1"));
    argo.sync("a", &[]).await;
    argo.shows("a", NAME, "Healthy", "").await;
    stage.reaches_replicas(&v2, None).await;
    assert_eq!(stage.routing().await["rampingVersionBuildID"], "");

    // Renames are pruned in the foreground, in the background, and last.
    for (old, new, options) in [
        ("shop", "store", &[][..]),
        ("store", "market", &[BACKGROUND][..]),
    ] {
        argo.write("a/namespace.json", &namespace(new));
        argo.sync("a", options).await;
        scope.wait_gone("tns", old).await;
        scope.wait_ready("tns", new).await;
    }
    argo.write("a/template.json", &budget("two", json!(1)).to_string());
    argo.sync("a", &["PruneLast=true"]).await;
    scope.wait_gone("wrt", "one").await;
    let (copy, pods) = (stage.only_copy("two").await, stage.pod_uids().await);

    // The worker and its template are removed, and that is reverted.
    argo.git(&["rm", "a/worker.json", "a/template.json"]).await;
    argo.sync("a", &[BACKGROUND]).await;
    argo.git(&["revert", "--no-edit", "HEAD"]).await;
    argo.sync("a", &[]).await;
    stage.follow_the_way_out().await;
    scope.wait_gone("wrt", "two").await;
    argo.sync("a", &[]).await;
    stage.becomes_current(&v1).await;
    scope.wait_ready("wrt", "two").await;
    assert_eq!(stage.only_copy("two").await, copy);
    assert_eq!(stage.pod_uids().await, pods);

    // It moves with no preparation, so the foreground takes its pods, and they come back.
    argo.git(&["mv", "a/worker.json", "b/worker.json"]).await;
    argo.sync("a", &[]).await;
    let pods = eventually("the build has a new pod", async || {
        let now = stage.pod_uids().await;
        (now.len() == 1 && now != pods).then_some(now)
    })
    .await;
    stage.follow_the_way_out().await;
    argo.sync("b", &[]).await;
    stage.becomes_current(&v1).await;

    // It moves back by a prune that orphans.
    argo.git(&["mv", "b/worker.json", "a/worker.json"]).await;
    argo.sync("b", &["PrunePropagationPolicy=orphan"]).await;
    scope.wait_gone("wd", NAME).await;
    argo.sync("a", &[]).await;
    scope.wait_ready("wd", NAME).await;
    assert_eq!(stage.pod_uids().await, pods);

    stage.open_order("second", &v1).await;
    assert_eq!(stage.ship_order("first").await, v1);
    let kept = stage.temporal.try_line("workflow describe -n shop -w kept");
    kept.await.unwrap();
}

#[tokio::test]
async fn as_under_flux_a_null_timestamp_a_pause_and_a_reverted_deletion_do_no_harm() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let scope = &stage.scope;
    let address = stage.temporal.address();
    stage.connect(json!({"hostPort": address})).await;
    let mut pod = template("v1");
    pod["metadata"] = json!({"labels": {"app": NAME}});
    stage.declare(json!({"template": pod})).await;
    scope.apply(&budget("one", json!(1)).to_string()).await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.open_order("first", &v1).await;
    let (copy, pods) = (stage.only_copy("one").await, stage.pod_uids().await);

    // Under `Manual`, no ordinary rollout could make the build current again.
    pod["metadata"]["creationTimestamp"] = Value::Null;
    let declared = json!({"template": pod, "rollout": {"strategy": "Manual"}});
    stage.declare(declared.clone()).await;
    let settled = scope.wait_ready("wd", NAME).await;
    assert_eq!(settled["status"]["targetVersion"]["buildID"], v1);

    // Flux removes the fields of each manager whose name starts with kubectl.
    let manual = std::fs::read_to_string(repository().join("docs/operations.md")).unwrap();
    let pause = manual.lines().find(|line| line.contains("/paused=true"));
    let here = format!("wd/{NAME} --namespace {}", scope.name());
    let pause = pause.unwrap().replace("tns/orders", &here);
    scope.paste(&pause, address, "").await.unwrap();
    stage.declare(declared.clone()).await;
    let paused = scope.wait_reason("wd", NAME, "Paused").await;
    let managers = paused["metadata"]["managedFields"].as_array().unwrap();
    let is_stripped = |entry: &Value| entry["manager"].as_str().unwrap().starts_with("kubectl");
    assert!(!managers.iter().any(is_stripped), "{managers:?}");
    scope.set_paused("wd", NAME, false).await;

    let refusal = stage.leave_running().await.unwrap_err();
    assert!(refusal.contains("not being deleted"), "{refusal}");
    scope.delete("wd", NAME).await;
    stage.declare(declared.clone()).await;
    stage.follow_the_way_out().await;
    assert!(scope.list("controllerrevisions").await.is_empty());
    stage.declare(declared.clone()).await;
    stage.becomes_current(&v1).await;
    stage.open_order("second", &v1).await;

    // A move that is prepared in Git never withdraws the routing.
    let mut prepared = documents(&worker(stage.kind, NAME, declared.clone())).remove(0);
    prepared["metadata"]["annotations"] = json!({"temporal.io/leave-running": "true"});
    scope.apply(&prepared.to_string()).await;
    scope.delete("wd", NAME).await;
    scope.wait_gone("wd", NAME).await;
    assert_eq!(stage.routing().await["currentVersionBuildID"], v1);
    stage.declare(declared).await;
    scope.wait_ready("wd", NAME).await;

    assert_eq!(stage.only_copy("one").await, copy);
    assert_eq!(stage.pod_uids().await, pods);
    assert_eq!(stage.ship_order("first").await, v1);
}

#[tokio::test]
async fn a_chart_value_takes_the_owner_reference_from_every_template() {
    let flag = "--no-template-owner-reference";
    for (value, has_flag) in [(true, false), (false, true)] {
        let setting = format!("workerResourceTemplate.ownerReference={value}");
        let rendered = Chart::render(&[setting.as_str()]).await.unwrap();
        assert_eq!(json!(rendered).to_string().contains(flag), has_flag);
    }
    let scope = Scope::new().await;
    scope
        .apply(&worker("WorkerDeployment", NAME, json!({})))
        .await;
    scope.apply(&budget("one", json!(1)).to_string()).await;
    for (args, is_owned) in [(&[][..], true), (&[flag][..], false)] {
        let _operator = Operator::start(&[&scope], args).await;
        let is_right =
            |found: &Value| found["metadata"]["ownerReferences"][0].is_object() == is_owned;
        scope.wait_for("wrt", "one", is_right).await;
    }
}

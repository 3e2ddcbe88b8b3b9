//! A template's copies. The workers here never poll, as no copy needs them to.

use it_tests::harness::{Cluster, commands_in, condition, example, run, unique};

use super::*;

pub(super) fn wrt(name: &str, api_version: &str, kind: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "temporal.io/v1alpha1", "kind": "WorkerResourceTemplate", "metadata": {"name": name},
        "spec": {
            "workerDeploymentRef": {"name": NAME},
            "template": {"apiVersion": api_version, "kind": kind, "spec": spec},
        },
    })
}

pub(super) fn budget(name: &str, max_unavailable: Value) -> Value {
    let spec = json!({"selector": {"matchLabels": {}}, "maxUnavailable": max_unavailable});
    wrt(name, "policy/v1", "PodDisruptionBudget", spec)
}

/// The shape of KEDA's, with no controller behind it.
pub(super) async fn install_scaled_objects(cluster: &Cluster) {
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "scaledobjects.keda.sh"},
        "spec": {
            "group": "keda.sh", "scope": "Namespaced", "names": {"kind": "ScaledObject", "plural": "scaledobjects"},
            "versions": [{"name": "v1alpha1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    });
    cluster.install_crds(&crd.to_string()).await;
}

impl Stage {
    /// Declares a worker whose build ID is `build`.
    async fn idle_worker(&self, build: &str) {
        self.connect(json!({"hostPort": self.temporal.address()}))
            .await;
        let options = json!({"connectionRef": {"name": "workers"}, "temporalNamespace": "default", "unsafeCustomBuildID": build});
        let template =
            json!({"spec": {"containers": [{"name": "worker", "image": "localhost/idle:1"}]}});
        self.declare(json!({"workerOptions": options, "template": template, "replicas": 1}))
            .await;
        self.wait(|status| status["targetVersion"]["deployment"].is_object())
            .await;
    }

    async fn template_fails(&self, name: &str, reason: &str) -> String {
        message(&self.scope.wait_reason("wrt", name, reason).await)
    }

    async fn edit_template(&self, name: &str, spec: Value) {
        self.scope
            .patch("wrt", name, json!({"spec": {"template": {"spec": spec}}}))
            .await;
    }
}

fn name_of(template: &str) -> String {
    domain::workers::template::copies::copy_name(NAME, template, "b1")
}

#[tokio::test]
async fn copies_are_made_repaired_and_removed_and_nothing_else_is_touched() {
    let mut stage = Stage::new("TemporalWorkerDeployment", &[]).await;
    let scope = stage.scope.clone();
    for name in ["pdb", "taken", "old"] {
        scope.apply(&budget(name, json!(1)).to_string()).await;
    }
    let old = scope
        .wait_reason("wrt", "old", "WorkerDeploymentNotFound")
        .await;
    let existing = |name: String, owners: Value| {
        let spec = json!({"maxUnavailable": 7, "unhealthyPodEvictionPolicy": "AlwaysAllow"});
        let metadata = json!({"name": name, "ownerReferences": owners});
        json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata, "spec": spec}).to_string()
    };
    scope.apply(&existing(name_of("taken"), json!([]))).await;
    let owner = json!({
        "apiVersion": old["apiVersion"], "kind": old["kind"], "name": "old", "uid": old["metadata"]["uid"], "controller": true,
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, existing(name_of("old"), json!([owner]))).unwrap();
    let path = file.path().to_str().unwrap();
    scope
        .kubectl(&[
            "apply",
            "--server-side",
            "--field-manager=temporal-worker-controller",
            "-f",
            path,
        ])
        .await;
    let (foreign, inherited) = (
        scope.get("pdb", &name_of("taken")).await.unwrap(),
        scope.get("pdb", &name_of("old")).await.unwrap(),
    );

    stage.idle_worker("b1").await;
    let pdb = stage.copy("pdb", "b1").await;
    let deployment = stage.deployment("b1").await.unwrap();
    let owners = |object: &Value| {
        let all = object["metadata"]["ownerReferences"].as_array().unwrap();
        Vec::from_iter(
            all.iter()
                .map(|owner| owner["kind"].as_str().unwrap().to_owned()),
        )
    };
    let copy = scope.get("pdb", &pdb).await.unwrap();
    assert_eq!(
        (owners(&copy), &copy["spec"]["selector"]),
        (vec!["Deployment".into()], &deployment["spec"]["selector"])
    );
    assert_eq!(
        owners(&scope.wait_ready("wrt", "pdb").await),
        ["TemporalWorkerDeployment"]
    );

    let taken_over = scope
        .get("pdb", &stage.copy("old", "b1").await)
        .await
        .unwrap();
    assert_eq!(taken_over["metadata"]["uid"], inherited["metadata"]["uid"]);
    assert_eq!(
        (owners(&taken_over), &taken_over["spec"]),
        (owners(&copy), &copy["spec"])
    );
    assert!(
        stage
            .template_fails("taken", "ApplyFailed")
            .await
            .contains("is left alone")
    );
    scope.delete("wrt", "taken").await;
    scope.wait_gone("wrt", "taken").await;
    assert_eq!(
        scope.get("pdb", &name_of("taken")).await.unwrap()["spec"],
        foreign["spec"]
    );

    // Edited, stripped of our marks, and deleted.
    let is_right = |found: &Value| {
        found["spec"] == copy["spec"] && found["metadata"]["labels"] == copy["metadata"]["labels"]
    };
    for damage in [
        json!({"spec": {"maxUnavailable": 5}}),
        json!({"metadata": {"labels": null, "annotations": null}}),
    ] {
        scope.patch("pdb", &pdb, damage).await;
        scope.wait_for("pdb", &pdb, is_right).await;
    }
    scope.delete("pdb", &pdb).await;
    scope.wait_for("pdb", &pdb, is_right).await;

    for reason in ["Created", "Adopted", "Updated"] {
        stage.has_event(reason).await;
    }

    stage
        .edit_template("pdb", json!({"maxUnavailable": "lots"}))
        .await;
    let failed = scope.wait_reason("wrt", "pdb", "ApplyFailed").await;
    let entry = &failed["status"]["versions"][0];
    assert!(
        entry["applyError"]
            .as_str()
            .unwrap()
            .contains("spec.maxUnavailable"),
        "{entry}"
    );
    assert_eq!(
        (
            &entry["lastAppliedGeneration"],
            &condition(&failed, "Stalled")["status"]
        ),
        (&json!(0), &json!("True"))
    );
    stage
        .edit_template("pdb", json!({"maxUnavailable": 2}))
        .await;
    assert!(condition(&scope.wait_ready("wrt", "pdb").await, "Stalled").is_null());

    // A restart finds nothing to write. The pause is its first write, and shows that it has looked.
    stage.waits_for("Pollers").await;
    let writes = |stage: &Stage| {
        stage
            .operator
            .writes()
            .iter()
            .filter(|w| w.resource == "poddisruptionbudgets" || w.name == "pdb")
            .count()
    };
    stage.operator.kill();
    let before = writes(&stage);
    stage.operator.restart();
    stage
        .edit_template("old", json!({"maxUnavailable": 3}))
        .await;
    scope.wait_ready("wrt", "old").await;
    scope.set_paused("wrt", "old", true).await;
    scope.wait_reason("wrt", "old", "Paused").await;
    assert_eq!(
        writes(&stage),
        before + 1,
        "only the edited template's copy"
    );

    scope.delete("wrt", "old").await;
    scope.wait_reason("wrt", "old", "Paused").await;
    assert!(scope.get("pdb", &name_of("old")).await.is_some());
    scope.set_paused("wrt", "old", false).await;
    scope.wait_gone("wrt", "old").await;
    assert!(scope.get("pdb", &name_of("old")).await.is_none());

    for (states, copies) in [(json!(["Current"]), 1), (json!(["NotRegistered"]), 2)] {
        scope
            .patch("wrt", "pdb", json!({"spec": {"versionStatuses": states}}))
            .await;
        scope.wait_ready("wrt", "pdb").await;
        assert_eq!(
            scope.list("pdb").await.len(),
            copies,
            "beside the foreign one"
        );
    }

    // With no operator, garbage collection alone takes a Deployment's copy.
    stage.operator.kill();
    scope
        .delete(
            "deployments",
            deployment["metadata"]["name"].as_str().unwrap(),
        )
        .await;
    scope.wait_gone("pdb", &pdb).await;
    stage.operator.restart();
    scope.delete("twd", NAME).await;
    scope.wait_gone("wrt", "pdb").await;
}

#[tokio::test]
async fn without_a_webhook_only_allowed_kinds_are_copied_and_one_may_be_kedas() {
    let stage = Stage::new(
        "WorkerDeployment",
        &["--allowed-kinds=ScaledObject,Job,StorageClass,Absent"],
    )
    .await;
    let scope = &stage.scope;
    install_scaled_objects(scope.cluster()).await;
    stage.idle_worker("b1").await;
    let refused = [
        (
            "policy/v1",
            "PodDisruptionBudget",
            "InvalidSpec",
            "allow-list",
        ),
        ("batch/v1", "Job", "InvalidSpec", "deny list"),
        (
            "storage.k8s.io/v1",
            "StorageClass",
            "InvalidSpec",
            "cluster-scoped",
        ),
        (
            "example.com/v1",
            "Absent",
            "KindUnavailable",
            "install its CRD",
        ),
    ];
    for (api_version, kind, reason, words) in refused {
        let name = kind.to_lowercase();
        scope
            .apply(&wrt(&name, api_version, kind, json!({"scaleTargetRef": {}})).to_string())
            .await;
        assert!(
            stage.template_fails(&name, reason).await.contains(words),
            "{kind}"
        );
    }
    assert!(scope.list("pdb").await.is_empty() && scope.list("jobs").await.is_empty());
    // Only a status that was written after the refusals shows that they hold no count.
    stage.edit(json!({"minReadySeconds": 1})).await;
    scope
        .wait_for("wd", NAME, |worker| {
            let status = &worker["status"];
            status["observedGeneration"] == worker["metadata"]["generation"]
                && status["targetVersion"]["autoscaler"].is_null()
        })
        .await;

    scope
        .apply(&example("workers/keda.yaml", "temporal:7233"))
        .await;
    stage
        .edit_template(
            "keda",
            json!({"note": "{{ .DeploymentName }} {{ .TemporalNamespace }} {{ $other }}"}),
        )
        .await;
    let name = stage.copy("keda", "b1").await;
    let spec = &scope.get("scaledobjects", &name).await.unwrap()["spec"];
    assert_eq!(
        (&spec["scaleTargetRef"]["name"], &spec["note"]),
        (
            &json!("orders-b1"),
            &json!("orders-b1 default {{ $other }}")
        )
    );
    let trigger = &spec["triggers"][0]["metadata"];
    let filled = [
        "namespace",
        "workerDeploymentName",
        "workerDeploymentBuildId",
    ]
    .map(|key| trigger[key].as_str().unwrap());
    assert_eq!(filled, ["default", &stage.temporal_name(), "b1"]);

    // As KEDA would, when it cannot reach Temporal and when it can again.
    let verdict = |status: &str| {
        let ready = json!({"type": "Ready", "status": status, "message": "no endpoint"});
        json!({"status": {"conditions": [ready]}})
    };
    scope.patch("scaledobjects", &name, verdict("False")).await;
    let advice = stage.template_fails("keda", "CopyFailed").await;
    let warning = scope.wait_event("keda", "CopyFailed", "no endpoint").await;
    assert_eq!(warning["type"], "Warning");
    let describe = scope.paste(commands_in(&advice)[0], stage.temporal.address(), "");
    assert!(describe.await.unwrap().contains("no endpoint"));
    scope.patch("scaledobjects", &name, verdict("True")).await;
    scope.wait_ready("wrt", "keda").await;

    // As KEDA would, with nothing in the queue.
    stage
        .wait(|status| status["targetVersion"]["autoscaler"] == format!("ScaledObject/{name}"))
        .await;
    stage.scale("b1", 0).await;
    let message = stage.waits_for("Autoscaler").await;
    let cause = format!("ScaledObject/{name} holds build b1 at zero");
    assert!(
        message.contains(&cause) && message.contains("initialCooldownPeriod"),
        "{message}"
    );
    assert_eq!(stage.replicas("b1").await, Some(0));

    for (change, words) in [
        (
            json!({"template": {"kind": "Other"}}),
            "template.kind is immutable",
        ),
        (
            json!({"template": {"apiVersion": null}}),
            "template.apiVersion is immutable",
        ),
        (
            json!({"workerDeploymentRef": {"name": "other"}}),
            "names is immutable",
        ),
        (
            json!({"temporalWorkerDeploymentRef": {"name": NAME}}),
            "exactly one",
        ),
    ] {
        let refusal = scope
            .try_patch("wrt", "keda", json!({"spec": change}))
            .await
            .unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    let moved = json!({"workerDeploymentRef": null, "temporalWorkerDeploymentRef": {"name": NAME}});
    scope.patch("wrt", "keda", json!({"spec": moved})).await;
    assert_eq!(stage.copy("keda", "b1").await, name);
}

#[tokio::test]
async fn an_empty_object_survives_every_tool_and_a_null_only_some() {
    let scope = Scope::new().await;
    let chart = tempfile::tempdir().unwrap();
    std::fs::create_dir(chart.path().join("templates")).unwrap();
    std::fs::write(
        chart.path().join("Chart.yaml"),
        "{apiVersion: v2, name: markers, version: 1.0.0}",
    )
    .unwrap();
    let file = chart.path().join("templates/template.yaml");
    let (folder, path) = (chart.path().to_str().unwrap(), file.to_str().unwrap());
    let tools: [(&str, &[&str], [bool; 2]); 4] = [
        ("kubectl", &["apply", "-f", path], [false, false]),
        (
            "kubectl",
            &["apply", "--server-side", "-f", path],
            [true, true],
        ),
        (
            "helm",
            &[
                "upgrade",
                "--install",
                "server",
                folder,
                "--server-side=true",
            ],
            [true, true],
        ),
        (
            "helm",
            &[
                "upgrade",
                "--install",
                "client",
                folder,
                "--server-side=false",
            ],
            [true, true],
        ),
    ];
    let mut outcomes = Vec::new();
    for (tool, args, _) in tools {
        let (name, mut kept) = (unique("markers"), [false; 2]);
        for (round, kept) in kept.iter_mut().enumerate() {
            let spec =
                json!({"round": round, "scaleTargetRef": null, "selector": {"matchLabels": {}}});
            std::fs::write(&file, wrt(&name, "example.com/v1", "Any", spec).to_string()).unwrap();
            run(scope
                .cluster()
                .command(tool)
                .args(args)
                .args(["--namespace", scope.name()]))
            .await;
            let stored = &scope.get("wrt", &name).await.unwrap()["spec"]["template"]["spec"];
            assert_eq!(
                stored["selector"],
                json!({"matchLabels": {}}),
                "{tool} {args:?}"
            );
            *kept = stored.get("scaleTargetRef").is_some();
        }
        outcomes.push(kept);
    }
    assert_eq!(
        outcomes,
        tools.map(|(.., kept)| kept),
        "whether a null is kept on creation, and on an update"
    );
}

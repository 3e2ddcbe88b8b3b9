//! `takeover check`, on a cluster that has only the worker controller's CRDs.

use super::theirs::FIRST;
use super::*;

/// No worker is run, so nothing dials this.
const ADDRESS: &str = "127.0.0.1:1";

fn with_container(fields: Value) -> Value {
    let mut pod = template("v1");
    let container = pod["spec"]["containers"][0].as_object_mut().unwrap();
    container.extend(fields.as_object().unwrap().clone());
    pod
}

/// Leaves a worker with these fields in its spec, whose one Deployment runs `running`.
async fn leave(team: &Scope, kind: &str, name: &str, fields: Value, running: Value) {
    let theirs = Theirs {
        kind,
        name,
        ..Theirs::new(team, ADDRESS)
    };
    theirs.declare(fields).await;
    theirs.deploy(FIRST, running).await;
}

#[tokio::test]
async fn it_says_what_would_happen_to_each_worker_and_changes_nothing() {
    let (cluster, _) = their_cluster().await;
    let (calm, busy) = (
        cluster.namespace("calm").await,
        cluster.namespace("busy").await,
    );
    let (newer, older, v1) = (
        "WorkerDeployment",
        "TemporalWorkerDeployment",
        template("v1"),
    );
    let options = |connection: &str, build: Option<&str>| {
        let mut options =
            json!({"connectionRef": {"name": connection}, "temporalNamespace": "default"});
        if let Some(build) = build {
            options["unsafeCustomBuildID"] = build.into();
        }
        options
    };
    let custom = options("workers", Some(FIRST));
    let blank =
        with_container(json!({"imagePullPolicy": "", "resources": {"limits": {"cpu": "0.5"}}}));
    leave(
        &calm,
        newer,
        "blank",
        json!({"template": blank}),
        blank.clone(),
    )
    .await;
    leave(
        &calm,
        newer,
        "custom",
        json!({"workerOptions": custom}),
        v1.clone(),
    )
    .await;
    leave(&calm, older, "guarded", json!({}), v1.clone()).await;
    let guard = json!({"metadata": {"finalizers": ["temporal.io/migration-guard"]}});
    calm.patch("temporalworkerdeployments", "guarded", guard)
        .await;
    calm.delete("temporalworkerdeployments", "guarded").await;

    leave(
        &busy,
        newer,
        "edited",
        json!({"template": template("v2")}),
        v1.clone(),
    )
    .await;
    let with_args = with_container(json!({"args": ["--fast"]}));
    leave(
        &busy,
        newer,
        "custom",
        json!({"workerOptions": custom}),
        with_args,
    )
    .await;
    leave(&busy, newer, "deleted", json!({}), v1.clone()).await;
    busy.delete("workerdeployments", "deleted").await;
    leave(
        &busy,
        newer,
        "later",
        json!({"laterField": {"replicas": 1}}),
        v1.clone(),
    )
    .await;
    leave(
        &busy,
        newer,
        "lost",
        json!({"workerOptions": options("absent", None)}),
        v1,
    )
    .await;
    let unknown = json!({"spec": {"tls": {"laterField": true}}});
    busy.patch("connections.temporal.io", "workers", unknown)
        .await;

    let (operators, account) = cluster.almighty_account().await;
    let kubeconfig = cluster.kubeconfig_for(operators.name(), &account).await;
    let (deployments, workers) = (
        busy.list("deployments").await.len(),
        versions(&busy, &["workerdeployments"]).await,
    );
    let unchanged = takeover(&kubeconfig, "check -n calm", "")
        .await
        .expect(0)
        .stdout;
    assert!(!unchanged.contains("busy/"), "{unchanged}");
    for hazard in [
        "kubectl delete secret -n temporal-system -l owner=helm,name=old-crds\n",
        "helm uninstall -n temporal-system old-controller\n",
    ] {
        assert!(unchanged.contains(hazard), "{unchanged}");
    }
    let all = takeover(&kubeconfig, "check -A", "").await.expect(2).stdout;
    let expected = [
        "WorkerDeployment busy/custom: restart: spec.containers[0].args differs",
        "WorkerDeployment busy/deleted: tear down",
        "WorkerDeployment busy/edited: new build: spec.containers[0].image differs",
        "WorkerDeployment busy/later: keep",
        "WorkerDeployment busy/later: drop: our CRD has no spec.laterField",
        "WorkerDeployment busy/lost: stall: ConnectionNotFound",
        "WorkerDeployment calm/blank: keep: build v1-7c4d",
        "WorkerDeployment calm/custom: keep: build v1-7c4d",
        "TemporalWorkerDeployment calm/guarded: keep",
        "Connection busy/workers: drop: our CRD has no spec.tls.laterField",
        "A takeover would change",
    ];
    assert!(all.lines().count() > expected.len(), "{all}");
    for (line, start) in all.lines().zip(expected) {
        assert!(
            line.starts_with(start),
            "{start} is not in its place in:\n{all}"
        );
    }
    assert_eq!(busy.list("deployments").await.len(), deployments);
    assert_eq!(versions(&busy, &["workerdeployments"]).await, workers);
    for write in cluster
        .requests(&account)
        .iter()
        .filter(|request| request.is_write())
    {
        assert_eq!((&*write.verb, &*write.resource), ("create", "deployments"));
    }

    // Someone who may only read gets no verdict, and is told which right is missing.
    let resources = "--resource=deployments,workerdeployments,temporalworkerdeployments,workerresourcetemplates,connections,temporalconnections";
    calm.kubectl(&["create", "role", "reader", "--verb=list", resources])
        .await;
    calm.kubectl(&[
        "create",
        "rolebinding",
        "reader",
        "--role=reader",
        "--serviceaccount=calm:default",
    ])
    .await;
    let reader = cluster.kubeconfig_for("calm", "default").await;
    eventually_ok("the role is in force", async || {
        let refused = takeover(&reader, "check -n calm", "").await.expect(1);
        let names_right = refused
            .stdout
            .contains("cannot create resource \"deployments\"");
        names_right.then_some(()).ok_or(format!("{refused:?}"))
    })
    .await;
    let misspelt = takeover(&kubeconfig, "check -n clam", "").await.expect(1);
    assert!(
        misspelt.stderr.contains("no namespace clam"),
        "{misspelt:?}"
    );
}

//! `takeover undo`, and the move that follows it.

use domain::workers::template::copies::copy_name;
use it_tests::harness::{Pki, Security};

use super::theirs::{BUDGET, FIRST};
use super::*;

const CONNECTIONS: &str = "connections.temporal.io";

/// Returns a stage whose stopped operator has taken `FIRST` over, and the build that it then made.
async fn moved_and_released() -> (Stage, String) {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    stage.operator.kill();
    let theirs = Theirs::new(&stage.scope, stage.temporal.address());
    theirs.run(&stage.temporal).await;
    stage.operator.restart();
    stage.scope.wait_ready("wd", NAME).await;
    stage.open_order("first", FIRST).await;
    let ours = stage.release("v2").await;
    stage.becomes_current(&ours).await;
    let has_both =
        |template: &Value| template["status"]["versions"][1]["lastAppliedHash"].is_string();
    stage.scope.wait_for("wrt", BUDGET, has_both).await;
    stage.operator.kill();
    (stage, ours)
}

fn our_annotations(object: &Value) -> Vec<&String> {
    let all = object["metadata"]["annotations"]
        .as_object()
        .into_iter()
        .flatten();
    let names = all.map(|(name, _)| name);
    names.filter(|name| name.starts_with("temporal.")).collect()
}

#[tokio::test]
async fn the_worker_controller_gets_a_worker_back_and_we_can_take_it_again() {
    let (mut stage, ours) = moved_and_released().await;
    let (scope, temporal) = (&stage.scope, &stage.temporal);
    let theirs = Theirs::new(scope, temporal.address());
    let pods = stage.pod_uids().await;
    let budget = || json!({"maxUnavailable": 1});
    theirs.apply_budget(FIRST, budget()).await.unwrap_err();

    // From here only a forwarded port leads to the Service, which asks for the worker's own key.
    let pki = Pki::new();
    let gateway = Gateway::start(
        temporal.address(),
        Security::Tls(&pki.server(&["localhost"])),
    )
    .await;
    gateway.require_key("the-workers-key");
    let data = json!({"key": "the-workers-key", "ca.crt": pki.ca()});
    stage.secret("credentials", data).await;
    let spec = json!({
        "hostPort": "localhost:1",
        "apiKeySecretRef": {"name": "credentials", "key": "key"},
        "tls": {"caCertSecretRef": {"name": "credentials"}},
    });
    scope
        .patch(CONNECTIONS, "workers", json!({"spec": spec}))
        .await;
    let undo = async |flags: &str, input: &str| {
        let words = format!("undo -n {}{flags}", scope.name());
        takeover(scope.cluster().kubeconfig(), &words, input).await
    };
    let written = ["wd", "wrt", "controllerrevisions"];
    let before = versions(scope, &written).await;
    let unreachable = undo(" --yes", "").await.expect(1);
    assert!(unreachable.stderr.contains("--address"), "{unreachable:?}");
    let forwarded = format!(" --address {}", gateway.address());
    for answer in ["", "n\n"] {
        let shown = undo(&forwarded, answer).await.expect(1).stdout;
        for step in [
            "manager identity",
            "its owner again",
            "delete-copies",
            &format!("build {ours}"),
        ] {
            assert!(shown.contains(step), "{step} is not in: {shown}");
        }
        assert!(!shown.contains("the-workers-key"));
    }
    assert_eq!(versions(scope, &written).await, before);
    let manager = theirs.manager(temporal).await;
    assert!(
        manager.starts_with("temporal-resource-operator:"),
        "{manager}"
    );

    undo(&format!("{forwarded} --yes"), "").await.expect(0);
    assert_eq!(theirs.manager(temporal).await, "");
    for resource in ["wd", "deployments", "poddisruptionbudgets"] {
        for object in scope.list(resource).await {
            assert_eq!(our_annotations(&object), Vec::<&String>::new());
        }
    }
    let template = scope.get("wrt", BUDGET).await.unwrap();
    assert_eq!(template["metadata"]["finalizers"], Value::Null);
    let connection = scope.get(CONNECTIONS, "workers").await.unwrap();
    assert_eq!(connection["status"], json!({}));
    assert_eq!(scope.list("controllerrevisions").await, [] as [Value; 0]);
    assert_eq!(stage.pod_uids().await, pods);
    let again = undo(&forwarded, "").await.expect(0);
    assert_eq!(again.stdout, "There is nothing to undo.\n");

    // Its apply works, and removes a field that was ours. It rolls the template out under its own ID.
    for build in [FIRST, &ours] {
        let applied = theirs.apply_budget(build, budget()).await.unwrap();
        assert_eq!(applied["minAvailable"], Value::Null);
    }
    let plain = json!({"hostPort": temporal.address(), "apiKeySecretRef": null, "tls": null});
    scope
        .patch(CONNECTIONS, "workers", json!({"spec": plain}))
        .await;
    let second = "v2-9b6f";
    theirs.deploy(second, super::template("v2")).await;
    theirs.promote(temporal, second).await;
    // A way back by hand leaves our marks on a copy.
    let marked = copy_name(NAME, BUDGET, FIRST);
    let mark = format!("temporal.io/kept-for=WorkerResourceTemplate/{BUDGET}");
    let as_us = "--field-manager=temporal-resource-operator";
    scope
        .kubectl(&["annotate", "pdb", &marked, &mark, as_us])
        .await;
    let pods = stage.pod_uids().await;

    stage.operator.restart();
    let scope = &stage.scope;
    let worker = scope.wait_ready("wd", NAME).await;
    assert_eq!(worker["status"]["targetVersion"]["buildID"], second);
    for build in [FIRST, &ours, second] {
        let is_ours = |copy: &Value| {
            copy["metadata"]["ownerReferences"][0]["kind"] == "Deployment"
                && copy["spec"]["minAvailable"] == 1
        };
        let name = copy_name(NAME, BUDGET, build);
        scope.wait_for("poddisruptionbudgets", &name, is_ours).await;
    }
    scope.wait_ready("wrt", BUDGET).await;
    assert_eq!(stage.pod_uids().await, pods);
    let v3 = stage.release("v3").await;
    stage.becomes_current(&v3).await;
    assert_eq!(stage.ship_order("first").await, FIRST);
}

#[tokio::test]
async fn a_persons_claim_stays_and_one_broken_worker_holds_up_no_other() {
    let (stage, _) = moved_and_released().await;
    let (scope, temporal) = (&stage.scope, &stage.temporal);
    stage
        .by_hand("manager-identity set --manager-identity on-call")
        .await;
    let broken = Theirs {
        name: "broken",
        ..Theirs::new(scope, temporal.address())
    };
    let options = json!({"connectionRef": {"name": "absent"}, "temporalNamespace": "default"});
    broken.declare(json!({"workerOptions": options})).await;
    broken.deploy(FIRST, template("missing")).await;

    let words = format!("undo -n {}", scope.name());
    let outcome = takeover(scope.cluster().kubeconfig(), &words, "y\n")
        .await
        .expect(1);
    assert!(
        outcome.stderr.contains("/broken: ConnectionNotFound"),
        "{outcome:?}"
    );
    assert!(outcome.stdout.contains("\"on-call\""), "{outcome:?}");
    let theirs = Theirs::new(scope, temporal.address());
    assert_eq!(theirs.manager(temporal).await, "on-call");

    // With no operator, a deleted template now goes, and takes its copies along.
    scope.delete("wrt", BUDGET).await;
    scope.wait_gone("wrt", BUDGET).await;
    let copy = copy_name(NAME, BUDGET, FIRST);
    scope.wait_gone("poddisruptionbudgets", &copy).await;
}

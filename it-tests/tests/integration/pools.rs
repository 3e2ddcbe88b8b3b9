//! WorkerPools, against Kubernetes' own StatefulSet controller and garbage collector.

use domain::connection::ACCEPT_ADDRESS;
use it_tests::harness::{
    Gateway, Kubelet, Operator, Scope, Security, Temporal, documents, eventually_ok, example,
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

const POOLS: &str = "workerpools";
const NAME: &str = "files";
const POLICY: &str = "persistentVolumeClaimRetentionPolicy";

/// A pool needs no Temporal, so its connection leads to a server that hangs up.
async fn manifests() -> Vec<Value> {
    let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = server.local_addr().unwrap().to_string();
    tokio::spawn(async move { while server.accept().await.is_ok() {} });
    documents(&example("workers/pool.yaml", &address))
}

struct Pool(Scope);

impl Pool {
    async fn declare(&self) {
        for manifest in manifests().await {
            self.0.apply(&manifest.to_string()).await;
        }
    }

    /// Gives the StatefulSet once the pool is Ready again.
    async fn edit(&self, spec: Value) -> Value {
        self.0.patch(POOLS, NAME, json!({"spec": spec})).await;
        self.0.wait_ready(POOLS, NAME).await;
        self.0.get("statefulsets", NAME).await.unwrap()
    }

    async fn fails_with(&self, reason: &str, words: &str) {
        self.0.wait_message(POOLS, NAME, reason, words).await;
    }

    /// Waits for exactly these claims, by ordinal, each with this many owners.
    async fn has_disks(&self, ordinals: &[u8], owners: usize) {
        let expected = Vec::from_iter(
            ordinals
                .iter()
                .map(|ordinal| (json!(format!("scratch-files-{ordinal}")), owners, false)),
        );
        eventually_ok("the claims are as expected", async || {
            let claims = self.0.list("persistentvolumeclaims").await;
            let found = Vec::from_iter(claims.iter().map(|claim| &claim["metadata"]).map(|meta| {
                let owners = meta["ownerReferences"].as_array().map_or(0, Vec::len);
                (
                    meta["name"].clone(),
                    owners,
                    meta["deletionTimestamp"].is_string(),
                )
            }));
            if found == expected {
                Ok(())
            } else {
                Err(format!("{found:?}"))
            }
        })
        .await;
    }
}

#[tokio::test]
async fn disks_follow_the_policy_that_was_declared_last() {
    let pool = Pool(Scope::new().await);
    let (scope, _kubelet) = (&pool.0, Kubelet::start(&pool.0));
    let mut operator = Operator::start(&[scope], &[]).await;
    pool.declare().await;
    let set = pool.edit(json!({"replicas": 4})).await;
    assert_eq!(
        set["spec"][POLICY],
        json!({"whenDeleted": "Retain", "whenScaled": "Delete"})
    );
    pool.has_disks(&[0, 1, 2, 3], 0).await;
    scope
        .kubectl(&["scale", "workerpool", NAME, "--replicas=3"])
        .await;
    pool.has_disks(&[0, 1, 2], 0).await;

    // One edit removes the policy and a pod.
    let set = pool.edit(json!({"replicas": 2, POLICY: null})).await;
    assert_eq!(
        set["spec"][POLICY],
        json!({"whenDeleted": "Retain", "whenScaled": "Retain"})
    );
    pool.has_disks(&[0, 1, 2], 0).await;
    let applies = |operator: &Operator| {
        operator
            .writes()
            .iter()
            .filter(|write| write.resource == "statefulsets")
            .count()
    };
    let before = applies(&operator);
    for policy in [
        json!({}),
        json!({"whenScaled": ""}),
        json!({"whenScaled": "Retain"}),
    ] {
        pool.edit(json!({POLICY: policy})).await;
    }
    assert_eq!(applies(&operator), before, "each means Retain");

    // Kubernetes itself would leave the claim that has no pod to go with the StatefulSet.
    pool.edit(json!({"replicas": 3, POLICY: {"whenDeleted": "Delete"}}))
        .await;
    pool.edit(json!({"replicas": 2})).await;
    pool.has_disks(&[0, 1, 2], 1).await;
    pool.edit(json!({POLICY: {"whenDeleted": "Retain"}})).await;
    pool.has_disks(&[0, 1, 2], 0).await;

    // The switch and the deletion both happen while the operator is down and the connection unusable.
    pool.edit(json!({POLICY: {"whenDeleted": "Delete"}})).await;
    operator.kill();
    let last = json!({POLICY: {"whenDeleted": "Retain"}, "workerOptions": {"connectionRef": {"name": "absent"}}});
    scope.patch(POOLS, NAME, json!({"spec": last})).await;
    scope.delete(POOLS, NAME).await;
    operator.restart();
    scope.wait_gone("statefulsets", NAME).await;
    scope.wait_gone("services", NAME).await;
    pool.has_disks(&[0, 1, 2], 0).await;

    pool.declare().await;
    pool.edit(json!({"replicas": 3, POLICY: {"whenDeleted": "Delete"}}))
        .await;
    scope.delete(POOLS, NAME).await;
    pool.has_disks(&[], 0).await;
}

#[tokio::test]
async fn a_pool_rolls_in_place_scales_rests_and_says_why_it_is_not_ready() {
    let pool = Pool(Scope::new().await);
    let (scope, _kubelet) = (&pool.0, Kubelet::start(&pool.0));
    let mut operator = Operator::start(&[scope], &[]).await;
    let [mut connection, declared] = manifests().await.try_into().unwrap();
    let labels = json!({"app": "theirs"});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "theirs", "image": "localhost/theirs:1"}]}});
    let theirs = json!({
        "apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": NAME},
        "spec": {"replicas": 0, "selector": {"matchLabels": labels}, "template": template},
    });
    scope.apply(&theirs.to_string()).await;
    scope.apply(&declared.to_string()).await;
    pool.fails_with("ConnectionNotFound", "workers").await;
    connection["spec"]["apiKeySecretRef"] = json!({"name": "key", "key": "key"});
    scope.apply(&connection.to_string()).await;
    pool.fails_with("AuthSecretInvalid", "does not exist").await;
    scope
        .apply("{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: k}}")
        .await;
    pool.fails_with("NameTaken", "StatefulSet files is not this pool's")
        .await;
    assert_eq!(
        scope.get("statefulsets", NAME).await.unwrap()["metadata"]["generation"],
        1
    );
    scope.delete("statefulsets", NAME).await;

    let status = &scope.wait_ready(POOLS, NAME).await["status"];
    assert_eq!(
        [
            &status["replicas"],
            &status["readyReplicas"],
            &status["updatedReplicas"]
        ],
        [2; 3]
    );
    let (first, service) = (
        scope.get("statefulsets", NAME).await.unwrap(),
        scope.get("services", NAME).await.unwrap(),
    );
    assert_eq!(
        first["spec"]["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"],
        "1Gi"
    );
    assert_eq!(
        (&service["spec"]["clusterIP"], &service["spec"]["selector"]),
        (&json!("None"), &first["spec"]["selector"]["matchLabels"])
    );
    let variables = first["spec"]["template"]["spec"]["containers"][0]["env"]
        .as_array()
        .unwrap();
    let names = Vec::from_iter(variables.iter().map(|variable| &variable["name"]));
    assert_eq!(
        names,
        [
            "TEMPORAL_ADDRESS",
            "TEMPORAL_NAMESPACE",
            "TEMPORAL_TLS",
            "TEMPORAL_API_KEY"
        ]
    );

    // A pause and its end are passes that we can see, and they write only the status.
    operator.kill();
    let writes = |operator: &Operator| {
        operator
            .writes()
            .iter()
            .filter(|write| write.name == NAME)
            .count()
    };
    let before = writes(&operator);
    operator.restart();
    for (paused, reason) in [(true, "Paused"), (false, "PodsReady")] {
        scope.set_paused(POOLS, NAME, paused).await;
        scope.wait_reason(POOLS, NAME, reason).await;
    }
    assert!(writes(&operator) <= before + 2, "{:?}", operator.writes());

    scope
        .patch("statefulsets", NAME, json!({"spec": {"replicas": 3}}))
        .await;
    scope
        .wait_for("statefulsets", NAME, |set| set["spec"]["replicas"] == 2)
        .await;
    scope.delete("services", NAME).await;
    scope.wait_for("services", NAME, |_| true).await;

    let container =
        |container: Value| json!({"spec": {"template": {"spec": {"containers": [container]}}}});
    let rolled = pool
        .edit(container(json!({"name": "worker", "image": "localhost/files:v2"}))["spec"].clone())
        .await;
    assert_eq!(rolled["metadata"]["uid"], first["metadata"]["uid"]);
    assert!(
        scope
            .list("pods")
            .await
            .iter()
            .all(|pod| pod["spec"]["containers"][0]["image"] == "localhost/files:v2")
    );

    let target = json!({"apiVersion": "temporal.io/v1alpha1", "kind": "WorkerPool", "name": NAME});
    let hpa = json!({
        "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": NAME},
        "spec": {"scaleTargetRef": target, "minReplicas": 3, "maxReplicas": 3},
    });
    scope.apply(&hpa.to_string()).await;
    scope
        .wait_for(POOLS, NAME, |pool| pool["status"]["readyReplicas"] == 3)
        .await;
    let scale = scope.get(POOLS, &format!("{NAME}/scale")).await.unwrap();
    assert_eq!(
        scale["status"],
        json!({"replicas": 3, "selector": "temporal.io/worker-pool=files"})
    );

    scope
        .patch(
            POOLS,
            NAME,
            container(json!({"name": "worker", "image": "localhost/files:missing"})),
        )
        .await;
    pool.fails_with("WaitingForPods", "localhost/files:missing cannot be pulled")
        .await;
    scope
        .patch(
            POOLS,
            NAME,
            container(json!({"name": "worker", "image": "localhost/files:v2", "terminationMessagePolicy": "Never"})),
        )
        .await;
    pool.fails_with("ApplyFailed", "containers[0].terminationMessagePolicy")
        .await;
    let invalid = scope.get(POOLS, NAME).await.unwrap();
    let stalled = it_tests::harness::condition(&invalid, "Stalled");
    assert_eq!(stalled["status"], "True");
    assert_eq!(
        scope.get("statefulsets", NAME).await.unwrap()["metadata"]["uid"],
        first["metadata"]["uid"]
    );

    scope
        .wait_for("tconn", "workers", |connection| {
            connection["metadata"]["finalizers"].is_array()
        })
        .await;
    scope.delete("tconn", "workers").await;
    scope
        .patch(
            POOLS,
            NAME,
            container(json!({"name": "worker", "image": "localhost/files:v2"})),
        )
        .await;
    scope
        .wait_for(POOLS, NAME, |pool| {
            pool["status"]["observedGeneration"] == pool["metadata"]["generation"]
        })
        .await;
    assert!(
        scope.get("tconn", "workers").await.is_some(),
        "a connection outlives its pools"
    );
    scope.delete(POOLS, NAME).await;
    scope.wait_gone("tconn", "workers").await;
}

#[tokio::test]
async fn the_api_server_refuses_what_a_stateful_set_cannot_take() {
    let scope = Scope::new().await;
    let mut declared = manifests().await.remove(1);
    scope.apply(&declared.to_string()).await;
    let mut generated = declared.clone();
    generated["spec"]["volumeClaimTemplates"][0]["metadata"]["creationTimestamp"] = Value::Null;
    scope.apply(&generated.to_string()).await;
    generated["spec"]["replicas"] = json!(7);
    scope.apply(&generated.to_string()).await;
    scope.apply(&declared.to_string()).await;
    let mut renamed = declared["spec"]["volumeClaimTemplates"].clone();
    renamed[0]["metadata"]["name"] = json!("other");
    let mut larger = declared["spec"]["volumeClaimTemplates"].clone();
    larger[0]["spec"]["resources"]["requests"]["storage"] = json!("2Gi");
    for (change, words) in [
        (
            json!({POLICY: {"whenScaled": "Keep"}}),
            "whenScaled must be Retain or Delete",
        ),
        (
            json!({POLICY: {"whenDeleted": "delete"}}),
            "whenDeleted must be Retain or Delete",
        ),
        (
            json!({"volumeClaimTemplates": larger}),
            "edit its PersistentVolumeClaim",
        ),
        (json!({"volumeClaimTemplates": renamed}), "is immutable"),
        (
            json!({"volumeClaimTemplates": null}),
            "create a pool with another name",
        ),
    ] {
        let refusal = scope
            .try_patch(POOLS, NAME, json!({"spec": change}))
            .await
            .unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    let bare = scope
        .patch(
            POOLS,
            NAME,
            json!({"spec": {POLICY: null, "replicas": null}}),
        )
        .await;
    assert_eq!(
        (&bare["spec"][POLICY], &bare["spec"]["replicas"]),
        (&Value::Null, &json!(1))
    );
    for name in ["1st", "a.b", &"a".repeat(53)] {
        declared["metadata"]["name"] = json!(name);
        assert!(
            scope
                .try_apply(&declared.to_string())
                .await
                .unwrap_err()
                .contains("at most 52"),
            "{name}"
        );
    }
}

#[tokio::test]
async fn a_pool_follows_an_edited_address_only_to_its_own_namespace() {
    let (scope, home, other) = tokio::join!(Scope::new(), Temporal::start(), Temporal::start());
    let alias = Gateway::start(home.address(), Security::Plain).await;
    let pool = Pool(scope);
    let (scope, _kubelet) = (&pool.0, Kubelet::start(&pool.0));
    let _operator = Operator::start(&[scope], &[]).await;
    let edit = async |patch| scope.patch("temporalconnections", "workers", patch).await;
    let dials = |address: &str| {
        let variable = json!({"name": "TEMPORAL_ADDRESS", "value": address});
        move |set: &Value| set["spec"]["template"]["spec"]["containers"][0]["env"][0] == variable
    };
    let is_identified = |pool: &Value| pool["status"]["service"]["temporalNamespaceID"].is_string();
    scope
        .apply(&example("workers/pool.yaml", home.address()))
        .await;
    scope.wait_for(POOLS, NAME, is_identified).await;

    edit(json!({"spec": {"hostPort": alias.address()}})).await;
    scope
        .wait_for("statefulsets", NAME, dials(alias.address()))
        .await;

    edit(json!({"spec": {"hostPort": other.address()}})).await;
    pool.fails_with("ServiceChanged", "has another ID").await;
    let held = scope.get("statefulsets", NAME).await.unwrap();
    assert!(dials(alias.address())(&held));

    edit(json!({"metadata": {"annotations": {ACCEPT_ADDRESS: other.address()}}})).await;
    scope
        .wait_for("statefulsets", NAME, dials(other.address()))
        .await;
}

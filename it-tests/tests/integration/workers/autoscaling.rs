//! Templates against Kubernetes' own HPA controller, through a rollout, a sunset and a rollback.

use it_tests::harness::{Security, example};

use super::*;

impl Stage {
    /// Gives the name of the version's copy once the template's status shows it.
    pub(super) async fn copy(&self, template: &str, build: &str) -> String {
        let name = |found: &Value| {
            let mut versions = found["status"]["versions"].as_array()?.iter();
            let current = &found["metadata"]["generation"];
            let entry = versions
                .find(|v| v["buildID"] == build && v["lastAppliedGeneration"] == *current)?;
            Some(entry["resourceName"].as_str()?.to_owned())
        };
        name(
            &self
                .scope
                .wait_for("wrt", template, |found| name(found).is_some())
                .await,
        )
        .unwrap()
    }

    async fn rescales(&self) -> u64 {
        let events = self.scope.events().await;
        let rescales = events
            .iter()
            .filter(|event| event["reason"] == "SuccessfulRescale");
        rescales
            .map(|event| event["count"].as_u64().unwrap_or(1))
            .sum()
    }

    /// Over ten polls nobody writes to a Deployment's spec, and the operator writes nothing at all.
    async fn rests(&self, gateway: &Gateway) {
        self.scope.wait_ready("wd", NAME).await;
        eventually("every pod is ready", async || {
            let all = self.scope.list("deployments").await;
            all.iter()
                .all(|one| one["status"]["readyReplicas"] == 3)
                .then_some(())
        })
        .await;
        polls(gateway, 3).await;
        let state = async || {
            let all = self.scope.list("deployments").await;
            let sizes = all.iter().map(|one| {
                (
                    one["metadata"]["generation"].clone(),
                    one["spec"]["replicas"].clone(),
                )
            });
            (Vec::from_iter(sizes), self.operator.writes())
        };
        let before = state().await;
        polls(gateway, 10).await;
        assert_eq!(state().await, before);
        assert_eq!(self.rescales().await, 1, "only the first, from 1 to 3");
    }
}

#[tokio::test]
async fn an_autoscaler_holds_the_count_from_a_versions_birth_to_its_sunset() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let gateway = Gateway::start(stage.temporal.address(), Security::Plain).await;
    stage.connect(json!({"hostPort": gateway.address()})).await;
    stage
        .scope
        .apply(&example("workers/autoscaling.yaml", ""))
        .await;
    stage
        .declare(json!({"replicas": 1, "sunset": {"scaledownDelay": "0s", "deleteDelay": "1h"}}))
        .await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.reaches_replicas(&v1, Some(3)).await;
    let (hpa, pdb) = (stage.copy("hpa", &v1).await, stage.copy("pdb", &v1).await);
    let holder = format!("HorizontalPodAutoscaler/{hpa}");
    stage
        .wait(|status| status["currentVersion"]["autoscaler"] == holder)
        .await;
    stage
        .scope
        .wait_for("pdb", &pdb, |budget| budget["status"]["expectedPods"] == 3)
        .await;
    stage.open_order("pinned", &v1).await;

    // The new version is born at the size of the old, so its autoscaler has nothing to do.
    let v2 = stage.release("v2").await;
    stage.becomes_current(&v2).await;
    stage
        .wait(|status| status["deprecatedVersions"][0]["status"] == "Draining")
        .await;
    let second = stage
        .scope
        .get("hpa", &stage.copy("hpa", &v2).await)
        .await
        .unwrap();
    assert_eq!(
        second["spec"]["scaleTargetRef"]["name"],
        stage.deployment(&v2).await.unwrap()["metadata"]["name"]
    );
    stage.copy("pdb", &v2).await;
    assert_eq!(stage.scope.list("pdb").await.len(), 2);
    stage.rests(&gateway).await;
    stage.edit(json!({"replicas": null})).await;
    stage.rests(&gateway).await;

    let earlier = stage.operator.writes().len();
    stage.ship_order("pinned").await;
    stage.reaches_replicas(&v1, Some(0)).await;
    assert!(
        stage.scope.get("hpa", &hpa).await.is_none()
            && stage.scope.get("pdb", &pdb).await.is_some()
    );
    // The Deployment is marked as retiring, its autoscaler goes, and only then comes the zero.
    eventually_ok("the autoscaler went before the zero", async || {
        let mut writes = stage.operator.writes().split_off(earlier);
        writes.sort_by_key(|write| write.received);
        let steps = writes
            .iter()
            .filter(|write| write.code < 300)
            .filter_map(
                |write| match (write.resource.as_str(), write.verb.as_str()) {
                    ("deployments", _) => Some("edit"),
                    ("horizontalpodautoscalers", "delete") => Some("detach"),
                    _ => None,
                },
            );
        let mut steps = Vec::from_iter(steps);
        steps.dedup();
        (steps == ["edit", "detach", "edit"])
            .then_some(())
            .ok_or(format!("{writes:#?}"))
    })
    .await;

    stage.release("v1").await;
    stage.becomes_current(&v1).await;
    assert_eq!(
        (stage.copy("hpa", &v1).await, stage.replicas(&v1).await),
        (hpa, Some(3))
    );
    stage.edit(json!({"sunset": {"deleteDelay": "0s"}})).await;
    stage.reaches_replicas(&v2, None).await;
    for kind in ["hpa", "pdb"] {
        stage
            .scope
            .wait_for("wrt", kind, |found| {
                found["status"]["versions"][1].is_null()
            })
            .await;
        assert_eq!(stage.scope.list(kind).await.len(), 1);
    }

    // The count goes back to the resource, and stays where the autoscaler left it.
    stage.scope.delete("wrt", "hpa").await;
    stage
        .wait(|status| status["currentVersion"]["autoscaler"].is_null())
        .await;
    polls(&gateway, 3).await;
    assert_eq!(
        (stage.replicas(&v1).await, stage.rescales().await),
        (Some(3), 1)
    );
}

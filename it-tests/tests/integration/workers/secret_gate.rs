//! A gate run whose input came from a Secret does not stay in Temporal.

use base64::Engine;

use super::*;

/// Temporal deletes a run only once its queues have reported that they are done with it.
pub(super) const QUICK_DELETION: [&str; 2] = [
    r#"history.transferProcessorUpdateAckInterval="1s""#,
    r#"history.visibilityProcessorUpdateAckInterval="1s""#,
];

async fn with_secret() -> Stage {
    let stage = Stage::with_config("WorkerDeployment", &[], &QUICK_DELETION).await;
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    stage
        .secret("gate", json!({"input": r#"{"token": "s3cret"}"#}))
        .await;
    stage
}

fn gated(workflow_type: &str) -> Value {
    let from = json!({"secretKeyRef": {"name": "gate", "key": "input"}});
    json!({"strategy": "AllAtOnce", "gate": {"workflowType": workflow_type, "inputFrom": from}})
}

impl Stage {
    fn gate_id(&self, build: &str) -> String {
        format!("test-{}:{build}-orders", self.temporal_name())
    }

    async fn gate_history(&self, build: &str) -> Result<Value, String> {
        let id = self.gate_id(build);
        self.temporal
            .try_cli(&["workflow", "show", "-w", &id])
            .await
    }

    async fn gate_starts(&self, build: &str) {
        eventually_ok("the gate starts", async || self.gate_history(build).await).await;
    }

    async fn gate_goes(&self, build: &str) {
        eventually("the gate's run is deleted", async || {
            let history = self.gate_history(build).await;
            history.err().filter(|error| error.contains("not found"))
        })
        .await;
    }

    async fn gate_record(&self, build: &str) -> Value {
        let line = format!(
            "worker deployment describe-version --deployment-name={} --build-id={build}",
            self.temporal_name()
        );
        let version = eventually_ok(&line, async || self.temporal.try_line(&line).await).await;
        let data = version["metadata"]["temporal.io/gate/orders"]["data"].as_str();
        let json = base64::engine::general_purpose::STANDARD
            .decode(data.unwrap_or_else(|| panic!("no record in {version}")));
        serde_json::from_slice(&json.unwrap()).unwrap()
    }
}

#[tokio::test]
async fn it_goes_when_it_passes_when_its_build_is_replaced_and_with_the_worker() {
    let stage = with_secret().await;
    stage.declare(json!({"rollout": gated("SmokeTest")})).await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.gate_goes(&v1).await;
    assert_eq!(stage.gate_record(&v1).await["status"], "Completed");

    // A run of an unknown type stays open. The next spec no longer says where its input came from.
    stage.edit(json!({"rollout": gated("Unknown")})).await;
    let v2 = stage.release("v2").await;
    stage.gate_starts(&v2).await;
    let plain = json!({"workflowType": "SmokeTest", "input": {}, "inputFrom": null});
    stage
        .edit(json!({"rollout": {"gate": plain}, "template": template("v3")}))
        .await;
    let v3 = stage.target("v3").await;
    stage.gate_goes(&v2).await;
    stage.becomes_current(&v3).await;
    stage.leaves_temporal(&v2).await;
    assert!(stage.gate_history(&v3).await.is_ok());

    let mut rollout = gated("Unknown");
    rollout["gate"]["input"] = Value::Null;
    stage
        .edit(json!({"rollout": rollout, "template": template("v2")}))
        .await;
    stage.gate_starts(&v2).await;
    stage.scope.delete("wd", NAME).await;
    stage.scope.wait_gone("wd", NAME).await;
    assert!(stage.gate_history(&v2).await.is_err());
}

#[tokio::test]
async fn a_failure_outlives_it_without_the_secret() {
    let mut stage = with_secret().await;
    let _worker = stage.side_worker(Some("v1"), &["orders"]);
    stage.declare_idle("v1", gated("CarelessGate")).await;
    let advice = stage.waits_for("NewBuild").await;
    assert!(advice.contains("describe-version"), "{advice}");
    assert!(advice.contains("token *** has expired"), "{advice}");
    stage.gate_goes("v1").await;
    let no_run_is_listed = async || {
        let listed = stage.temporal.cli(&["workflow", "list"]).await;
        listed.get(0).is_none().then_some(())
    };
    eventually("the first run is deleted too", no_run_is_listed).await;
    let record = stage.gate_record("v1").await;
    assert_eq!(
        (&record["status"], &record["error"]),
        (&json!("Failed"), &json!("token *** has expired"))
    );
    let published = format!("{:?}{}", stage.scope.events().await, stage.operator.logs());
    assert!(!published.contains("s3cret"));

    // With the status lost, the record still blocks the build, and no run starts.
    stage.operator.kill();
    let lost = json!({"targetVersion": null, "waitingFor": null});
    stage.scope.patch_status("wd", NAME, lost).await;
    stage.operator.restart();
    stage.waits_for("NewBuild").await;
    assert_eq!(stage.gate_record("v1").await, record);
    assert_eq!(no_run_is_listed().await, Some(()));
}

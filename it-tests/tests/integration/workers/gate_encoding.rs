//! A gate's argument reaches Temporal with the labels that the spec gives it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;

#[tokio::test]
async fn the_argument_carries_its_encoding_and_its_message_type() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    let bytes = STANDARD.encode([0x08, 0xff, 0x01]);
    stage
        .apply(
            "v1",
            "ConfigMap",
            "probe",
            json!({"binaryData": {"input": bytes}}),
        )
        .await;
    let source = json!({"configMapKeyRef": {"name": "probe", "key": "input"}});

    for (mut gate, cause) in [
        (
            json!({"encoding": "binary/plain", "input": 1}),
            "needs inputFrom",
        ),
        (
            json!({"encoding": "binary/protobuf", "inputFrom": source}),
            "needs messageType",
        ),
        (json!({"messageType": "shop.Probe"}), "messageType needs"),
    ] {
        gate["workflowType"] = "Unknown".into();
        let step = json!({"rampPercentage": 5, "pauseDuration": "1h", "gate": gate});
        for rollout in [
            json!({"strategy": "AllAtOnce", "gate": gate}),
            json!({"strategy": "Progressive", "steps": [step]}),
        ] {
            let manifest = worker(stage.kind, NAME, json!({"rollout": rollout}));
            let refusal = stage.scope.try_apply(&manifest).await.unwrap_err();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }

    for (tag, encoding, mut gate, data) in [
        (
            "v1",
            "json/protobuf",
            json!({"input": {"depth": 2}}),
            STANDARD.encode(r#"{"depth":2}"#),
        ),
        ("v2", "binary/protobuf", json!({"inputFrom": source}), bytes),
    ] {
        gate["workflowType"] = "Unknown".into();
        gate["encoding"] = encoding.into();
        gate["messageType"] = "shop.Probe".into();
        let rollout = json!({"strategy": "AllAtOnce", "gate": gate});
        stage
            .declare(json!({"rollout": rollout, "template": template(tag)}))
            .await;
        let build = stage.target(tag).await;
        let id = format!("test-{}:{build}-orders", stage.temporal_name());
        let show = [
            "workflow",
            "show",
            "--no-json-shorthand-payloads",
            "-w",
            &id,
        ];
        let history = eventually_ok("the gate starts", async || {
            stage.temporal.try_cli(&show).await
        })
        .await;
        let started = &history["events"][0]["workflowExecutionStartedEventAttributes"];
        let metadata = json!({"encoding": STANDARD.encode(encoding), "messageType": STANDARD.encode("shop.Probe")});
        assert_eq!(
            started["input"]["payloads"],
            json!([{"metadata": metadata, "data": data}])
        );
    }
}

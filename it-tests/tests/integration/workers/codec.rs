//! A worker whose codec refuses plain text, and a codec server with the same key.

use domain::lifecycle::UID_KEY;
use it_tests::harness::{free_port, operator_binary, run};
use proto::common::v1::Memo;
use proto::workflowservice::v1::DescribeScheduleRequest;
use proto::workflowservice::v1::workflow_service_client::WorkflowServiceClient;
use tokio::process::Command;
use tonic::transport::Endpoint;

use super::*;

const GROUP: &str = "temporal.simonemms.com/v1beta1";

/// With these, no workflow backs a new schedule, so its memo can change.
const CHANGEABLE_MEMOS: [&str; 2] = [
    "history.enableChasm=true",
    "history.enableCHASMSchedulerCreation=true",
];

#[tokio::test]
async fn an_encrypting_worker_passes_its_gate_and_runs_a_declared_schedule() {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    let address = stage.temporal.address().to_owned();
    let port = free_port().to_string();
    let endpoint = format!("http://127.0.0.1:{port}/{{namespace}}");
    let codec = json!({"endpoint": endpoint, "authSecretRef": {"name": "codec"}});
    stage
        .secret("codec", json!({"authorization": "Bearer s3cret"}))
        .await;
    stage.connect(json!({"hostPort": address})).await;
    let connection = json!({"spec": {"address": address, "codec": codec}});
    stage
        .apply(GROUP, "Connection", "temporal", connection)
        .await;
    let namespace = json!({"spec": {"connectionRef": {"name": "temporal"}}});
    stage.apply(GROUP, "Namespace", "default", namespace).await;
    let schedule = json!({"spec": {
        "connectionRef": {"name": "temporal"},
        "namespaceRef": {"name": "default"},
        "scheduleId": "report",
        "schedule": {"cron": ["@yearly"]},
        "action": {"workflow": {
            "type": "Check", "taskQueue": "orders", "input": ["\"private\""], "memo": {"team": "1"},
        }},
    }});
    stage
        .apply(GROUP, "Schedule", "report", schedule.clone())
        .await;

    // Nothing is sent while the codec server is down.
    let says_so = |object: &Value| object["status"].to_string().contains("codec server");
    stage.scope.wait_for("schedules", "report", says_so).await;
    let describe = "schedule describe --schedule-id=report";
    assert!(stage.temporal.try_line(describe).await.is_err());

    let server = stage.side_program("codec_worker.py", None, &[port.as_str()]);
    let _worker = stage.side_program("codec_worker.py", Some("v1"), &[]);
    let gate = json!({"workflowType": "Check", "input": "private"});
    stage
        .declare(json!({
            "workerOptions": {
                "connectionRef": {"name": "workers"},
                "temporalNamespace": "default",
                "unsafeCustomBuildID": "v1",
                "codec": codec,
            },
            "rollout": {"strategy": "AllAtOnce", "gate": gate},
            "template": {"spec": {"containers": [{"name": "worker", "image": "localhost/idle"}]}},
        }))
        .await;
    stage.becomes_current("v1").await;
    stage.scope.wait_ready("schedules", "report").await;
    let trigger = ["schedule", "trigger", "--schedule-id=report"];
    stage.temporal.cli(&trigger).await;
    let query = "TemporalScheduledById='report' AND ExecutionStatus='Completed'";
    eventually("the schedule's workflow completes", async || {
        let list = ["workflow", "list", "--query", query];
        stage.temporal.cli(&list).await.get(0).map(drop)
    })
    .await;

    // A new process decodes what is stored once, finds its marker, and encodes nothing again.
    let calls = |verb: &str| {
        server
            .logs()
            .matches(&format!("converted /default/{verb}"))
            .count()
    };
    let encoded = calls("encode");
    stage.operator.restart();
    for notes in ["first", "second"] {
        let patch = json!({"spec": {"state": {"notes": notes}}});
        let edited = stage.scope.patch("schedules", "report", patch).await;
        let generation = &edited["metadata"]["generation"];
        let is_seen = |object: &Value| object["status"]["observedGeneration"] == *generation;
        stage.scope.wait_for("schedules", "report", is_seen).await;
        stage.scope.wait_ready("schedules", "report").await;
        // One call is for the workflow's payloads, and one for the schedule's own memo.
        assert_eq!((calls("encode"), calls("decode")), (encoded, 2));
    }
    assert!(!stage.operator.logs().contains("s3cret"));

    for shows_input in [false, true] {
        let mut export = Command::new(operator_binary());
        export
            .args([
                "export",
                "--namespace=default",
                "--address",
                address.as_str(),
            ])
            .args([
                "--codec-endpoint",
                endpoint.as_str(),
                "--codec-auth=Bearer s3cret",
            ])
            .args(shows_input.then_some("--decoded-payloads"));
        let printed = run(&mut export).await;
        assert!(printed.contains("scheduleId: report"), "{printed}");
        assert_eq!(printed.contains("private"), shows_input, "{printed}");
        assert!(!printed.contains("s3cret"), "{printed}");
    }

    an_heir_deletes_the_schedule_only_with_the_codec(&stage, schedule, &codec).await;
    a_changed_memo_is_encoded_and_keeps_the_marker(&stage, &codec).await;
}

/// Returns a schedule's own memo as it is stored. Each value must be encrypted.
async fn encrypted_memo(temporal: &Temporal, id: &str) -> Memo {
    let endpoint = Endpoint::from_shared(format!("http://{}", temporal.address()));
    let client = WorkflowServiceClient::new(endpoint.unwrap().connect_lazy());
    let request = DescribeScheduleRequest {
        namespace: "default".into(),
        schedule_id: id.into(),
    };
    let described = eventually_ok("the schedule is described", async || {
        let answer = client.clone().describe_schedule(request.clone()).await;
        answer.map_err(|status| status.to_string())
    })
    .await;
    let memo = described.into_inner().memo.unwrap_or_default();
    for (key, value) in &memo.fields {
        assert_eq!(value.metadata["encoding"], b"binary/encrypted", "{key}");
    }
    memo
}

async fn an_heir_deletes_the_schedule_only_with_the_codec(
    stage: &Stage,
    schedule: Value,
    codec: &Value,
) {
    let (scope, temporal) = (&stage.scope, &stage.temporal);
    let marked = encrypted_memo(temporal, "report").await;
    assert!(marked.fields.contains_key(UID_KEY));
    stage.apply(GROUP, "Schedule", "heir", schedule).await;
    scope
        .wait_reason("schedules", "heir", "ScheduleTaken")
        .await;
    scope.delete("schedules", "report").await;
    scope.wait_gone("schedules", "report").await;
    let heir = scope.wait_ready("schedules", "heir").await;
    assert_eq!(heir["status"]["ownership"], "Created");
    assert_eq!(encrypted_memo(temporal, "report").await, marked);

    let without_codec = json!({"spec": {"address": temporal.address()}});
    stage
        .apply(GROUP, "Connection", "temporal", without_codec)
        .await;
    scope
        .wait_reason("schedules", "heir", "OwnershipUnverified")
        .await;
    scope.delete("schedules", "heir").await;
    // Only a deletion that waits gives this advice.
    scope
        .wait_message("schedules", "heir", "OwnershipUnverified", "Orphan")
        .await;
    assert_eq!(encrypted_memo(temporal, "report").await, marked);

    let with_codec = json!({"spec": {"address": temporal.address(), "codec": codec}});
    stage
        .apply(GROUP, "Connection", "temporal", with_codec)
        .await;
    scope.wait_gone("schedules", "heir").await;
    let described = temporal
        .try_line("schedule describe --schedule-id=report")
        .await;
    let error = described.unwrap_err();
    assert!(
        error.contains("not found") || error.contains("completed"),
        "{error}"
    );
}

async fn a_changed_memo_is_encoded_and_keeps_the_marker(stage: &Stage, codec: &Value) {
    let temporal = Temporal::with_config(&CHANGEABLE_MEMOS).await;
    let connection = json!({"spec": {"address": temporal.address(), "codec": codec}});
    stage.apply(GROUP, "Connection", "newer", connection).await;
    let schedule = json!({"spec": {
        "connectionRef": {"name": "newer"},
        "temporalNamespace": "default",
        "scheduleId": "noted",
        "schedule": {"cron": ["@yearly"]},
        "action": {"workflow": {"type": "Check", "taskQueue": "orders"}},
        "memo": {"team": "1", "omitted": "1"},
    }});
    stage.apply(GROUP, "Schedule", "noted", schedule).await;
    stage.scope.wait_ready("schedules", "noted").await;
    let created = encrypted_memo(&temporal, "noted").await.fields;
    let edit = async |memo: Value| {
        let patch = json!({"spec": {"memo": memo}});
        stage.scope.patch("schedules", "noted", patch).await;
        stage.scope.wait_ready("schedules", "noted").await;
        encrypted_memo(&temporal, "noted").await.fields
    };

    let changed = edit(json!({"team": "2", "omitted": null})).await;
    assert_ne!(changed["team"], created["team"]);
    for kept in [UID_KEY, "omitted"] {
        assert_eq!(changed[kept], created[kept], "{kept}");
    }

    // This leaves `memo: {}`.
    let cleared = edit(json!({"team": null})).await;
    assert_eq!(Vec::from_iter(cleared.keys()), [UID_KEY]);
    assert_eq!(cleared[UID_KEY], created[UID_KEY]);
}

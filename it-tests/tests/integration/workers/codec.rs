//! A worker whose codec refuses plain text, and a codec server with the same key.

use it_tests::harness::{free_port, operator_binary, run};
use tokio::process::Command;

use super::*;

const GROUP: &str = "temporal.simonemms.com/v1beta1";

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
    stage.apply(GROUP, "Schedule", "report", schedule).await;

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
}

//! What Flux and Argo CD make of a resource.

use it_tests::harness::{condition, documents, example, run, tool};
use serde_json::{Value, json};

/// Applies the rules that kstatus, and so Flux and `helm --wait`, has for a custom resource.
pub fn kstatus(object: &Value) -> &'static str {
    let (meta, seen) = (&object["metadata"], &object["status"]["observedGeneration"]);
    let is = |kind: &str, status: &str| condition(object, kind)["status"] == status;
    let is_unseen = !seen.is_null() && *seen != meta["generation"];
    if !meta["deletionTimestamp"].is_null() {
        "Terminating"
    } else if is_unseen || is("Reconciling", "True") {
        "InProgress"
    } else if is("Stalled", "True") {
        "Failed"
    } else if is("Ready", "False") || is("Ready", "Unknown") {
        "InProgress"
    } else {
        "Current"
    }
}

/// Runs the manual's health check on each object.
pub async fn argo_cd(objects: &[Value]) -> Vec<String> {
    let config = documents(&example("argocd", "")).remove(0);
    let checks = documents(config["data"]["resource.customizations"].as_str().unwrap()).remove(0);
    // Argo CD gives a check no string library.
    let mut program = String::from("string = nil getmetatable('').__index = nil\n");
    for object in objects {
        let (group, _) = object["apiVersion"]
            .as_str()
            .unwrap()
            .split_once('/')
            .unwrap();
        let check = checks[format!("{group}/*")]["health.lua"].as_str().unwrap();
        let metadata = json!({"generation": object["metadata"]["generation"]});
        let obj = lua(&json!({"metadata": metadata, "status": object["status"]}));
        program += &format!("obj = {obj}\nprint((function()\n{check}\nend)().status)\n");
    }
    let script = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&script, program).unwrap();
    let printed = run(tool("lua").arg(script.path())).await;
    printed.lines().map(String::from).collect()
}

fn lua(value: &Value) -> String {
    let table = |entries: Vec<String>| format!("{{{}}}", entries.join(", "));
    match value {
        Value::Null => "nil".into(),
        Value::Array(items) => table(items.iter().map(lua).collect()),
        Value::Object(fields) => {
            let entry = |(name, field): (&String, &Value)| format!("[{name:?}] = {}", lua(field));
            table(fields.iter().map(entry).collect())
        }
        // Lua reads Rust's escapes.
        Value::String(text) => format!("{text:?}"),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

/// The states that `verdicts` does not reach on real servers are here too.
#[tokio::test]
async fn argo_cd_calls_only_a_stalled_resource_degraded() {
    let status = |generation: u8, reason: &str, companion: &str, waiting_for: &str| {
        let condition = |kind: &str, holds: bool| {
            let status = if holds { "True" } else { "False" };
            json!({"type": kind, "status": status, "reason": reason, "message": "", "observedGeneration": generation})
        };
        let mut conditions = vec![condition("Ready", companion.is_empty())];
        if !companion.is_empty() {
            conditions.push(condition(companion, true));
        }
        json!({"conditions": conditions, "waitingFor": waiting_for})
    };
    let working = |reason, waiting_for| status(2, reason, "Reconciling", waiting_for);
    let cases = [
        (Value::Null, "Progressing"),
        (json!({"observedGeneration": -1}), "Progressing"),
        (status(1, "Created", "", ""), "Progressing"),
        (status(1, "InvalidSpec", "Stalled", ""), "Progressing"),
        (status(2, "Created", "", ""), "Healthy"),
        (status(2, "RolloutComplete", "", "Handback"), "Healthy"),
        (status(2, "Paused", "", ""), "Suspended"),
        (working("Paused", ""), "Suspended"),
        (working("OwnershipConflict", ""), "Progressing"),
        (working("InvalidConfiguration", ""), "Progressing"),
        (working("CreateFailed", ""), "Progressing"),
        (status(2, "CreateFailed", "Stalled", ""), "Degraded"),
        (working("TemporalStateFetchFailed", ""), "Progressing"),
        (working("WaitingForPromotion", "Pollers"), "Progressing"),
        (working("WaitingForPromotion", "Gate"), "Progressing"),
        (working("WaitingForPromotion", "Promotion"), "Suspended"),
        (working("Ramping", "Pause"), "Progressing"),
        (working("Ramping", "Handback"), "Suspended"),
        (working("Ramping", "Resume"), "Suspended"),
        (working("WaitingForPromotion", "Resume"), "Suspended"),
        (working("Ramping", "Analysis"), "Progressing"),
        (working("RampWithdrawn", "Pods"), "Progressing"),
        (status(2, "RolloutComplete", "", "Analysis"), "Healthy"),
        (
            working("TemporalStateFetchFailed", "Promotion"),
            "Progressing",
        ),
        (
            status(2, "WaitingForPromotion", "Stalled", "NewBuild"),
            "Degraded",
        ),
    ];
    for group in [domain::GROUP, domain::WORKER_GROUP] {
        let objects = cases.each_ref().map(|(status, _)| {
            json!({"apiVersion": format!("{group}/v1"), "metadata": {"generation": 2}, "status": status})
        });
        assert_eq!(argo_cd(&objects).await, cases.each_ref().map(|case| case.1));
    }
}

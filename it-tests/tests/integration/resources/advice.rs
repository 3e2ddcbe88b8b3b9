//! What a resource says is true, and what it advises works as printed.

use it_tests::harness::{Gateway, Security, commands_in, condition, repository};
use it_tests::manifests::schedule;
use tonic::Code;

use super::*;

impl World {
    async fn paste(&self, line: &str, answer: &str) -> String {
        let pasted = self.scope.paste(line, self.temporal.address(), answer);
        pasted.await.expect(line)
    }

    /// Runs the last command of a condition or an Event, which must name its Service.
    async fn run_advised(&self, said: &Value, answer: &str) {
        let message = said["message"].as_str().unwrap();
        let line = *commands_in(message).last().expect(message);
        let address = format!("--address {}", self.temporal.address());
        assert!(line.contains(&address), "{line}");
        self.paste(line, answer).await;
    }
}

#[tokio::test]
async fn only_what_a_person_must_mend_is_stalled() {
    let world = World::start(NO_RESYNC).await;
    let (scope, address) = (&world.scope, world.temporal.address());
    let tier = json!([{"name": "Tier", "type": "Keyword", "value": "\"gold\""}]);
    let until = json!([{"name": "Until", "type": "Datetime", "value": "\"9999-12-31T23:59:59Z\""}]);
    let never = json!({"cron": ["@yearly"], "endAt": "9999-12-31T23:59:59Z"});
    let nowhere = json!({"cron": ["@yearly"], "timeZone": "Mars/Olympus"});
    let secret = json!({"credentialsSecretRef": {"name": "absent"}});
    let manifests = [
        connection("https://temporal").named("url"),
        connection(address).named("keyless").with(secret),
        namespace("orders").with(json!({"name": "default"})),
        namespace("waiting").through("url"),
        attribute("orders", "WorkflowId", "Keyword"),
        attribute("orders", "Until", "Datetime"),
        schedule("orders", "invalid").with(json!({"schedule": nowhere})),
        schedule("orders", "early").with(json!({"searchAttributes": tier})),
        schedule("orders", "endless").with(json!({"schedule": never, "searchAttributes": until})),
    ];
    apply(scope, &manifests).await;
    for (kind, name, reason, stalls) in [
        ("connections", "url", "InvalidConfiguration", true),
        ("connections", "keyless", "InvalidConfiguration", false),
        ("tns", "waiting", "ConnectionNotReady", false),
        ("tsa", "workflowid", "CreateFailed", true),
        ("tsc", "invalid", "InvalidSchedule", true),
        ("tsc", "early", "CreateFailed", false),
    ] {
        let resource = scope.wait_reason(kind, name, reason).await;
        let holds = |kind| condition(&resource, kind)["status"] == "True";
        let found = (holds("Stalled"), holds("Reconciling"));
        assert_eq!(found, (stalls, !stalls), "{resource}");
    }

    apply(scope, &[schedule("orders", "invalid")]).await;
    for name in ["invalid", "endless"] {
        let ready = scope.wait_ready("tsc", name).await;
        assert_eq!(ready["status"]["conditions"].as_array().unwrap().len(), 1);
    }
    let table = scope.kubectl(&["get", "tsc", "endless"]).await;
    assert!(
        table.contains(" default ") && !table.contains("orders"),
        "{table}"
    );
}

#[tokio::test]
async fn the_commands_in_messages_and_in_the_manual_run_as_printed() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    let odd = "it's $(x); y";
    let marked = format!("theirs --data {MARKER}=gone");
    world.hand_made_namespace(&marked).await;
    let manifests = [
        namespace("theirs"),
        namespace("orders"),
        attribute("orders", odd, "Keyword").named("odd"),
    ];
    apply(scope, &manifests).await;
    let conflict = scope
        .wait_reason("tns", "theirs", "OwnershipConflict")
        .await;
    world.run_advised(condition(&conflict, "Ready"), "").await;
    set_spec(scope, "tns", "theirs", json!({"retention": "2d"})).await;
    assert_eq!(ownership(scope, "tns", "theirs").await, "Adopted");

    scope.wait_ready("tsa", "odd").await;
    let start = "workflow start -n orders --type Order --task-queue nobody";
    world.temporal.try_line(start).await.unwrap();
    eventually("the workflow is counted", async || {
        let count = world.temporal.try_line("workflow count -n orders").await;
        (count.ok()?["count"] == "1").then_some(())
    })
    .await;
    remove(scope, "tsa", "odd").await;
    let left = scope.wait_event("odd", "LeftInPlace", "run `").await;
    assert_eq!(world.attributes("orders").await, [odd]);
    world.run_advised(&left, "y").await;
    assert!(world.attributes("orders").await.is_empty());

    let data = json!({"data": {"a\nERROR forged": "1"}});
    set_spec(scope, "tns", "orders", data).await;
    eventually("the key is logged on one line", async || {
        let logs = world.operator.logs();
        logs.contains(r"data.a\nERROR forged").then_some(())
    })
    .await;

    remove(scope, "tns", "orders").await;
    let left = scope.wait_event("orders", "LeftInPlace", "run `").await;
    apply(scope, &[namespace("orders")]).await;
    scope.wait_ready("tns", "orders").await;
    let mut ran = 0;
    for page in ["troubleshooting", "operations", "ownership"] {
        let text = std::fs::read_to_string(repository().join(format!("docs/{page}.md"))).unwrap();
        for line in text.lines().filter(|line| line.contains("orders")) {
            let line = match line.split_once(' ') {
                Some(("kubectl", rest)) if rest.contains("tns") => {
                    format!("kubectl --namespace {} {rest}", scope.name())
                }
                Some(("temporal", rest)) if rest.starts_with("operator") => line.to_owned(),
                _ => continue,
            };
            world.paste(&line, "").await;
            ran += 1;
        }
    }
    assert!(ran >= 8, "only {ran} commands were found");

    remove(scope, "tns", "orders").await;
    world.run_advised(&left, "orders").await;
    eventually("the namespace has gone", async || {
        world.namespace("orders").await.is_none().then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_attribute_whose_namespace_has_just_gone_goes_without_a_warning() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    let gateway = Gateway::start(world.temporal.address(), Security::Plain).await;
    let manifests = [
        connection(gateway.address()).named("gateway"),
        namespace("orders").with(json!({"deletionPolicy": "Purge"})),
        attribute("orders", "Tier", "Keyword").through("gateway"),
    ];
    apply(scope, &manifests).await;
    scope.wait_ready("tsa", "tier").await;
    remove(scope, "tns", "orders").await;
    // Temporal answers so for two seconds, which is too short to be sure of meeting.
    let said = "Unable to get namespace orders info with error: Namespace orders is not found.";
    gateway.fail("ListSearchAttributes", Code::Unavailable, said);
    remove(scope, "tsa", "tier").await;
    scope.wait_event("tier", "Deleted", "").await;
    let events = scope.events().await;
    let is_normal = |event: &Value| event["type"] == "Normal";
    assert!(events.iter().all(is_normal), "{events:?}");
}

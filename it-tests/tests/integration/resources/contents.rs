//! `Delete` removes only what holds nothing, and `Purge` whatever we created.

use it_tests::harness::{Gateway, Security, condition, eventually_ok};
use it_tests::manifests::schedule;
use tonic::Code;

use super::*;
use crate::commands::command;

const COUNT: &str = "CountWorkflowExecutions";

impl World {
    /// Runs a command of Temporal's CLI, until the namespace and its attributes are known to it.
    async fn run(&self, line: &str) -> Value {
        eventually_ok(line, async || self.temporal.try_line(line).await).await
    }

    /// Starts a workflow that no worker picks up, and waits until visibility shows it.
    async fn start_workflow(&self, namespace: &str, flags: &str) {
        let start = format!("workflow start -n {namespace} -w first --type T -t q {flags}");
        self.run(start.trim_end()).await;
        self.wait_counted(namespace, "Running").await;
    }

    async fn close_workflow(&self, namespace: &str) {
        self.run(&format!("workflow terminate -n {namespace} -w first"))
            .await;
        self.wait_counted(namespace, "Terminated").await;
    }

    async fn wait_counted(&self, namespace: &str, status: &str) {
        let count = format!("workflow count -n {namespace} -q ExecutionStatus='{status}'");
        eventually(&count, async || {
            (self.run(&count).await["count"] == "1").then_some(())
        })
        .await;
    }

    async fn create(&self, resource: &str, manifests: &[Manifest]) {
        apply(&self.scope, manifests).await;
        for manifest in manifests {
            let made = ownership(&self.scope, resource, manifest.name()).await;
            assert_eq!(made, "Created");
        }
    }

    /// Waits until the resource has gone with a Warning that holds `text`, and gives that.
    async fn left(&self, resource: &str, name: &str, text: &str) -> String {
        self.scope.wait_gone(resource, name).await;
        let event = self.scope.wait_event(name, "LeftInPlace", text).await;
        assert_eq!(event["type"], "Warning");
        event["message"].as_str().unwrap().to_owned()
    }

    /// Runs the command that a Warning gives.
    async fn follow(&self, warning: &str) {
        let command = warning.split('`').nth(1).unwrap();
        let own_address = format!(" --address {}", self.temporal.address());
        let words = command.strip_prefix("temporal ").unwrap();
        let words = words.strip_suffix(&own_address).unwrap();
        self.run(&format!("{words} --yes")).await;
    }

    /// Leads the Connection through a gateway, which counts calls and can fail them.
    async fn gateway(&self) -> Gateway {
        let gateway = Gateway::start(self.temporal.address(), Security::Plain).await;
        apply(&self.scope, &[connection(gateway.address())]).await;
        self.scope.wait_ready("connections", "temporal").await;
        gateway
    }
}

fn purging(manifest: Manifest) -> Manifest {
    manifest.with(json!({"deletionPolicy": "Purge"}))
}

#[tokio::test]
async fn a_namespace_that_holds_anything_stays_and_a_revert_adopts_it() {
    let temporal = Temporal::with_config(&["activity.enableStandalone=true"]);
    let world = World::around(temporal, NO_RESYNC).await;
    let scope = &world.scope;
    let names = ["open", "closed", "scheduled", "active", "empty"];
    world.create("tns", &names.map(namespace)).await;
    world.create("tns", &[purging(namespace("preview"))]).await;
    for name in ["open", "closed", "preview"] {
        world.start_workflow(name, "").await;
    }
    world.close_workflow("closed").await;
    world
        .run("schedule create -n scheduled -s theirs --cron @yearly --type T -t q")
        .await;
    world
        .run("activity start -n active --activity-id a --type T -t q --start-to-close-timeout 1h")
        .await;
    let before = world.namespace("open").await.unwrap();

    scope
        .kubectl(&["delete", "tns", "--all", "--wait=false"])
        .await;
    world.left("tns", "open", "1 workflow").await;
    world.left("tns", "scheduled", "1 schedule").await;
    world.left("tns", "active", "1 standalone activity").await;
    let warning = world.left("tns", "closed", "1 workflow").await;
    for name in ["open", "closed", "scheduled", "active"] {
        let held = world.namespace(name).await.unwrap();
        assert_eq!(held["namespaceInfo"]["data"][MARKER], "", "{name}");
    }
    for name in ["empty", "preview"] {
        scope.wait_gone("tns", name).await;
        assert_eq!(world.namespace(name).await, None);
    }
    world.follow(&warning).await;
    assert_eq!(world.namespace("closed").await, None);

    apply(scope, &[namespace("open")]).await;
    assert_eq!(ownership(scope, "tns", "open").await, "Adopted");
    let after = world.namespace("open").await.unwrap();
    assert_eq!(after["namespaceInfo"]["id"], before["namespaceInfo"]["id"]);
    world.run("workflow describe -n open -w first").await;
}

#[tokio::test]
async fn empty_takes_two_reads_and_a_read_that_fails_is_no_answer() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let args = [NO_RESYNC, "--between-empty-reads=5s"];
    let operator = Operator::start(&[&scope], &args).await;
    let world = World {
        scope,
        temporal,
        operator,
    };
    let (scope, gateway) = (&world.scope, world.gateway().await);
    let names = ["flaky", "late", "denied", "old-server"];
    world.create("tns", &names.map(namespace)).await;

    gateway.fail(COUNT, Code::Unavailable, "visibility is down");
    scope.delete("tns", "flaky").await;
    scope
        .wait_message("tns", "flaky", "DescribeFailed", "visibility is down")
        .await;
    gateway.wait_calls(COUNT, 1).await;
    gateway.heal(COUNT);
    scope.wait_gone("tns", "flaky").await;
    assert_eq!(world.namespace("flaky").await, None);
    // It is asked only after the count of workflows has been answered.
    let reads = gateway.arrivals("CountSchedules");
    let apart = reads[reads.len() - 1].duration_since(reads[0]);
    assert!(apart.as_secs() >= 5, "{apart:?}");

    // The operator is stopped, so that a busy machine cannot make the workflow miss the second read.
    let mut world = world;
    world.scope.delete("tns", "late").await;
    gateway.wait_calls("CountSchedules", 1).await;
    world.operator.process().signal("STOP");
    world.start_workflow("late", "").await;
    world.operator.process().signal("CONT");
    world.left("tns", "late", "1 workflow").await;

    for (name, method, code, text) in [
        ("denied", COUNT, Code::PermissionDenied, "perhaps workflows"),
        (
            "old-server",
            "CountActivityExecutions",
            Code::Unimplemented,
            "perhaps standalone activities",
        ),
    ] {
        gateway.fail(method, code, "no");
        world.scope.delete("tns", name).await;
        world.left("tns", name, text).await;
        gateway.heal(method);
    }
    assert_eq!(gateway.calls("DeleteNamespace"), 1);
}

#[tokio::test]
async fn a_namespace_that_had_to_stay_is_not_deleted_once_it_looks_empty() {
    let mut world = World::start(NO_RESYNC).await;
    let (scope, gateway) = (world.scope.clone(), world.gateway().await);
    let names = ["monthly", "locked"];
    world.create("tns", &names.map(namespace)).await;
    for name in names {
        world.start_workflow(name, "").await;
    }

    gateway.fail("UpdateNamespace", Code::PermissionDenied, "no");
    scope.delete("tns", "locked").await;
    world.left("tns", "locked", "owner marker stays").await;

    gateway.fail("UpdateNamespace", Code::Internal, "the database is down");
    scope.delete("tns", "monthly").await;
    scope
        .wait_message("tns", "monthly", "UpdateFailed", "1 workflow")
        .await;
    world.operator.kill();
    world.run("workflow delete -n monthly -w first").await;
    eventually("the workflow has gone", async || {
        let counted = world.run("workflow count -n monthly").await;
        (counted["count"] != "1").then_some(())
    })
    .await;
    gateway.heal("UpdateNamespace");
    world.operator.restart();
    world.left("tns", "monthly", "1 workflow").await;
    assert_eq!(gateway.calls("DeleteNamespace"), 0);
}

#[tokio::test]
async fn a_namespace_waits_for_departing_children_unless_it_holds_a_workflow() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    world.create("tns", &["idle", "busy"].map(namespace)).await;
    let schedules = ["idle", "busy"].map(|name| schedule(name, name));
    world.create("tsc", &schedules).await;
    world.start_workflow("busy", "").await;
    for name in ["idle", "busy"] {
        scope.set_paused("tsc", name, true).await;
        scope.delete("tsc", name).await;
        scope.delete("tns", name).await;
    }
    world.left("tns", "busy", "1 workflow, 1 schedule").await;
    let child = format!("Schedule {}/idle", scope.name());
    scope
        .wait_message("tns", "idle", "WaitingForDependants", &child)
        .await;

    scope.set_paused("tsc", "idle", false).await;
    scope.wait_gone("tns", "idle").await;
    assert_eq!(world.namespace("idle").await, None);
}

#[tokio::test]
async fn an_attribute_stays_while_a_workflow_has_it_or_is_open() {
    let temporal = Temporal::with_config(&["frontend.WorkflowPauseEnabled=true"]);
    let world = World::around(temporal, NO_RESYNC).await;
    let scope = &world.scope;
    world.create("tns", &[namespace("orders")]).await;
    let keyword = |name| attribute("orders", name, "Keyword");
    // The last is a word of SQL's, which a query can name only in quotes.
    let names = ["Set-1", "Running", "Paused", "Unused", "Order"];
    world.create("tsa", &names.map(keyword)).await;
    world.create("tsa", &[purging(keyword("Purged"))]).await;
    let values = r#"--search-attribute Set-1="a" --search-attribute Purged="b""#;
    world.start_workflow("orders", values).await;

    scope.delete("tsa", "running").await;
    world.left("tsa", "running", "1 open workflow").await;
    world
        .run("workflow pause -n orders -w first --reason test")
        .await;
    world.wait_counted("orders", "Paused").await;
    scope.delete("tsa", "paused").await;
    world.left("tsa", "paused", "1 open workflow").await;

    world.close_workflow("orders").await;
    scope.kubectl(&["delete", "tsa", "--all"]).await;
    let warning = world.left("tsa", "set-1", "1 workflow with a value").await;
    assert_eq!(
        world.attributes("orders").await,
        ["Paused", "Running", "Set-1"]
    );

    apply(scope, &[keyword("Set-1")]).await;
    assert_eq!(ownership(scope, "tsa", "set-1").await, "Adopted");
    let found = world.run("workflow count -n orders -q `Set-1`='a'").await;
    assert_eq!(found["count"], "1");
    remove(scope, "tsa", "set-1").await;
    world.follow(&warning).await;
    assert_eq!(world.attributes("orders").await, ["Paused", "Running"]);
}

#[tokio::test]
async fn an_attribute_waits_for_our_schedules_and_stays_for_a_strangers() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    world.create("tns", &[namespace("orders")]).await;
    let keyword = |name| attribute("orders", name, "Keyword");
    let attributes = [
        keyword("Edited"),
        purging(keyword("Together")),
        keyword("Theirs"),
        keyword("Own"),
    ];
    world.create("tsa", &attributes).await;
    let using = |id, names: &[&str]| {
        let value = |name| json!({"name": name, "type": "Keyword", "value": "\"x\""});
        let values = Vec::from_iter(names.iter().map(value));
        let workflow = json!({"type": "Report", "taskQueue": "q", "searchAttributes": values});
        schedule("orders", id).with(json!({"action": {"workflow": workflow}}))
    };
    let schedules = [using("edited", &["Edited"]), using("both", &["Together"])];
    world.create("tsc", &schedules).await;
    let by_hand = "schedule create -n orders -s by-hand --cron @yearly --type T -t q \
                   --search-attribute Theirs=\"x\" --schedule-search-attribute Own=\"x\"";
    world.run(by_hand).await;

    let base = tempfile::NamedTempFile::new().unwrap();
    let unchanged = stream(&[connection(world.temporal.address()), namespace("orders")]);
    let before = unchanged.clone() + &stream(&attributes) + &stream(&schedules);
    std::fs::write(base.path(), before).unwrap();
    let words = format!(
        "plan -f - -o json --cluster --kube-namespace {} --base {}",
        scope.name(),
        base.path().display()
    );
    let env = [("KUBECONFIG", scope.cluster().kubeconfig().to_str().unwrap())];
    for (after, fate) in [
        (stream(&schedules), "refused WaitingForDependants"),
        (stream(&[using("edited", &[])]), "delete"),
    ] {
        let input = unchanged.clone() + &after;
        let expected = format!("edited {fate}, own leave, theirs leave, together {fate}");
        // Temporal's list of schedules trails their creation.
        eventually_ok("the plan foretells what follows", async || {
            let said = command(&words, &env, &input).await.actions().join(", ");
            if said.contains(&expected) {
                Ok(())
            } else {
                Err(said)
            }
        })
        .await;
    }

    scope
        .kubectl(&["delete", "tsa", "--all", "--wait=false"])
        .await;
    for name in ["theirs", "own"] {
        world.left("tsa", name, "by-hand").await;
    }
    for (name, user) in [("edited", "/edited"), ("together", "/both")] {
        scope
            .wait_message("tsa", name, "WaitingForDependants", user)
            .await;
    }
    apply(scope, &[using("edited", &[])]).await;
    remove(scope, "tsc", "both").await;
    for name in ["edited", "together"] {
        scope.wait_gone("tsa", name).await;
    }
    assert_eq!(world.attributes("orders").await, ["Own", "Theirs"]);
    for id in ["edited", "by-hand"] {
        let describe = format!("schedule describe -n orders -s {id}");
        world.temporal.try_line(&describe).await.unwrap();
    }
}

#[tokio::test]
async fn where_events_are_refused_the_status_and_the_log_say_what_stayed() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    world.create("tns", &[namespace("orders")]).await;
    world
        .create("tsa", &[attribute("orders", "Tier", "Int")])
        .await;
    let spare = connection(world.temporal.address()).named("spare");
    apply(scope, &[spare]).await;
    world
        .create("tns", &[namespace("stranded").through("spare")])
        .await;
    world.start_workflow("orders", "").await;
    let finalizers = |names: Value| json!({"metadata": {"finalizers": names}});
    scope.delete("connections", "spare").await;
    scope
        .patch("connections", "spare", finalizers(Value::Null))
        .await;
    // Someone else's finalizer keeps each resource, so that its last status can be read.
    let kept = [("tns", "orders"), ("tsa", "tier")];
    for (resource, name) in kept {
        let ours = &scope.get(resource, name).await.unwrap()["metadata"]["finalizers"][0];
        let both = finalizers(json!([ours, "example.com/keep"]));
        scope.patch(resource, name, both).await;
    }

    scope.delete("ns", scope.name()).await;
    for (resource, name) in kept {
        let released = |object: &Value| object["metadata"]["finalizers"][0] == "example.com/keep";
        let object = scope.wait_for(resource, name, released).await;
        let ready = condition(&object, "Ready");
        assert_eq!(ready["reason"], "LeftInPlace");
        assert_eq!(ready["message"], object["status"]["leftInPlace"]);
        let command = ready["message"]
            .as_str()
            .unwrap()
            .split('`')
            .nth(1)
            .unwrap();
        eventually("the log has the command", async || {
            world.operator.logs().contains(command).then_some(())
        })
        .await;
        scope.patch(resource, name, finalizers(Value::Null)).await;
    }
    let advice = "nothing can be created. To let the resource go";
    scope
        .wait_message("tns", "stranded", "ConnectionNotFound", advice)
        .await;
    assert!(world.operator.logs().contains(advice));
    let orphan = json!({"deletionPolicy": "Orphan"});
    set_spec(scope, "tns", "stranded", orphan).await;
    scope.wait_gone("ns", scope.name()).await;
    assert_eq!(world.attributes("orders").await, ["Tier"]);
}

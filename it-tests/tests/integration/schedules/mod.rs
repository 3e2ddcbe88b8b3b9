//! Schedule, checked through Temporal's own CLI and a real worker.

mod contract;
mod generate;
mod lost_attribute;
mod meaning;
mod new_attribute;
mod overwriting;
mod raw;
mod restore;

use it_tests::harness::{
    Gateway, Operator, Process, Scope, Security, Temporal, condition, eventually, eventually_ok,
    repository, tool,
};
use it_tests::manifests::{Manifest, attribute, connection, namespace, schedule, stream};
use serde_json::{Value, json};

use crate::commands::{Outcome, command};

/// The operator reaches Temporal through a gateway, which counts its calls.
struct World {
    scope: Scope,
    temporal: Temporal,
    gateway: Gateway,
    operator: Operator,
}

impl World {
    async fn start(resync: &str) -> Self {
        let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
        let gateway = Gateway::start(temporal.address(), Security::Plain).await;
        let operator = Operator::start(&[&scope], &[resync]).await;
        scope
            .apply(&stream(&[
                connection(gateway.address()),
                namespace("default"),
            ]))
            .await;
        Self {
            scope,
            temporal,
            gateway,
            operator,
        }
    }

    async fn apply(&self, manifest: &Manifest) {
        self.scope.apply(&manifest.0.to_string()).await;
    }

    async fn cli(&self, words: &str) -> Value {
        self.temporal.try_line(words).await.expect(words)
    }

    /// Waits until what `temporal schedule describe` prints has this value.
    async fn wait_described(&self, id: &str, pointer: &str, expected: Value) -> Value {
        eventually_ok(&format!("{id} has {expected} at {pointer}"), async || {
            let described = self
                .temporal
                .try_cli(&["schedule", "describe", "-s", id])
                .await?;
            let found = described.pointer(pointer) == Some(&expected);
            if found {
                Ok(described)
            } else {
                Err(described.to_string())
            }
        })
        .await
    }

    async fn exists(&self, id: &str) -> bool {
        let described = self
            .temporal
            .try_cli(&["schedule", "describe", "-s", id])
            .await;
        described
            .inspect_err(|error| {
                assert!(
                    error.contains("not found") || error.contains("completed"),
                    "{error}"
                )
            })
            .is_ok()
    }

    async fn message(&self, name: &str, reason: &str) -> String {
        let resource = self.scope.wait_reason("tsc", name, reason).await;
        condition(&resource, "Ready")["message"].to_string()
    }

    /// Plans with no cluster, and prints JSON.
    async fn plan(&self, manifests: &[Manifest]) -> Outcome {
        let input = stream(&[connection(self.gateway.address())]) + &stream(manifests);
        command("plan -f - -o json", &[], &input).await
    }

    /// Exports until this many schedules are printed, as Temporal's list trails a create.
    async fn export(&self, schedules: usize) -> Outcome {
        let words = format!("export --address {}", self.gateway.address());
        eventually_ok("the schedules are exported", async || {
            let export = command(&words, &[], "").await;
            if export.status == 0 && export.stdout.matches("scheduleId:").count() == schedules {
                Ok(export)
            } else {
                Err(format!("{export:?}"))
            }
        })
        .await
    }

    async fn resyncs(&self, reads: u64) {
        self.gateway.wait_calls("DescribeSchedule", reads).await;
    }
}

#[tokio::test]
async fn a_schedule_runs_a_real_workflow_and_then_costs_no_write() {
    let world = World::start("--resync-period=1s").await;
    let script = repository().join("it-tests/tests/integration/schedules/echo_worker.py");
    let _worker = Process::spawn(
        "the worker",
        tool("python")
            .arg(script)
            .args([world.temporal.address(), "default"]),
    );
    let workflow = json!({
        "type": "Echo", "taskQueue": "queue", "memo": {"team": "\"billing\""},
        "input": [r#"{"id": 9007199254740993}"#, r#""<é>""#, "null"],
    });
    let often =
        json!({"schedule": {"cron": ["*/2 * * * * * *"]}, "action": {"workflow": workflow}});
    world.apply(&schedule("default", "often").with(often)).await;
    let yearly = json!({"schedule": {"calendars": [{"hour": [{"start": 9}], "year": [{"start": 2099}]}], "timeZone": "Asia/Tokyo"}});
    world
        .apply(&schedule("default", "far-off").with(yearly))
        .await;

    world.scope.wait_ready("tsc", "often").await;
    let run = eventually("a run", async || {
        let described = world.cli("schedule describe -s often").await;
        described["info"]["recentActions"][0]["startWorkflowResult"]["workflowId"]
            .as_str()
            .map(str::to_owned)
    })
    .await;
    assert!(run.starts_with("often-20"), "{run}");
    let result = world.cli(&format!("workflow result -w {run}")).await;
    assert_eq!(
        result["result"],
        json!(["{'id': 9007199254740993}", "<é>", null, "billing"])
    );

    for (name, next_run) in [("often", "within 15m"), ("far-off", "2099-01-01T00:00:00Z")] {
        let status = &world.scope.wait_reason("tsc", name, "Reconciled").await["status"];
        assert_eq!(
            (&status["nextRun"], &status["paused"], &status["ownership"]),
            (&json!(next_run), &json!(false), &json!("Created"))
        );
    }
    world
        .scope
        .wait_reason("tns", "default", "Reconciled")
        .await;
    world.resyncs(2).await;
    let writes = world.operator.writes().len();
    world.resyncs(10).await;
    assert_eq!(
        (
            world.operator.writes().len(),
            world.gateway.calls("UpdateSchedule")
        ),
        (writes, 0)
    );

    world
        .cli("schedule update -s far-off --interval 1h --type Other --task-queue elsewhere")
        .await;
    let repaired = world
        .wait_described(
            "far-off",
            "/schedule/spec/timezoneName",
            json!("Asia/Tokyo"),
        )
        .await;
    assert_eq!(
        repaired["schedule"]["action"]["startWorkflow"]["taskQueue"]["name"],
        "queue"
    );
    assert_eq!(repaired["schedule"]["spec"]["interval"], Value::Null);

    world.scope.delete("tsc", "far-off").await;
    world.scope.wait_gone("tsc", "far-off").await;
    assert!(!world.exists("far-off").await);
}

#[tokio::test]
async fn what_is_not_declared_survives_and_what_is_not_ours_is_never_deleted() {
    let mut world = World::start("--resync-period=1s").await;
    world.cli("schedule create -s old --cron @yearly --type Report --task-queue queue --workflow-id old --task-timeout 0s --remaining-actions 3 --catchup-window 1h --schedule-memo team=1 --headers trace=1").await;
    let old = schedule("default", "old");
    world.apply(&old).await;
    assert_eq!(
        world.scope.wait_ready("tsc", "old").await["status"]["ownership"],
        "Adopted"
    );
    world
        .cli("schedule toggle -s old --pause --reason incident")
        .await;
    let paused = world
        .scope
        .wait_for("tsc", "old", |old| old["status"]["paused"] == true)
        .await;
    assert_eq!(paused["status"]["nextRun"], Value::Null);
    assert_eq!(
        world.gateway.calls("UpdateSchedule"),
        0,
        "adopting an equal schedule writes nothing"
    );

    let before = world.cli("schedule describe -s old").await;
    world
        .apply(
            &old.clone()
                .with(json!({"policies": {"overlap": "AllowAll"}})),
        )
        .await;
    let after = world
        .wait_described(
            "old",
            "/schedule/policies/overlapPolicy",
            json!("SCHEDULE_OVERLAP_POLICY_ALLOW_ALL"),
        )
        .await;
    assert_eq!(
        after["schedule"]["state"],
        json!({"notes": "incident", "paused": true, "limitedActions": true, "remainingActions": "3"})
    );
    for kept in [
        "/schedule/policies/catchupWindow",
        "/schedule/action/startWorkflow/header",
        "/memo",
    ] {
        assert_eq!(
            after.pointer(kept).expect(kept),
            before.pointer(kept).expect(kept)
        );
    }

    world
        .apply(&old.clone().with(json!({"memo": {"team": "2"}})))
        .await;
    assert!(
        world
            .message("old", "MemoImmutable")
            .await
            .contains("memo.team")
    );
    world
        .apply(&old.with(json!({"state": {"paused": false}})))
        .await;
    world
        .scope
        .wait_for("tsc", "old", |old| old["status"]["nextRun"].is_string())
        .await;
    world.scope.delete("tsc", "old").await;
    world.scope.wait_gone("tsc", "old").await;
    assert!(world.exists("old").await, "it was adopted");

    world.apply(&schedule("default", "swapped")).await;
    world.scope.wait_ready("tsc", "swapped").await;
    world.operator.kill();
    world.cli("schedule delete -s swapped").await;
    world
        .cli("schedule create -s swapped --cron @daily --type Theirs --task-queue queue")
        .await;
    world.scope.delete("tsc", "swapped").await;
    world.operator.restart();
    world.message("swapped", "OwnershipUnverified").await;
    assert!(world.exists("swapped").await, "it has no marker");
}

#[tokio::test]
async fn each_refusal_has_its_reason_and_a_new_attribute_ends_one() {
    let world = World::start("--resync-period=1h").await;
    let timing = |timing| schedule("default", "bad").with(json!({"schedule": timing}));
    world.apply(&timing(json!({"cron": ["0 25 * * *"]}))).await;
    assert!(
        world
            .message("bad", "InvalidSchedule")
            .await
            .contains("spec.schedule.cron[0]")
    );
    world
        .apply(&timing(
            json!({"cron": ["@daily"], "timeZone": "Europe/Londn"}),
        ))
        .await;
    assert!(
        world
            .message("bad", "InvalidSchedule")
            .await
            .contains("not an IANA time zone")
    );

    let tagged = |name: &str| {
        let attributes = json!([{"name": name, "type": "Keyword", "value": "\"gold\""}]);
        schedule("default", "tagged").with(json!({"searchAttributes": attributes}))
    };
    for (name, failure) in [("Tier", "CreateFailed"), ("Region", "UpdateFailed")] {
        world.apply(&tagged(name)).await;
        assert!(world.message("tagged", failure).await.contains(name));
        world.apply(&attribute("default", name, "Keyword")).await;
        world.scope.wait_ready("tsc", "tagged").await;
    }

    let closed = Temporal::with_config(&["frontend.enableSchedules=false"]).await;
    world
        .apply(&connection(closed.address()).named("closed"))
        .await;
    world
        .apply(&schedule("default", "off").through("closed"))
        .await;
    assert!(
        world
            .message("off", "SchedulesNotAllowed")
            .await
            .contains("frontend.enableSchedules")
    );
}

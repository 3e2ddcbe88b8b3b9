//! Schedules that vanish. A deletion stands in for Temporal's own, which comes after seven days.

use domain::connection::ACCEPT_ADDRESS;
use it_tests::harness::{commands_in, documents, is_ready};
use proto::common::v1::{Header, RetryPolicy};
use proto::schedule::v1::ScheduleState;
use proto::workflow::v1::NewWorkflowExecutionInfo;

use super::raw::{payload, workflow_of};
use super::*;

impl World {
    /// Makes the status what the release stored: it had no record, and never said `finished`.
    async fn vanish_under_the_release(&mut self, ids: &[&str]) {
        self.operator.kill();
        for id in ids {
            let older = json!({"restore": null, "finished": null, "conditions": null});
            self.scope.patch_status("tsc", id, older).await;
            self.cli(&format!("schedule delete -s {id}")).await;
        }
        self.operator.restart();
    }
}

#[tokio::test]
async fn a_finished_schedule_is_never_made_again() {
    let mut world = World::start("--resync-period=1s").await;
    let once = "--interval 2s --remaining-actions 1 --type Report --task-queue queue";
    for id in ["once", "older"] {
        world.cli(&format!("schedule create -s {id} {once}")).await;
    }
    world.cli("schedule create -s later --cron @yearly --remaining-actions 1 --type Report --task-queue queue").await;
    for id in ["once", "older"] {
        world
            .wait_described(id, "/info/actionCount", json!("1"))
            .await;
    }
    let exported = world.export(3).await.stdout;
    let mut manifests = documents(&exported).split_off(2);
    for manifest in &mut manifests {
        manifest["metadata"]["name"] = manifest["spec"]["scheduleId"].clone();
    }
    let [later, mut older, once]: [Value; 3] = manifests.try_into().unwrap();
    older["metadata"]["annotations"] = json!({});
    let ended = json!({"schedule": {"cron": ["@every 2s"], "endAt": "2020-01-01T00:00:00Z"}});
    let ended = schedule("default", "ended").with(ended);
    let all = stream(&[Manifest(once.clone()), Manifest(older.clone()), ended]);
    world.scope.apply(&all).await;
    for (id, why) in [
        ("once", "RunLimit"),
        ("older", "RunLimit"),
        ("ended", "EndAt"),
    ] {
        let finished = world.scope.wait_reason("tsc", id, "Finished").await;
        assert!(
            is_ready(&finished) && finished["status"]["finished"] == why,
            "{finished}"
        );
    }

    world.cli("schedule delete -s once").await;
    world.vanish_under_the_release(&["older"]).await;
    world.scope.wait_reason("tsc", "older", "Finished").await;
    world.resyncs(9).await;
    world.scope.wait_reason("tsc", "once", "Finished").await;
    let plan = world.plan(&[Manifest(once.clone())]).await.expect(0);
    assert!(plan.stdout.contains("no run left"), "{plan:?}");

    // Only the status knows of this one's limit, and a rename hands that over.
    world.apply(&Manifest(older).named("renamed")).await;
    world.scope.delete("tsc", "older").await;
    world.scope.wait_reason("tsc", "renamed", "Finished").await;

    // A cluster that is rebuilt from Git has no status.
    world.scope.delete("tsc", "once").await;
    world.scope.wait_gone("tsc", "once").await;
    world.apply(&Manifest(once)).await;
    world.scope.wait_reason("tsc", "once", "Finished").await;
    assert_eq!(world.gateway.calls("CreateSchedule"), 0);

    world.cli("schedule delete -s later").await;
    world.apply(&Manifest(later)).await;
    world
        .scope
        .wait_reason("tsc", "later", "RestoredPaused")
        .await;
    let state = world.describe_raw("later").await.state.unwrap();
    assert!(
        state.paused && state.limited_actions && state.remaining_actions == 1,
        "{state:?}"
    );
}

#[tokio::test]
async fn a_vanished_schedule_comes_back_as_it_was_or_else_paused() {
    let mut world = World::start("--resync-period=1s").await;
    let limited = |paused| ScheduleState {
        paused,
        notes: "incident".into(),
        limited_actions: true,
        remaining_actions: 3,
    };
    let retried = NewWorkflowExecutionInfo {
        retry_policy: Some(RetryPolicy {
            maximum_attempts: 4,
            non_retryable_error_types: vec!["Fatal".into()],
            ..Default::default()
        }),
        ..Default::default()
    };
    for (id, paused) in [("paused", true), ("running", false)] {
        world.create_raw(id, limited(paused), retried.clone()).await;
        let before = world.describe_raw(id).await;
        world.apply(&schedule("default", id)).await;
        world.scope.wait_ready("tsc", id).await;
        world.cli(&format!("schedule delete -s {id}")).await;
        assert_eq!(world.describe_raw(id).await, before);
    }

    let traced = NewWorkflowExecutionInfo {
        header: Some(Header {
            fields: [("token".into(), payload("json/plain", r#""private""#))].into(),
        }),
        ..retried.clone()
    };
    world.create_raw("traced", limited(false), traced).await;
    let running = schedule("default", "traced").with(json!({"state": {"paused": false}}));
    world.apply(&running).await;
    let status = &world.scope.wait_ready("tsc", "traced").await["status"];
    assert_eq!(status["restore"]["unsaved"], json!(["headers"]));
    world.cli("schedule delete -s traced").await;
    let event = world
        .scope
        .wait_event("traced", "RestoredPaused", "headers")
        .await;
    assert_eq!(event["type"], "Warning");
    let edit = json!({"policies": {"overlap": "AllowAll"}});
    world.apply(&running.with(edit)).await;
    assert!(!is_ready(
        &world
            .scope
            .wait_reason("tsc", "traced", "RestoredPaused")
            .await
    ));
    let restored = world.describe_raw("traced").await;
    assert_eq!(workflow_of(&restored).retry_policy, retried.retry_policy);
    assert!(
        restored.state.unwrap().paused,
        "state.paused: false does not lift it"
    );
    let resume = commands_in(event["message"].as_str().unwrap())[0];
    let pasted = world.scope.paste(resume, world.temporal.address(), "");
    pasted.await.unwrap();
    world.scope.wait_reason("tsc", "traced", "Reconciled").await;

    world.vanish_under_the_release(&["running"]).await;
    world
        .scope
        .wait_event("running", "RestoredPaused", "not recorded")
        .await;
    assert!(world.describe_raw("running").await.state.unwrap().paused);
    world
        .apply(&schedule("default", "running").with(json!({"state": {"paused": false}})))
        .await;
    world
        .scope
        .wait_reason("tsc", "running", "Reconciled")
        .await;
    assert!(!world.describe_raw("running").await.state.unwrap().paused);
}

#[tokio::test]
async fn a_move_to_another_service_starts_nothing_that_had_stopped() {
    let (world, other) = tokio::join!(World::start("--resync-period=1s"), Temporal::start());
    for (id, paused, remaining_actions) in [("paused", true, 3), ("spent", false, 0)] {
        let state = ScheduleState {
            paused,
            remaining_actions,
            limited_actions: true,
            ..Default::default()
        };
        world.create_raw(id, state, Default::default()).await;
        world.apply(&schedule("default", id)).await;
        world.scope.wait_ready("tsc", id).await;
    }

    let mut moved = connection(other.address());
    moved.0["metadata"]["annotations"] = json!({ACCEPT_ADDRESS: other.address()});
    world.apply(&moved).await;
    let describe = async || other.try_line("schedule describe -s paused").await;
    let state = &eventually_ok("it is made there", describe).await["schedule"]["state"];
    assert_eq!(
        (&state["paused"], &state["remainingActions"]),
        (&json!(true), &json!("3"))
    );
    let spent = eventually("the other has moved", async || {
        let spent = world.scope.get("tsc", "spent").await?;
        spent["status"]["ownership"].is_null().then_some(spent)
    })
    .await;
    assert_eq!(condition(&spent, "Ready")["reason"], "Finished");
    let absent = other.try_line("schedule describe -s spent").await;
    assert!(absent.unwrap_err().contains("not found"));
}

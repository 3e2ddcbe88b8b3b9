//! Our reading of a spec, against what the real server makes of it.
//!
//! `TEST_SCHEDULE_SEEDS=2000` runs more seeds.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;

use adapters::GrpcConnector;
use domain::lifecycle::{Managed, ObjectId, Placement};
use domain::problem::Problem;
use domain::schedule::{Calendar, DesiredSchedule, LiveSchedule, Schedule};
use fastrand::Rng;
use futures::{FutureExt, StreamExt, stream};
use it_tests::harness::{Temporal, eventually_ok};
use ports::temporal::{Connector, Schedules};
use prost::Message;
use proto::schedule::v1 as wire;
use proto::workflowservice::v1::CreateScheduleRequest;
use proto::workflowservice::v1::workflow_service_client::WorkflowServiceClient;
use serde_json::{Value, json};
use tonic::transport::{Channel, Endpoint};

use super::generate::{ATTRIBUTES, Generator};

const NAMESPACE: &str = "default";

fn desire(spec: &Value) -> Result<DesiredSchedule, Problem> {
    let placement = Placement {
        temporal_namespace: Some(NAMESPACE.into()),
        ..Default::default()
    };
    Schedule::desire(&serde_json::from_value(spec.clone()).unwrap(), &placement)
}

#[tokio::test]
async fn generated_specs_settle_and_cron_is_read_as_the_server_reads_it() {
    let temporal = Temporal::start().await;
    let service = GrpcConnector::default().open(&temporal.settings()).unwrap();
    let attribute = |(kind, _)| {
        (
            format!("My{kind}"),
            serde_json::from_value(json!(kind)).unwrap(),
        )
    };
    service
        .attributes()
        .add(NAMESPACE, &BTreeMap::from(ATTRIBUTES.map(attribute)))
        .await
        .unwrap();
    let channel = Endpoint::from_shared(format!("http://{}", temporal.address()))
        .unwrap()
        .connect_lazy();
    let schedules = service.schedules();

    // Each way that a range can reach day 7, which is Sunday again.
    let sundays = [
        "7", "0-7", "1-7", "2-7", "1/1", "1-7/2", "3-7/3", "*/7", "7/2",
    ];
    for (day, number) in sundays.into_iter().zip(0..) {
        let timing = json!({"cron": [format!("0 0 * * {day}")]});
        assert!(translates_alike(schedules, &channel, &format!("sunday-{number}"), timing).await);
    }
    let seeds: u64 =
        std::env::var("TEST_SCHEDULE_SEEDS").map_or(40, |count| count.parse().unwrap());
    let run = async |seed| {
        let mut generator = Generator(Rng::with_seed(seed));
        settles(schedules, &mut generator, &format!("seed-{seed}")).await;
        let mut accepted = 0;
        for round in 0..3 {
            let id = format!("seed-{seed}-cron-{round}");
            accepted += u64::from(
                translates_alike(schedules, &channel, &id, generator.cron_timing()).await,
            );
        }
        accepted
    };
    // Every seed runs, so that one run shows every difference.
    let outcomes = stream::iter(0..seeds).map(|seed| AssertUnwindSafe(run(seed)).catch_unwind());
    let outcomes: Vec<_> = outcomes.buffered(4).collect().await;
    assert!(outcomes.iter().all(Result::is_ok), "see the seeds above");
    let accepted: u64 = outcomes.iter().flatten().sum();
    assert!(
        (seeds..seeds * 3).contains(&accepted),
        "both verdicts were tried: {accepted} accepted"
    );
}

/// A create, an edit, and the manifest that `export` would print each leave nothing to do.
async fn settles(schedules: &dyn Schedules, generator: &mut Generator, id: &str) {
    let (first, second) = (generator.spec(id), generator.spec(id));
    let (created, edited) = (desire(&first).unwrap(), desire(&second).unwrap());
    // New attributes take a moment to reach the namespace's cache.
    eventually_ok(id, async || {
        schedules
            .create(&created)
            .await
            .map_err(|error| format!("{error}\n{first}"))
    })
    .await;
    let live = schedules.find(&created.id).await.unwrap().unwrap();
    assert_eq!(Schedule::compare(&created, &live).unwrap().0, [], "{first}");
    assert_ne!(Schedule::compare(&edited, &live).unwrap().0, [], "{second}");

    schedules.update(&edited, &live).await.unwrap();
    let live = schedules.find(&created.id).await.unwrap().unwrap();
    assert_eq!(
        Schedule::compare(&edited, &live).unwrap().0,
        [],
        "{first}\n{second}"
    );
    let exported = json!(live.to_spec(id, &BTreeMap::new()).unwrap());
    assert_eq!(
        Schedule::compare(&desire(&exported).unwrap(), &live)
            .unwrap()
            .0,
        [],
        "{exported}"
    );
    schedules.delete(&created.id).await.unwrap();
}

/// Sends the cron strings untranslated. Returns whether the server took them.
async fn translates_alike(
    schedules: &dyn Schedules,
    channel: &Channel,
    id: &str,
    timing: Value,
) -> bool {
    let workflow = proto::workflow::v1::NewWorkflowExecutionInfo {
        workflow_type: Some(proto::common::v1::WorkflowType { name: "T".into() }),
        task_queue: Some(proto::taskqueue::v1::TaskQueue {
            name: "q".into(),
            ..Default::default()
        }),
        ..Default::default()
    };
    let schedule = wire::Schedule {
        spec: Some(wire::ScheduleSpec {
            cron_string: serde_json::from_value(timing["cron"].clone()).unwrap(),
            timezone_name: timing["timeZone"].as_str().unwrap_or_default().into(),
            ..Default::default()
        }),
        action: Some(wire::ScheduleAction {
            action: Some(wire::schedule_action::Action::StartWorkflow(workflow)),
        }),
        state: Some(wire::ScheduleState {
            paused: true,
            ..Default::default()
        }),
        policies: None,
    };
    let request = CreateScheduleRequest {
        namespace: NAMESPACE.into(),
        schedule_id: id.into(),
        request_id: uuid::Uuid::new_v4().to_string(),
        schedule: schedule.encode_to_vec(),
        ..Default::default()
    };
    let theirs = WorkflowServiceClient::new(channel.clone())
        .create_schedule(request)
        .await;
    let ours = desire(&json!({
        "connectionRef": {}, "namespaceRef": {}, "scheduleId": id, "schedule": timing,
        "action": {"workflow": {"type": "T", "taskQueue": "q"}},
    }));
    let misread = |problem: &Problem| problem.message.contains("without Sunday");
    if theirs.is_ok() && ours.as_ref().is_err_and(misread) {
        let calendars = read(schedules, id).await.timing.calendars;
        let lacks_sunday = |calendar: &Calendar| calendar.ranges()[5][0].start == 1;
        assert!(calendars.iter().any(lacks_sunday), "{timing}");
        return true;
    }
    assert_eq!(
        ours.is_ok(),
        theirs.is_ok(),
        "{timing}\nours: {:?}\ntheirs: {theirs:?}",
        ours.as_ref().err()
    );
    let Ok(desired) = ours else { return false };
    assert_eq!(
        Schedule::compare(&desired, &read(schedules, id).await)
            .unwrap()
            .0,
        [],
        "{timing}"
    );
    schedules.delete(&desired.id).await.unwrap();
    true
}

async fn read(schedules: &dyn Schedules, id: &str) -> LiveSchedule {
    let id = ObjectId::of::<Schedule>(id, Some(NAMESPACE));
    // On a busy machine the first read can time out, while the server starts its scheduler.
    eventually_ok("a read", async || {
        schedules.find(&id).await.map_err(|error| error.message)
    })
    .await
    .unwrap()
}

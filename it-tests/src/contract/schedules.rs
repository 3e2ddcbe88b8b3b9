//! The contract of `Schedules`.

use domain::lifecycle::{Managed, Marker, Placement};
use domain::schedule::{DEFAULT_CATCHUP_WINDOW, DesiredSchedule, Extras, LiveSchedule, Schedule};
use domain::search_attribute::AttributeType;
use ports::temporal::{Fault, Service};
use serde_json::{Value, json};

use super::fault;
use crate::harness::eventually;
use crate::manifests;

fn desired(namespace: &str, uid: &str, fields: Value) -> DesiredSchedule {
    let placement = Placement {
        temporal_namespace: Some(namespace.into()),
        marker: Marker {
            uid: Some(uid.into()),
            scope: None,
        },
        ..Default::default()
    };
    let manifest = manifests::schedule(namespace, "contract-schedule").with(fields);
    Schedule::desire(
        &serde_json::from_value(manifest.0["spec"].clone()).unwrap(),
        &placement,
    )
    .unwrap()
}

fn differences(desired: &DesiredSchedule, live: &LiveSchedule) -> String {
    Schedule::compare(desired, live).unwrap().fields()
}

/// `namespace` must exist and hold no schedule. It stands apart from `check_temporal` because on
/// Temporal Cloud it needs the data plane.
pub async fn check_schedules(service: &dyn Service, namespace: &str) {
    let schedules = service.schedules();
    let mut first = desired(
        namespace,
        "first",
        json!({"state": {"paused": true, "notes": "why"}, "memo": {"team": "1"}}),
    );
    first.extras = Extras {
        remaining_actions: Some(3),
        // This encodes the policy `keep_original_workflow_id`.
        settings: vec![0x1A, 2, 0x20, 1],
    };
    // A new namespace's scheduler can take longer to start than one call may wait.
    let read = async || {
        let answered = async || match schedules.find(&first.id).await {
            Err(error) if error.fault == Fault::Unavailable => None,
            answer => Some(answer),
        };
        let answer = eventually("the schedule is described", answered).await;
        answer.unwrap().expect("the schedule exists")
    };

    let stray = desired("contract-absent", "first", json!({}));
    assert_eq!(schedules.find(&stray.id).await, Ok(None));
    assert_eq!(fault(schedules.create(&stray).await), Fault::NotFound);
    let attributes = json!([{"name": "ContractAbsent", "type": "Int", "value": "1"}]);
    let tagged = desired(namespace, "first", json!({"searchAttributes": attributes}));
    assert_eq!(fault(schedules.create(&tagged).await), Fault::NotFound);
    assert_eq!(schedules.find(&first.id).await, Ok(None));

    schedules.create(&first).await.unwrap();
    assert_eq!(fault(schedules.create(&first).await), Fault::AlreadyExists);
    let created = read().await;
    assert_eq!(differences(&first, &created), "");
    assert_eq!(
        (&created.marker, created.catchup_window),
        (&first.marker, DEFAULT_CATCHUP_WINDOW)
    );
    eventually("the list catches up", async || {
        (schedules.list(namespace).await.unwrap() == [first.id.name.clone()]).then_some(())
    })
    .await;

    let second = desired(
        namespace,
        "second",
        json!({"schedule": {"cron": ["@monthly"]}}),
    );
    schedules.update(&second, &created).await.unwrap();
    let updated = read().await;
    assert_eq!(differences(&second, &updated), "");
    assert_eq!(
        differences(&first, &updated),
        "schedule",
        "the pause, its note and the memo are kept"
    );
    assert_eq!(updated.marker, first.marker);
    assert_eq!(updated.extras, first.extras);

    let stale = schedules
        .update(&first, &created)
        .await
        .map_err(|error| error.fault);
    assert!(matches!(stale, Ok(()) | Err(Fault::Stale)), "{stale:?}");
    assert_eq!(
        differences(&second, &read().await),
        "",
        "a stale update changes nothing"
    );

    schedules.delete(&first.id).await.unwrap();
    assert_eq!(schedules.find(&first.id).await, Ok(None));
    assert_eq!(fault(schedules.delete(&first.id).await), Fault::NotFound);
    assert_eq!(
        fault(schedules.update(&first, &updated).await),
        Fault::Stale
    );
}

/// `namespace` must exist, on a Service that can remove a search attribute.
pub async fn check_schedule_without_its_attribute(service: &dyn Service, namespace: &str) {
    let (schedules, attributes) = (service.schedules(), service.attributes());
    let tier = [("ContractTier".to_owned(), AttributeType::Int)].into();
    let used = json!([{"name": "ContractTier", "type": "Int", "value": "1"}]);
    let workflow = json!({"type": "T", "taskQueue": "q", "searchAttributes": used});
    let tagged = desired(
        namespace,
        "first",
        json!({"action": {"workflow": workflow}}),
    );
    attributes.add(namespace, &tier).await.unwrap();
    eventually("a create", async || schedules.create(&tagged).await.ok()).await;

    let names = ["ContractTier".to_owned()];
    attributes.remove(namespace, &names).await.unwrap();
    eventually("the read is refused", async || {
        let error = schedules.find(&tagged.id).await.err()?;
        (error.fault == Fault::Refused).then_some(())
    })
    .await;
    attributes.add(namespace, &tier).await.unwrap();
    eventually("a read", async || schedules.find(&tagged.id).await.ok()?).await;
}

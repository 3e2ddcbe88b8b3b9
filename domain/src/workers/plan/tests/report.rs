use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::*;
use crate::condition::{READY, Truth};
use crate::reason::Reason;
use crate::workers::status::PROGRESSING;

fn holds(status: &WorkerDeploymentStatus, kind: &str) -> bool {
    status.conditions.get(kind).unwrap().status == Truth::True
}

#[test]
fn only_a_current_target_is_ready() {
    let cases = [
        (Current, true, "RolloutComplete"),
        (Ramping, false, "Ramping"),
        (Inactive, false, "WaitingForPromotion"),
        (Drained, true, "WaitingForPromotion"),
        (Drained, false, "WaitingForPollers"),
        (NotRegistered, true, "WaitingForPollers"),
    ];
    for (target, polls, reason) in cases {
        let mut scene = Scene::new(json!({}), &[("new", target)]);
        scene.facts.pollers.retain(|_, _| polls);
        scene.record();
        let status = &scene.previous;
        assert_eq!(status.conditions.ready_reason(), Some(reason), "{target:?}");
        assert_eq!(holds(status, READY), target == Current, "{target:?}");
        assert_eq!(holds(status, PROGRESSING), target != Current, "{target:?}");
    }
}

#[test]
fn a_failed_pass_is_neither_ready_nor_progressing() {
    let mut scene = Scene::new(json!({}), &[("new", Current)]);
    scene.record_with(Some(Reason::PlanExecutionFailed));
    let status = scene.previous;
    assert!(!holds(&status, READY) && !holds(&status, PROGRESSING));
}

#[test]
fn the_target_shows_its_health_and_its_ramp() {
    let mut scene = Scene::new(json!({}), &[("old", Current), ("new", Ramping)]);
    scene.live.ramp.as_mut().unwrap().since = Some(ago(60));
    scene.record();
    let target = scene.previous.target_version.unwrap();
    assert_eq!(
        (&*target.build_id, target.ramp_percentage),
        ("new", Some(10.0))
    );
    assert_eq!(
        [
            target.healthy_since,
            target.ramping_since,
            target.ramp_last_modified_at
        ],
        [9000, 60, 0].map(|age| Some(Time(ago(age))))
    );
    assert_eq!(scene.previous.deprecated_versions, []);
}

#[test]
fn only_a_drained_version_with_no_pods_is_eligible_for_deletion() {
    for (status, pods, eligible) in [
        (Drained, 0, true),
        (Drained, 1, false),
        (Draining, 0, false),
    ] {
        let mut scene = Scene::new(json!({}), &[("new", Current), ("old", status)]);
        scene.workload("old").pods = pods;
        scene.record();
        let old = scene.previous.version("old").unwrap();
        assert_eq!(
            old.eligible_for_deletion,
            Some(eligible),
            "{status:?} with {pods}"
        );
    }
}

#[test]
fn a_version_that_takes_work_again_is_no_longer_drained() {
    let mut scene = Scene::new(json!({}), &[("new", Current), ("old", Drained)]);
    scene.live("old").status = Draining;
    scene.record();
    assert_eq!(scene.previous.version("old").unwrap().drained_since, None);
}

#[test]
fn routing_that_is_held_is_warned_of_once() {
    use WaitingFor::{Gate, Handback, Pods};
    let waiting = |waiting_for| WorkerDeploymentStatus {
        waiting_for: Some(waiting_for),
        ..Scene::new(json!({}), &[]).previous
    };
    let cases = [
        (Pods, Handback, Some(Reason::RoutingHeld)),
        (Handback, Handback, None),
        (Pods, Gate, None),
    ];
    for (before, after, expected) in cases {
        let event = warnings(&waiting(before), &waiting(after)).pop();
        assert_eq!(event.map(|event| event.reason), expected, "{after:?}");
    }
}

#[test]
fn an_edit_is_published_as_its_weightiest_part() {
    let edit = |edit| Action::Edit("old".into(), edit);
    let cases = [
        (
            resize("old", Some(0), Some(Stage::Retired(ago(0)))),
            Some(Reason::VersionRetired),
        ),
        (resize("old", Some(3), None), Some(Reason::VersionScaled)),
        (
            edit(Edit {
                connection: true,
                ..Edit::default()
            }),
            Some(Reason::VersionUpdated),
        ),
        (resize("old", None, Some(Stage::Retiring)), None),
    ];
    for (action, expected) in cases {
        assert_eq!(
            action.event().map(|event| event.reason),
            expected,
            "{action:?}"
        );
    }
}

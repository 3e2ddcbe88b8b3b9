use super::*;
use crate::workers::scaling::Role;

fn autoscaled(builds: &[(&str, VersionStatus)]) -> Scene {
    let fields = json!({"autoscaling": {"minReplicas": 0, "maxReplicas": 5}});
    Scene::new(fields, builds)
}

/// Returns `None` for a build that `autoscaling` does not size.
fn role_of(scene: &Scene, build_id: &str) -> Option<Role> {
    let subjects = scene.observe(scaling_subjects);
    let subject = subjects.iter().find(|it| it.id.build_id == build_id);
    subject.map(|it| it.role)
}

/// Writes the status, and returns how often that warns of another autoscaler.
fn record_overrides(scene: &mut Scene) -> usize {
    let before = scene.previous.clone();
    scene.record();
    let events = warnings(&before, &scene.previous);
    let reasons = events.iter().map(|event| event.reason);
    reasons
        .filter(|reason| *reason == Reason::AutoscalingOverridden)
        .count()
}

#[test]
fn a_version_that_also_has_an_hpa_is_reported_and_left_to_it() {
    let overridden = Scaling {
        desired_replicas: 9,
        reason: ScalingReason::OtherAutoscaler,
    };
    for (build_id, other) in [("new", "old"), ("old", "new")] {
        for from_template in [false, true] {
            let mut scene = autoscaled(&[("new", Current), ("old", Draining)]);
            scene.workload(build_id).replicas = 9;
            scene.autoscale(build_id, from_template);
            assert_eq!(role_of(&scene, build_id), None);
            assert!(role_of(&scene, other).is_some());
            assert_eq!(scene.actions(), [], "even above maxReplicas");

            assert_eq!(record_overrides(&mut scene), 1);
            let report = scene.previous.version(build_id).unwrap();
            assert_eq!(report.scaling, Some(overridden));
            assert_eq!(record_overrides(&mut scene), 0);

            scene.build(build_id).autoscaler = None;
            assert!(role_of(&scene, build_id).is_some());
        }
    }
}

#[test]
fn a_build_that_drained_at_zero_can_wake_until_its_sunset() {
    let mut scene = autoscaled(&[("new", Current), ("old", Drained)]);
    scene.workload("old").replicas = 0;
    assert_eq!(role_of(&scene, "old"), Some(Role::Drained));
    scene.build("old").scaling = Some(ASLEEP);
    assert_eq!(scene.actions(), []);
    scene.build("old").scaling = Some(Scaling {
        desired_replicas: 1,
        reason: ScalingReason::Traffic,
    });
    assert_eq!(scene.actions(), [resize("old", Some(1), None)]);
    scene.park("old");
    assert_eq!(role_of(&scene, "old"), None);
}

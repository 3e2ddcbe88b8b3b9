use super::*;

fn pinned_without_a_pod() -> Scene {
    let sunset = json!({"sunset": {"scaledownDelay": "1m", "deleteDelay": "2m"}});
    let mut scene = Scene::new(sunset, &[("new", Current), ("old", Drained)]);
    scene.wait(60);
    scene.facts.pinned.insert("old".into(), true);
    scene.workload("old").pods = 0;
    scene.workload("old").progress = PodProgress::default();
    scene
}

/// Ends a pass, and returns the messages of its Warnings with this reason.
fn warned(scene: &mut Scene, reason: Reason) -> Vec<String> {
    let before = scene.previous.clone();
    scene.record();
    let events = warnings(&before, &scene.previous).into_iter();
    let events = events.filter(|event| event.reason == reason);
    events.map(|event| event.message).collect()
}

#[test]
fn pinned_work_without_a_pod_is_reported_once_with_its_cause() {
    let mut scene = pinned_without_a_pod();
    assert!(warned(&mut scene, Reason::PinnedWorkUnserved).is_empty());
    scene.workload("old").failure = Some("violates PodSecurity".into());
    let messages = warned(&mut scene, Reason::PinnedWorkUnserved);
    assert!(messages[0].ends_with("violates PodSecurity"));
    assert!(warned(&mut scene, Reason::PinnedWorkUnserved).is_empty());
    scene.workload("old").progress.available = 1;
    scene.record();
    assert_eq!(scene.previous.deprecated_versions[0].unserved, None);
}

#[test]
fn a_zero_is_lifted_unless_the_autoscaler_can_do_that() {
    let mut scene = pinned_without_a_pod();
    scene.workload("old").replicas = 0;
    scene.autoscale("old", true);
    assert_eq!(scene.actions(), []);
    assert!(warned(&mut scene, Reason::PinnedWorkUnserved).is_empty());

    let autoscaler = scene.build("old").autoscaler.as_mut().unwrap();
    autoscaler.lifts_from_zero = false;
    let lift = resize("old", Some(1), Some(Stage::Revived));
    assert_eq!(scene.actions(), [lift]);
    assert_eq!(warned(&mut scene, Reason::PinnedWorkUnserved).len(), 1);
}

#[test]
fn a_changed_image_is_warned_of_once() {
    let mut scene = Scene::new(json!({}), &[("new", Current)]);
    scene.workload("new").changed_images = vec!["worker=app:2".into()];
    assert_eq!(warned(&mut scene, Reason::ImageChanged).len(), 1);
    assert!(warned(&mut scene, Reason::ImageChanged).is_empty());
}

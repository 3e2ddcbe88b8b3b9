//! What the status shows of the workflows that hold old builds.

use super::*;
use crate::reason::Reason;

fn tally(builds: &[&str], are_idle: bool) -> Tally {
    let builds = builds.iter().copied().map(String::from).collect();
    Tally { builds, are_idle }
}

#[test]
fn an_old_build_shows_since_when_it_drains_and_about_how_many_workflows_hold_it() {
    let mut scene = Scene::new(json!({}), &[("new", Current), ("old", Draining)]);
    scene.live("old").deactivated_at = Some(ago(500));
    let counts = [None, Some(100), Some(91), None, Some(89), Some(2), Some(1)];
    let shown = counts.map(|count| {
        let answer = count.map(|count| (tally(&["old"], false), count));
        scene.facts.counts = answer.into_iter().collect();
        scene.record();
        scene.previous.deprecated_versions[0]
            .pinned_workflows
            .unwrap_or(-1)
    });
    assert_eq!(shown, [-1, 100, 100, 100, 89, 2, 1]);

    scene.live("old").status = Drained;
    scene.record();
    let old = &scene.previous.deprecated_versions[0];
    let since = old.draining_since.as_ref().map(|time| time.0);
    assert_eq!((old.pinned_workflows, since), (Some(0), Some(ago(500))));
    assert_eq!(scene.reviewed().work.questions, []);
}

#[test]
fn a_version_with_pinned_workflows_and_no_deployment_is_named_and_not_taken_for_ours() {
    let builds = [
        ("new", Current),
        ("a", Draining),
        ("b", Drained),
        ("c", Drained),
    ];
    let mut scene = Scene::new(json!({}), &builds);
    scene.builds.truncate(1);
    scene.previous.deprecated_versions.clear();
    let first = [tally(&["a"], false), tally(&["b", "c"], true)];
    assert_eq!(
        scene.reviewed().work.questions,
        first.clone().map(Question::Count)
    );

    scene.facts.counts = first.map(|tally| (tally, 1)).into();
    let each = [(tally(&["b"], true), 0), (tally(&["c"], true), 1)];
    scene.facts.counts.extend(each);
    for expected in [vec![Reason::WorkStranded], vec![]] {
        let before = scene.previous.clone();
        scene.record();
        assert_eq!(scene.previous.stranded_versions, ["a", "c"]);
        let events = warnings(&before, &scene.previous);
        assert_eq!(Vec::from_iter(events.iter().map(|e| e.reason)), expected);
        // A restart loses the counts.
        scene.facts.counts.clear();
    }
    assert_eq!(scene.previous.deprecated_versions, []);
    assert_eq!(scene.actions(), []);
}

#[test]
fn a_build_of_ours_that_loses_its_deployment_is_named_while_it_has_work() {
    let mut scene = Scene::new(json!({}), &[("new", Current), ("old", Draining)]);
    scene.facts.counts.insert(tally(&["old"], false), 4);
    scene.lose("old");
    scene.record();
    assert_eq!(scene.previous.stranded_versions, ["old"]);
    scene.live("old").status = Drained;
    scene.record();
    assert_eq!(scene.previous.stranded_versions, [""; 0]);
}

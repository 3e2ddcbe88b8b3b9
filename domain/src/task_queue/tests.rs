use serde_json::{Value, from_value, json};

use super::*;

fn spec(activity: Value) -> TaskQueueSpec {
    let mut spec =
        json!({"connectionRef": {"name": "c"}, "namespaceRef": {"name": "n"}, "taskQueue": "q"});
    spec["activity"] = activity;
    from_value(spec).unwrap()
}

fn desired(activity: Value) -> Result<DesiredQueue, Problem> {
    TaskQueue::desire(&spec(activity), &Placement::default())
}

fn settings(activity: Value) -> Settings {
    desired(activity).unwrap().settings
}

/// Returns the record that is saved before the update is sent.
fn announce(activity: Value, live: &LiveQueue) -> TaskQueueDetails {
    let wanted = desired(activity).unwrap();
    let decision = Decision::Update(TaskQueue::compare(&wanted, live).unwrap());
    let mut details = TaskQueue::details(live);
    TaskQueue::note_decision(&wanted, live, &decision, &mut details);
    details
}

fn unset_at_deletion(held: Value, details: &TaskQueueDetails) -> Vec<String> {
    let edits = LiveQueue::new(settings(held), details).edits_for(&Settings::new());
    edits.keys().map(Setting::to_string).collect()
}

#[test]
fn only_what_we_wrote_is_unset() {
    let theirs = settings(json!({"fairnessWeights": {"same": 2, "theirs": 3}}));
    let live = LiveQueue::new(theirs, &TaskQueueDetails::default());
    let details = announce(
        json!({"rateLimit": 0.1, "fairnessWeights": {"same": 2}}),
        &live,
    );
    let held = json!({"rateLimit": 0.1, "fairnessWeights": {"same": 2, "theirs": 3}});
    assert_eq!(unset_at_deletion(held, &details), ["activity.rateLimit"]);
    assert!(unset_at_deletion(json!({"rateLimit": 7}), &details).is_empty());
}

#[test]
fn a_plan_takes_the_settings_of_its_base_to_be_ours() {
    let details = TaskQueue::presumed_details(&spec(json!({"rateLimit": 0})));
    let held = json!({"rateLimit": 0, "fairnessWeights": {"theirs": 3}});
    assert_eq!(unset_at_deletion(held, &details), ["activity.rateLimit"]);
}

#[test]
fn a_setting_stays_ours_whether_or_not_its_update_lands() {
    let first = announce(json!({"rateLimit": 0}), &LiveQueue::default());
    let live = LiveQueue::new(settings(json!({"rateLimit": 0})), &first);
    let second = announce(json!({"rateLimit": 5}), &live);
    for held in [0, 5] {
        assert_eq!(
            unset_at_deletion(json!({"rateLimit": held}), &second),
            ["activity.rateLimit"]
        );
    }
}

#[test]
fn what_temporal_would_refuse_or_misread_is_refused() {
    for activity in [
        json!({"rateLimit": -1}),
        json!({"rateLimit": 1e39}),
        json!({"rateLimit": 1e-60}),
        json!({"fairnessWeights": {"a": 0}}),
        json!({"fairnessWeights": {"": 1}}),
        json!({"fairnessWeights": {("é".repeat(33)): 1}}),
    ] {
        assert_eq!(desired(activity).unwrap_err().reason, Reason::InvalidSpec);
    }
}

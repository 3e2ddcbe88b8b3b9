//! Aborts and verbs, where writes land late, the status is lost or the template changes.

use super::*;
use crate::workers::rollout_record::RolloutRecord;
use crate::workers::status::RunStatus;
use crate::workers::verb::Outcome;

fn stored(scene: &mut Scene) -> &mut RolloutRecord {
    &mut scene.facts.versions.get_mut("new").unwrap().rollout_record
}

/// Changes the template under the same build ID, and lets the Deployment have it.
fn mend(scene: &mut Scene) {
    let template = crate::workers::fixtures::template("mended");
    scene.spec.template = spec(json!({"template": template})).template;
    let hash = DesiredWorker::of("app", &scene.spec).unwrap().template_hash;
    scene.workload("new").applied.template = Some(hash);
}

#[test]
fn a_late_write_of_the_same_revision_does_not_undo_an_abort() {
    let mut scene = ramping(json!({}));
    scene.say(Verb::Abort, "new");
    assert_eq!(scene.pass(), Some(Route::ClearRamp));
    let record = stored(&mut scene);
    (record.abort, record.verbs) = (None, Vec::new());
    assert_eq!((scene.pass(), scene.plan().phase), (None, Phase::Aborted));
    assert!(stored(&mut scene).abort.is_some());
    assert_eq!(scene.actions(), []);
}

#[test]
fn an_abort_waits_for_no_answer_about_an_old_build() {
    let mut scene = ramping(json!({"analysis": {}}));
    scene.add("idle", Inactive);
    scene.facts.pinned.clear();
    let question = Question::Pinned("idle".into());
    assert!(scene.plan().work.questions.contains(&question));

    scene.say(Verb::Abort, "new");
    assert_eq!(scene.plan().work.questions, []);
    assert!(scene.reviewed().work.questions.contains(&question));
    scene.record();
    let questions = scene.plan().work.questions;
    assert!(questions.contains(&question), "only one pass is spared");
}

#[test]
fn an_abort_goes_back_only_to_the_build_that_the_target_replaced() {
    let back = Some(Route::Promote("old".into()));
    for (stopped, route) in [(ago(0), back), (ago(600), None)] {
        let mut scene = ramping(json!({}));
        scene.route(&Route::Promote("new".into()));
        scene.live("old").deactivated_at = Some(stopped);
        scene.say(Verb::Abort, "new");
        assert_eq!(scene.pass(), route);
        let is_refused = scene.previous.verbs[0].outcome == Outcome::Refused;
        assert_eq!(is_refused, route.is_none());
    }
}

#[test]
fn a_new_template_is_not_judged_by_the_results_of_the_one_before() {
    let mut scene = ramping(json!({"analysis": {"onFailure": "Pause"}}));
    scene.judge(Some(Verdict::Failed));
    scene.pass();
    scene.wait(30);
    mend(&mut scene);
    scene.pass();
    assert_eq!(stored(&mut scene).pause, None);
    assert_eq!(scene.observe(comparison).unwrap().since, scene.now);
}

#[test]
fn a_new_template_gets_no_traffic_while_pods_of_the_aborted_one_run() {
    let mut scene = ramping(json!({}));
    scene.say(Verb::Abort, "new");
    assert_eq!(scene.pass(), Some(Route::ClearRamp));
    mend(&mut scene);
    scene.workload("new").progress.outdated = 1;
    assert_eq!((scene.pass(), scene.pass()), (None, None));
    scene.workload("new").progress.outdated = 0;
    assert_eq!(scene.pass(), ramp_to(10));
}

#[test]
fn a_promote_ends_no_step_of_a_later_ramp() {
    let mut scene = ramping(json!({}));
    scene.say(Verb::Promote, "new");
    assert_eq!(scene.pass(), ramp_to(50));
    scene.route(&Route::ClearRamp);
    assert_eq!((scene.pass(), scene.pass()), (ramp_to(10), None));
}

#[test]
fn a_value_that_lingers_is_remembered_however_many_follow() {
    let mut scene = ramping(json!({}));
    scene.say(Verb::Abort, "new");
    scene.pass();
    scene.say(Verb::Retry, "new");
    assert_eq!(scene.pass(), ramp_to(10));
    scene.say(Verb::Abort, "new:again");
    for token in 0..40 {
        scene.say(Verb::Promote, &format!("new:{token}"));
        scene.pass();
    }
    assert_eq!(stored(&mut scene).verbs.len(), 32);
    scene.previous = WorkerDeploymentStatus::default();
    assert_eq!((scene.pass(), scene.plan().phase), (None, Phase::Aborted));
}

#[test]
fn a_failed_gate_can_be_retried_while_a_pod_is_missing() {
    let rollout = json!({"strategy": "AllAtOnce", "gate": {"workflowType": "Smoke"}});
    let builds = [("new", Inactive), ("old", Current)];
    let mut scene = Scene::new(json!({"replicas": 2, "rollout": rollout}), &builds);
    let run = GateRun {
        run_id: "1".into(),
        status: RunStatus::Failed,
    };
    let gate = gate_of("new", "orders");
    scene.facts.gate_runs.insert(gate, Some(run));
    scene.workload("new").healthy_since = None;
    scene.pass();
    assert_eq!(scene.previous.waiting_for, Some(WaitingFor::Pods));
    scene.say(Verb::Retry, "new");
    scene.pass();
    assert_eq!(stored(&mut scene).retries, 1);
}

#[test]
fn the_failure_of_a_steps_gate_speaks_of_a_secret_only_if_that_gate_reads_one() {
    let secret = json!({"secretKeyRef": {"name": "gate", "key": "input"}});
    for (input, is_secret) in [(secret, true), (json!(null), false)] {
        let gate = json!({"workflowType": "Load", "inputFrom": input});
        let step = json!({"rampPercentage": 10, "pauseDuration": "1m", "gate": gate});
        let mut scene = ramping(json!({"steps": [step]}));
        let gate = GateId {
            step: Some(10),
            ..gate_of("new", "orders")
        };
        let run = GateRun {
            run_id: "1".into(),
            status: RunStatus::Failed,
        };
        scene.facts.gate_runs.insert(gate, Some(run));
        let phase = scene.plan().phase;
        let message = scene.observe(|observed| phase.message(observed, &scene.facts));
        assert!(message.contains("~step10 ended as Failed"), "{message}");
        assert_eq!(message.contains("from a Secret"), is_secret);
    }
}

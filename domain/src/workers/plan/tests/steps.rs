//! What ends a step of a ramp, and what holds or withdraws it.

use super::*;
use crate::workers::status::RunStatus;
use crate::workers::verb::HOLD;

fn set_pods(scene: &mut Scene, available: i32) {
    let now = scene.now;
    let workload = scene.workload("new");
    workload.healthy_since = (available > 0).then_some(now);
    workload.progress.available = available;
    workload.progress.is_available = available > 0;
}

fn end_run(scene: &mut Scene, gate: &GateId, status: RunStatus) {
    let run_id = gate.key();
    let run = Some(GateRun { run_id, status });
    scene.facts.gate_runs.insert(gate.clone(), run);
}

/// Answers that the awaited run does not exist, and returns the run that is then started.
fn started_run(scene: &mut Scene) -> GateId {
    for question in scene.plan().work.questions {
        if let Question::GateRun(gate) = question {
            scene.facts.gate_runs.insert(gate, None);
        }
    }
    let started = scene.actions().into_iter().find_map(|action| match action {
        Action::StartGate { gate, .. } => Some(gate),
        _ => None,
    });
    started.unwrap()
}

#[test]
fn a_verdict_ends_holds_or_aborts_a_step_as_the_spec_says() {
    use Verdict::{Failed, Inconclusive, Passed};
    let (on, holds, aborts) = (ramp_to(50), None, Some(Route::ClearRamp));
    let cases = [
        (json!(null), [&on, &on, &on, &aborts]),
        (json!({}), [&holds, &holds, &on, &aborts]),
        (
            json!({"onInconclusive": "Proceed"}),
            [&holds, &on, &on, &aborts],
        ),
        (json!({"onFailure": "Pause"}), [&holds, &holds, &on, &holds]),
        (json!({"onFailure": "Report"}), [&on, &on, &on, &on]),
    ];
    let verdicts = [None, Some(Inconclusive), Some(Passed), Some(Failed)];
    for (analysis, routes) in cases {
        for (verdict, route) in verdicts.into_iter().zip(routes) {
            let mut scene = ramping(json!({"analysis": analysis}));
            scene.judge(verdict);
            if verdict != Some(Failed) {
                assert_eq!(scene.pass(), None, "the pause has not run");
            }
            scene.wait(60);
            assert_eq!(scene.pass(), *route, "{analysis} {verdict:?}");
        }
    }
}

#[test]
fn a_paused_ramp_waits_for_a_person_whatever_the_verdict_becomes() {
    let mut scene = ramping(json!({"analysis": {"onFailure": "Pause"}}));
    scene.judge(Some(Verdict::Failed));
    scene.pass();
    scene.judge(Some(Verdict::Passed));
    scene.wait(600);
    assert_eq!(
        (scene.pass(), scene.ready_reason()),
        (None, Reason::AnalysisFailed)
    );

    scene.judge(Some(Verdict::Failed));
    scene.say(Verb::Promote, "new");
    assert_eq!(scene.pass(), ramp_to(50));
    assert_eq!(scene.observe(comparison).unwrap().since, scene.now);
}

#[test]
fn an_open_gate_does_not_hide_that_the_analysis_has_paused_the_ramp() {
    let gate = json!({"workflowType": "Load"});
    let step = json!({"rampPercentage": 10, "pauseDuration": "1m", "gate": gate});
    let mut scene = ramping(json!({"steps": [step], "analysis": {"onFailure": "Pause"}}));
    let gate = started_run(&mut scene);
    end_run(&mut scene, &gate, RunStatus::Running);
    assert_eq!(scene.ready_reason(), Reason::Ramping);
    scene.judge(Some(Verdict::Failed));
    assert_eq!(scene.ready_reason(), Reason::AnalysisFailed);
}

#[test]
fn the_warning_of_a_first_failed_look_does_not_say_that_the_rollout_goes_on() {
    let mut scene = ramping(json!({}));
    let before = scene.previous.clone();
    scene.judge(Some(Verdict::Failed));
    scene.judgement.verdict = None;
    assert_eq!(scene.pass(), None);
    let events = format!("{:?}", warnings(&before, &scene.previous));
    assert!(
        events.contains("not stopped the rollout so far"),
        "{events}"
    );
}

#[test]
fn promote_ends_a_step_under_a_hold_which_then_holds_the_next() {
    let mut scene = ramping(json!({}));
    scene.annotations.insert(HOLD.into(), "new".into());
    scene.say(Verb::Promote, "new");
    assert_eq!(scene.pass(), ramp_to(50));
    scene.wait(600);
    assert_eq!(scene.pass(), None);
    assert_eq!(scene.previous.waiting_for, Some(WaitingFor::Resume));
}

#[test]
fn promote_ends_one_step_and_promote_full_all() {
    let open = |percentage| json!({"rampPercentage": percentage, "pause": "UntilPromoted"});
    let mut scene = ramping(json!({"steps": [open(10), open(50)], "analysis": {}}));
    scene.wait(900_000);
    assert_eq!(scene.idle(), Some(WaitingFor::Promotion));
    let mut full = scene.clone();
    full.say(Verb::PromoteFull, "new");
    assert_eq!(full.pass(), Some(Route::Promote("new".into())));

    scene.say(Verb::Promote, "new");
    assert_eq!((scene.pass(), scene.pass()), (ramp_to(50), None));
    scene.say(Verb::Promote, "new:2");
    assert_eq!(scene.pass(), Some(Route::Promote("new".into())));
}

#[test]
fn a_hold_lasts_while_it_names_the_target_and_judging_goes_on() {
    let mut scene = ramping(json!({}));
    scene.annotations.insert(HOLD.into(), "new:lunch".into());
    scene.wait(600);
    assert_eq!(scene.idle(), Some(WaitingFor::Resume));
    let mut failed = scene.clone();
    failed.judge(Some(Verdict::Failed));
    assert_eq!(failed.pass(), Some(Route::ClearRamp));
    scene.annotations.insert(HOLD.into(), "old".into());
    assert_eq!(scene.pass(), ramp_to(50));
}

#[test]
fn a_ramp_without_pods_is_withdrawn_and_resumes_with_the_rest_of_its_pause() {
    let mut scene = ramping(json!({}));
    scene.wait(60);
    assert_eq!(scene.pass(), ramp_to(50));
    for _ in 0..2 {
        scene.wait(20);
        set_pods(&mut scene, 0);
        assert_eq!(scene.pass(), Some(Route::ClearRamp));
        scene.wait(600);
        assert_eq!(
            (scene.pass(), scene.ready_reason()),
            (None, Reason::RampWithdrawn)
        );
        assert!(scene.observe(comparison).is_some(), "restarts are judged");
        set_pods(&mut scene, 2);
        assert_eq!(scene.pass(), ramp_to(50));
    }
    scene.wait(19);
    assert_eq!(scene.pass(), None);
    scene.wait(1);
    assert_eq!(scene.pass(), Some(Route::Promote("new".into())));
}

#[test]
fn a_ramp_stays_under_manual_under_a_person_with_one_pod_and_while_asleep() {
    let mut manual = ramping(json!({"strategy": "Manual"}));
    let [mut held, mut asleep, mut short] = [(); 3].map(|()| ramping(json!({})));
    held.live.manager = "on-call".into();
    asleep.autoscale("new", false);
    asleep.workload("new").replicas = 0;
    for scene in [&mut manual, &mut held, &mut asleep] {
        set_pods(scene, 0);
    }
    set_pods(&mut short, 1);
    for mut scene in [manual, held, asleep, short] {
        assert_eq!(scene.pass(), None);
    }
}

#[test]
fn a_steps_gate_gets_its_attempts_and_a_retry_gets_new_ones() {
    let gate = json!({"workflowType": "Load", "attempts": 2});
    let step = json!({"rampPercentage": 10, "pauseDuration": "1m", "gate": gate});
    let mut scene = ramping(json!({"steps": [step]}));
    scene.wait(600);
    for key in ["orders~step10", "orders~step10~attempt2"] {
        let gate = started_run(&mut scene);
        assert_eq!(gate.key(), key);
        end_run(&mut scene, &gate, RunStatus::Failed);
        assert_eq!(scene.pass(), None);
    }
    scene.facts.gate_runs.clear();
    assert_eq!(scene.ready_reason(), Reason::GateWorkflowFailed);

    scene.say(Verb::Retry, "new");
    let gate = started_run(&mut scene);
    assert_eq!(gate.key(), "orders~step10~retry1");
    end_run(&mut scene, &gate, RunStatus::Completed);
    assert_eq!(scene.pass(), Some(Route::Promote("new".into())));
}

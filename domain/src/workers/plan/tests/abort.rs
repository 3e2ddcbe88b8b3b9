//! Aborts, by a person or by the analysis, and what ends them.

use super::*;
use crate::condition::{ConditionUpdate, RECONCILING, STALLED};
use crate::resource::Status;
use crate::workers::verb::Outcome;

fn aborted() -> Scene {
    let mut scene = ramping(json!({}));
    scene.say(Verb::Abort, "new");
    assert_eq!(scene.pass(), Some(Route::ClearRamp));
    scene.pass();
    scene
}

/// `new` has just replaced `old`.
fn promoted(more: Value) -> Scene {
    let mut scene = ramping(more);
    scene.route(&Route::Promote("new".into()));
    scene.live("new").first_active_at = Some(ago(0));
    scene.pass();
    scene
}

fn outcomes(scene: &Scene) -> Vec<Outcome> {
    scene.previous.verbs.iter().map(|it| it.outcome).collect()
}

#[test]
fn an_abort_is_recorded_before_the_routing_changes() {
    let (mut by_verb, mut by_verdict) = (ramping(json!({})), ramping(json!({})));
    by_verb.say(Verb::Abort, " new:incident-7\n");
    by_verdict.judge(Some(Verdict::Failed));
    for mut scene in [by_verb, by_verdict] {
        let sequences = scene.plan().work.sequences;
        let [Action::Record(_, record), Action::Route(Route::ClearRamp)] = &sequences[0][..] else {
            panic!("{sequences:?}");
        };
        assert!(record.abort.is_some());
        scene.pass();
        assert_eq!(scene.ready_reason(), Reason::RolloutAborted);
        assert!(scene.previous.conditions.get(STALLED).is_some());
    }
}

/// Records a pass that stops before it can plan.
fn halt(scene: &mut Scene, reason: Reason) {
    let (generation, now) = (scene.generation, scene.now);
    let desired = DesiredWorker::of("app", &scene.spec).unwrap();
    let status = &mut scene.previous;
    status.recall_abort(&desired, "new", generation, now);
    status.set_ready(&ConditionUpdate::failure(reason, ""), generation, now);
}

fn stalled_by(scene: &Scene) -> Option<&str> {
    let conditions = &scene.previous.conditions;
    let stalled = conditions.get(STALLED);
    assert_eq!(conditions.get(RECONCILING).is_some(), stalled.is_none());
    stalled.map(|it| it.reason.as_str())
}

#[test]
fn a_failed_release_stays_stalled_through_an_outage_until_it_is_retried() {
    let mut paused = ramping(json!({"analysis": {"onFailure": "Pause"}}));
    paused.judge(Some(Verdict::Failed));
    paused.pass();
    for (mut scene, failure) in [(aborted(), "RolloutAborted"), (paused, "AnalysisFailed")] {
        halt(&mut scene, Reason::TemporalStateFetchFailed);
        assert_eq!(stalled_by(&scene), Some(failure));
        let before = scene.previous.clone();
        scene.wait(5);
        halt(&mut scene, Reason::TemporalStateFetchFailed);
        assert_eq!(scene.previous, before);

        scene.say(Verb::Retry, "new:1");
        scene.record_with(Some(Reason::PlanExecutionFailed));
        assert_eq!(stalled_by(&scene), None);
    }
}

#[test]
fn an_abort_is_stalled_for_as_long_as_its_template_is_the_one_asked_for() {
    let mut scene = ramping(json!({}));
    scene.say(Verb::Abort, "new");
    scene.record_with(Some(Reason::PlanExecutionFailed));
    assert_eq!(stalled_by(&scene), Some("RolloutAborted"));
    for reason in [Reason::Paused, Reason::WaitingForConfigMaps] {
        halt(&mut scene, reason);
        assert_eq!(stalled_by(&scene), None, "{reason}");
    }

    scene.generation += 1;
    halt(&mut scene, Reason::ConnectionNotFound);
    assert_eq!(stalled_by(&scene), Some("RolloutAborted"));

    scene.generation += 1;
    scene.spec.template =
        spec(json!({"template": crate::workers::fixtures::template("mended")})).template;
    halt(&mut scene, Reason::ConnectionNotFound);
    assert_eq!(stalled_by(&scene), None);
}

#[test]
fn either_copy_of_the_record_keeps_a_build_aborted() {
    let (mut no_status, mut no_metadata) = (aborted(), aborted());
    no_status.previous = WorkerDeploymentStatus::default();
    no_metadata
        .facts
        .versions
        .get_mut("new")
        .unwrap()
        .rollout_record = Default::default();
    for mut scene in [no_status, no_metadata] {
        scene.annotations.clear();
        scene.wait(9000);
        assert_eq!((scene.pass(), scene.plan().phase), (None, Phase::Aborted));
        assert!(scene.facts.versions["new"].rollout_record.abort.is_some());
    }
}

#[test]
fn a_retry_starts_from_the_first_step_and_a_value_acts_once() {
    let mut scene = aborted();
    scene.say(Verb::Retry, "new:1");
    assert_eq!(scene.pass(), ramp_to(10));
    scene.say(Verb::Abort, "new:2");
    assert_eq!(scene.pass(), Some(Route::ClearRamp));
    scene.say(Verb::Retry, "new:3");
    assert_eq!(scene.pass(), ramp_to(10));

    scene.say(Verb::Abort, "new");
    scene.previous = WorkerDeploymentStatus::default();
    assert_eq!(scene.idle(), Some(WaitingFor::Pause));
}

#[test]
fn a_verb_that_cannot_act_says_so_and_changes_no_routing() {
    let cases = [
        (Verb::Promote, "new", Some(Outcome::Refused)),
        (Verb::PromoteFull, "new:1", Some(Outcome::Refused)),
        (Verb::Retry, "old", Some(Outcome::Ignored)),
        (Verb::Promote, "ne", Some(Outcome::Ignored)),
        (Verb::Retry, "1767000000", None),
    ];
    for (verb, value, outcome) in cases {
        let mut scene = aborted();
        scene.annotations.clear();
        scene.say(verb, value);
        assert_eq!((scene.pass(), scene.plan().phase), (None, Phase::Aborted));
        assert_eq!(outcomes(&scene), Vec::from_iter(outcome), "{value}");
    }
}

#[test]
fn a_new_template_under_the_same_build_id_ends_an_abort() {
    let mut scene = aborted();
    scene.spec.template =
        spec(json!({"template": crate::workers::fixtures::template("mended")})).template;
    assert_eq!(scene.plan().phase, Phase::Deploying);
}

#[test]
fn a_replaced_build_forgets_its_abort_but_not_its_verbs() {
    let mut scene = aborted();
    let record = scene.facts.versions["new"].rollout_record.clone();
    scene.add("bad", Draining);
    scene.facts.versions.get_mut("bad").unwrap().rollout_record = record;
    scene.previous.target_version.as_mut().unwrap().build_id = "bad".into();
    let copy = |scene: &Scene| scene.previous.version("bad").unwrap().rollout.clone();
    scene.pass();
    let ended = scene.facts.versions["bad"].rollout_record.clone();
    assert_eq!((&ended.abort, ended.verbs.len()), (&None, 1));
    assert_eq!(copy(&scene), Some(ended));
    scene.pass();
    assert_eq!(copy(&scene), None);
}

#[test]
fn an_aborted_build_goes_to_zero_once_drained_and_is_never_deleted() {
    let mut scene = aborted();
    assert_eq!(scene.actions(), []);
    scene.live("new").status = Drained;
    let retired = Some(Stage::Retired(scene.now));
    assert_eq!(scene.actions(), [resize("new", Some(0), retired)]);
    scene.park("new");
    scene.wait(900_000);
    assert_eq!(scene.idle(), Some(WaitingFor::NewBuild));

    scene.say(Verb::Retry, "new");
    assert!(
        scene
            .actions()
            .contains(&resize("new", Some(2), Some(Stage::Serving)))
    );
}

#[test]
fn a_current_build_goes_back_once_the_one_before_polls() {
    let mut scene = promoted(json!({}));
    let running = scene.workload("old").clone();
    scene.park("old");
    scene.say(Verb::Abort, "new");
    assert!(
        scene
            .actions()
            .contains(&resize("old", Some(2), Some(Stage::Serving)))
    );
    assert_eq!(scene.pass(), None);

    *scene.workload("old") = running;
    let pollers = std::mem::replace(&mut scene.facts.pollers, [(queue("orders"), vec![])].into());
    assert_eq!(scene.plan().phase, Phase::RollingBack("old".into()));
    scene.facts.pollers = pollers;
    assert_eq!(scene.pass(), Some(Route::Promote("old".into())));
    assert_eq!((scene.pass(), scene.plan().phase), (None, Phase::Aborted));
}

#[test]
fn an_abort_names_the_autoscaler_that_keeps_the_build_before_at_zero() {
    let message = |scene: &Scene| {
        let review = scene.reviewed();
        scene.observe(|observed| readiness(observed, &scene.facts, &review).message)
    };
    let mut scene = promoted(json!({}));
    scene.park("old");
    scene.autoscale("old", true);
    scene.say(Verb::Abort, "new");
    assert!(!message(&scene).contains("minimum"), "we lift our own zero");

    scene.workload("old").stage = Stage::Serving;
    let said = message(&scene);
    assert!(said.contains("/hpa holds that build at zero"), "{said}");
}

#[test]
fn an_abort_with_nothing_to_go_back_to_is_refused() {
    let mut scene = promoted(json!({}));
    scene.lose("old");
    scene.say(Verb::Abort, "new");
    assert_eq!(scene.pass(), None);
    assert_eq!(outcomes(&scene), [Outcome::Refused]);
    assert_eq!(scene.ready_reason(), Reason::RolloutComplete);
}

#[test]
fn after_a_promotion_the_build_before_stands_by_while_judging_lasts() {
    let mut scene = promoted(json!({"strategy": "AllAtOnce", "analysis": {}}));
    scene.spec.sunset.scaledown_delay = Some("0s".into());
    scene.live("old").status = Drained;
    scene.wait(599);
    assert_eq!(scene.idle(), Some(WaitingFor::Analysis));
    assert_eq!(scene.ready_reason(), Reason::RolloutComplete);
    let baseline = |scene: &Scene| scene.observe(comparison).and_then(|it| it.baseline);
    assert_eq!(baseline(&scene).as_deref(), Some("old"));

    let mut failed = scene.clone();
    failed.judge(Some(Verdict::Failed));
    assert_eq!(failed.pass(), Some(Route::Promote("old".into())));

    let mut returned = scene.clone();
    returned.live("old").first_active_at = Some(scene.now);
    assert_eq!(baseline(&returned), None, "a rollback is not judged");

    scene.wait(1);
    assert_eq!(baseline(&scene), None);
    let retired = Some(Stage::Retired(scene.now));
    assert_eq!(scene.actions(), [resize("old", Some(0), retired)]);
}

#[test]
fn routing_that_a_person_holds_is_neither_judged_nor_changed() {
    let mut scene = ramping(json!({}));
    scene.live.manager = "on-call".into();
    assert_eq!(scene.observe(comparison), None);
    scene.say(Verb::Abort, "new");
    assert_eq!(scene.pass(), None);
    scene.live.manager.clear();
    assert_eq!(scene.pass(), Some(Route::ClearRamp));
}

#[test]
fn under_manual_a_verb_routes_once_and_people_may_then_undo_it() {
    let mut scene = ramping(json!({"strategy": "Manual"}));
    scene.live.manager.clear();
    scene.say(Verb::Abort, "new");
    assert_eq!((scene.pass(), scene.pass()), (Some(Route::ClearRamp), None));
    scene.route(&Route::Ramp("new".into(), 5));
    assert_eq!(
        (scene.pass(), scene.plan().phase),
        (None, Phase::AwaitingPromotion)
    );

    scene.say(Verb::Promote, "new");
    assert!(!scene.actions().contains(&Action::ClaimManager));
    assert_eq!(
        (scene.pass(), scene.pass()),
        (Some(Route::Promote("new".into())), None)
    );
    scene.route(&Route::Promote("old".into()));
    assert_eq!(scene.pass(), None);
}

use super::*;
use crate::workers::gate_record::GateRecord;
use crate::workers::status::RunStatus::{self, Completed, Failed, Running, Terminated};

fn gated(builds: &[(&str, VersionStatus)]) -> Scene {
    let from = json!({"secretKeyRef": {"name": "gate", "key": "input"}});
    let gate = json!({"workflowType": "Gate", "inputFrom": from});
    Scene::new(
        json!({"rollout": {"strategy": "AllAtOnce", "gate": gate}}),
        builds,
    )
}

fn run(status: RunStatus) -> GateRun {
    GateRun {
        run_id: "1".into(),
        status,
    }
}

fn ended(status: RunStatus) -> Option<GateRecord> {
    Some(GateRecord::Ended {
        run_id: "1".into(),
        status,
        error: String::new(),
    })
}

impl Scene {
    fn holds_gate(
        &mut self,
        build_id: &str,
        record: Option<GateRecord>,
        status: Option<RunStatus>,
    ) {
        self.polls(build_id, vec![queue("orders")]);
        let records = record.map(|record| ("orders".to_owned(), record));
        self.facts.versions.get_mut(build_id).unwrap().gate_records = records.into_iter().collect();
        let gate = gate_of(build_id, "orders");
        self.facts.gate_runs.insert(gate, status.map(run));
    }

    fn is_marked(&mut self, build_id: &str) -> bool {
        self.record();
        self.previous.version(build_id).unwrap().gate_run_to_delete
    }
}

fn start() -> Action {
    Action::StartGate {
        gate: gate_of("new", "orders"),
        record: true,
    }
}

fn record(build_id: &str, status: RunStatus) -> Action {
    Action::RecordGate(gate_of(build_id, "orders"), run(status))
}

fn delete(build_id: &str) -> Action {
    Action::DeleteGate(gate_of(build_id, "orders"))
}

#[test]
fn a_run_is_announced_started_recorded_and_only_then_deleted() {
    let mut scene = gated(&[("new", Inactive)]);
    scene
        .previous
        .target_version
        .as_mut()
        .unwrap()
        .gate_run_to_delete = false;
    scene.holds_gate("new", None, None);
    assert_eq!(scene.actions(), []);
    assert!(scene.is_marked("new"));
    assert_eq!(scene.actions(), [start()]);
    scene.holds_gate("new", Some(GateRecord::Started), Some(Running));
    assert_eq!(scene.idle(), Some(WaitingFor::Gate));
    scene.holds_gate("new", Some(GateRecord::Started), Some(Failed));
    assert_eq!(scene.actions(), [record("new", Failed)]);
    scene.holds_gate("new", ended(Failed), Some(Failed));
    assert_eq!(scene.actions(), [delete("new")]);
    assert!(scene.is_marked("new"));
    scene.holds_gate("new", ended(Failed), None);
    assert!(!scene.is_marked("new"));
    assert_eq!(scene.plan().work.questions, []);
}

#[test]
fn a_recorded_verdict_stands_without_the_run_and_the_status() {
    for (status, actions) in [(Completed, vec![promote()]), (Failed, vec![])] {
        let mut scene = gated(&[("new", Inactive)]);
        scene.previous = WorkerDeploymentStatus::default();
        scene.holds_gate("new", ended(status), None);
        assert_eq!(scene.actions(), actions);
    }
}

#[test]
fn an_open_run_goes_when_nothing_waits_for_it() {
    type Change = fn(&mut Scene);
    let cases: [(&str, Change); 3] = [
        ("the gate is removed", |s| s.spec.rollout.gate = None),
        ("it is promoted by hand", |s| {
            s.live.current = Some("new".into())
        }),
        ("the worker is deleted", |s| s.removal = Some(true)),
    ];
    for (case, change) in cases {
        let mut scene = gated(&[("new", Inactive)]);
        scene.holds_gate("new", Some(GateRecord::Started), Some(Running));
        change(&mut scene);
        assert_eq!(scene.actions()[0], record("new", Running), "{case}");
    }
}

#[test]
fn a_replaced_builds_run_goes_whatever_the_spec_and_the_status_say() {
    let mut scene = Scene::new(json!({}), &[("new", Current), ("old", Draining)]);
    scene.previous = WorkerDeploymentStatus::default();
    scene.holds_gate("old", None, Some(Running));
    assert_eq!(scene.actions(), [], "its input came from no Secret");
    scene.holds_gate("old", Some(GateRecord::Started), Some(Running));
    assert_eq!(scene.actions(), [record("old", Running)]);
    scene.facts.versions.clear();
    assert!(scene.is_marked("old"), "silence is no proof");
    scene.holds_gate("old", Some(GateRecord::Abandoned), Some(Running));
    assert_eq!(scene.actions(), [delete("old")]);
}

#[test]
fn a_run_with_no_record_stays_at_rest_and_goes_when_its_build_is_replaced() {
    let mut scene = gated(&[("new", Current), ("old", Draining)]);
    scene.holds_gate("old", None, Some(Completed));
    assert_eq!(scene.actions(), []);
    scene.previous.target_version = scene.previous.deprecated_versions.pop();
    assert_eq!(scene.actions(), [record("old", Completed)]);
}

#[test]
fn a_build_that_comes_back_runs_its_abandoned_gate_again() {
    let mut scene = gated(&[("new", Inactive)]);
    scene.holds_gate("new", Some(GateRecord::Abandoned), Some(Terminated));
    assert_eq!(scene.plan().phase, Phase::Gating(None));
    scene.record();
    scene.holds_gate("new", Some(GateRecord::Abandoned), None);
    assert_eq!(scene.actions(), [start()]);
}

#[test]
fn a_deleted_worker_and_its_version_outlast_the_run() {
    for manager in [US, "on-call"] {
        let mut scene = gated(&[("new", Inactive)]);
        (scene.removal, scene.live.manager) = (Some(true), manager.into());
        scene.lose("new");
        scene.holds_gate("new", ended(Failed), Some(Failed));
        let plan = scene.plan();
        assert_eq!(
            (plan.work.sequences.concat(), scene.is_removed()),
            (vec![delete("new")], false)
        );
    }
}

//! Each test builds a scene, and compares the plan for it.

mod abort;
mod advice;
mod groups;
mod health;
mod identity;
mod interference;
mod pinned;
mod properties;
mod queues;
mod reinstatement;
mod replicas;
mod report;
mod resilience;
mod rollback;
mod rollout;
mod scaling;
mod secret_gate;
mod silence;
mod steps;
mod sunset;

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::*;
use crate::digest::fingerprint;
use crate::reason::Reason;
use crate::resource::Meta;
use crate::workers::analysis::{AnalysisReport, Judgement, Verdict};
use crate::workers::autoscaler::Autoscaler;
use crate::workers::deployment::{Applied, Edit, Stage, Workload};
use crate::workers::desired::DesiredWorker;
use crate::workers::fixtures::spec;
use crate::workers::live::{
    GateRun, LiveDeployment, LiveVersion, Poller, QueueKind, Ramp, Route, TaskQueue,
};
use crate::workers::pod_progress::PodProgress;
use crate::workers::scaling::{Scaling, ScalingReason};
use crate::workers::spec::{Gate, WorkerDeploymentSpec};
use crate::workers::status::VersionStatus::*;
use crate::workers::status::{VersionStatus, WaitingFor, WorkerDeploymentStatus};
use crate::workers::verb::Verb;

const US: &str = "us";
const NAME: &str = "shop/app";
const ASLEEP: Scaling = Scaling {
    desired_replicas: 0,
    reason: ScalingReason::Idle,
};

fn ago(seconds: i64) -> Timestamp {
    Timestamp::from_second(1_000_000 - seconds).unwrap()
}

fn queue(name: &str) -> TaskQueue {
    TaskQueue {
        name: name.into(),
        kind: QueueKind::Workflow,
    }
}

/// The target is `new`. Unless a test says otherwise every version has two healthy pods, `new`
/// polls, nothing is pinned, and the routing is ours.
#[derive(Clone, Debug)]
struct Scene {
    now: Timestamp,
    identity: String,
    inherited_manager: Option<&'static str>,
    spec: WorkerDeploymentSpec,
    removal: Option<bool>,
    previous: WorkerDeploymentStatus,
    live: LiveDeployment,
    builds: Vec<Build>,
    facts: Facts,
    memory: RolloutMemory,
    review: ReviewMemory,
    generation: i64,
    annotations: BTreeMap<String, String>,
    judgement: Judgement,
}

impl Scene {
    fn new(fields: Value, builds: &[(&str, VersionStatus)]) -> Self {
        let poller = Poller::Versioned {
            deployment: NAME.into(),
            build_id: "new".into(),
        };
        let mut scene = Self {
            now: ago(0),
            identity: US.into(),
            inherited_manager: None,
            spec: spec(fields),
            removal: None,
            previous: WorkerDeploymentStatus::default(),
            live: LiveDeployment {
                manager: US.into(),
                ..LiveDeployment::default()
            },
            builds: Vec::new(),
            memory: RolloutMemory::default(),
            review: ReviewMemory::default(),
            generation: 0,
            annotations: BTreeMap::new(),
            judgement: Judgement::default(),
            facts: Facts {
                pollers: [(queue("orders"), vec![poller])].into(),
                parked_and_pinned: Some(BTreeSet::new()),
                ..Facts::default()
            },
        };
        scene.polls("new", vec![queue("orders")]);
        builds
            .iter()
            .for_each(|(build_id, status)| scene.add(build_id, *status));
        scene.record();
        scene
    }

    fn add(&mut self, build_id: &str, status: VersionStatus) {
        let desired = DesiredWorker::of("app", &self.spec).unwrap();
        let applied = Applied {
            template: Some(desired.template_hash.clone()),
            connection: Some(String::new()),
            settings: Some(fingerprint(&desired.groups[0].settings)),
            credentials: None,
        };
        let (build_id, healthy_since) = (build_id.to_owned(), Some(ago(9000)));
        let workload = Workload {
            build_id: build_id.clone(),
            replicas: 2,
            pods: 2,
            healthy_since,
            progress: PodProgress {
                is_observed: true,
                available: 2,
                is_available: true,
                ..PodProgress::default()
            },
            applied,
            ..Workload::default()
        };
        self.builds.push(Build {
            workload,
            ..Build::default()
        });
        self.facts.pinned.insert(build_id.clone(), false);
        self.facts.versions.entry(build_id.clone()).or_default();
        match status {
            NotRegistered => return,
            Current => self.live.current = Some(build_id.clone()),
            Ramping => self.ramp(&build_id, 10.0, 0),
            _ => {}
        }
        let drained_since = (status == Drained).then(|| ago(0));
        self.live.versions.push(LiveVersion {
            build_id,
            status,
            drained_since,
            ..LiveVersion::default()
        });
    }

    fn ramp(&mut self, build_id: &str, percentage: f32, age: i64) {
        let changed_at = Some(ago(age));
        self.live.ramp = Some(Ramp {
            build_id: Some(build_id.into()),
            percentage,
            since: changed_at,
            changed_at,
        });
    }

    fn polls(&mut self, build_id: &str, queues: Vec<TaskQueue>) {
        self.facts
            .versions
            .entry(build_id.into())
            .or_default()
            .queues = queues;
    }

    fn build(&mut self, build_id: &str) -> &mut Build {
        self.builds
            .iter_mut()
            .find(|build| build.id() == build_id)
            .unwrap()
    }

    fn workload(&mut self, build_id: &str) -> &mut Workload {
        &mut self.build(build_id).workload
    }

    fn live(&mut self, build_id: &str) -> &mut LiveVersion {
        self.live
            .versions
            .iter_mut()
            .find(|version| version.build_id == build_id)
            .unwrap()
    }

    fn autoscale(&mut self, build_id: &str, from_template: bool) {
        let name = "HorizontalPodAutoscaler/hpa".into();
        self.build(build_id).autoscaler = Some(Autoscaler {
            name,
            from_template,
            lifts_from_zero: true,
        });
    }

    fn park(&mut self, build_id: &str) {
        let stage = Stage::Retired(self.now);
        let workload = self.workload(build_id);
        *workload = Workload {
            replicas: 0,
            pods: 0,
            healthy_since: None,
            stage,
            ..workload.clone()
        };
    }

    fn lose(&mut self, build_id: &str) {
        self.builds.retain(|build| build.id() != build_id);
    }

    fn wait(&mut self, seconds: i64) {
        self.now += SignedDuration::from_secs(seconds);
    }

    fn observe<T>(&self, with: impl FnOnce(&Observed) -> T) -> T {
        let desired = DesiredWorker::of("app", &self.spec).unwrap();
        let run = Goal::Run(&desired, "new");
        let goal = self
            .removal
            .map_or(run, |skip_drain| Goal::Remove { skip_drain });
        let stored = self.facts.versions.get("new").cloned().unwrap_or_default();
        let recalled = Course::recall(goal, &self.previous, stored.rollout_record);
        let observed = Observed {
            course: &recalled,
            inherited_manager: self.inherited_manager,
            now: self.now,
            check_period: SignedDuration::from_mins(1),
            temporal_namespace: "it's ours",
            generation: self.generation,
            name: NAME,
            identity: &self.identity,
            created: ago(100),
            has_secret_gate: self
                .spec
                .rollout
                .gate
                .as_ref()
                .is_some_and(Gate::reads_a_secret),
            goal,
            previous: &self.previous,
            live: Some(&self.live),
            builds: &self.builds,
        };
        let course = &steer(&observed, &self.annotations, self.judgement.clone());
        with(&Observed { course, ..observed })
    }

    fn plan(&self) -> Plan {
        self.observe(|observed| plan(observed, &self.facts, &self.memory))
    }

    fn reviewed(&self) -> Review {
        self.observe(|observed| review(observed, &self.facts, &self.plan().phase, &self.review))
    }

    fn actions(&self) -> Vec<Action> {
        self.plan().work.sequences.concat()
    }

    fn is_removed(&self) -> bool {
        self.plan().phase == Phase::Removed
    }

    /// What the plan waits for, where it does nothing.
    fn idle(&self) -> Option<WaitingFor> {
        assert_eq!(self.actions(), []);
        self.plan().phase.waiting_for()
    }

    /// Runs a whole pass, whose writes to Temporal take effect. Returns its change of routing.
    fn pass(&mut self) -> Option<Route> {
        let (actions, mut routed) = (self.actions(), None);
        self.record();
        for action in actions {
            match action {
                Action::Record(build_id, record) => {
                    self.facts
                        .versions
                        .entry(build_id)
                        .or_default()
                        .rollout_record = *record;
                }
                Action::Route(route) => {
                    self.route(&route);
                    routed = Some(route);
                }
                _ => {}
            }
        }
        routed
    }

    fn route(&mut self, route: &Route) {
        let now = Some(self.now);
        match route {
            Route::Ramp(build_id, percentage) => {
                self.ramp(
                    build_id,
                    (*percentage).into(),
                    ago(0).duration_since(self.now).as_secs(),
                );
            }
            Route::Promote(build_id) => {
                (self.live.current, self.live.ramp) = (Some(build_id.clone()), None);
                self.live(build_id).last_current_at = now;
            }
            Route::ClearRamp | Route::Withdraw => self.live.ramp = None,
        }
    }

    fn say(&mut self, verb: Verb, value: &str) {
        self.annotations
            .insert(verb.annotation().into(), value.into());
    }

    fn judge(&mut self, verdict: Option<Verdict>) {
        let report = verdict.map(|verdict| AnalysisReport {
            verdict,
            message: "The checks say so.".into(),
            ..AnalysisReport::default()
        });
        self.judgement = Judgement {
            report,
            verdict,
            next_at: None,
        };
    }

    fn ready_reason(&self) -> Reason {
        let review = self.reviewed();
        self.observe(|observed| readiness(observed, &self.facts, &review).reason)
    }

    /// Writes the status and keeps the memory, as the end of a pass does.
    fn record(&mut self) {
        self.record_with(None);
    }

    fn record_with(&mut self, problem: Option<Reason>) {
        let (memory, review) = (self.plan().memory, self.reviewed());
        let meta = Meta {
            generation: self.generation,
            ..Meta::default()
        };
        self.previous = self.observe(|observed| {
            let rollout = readiness(observed, &self.facts, &review);
            let ready = match problem {
                Some(reason) => crate::condition::ConditionUpdate::failure(reason, ""),
                None => rollout.clone(),
            };
            status(&meta, observed, &self.facts, &review, &rollout, &ready)
        });
        (self.memory, self.review) = (memory, review.memory);
    }
}

/// `new` has just begun to ramp at 10%, the first of two steps of a minute, beside `old`.
fn ramping(more: Value) -> Scene {
    let step = |percentage| json!({"rampPercentage": percentage, "pauseDuration": "1m"});
    let mut rollout = json!({"strategy": "Progressive", "steps": [step(10), step(50)]});
    for (field, value) in more.as_object().unwrap() {
        rollout[field] = value.clone();
    }
    let fields = json!({"replicas": 2, "rollout": rollout});
    let mut scene = Scene::new(fields, &[("new", Ramping), ("old", Current)]);
    scene.live("old").last_current_at = Some(ago(9000));
    scene.polls("old", vec![queue("orders")]);
    let old = scene.observe(|observed| observed.poller("old"));
    scene
        .facts
        .pollers
        .entry(queue("orders"))
        .or_default()
        .push(old);
    scene
}

fn ramp_to(percentage: u8) -> Option<Route> {
    Some(Route::Ramp("new".into(), percentage))
}

fn gate_of(build_id: &str, task_queue: &str) -> GateId {
    GateId::first(build_id, task_queue)
}

fn claim_and_promote() -> Vec<Action> {
    vec![Action::ClaimManager, promote()]
}

fn promote() -> Action {
    Action::Route(Route::Promote("new".into()))
}

fn resize(build_id: &str, replicas: Option<i32>, stage: Option<Stage>) -> Action {
    let edit = Edit {
        replicas,
        stage,
        ..Edit::default()
    };
    Action::Edit(build_id.into(), edit)
}

#[test]
fn a_settled_resource_asks_nothing_and_changes_nothing() {
    let manual = json!({"rollout": {"strategy": "Manual"}});
    let scenes = [
        Scene::new(
            json!({"replicas": 2}),
            &[("new", Current), ("a", Draining), ("b", Drained)],
        ),
        Scene::new(manual, &[("new", Inactive), ("old", Current)]),
    ];
    for mut scene in scenes {
        scene.live.manager.clear();
        scene.record();
        let before = scene.previous.clone();
        scene.facts = Facts::default();
        scene.wait(600);
        assert_eq!(
            (scene.actions(), scene.plan().work.questions),
            (vec![], vec![])
        );
        scene.record();
        assert_eq!(scene.previous, before);
    }
}

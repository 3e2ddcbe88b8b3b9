//! What `Ready` and `CurrentVersionHealthy` say of the current build's pods and pollers.

use super::*;
use crate::condition::{READY, STALLED, Truth};
use crate::reason::Reason;
use crate::workers::heartbeat::{Heartbeat, Heartbeats};
use crate::workers::live::{Backlog, VersionId};
use crate::workers::pod_failure::PodFailure;
use crate::workers::scaling::Occupancy;
use crate::workers::status::PROGRESSING;

const WORKS: (&str, &str) = ("RolloutComplete", "ActivePollers");
const UNPOLLED: (&str, &str) = ("WaitingForPollers", "WaitingForPollers");

type Change = fn(&mut Scene);

fn settled(fields: Value) -> Scene {
    Scene::new(fields, &[("new", Current)])
}

impl Scene {
    /// Runs a pass, and returns the reasons of `Ready` and of `CurrentVersionHealthy`.
    fn verdict(&mut self) -> (&str, &str) {
        self.record();
        let ready = self.previous.conditions.get(READY).unwrap();
        assert_eq!(ready.status == Truth::True, ready.reason == WORKS.0);
        let health = self.previous.health();
        (&ready.reason, health.map_or("", |it| it.reason.as_str()))
    }

    pub(super) fn fail_pods(&mut self, failure: PodFailure) {
        self.facts.pod_failures = [("new".into(), failure)].into();
    }

    pub(super) fn crash(&mut self) {
        let container = "worker".into();
        self.fail_pods(PodFailure::Crashing { container });
    }

    fn lose_pods(&mut self, build_id: &str, available: i32) {
        let short_since = Some(self.now);
        let workload = self.workload(build_id);
        workload.healthy_since = None;
        workload.progress = PodProgress {
            is_observed: true,
            available,
            short_since,
            ..PodProgress::default()
        };
    }

    pub(super) fn lose_pollers(&mut self) {
        self.facts.pollers.values_mut().for_each(Vec::clear);
        self.facts.backlogs.insert("new".into(), Vec::new());
        self.facts.heartbeats = Some(Heartbeats::Listed {
            at: self.now,
            all: Vec::new(),
        });
    }

    pub(super) fn beat(&mut self, was_working: bool, age: i64) {
        let beat = Heartbeat {
            host: String::new(),
            occupancy: None,
            activities: None,
            version: VersionId {
                deployment: NAME.into(),
                build_id: "new".into(),
            },
            was_working,
            sent_at: Some(self.now - SignedDuration::from_secs(age)),
            interval: None,
        };
        self.facts.heartbeats = Some(Heartbeats::Listed {
            at: self.now,
            all: vec![beat],
        });
    }

    fn beat_on(&mut self, name: &str, age: i64) {
        self.beat(false, age);
        if let Some(Heartbeats::Listed { all, .. }) = &mut self.facts.heartbeats {
            all[0].occupancy = Some(Occupancy {
                queue: name.into(),
                slots: Vec::new(),
            });
        }
    }

    /// Gives the build this many task queues, of which it polls `orders`.
    fn fill(&mut self, count: usize) {
        let others = (1..count).map(|n| queue(&format!("pod-{n}")));
        self.polls("new", others.chain([queue("orders")]).collect());
    }

    fn backlog_without_heartbeats(&mut self, tasks: i64, is_dispatched: bool) {
        let backlog = Backlog {
            queue: Some(queue("orders")),
            tasks,
            is_dispatched,
        };
        self.facts.backlogs.insert("new".into(), vec![backlog]);
        self.facts.heartbeats = Some(Heartbeats::Unavailable);
    }
}

#[test]
fn a_build_with_no_listed_poller_is_judged_by_heartbeats_and_backlogs_once_that_has_lasted() {
    let unknown = (WORKS.0, "PollerStatusUnknown");
    let cases: [(&str, Change, _); 9] = [
        ("it has gone", |_| {}, UNPOLLED),
        ("its slots are full", |s| s.beat(true, 70), WORKS),
        ("it was killed", |s| s.beat(true, 101), UNPOLLED),
        ("it has stopped", |s| s.beat(false, 1), UNPOLLED),
        (
            "tasks wait",
            |s| s.backlog_without_heartbeats(3, false),
            UNPOLLED,
        ),
        (
            "tasks move",
            |s| s.backlog_without_heartbeats(3, true),
            WORKS,
        ),
        (
            "no task waits",
            |s| s.backlog_without_heartbeats(0, false),
            unknown,
        ),
        ("Temporal is silent", |s| s.facts.pollers.clear(), unknown),
        (
            "it runs only activities, on an SDK with no heartbeats",
            |s| {
                let mut queue = queue("files");
                queue.kind = QueueKind::Activity;
                s.facts.pollers.insert(queue.clone(), Vec::new());
                s.polls("new", vec![queue]);
            },
            unknown,
        ),
    ];
    for (case, change, expected) in cases {
        let mut scene = settled(json!({}));
        scene.lose_pollers();
        change(&mut scene);
        for seconds in [60, 59] {
            scene.wait(seconds);
            assert_eq!(scene.verdict(), WORKS, "{case}");
        }
        scene.wait(1);
        assert_eq!(scene.verdict(), expected, "{case}");
        let progressing = scene.previous.conditions.get(PROGRESSING).unwrap();
        assert_eq!(progressing.reason, expected.1, "{case}");

        let before = scene.previous.clone();
        scene.review = ReviewMemory::default();
        scene.record();
        assert_eq!(scene.previous, before, "{case}, after a restart");
    }
}

#[test]
fn only_a_poller_clears_a_build_that_is_down() {
    let mut scene = settled(json!({}));
    let sound = scene.facts.clone();
    (scene.previous, scene.review) = Default::default();
    scene.lose_pollers();
    assert_eq!(scene.verdict(), UNPOLLED);
    assert_eq!(scene.previous.waiting_for, Some(WaitingFor::Pollers));
    scene.facts = Facts::default();
    assert_eq!(scene.verdict(), UNPOLLED);
    scene.facts = sound;
    assert_eq!(scene.verdict(), WORKS);
}

#[test]
fn a_full_version_is_down_while_a_worker_runs_on_a_queue_that_it_lacks() {
    let refused = ("TaskQueueLimit", "TaskQueueLimit");
    for (count, name, age, expected) in [
        (100, "pod-new", 1, refused),
        (150, "pod-new", 1, refused),
        (99, "pod-new", 1, WORKS),
        (100, "pod-7", 1, WORKS),
        (100, "pod-new", 101, WORKS),
    ] {
        let case = format!("{count} {name} {age}");
        let mut scene = settled(json!({}));
        scene.fill(count);
        scene.beat_on(name, age);
        scene.wait(60);
        assert_eq!(scene.verdict(), WORKS, "{case}");
        scene.wait(60);
        assert_eq!(scene.verdict(), expected, "{case}");

        if expected == refused {
            scene.review = ReviewMemory::default();
            scene.facts.heartbeats = None;
            assert_eq!(scene.verdict(), refused, "{case}, with no answer");
            scene.beat_on("pod-7", 1);
            assert_eq!(scene.verdict(), WORKS, "{case}, once it is listed");
        }
    }
}

#[test]
fn a_build_that_was_just_promoted_is_known_to_poll() {
    let mut scene = Scene::new(json!({}), &[("old", Current), ("new", Inactive)]);
    scene.live.current = Some("new".into());
    scene.lose_pollers();
    assert_eq!(scene.verdict(), WORKS);
}

#[test]
fn a_crashing_pod_is_a_failure_also_between_its_crashes() {
    let (mut scene, failing) = (settled(json!({})), ("PodsFailing", "PodsFailing"));
    let sound = scene.builds.clone();
    scene.lose_pods("new", 0);
    assert_eq!(scene.verdict(), ("WaitingForPods", "WaitingForPods"));
    scene.crash();
    assert_eq!(scene.verdict(), failing);
    scene.builds = sound;
    assert_eq!(scene.verdict(), failing);
    let ask_why = Question::PodFailure("new".into());
    assert!(scene.plan().work.questions.contains(&ask_why));
    scene.facts.pod_failures.clear();
    assert_eq!(scene.verdict(), WORKS);
}

#[test]
fn old_pods_keep_a_worker_ready_through_a_restart_but_not_through_an_edit() {
    let bad_image: Change = |s| {
        let image = "app:v2".into();
        s.fail_pods(PodFailure::ImagePull { image });
    };
    let cases: [(&str, Change, &str); 6] = [
        ("a restart", |_| {}, WORKS.0),
        (
            "not yet seen",
            |s| s.workload("new").progress.is_observed = false,
            WORKS.0,
        ),
        (
            "a node is being added",
            |s| s.fail_pods(PodFailure::Unschedulable),
            WORKS.0,
        ),
        ("an edit", |s| s.generation += 1, "WaitingForPods"),
        ("new pods fail", bad_image, "PodsFailing"),
        (
            "too late",
            |s| s.workload("new").progress.missed_deadline = true,
            "ProgressDeadlineExceeded",
        ),
    ];
    for (case, change, ready) in cases {
        let mut scene = settled(json!({"replicas": 2}));
        scene.workload("new").progress.outdated = 2;
        change(&mut scene);
        for _ in 0..2 {
            assert_eq!(scene.verdict(), (ready, WORKS.1), "{case}");
        }
        let is_stalled = scene.previous.conditions.get(STALLED).is_some();
        assert_eq!(is_stalled, case == "too late", "{case}");
    }
}

#[test]
fn an_autoscaler_may_hold_a_build_at_zero_and_its_pods_get_a_minute_to_start() {
    let mut scene = settled(json!({}));
    scene.autoscale("new", true);
    scene.workload("new").replicas = 0;
    scene.lose_pods("new", 0);
    assert_eq!(scene.verdict(), (WORKS.0, "ScaledToZero"));
    scene.workload("new").replicas = 3;
    scene.wait(59);
    assert_eq!(scene.verdict(), (WORKS.0, "PodsStarting"));
    scene.workload("new").progress.available = 1;
    assert_eq!(scene.verdict(), WORKS);
    scene.wait(1);
    assert_eq!(scene.verdict(), ("WaitingForPods", "WaitingForPods"));
}

#[test]
fn a_declared_count_must_be_met() {
    let mut short = settled(json!({"replicas": 2}));
    short.lose_pods("new", 1);
    assert_eq!(short.verdict(), ("WaitingForPods", WORKS.1));

    let mut stopped = settled(json!({"replicas": 2}));
    stopped.workload("new").replicas = 0;
    assert_eq!(stopped.verdict(), ("WaitingForPods", "WaitingForPods"));
}

#[test]
fn the_current_build_is_judged_while_another_rolls_out_and_is_warned_of_once() {
    let mut scene = Scene::new(json!({}), &[("old", Current), ("new", NotRegistered)]);
    let poller = scene.observe(|observed| observed.poller("old"));
    scene.polls("old", vec![queue("orders")]);
    scene.facts.pollers = [(queue("orders"), vec![poller])].into();
    assert_eq!(scene.verdict().1, WORKS.1);
    scene.lose_pods("old", 0);
    for expected in [vec![Reason::CurrentVersionDown], vec![]] {
        let before = scene.previous.clone();
        assert_eq!(scene.verdict().1, "WaitingForPods");
        let events = warnings(&before, &scene.previous);
        assert_eq!(Vec::from_iter(events.iter().map(|e| e.reason)), expected);
    }
    scene.live.current = None;
    assert_eq!(scene.verdict().1, "");
}

#[test]
fn another_builds_ramp_does_not_hide_that_the_target_is_down() {
    let mut scene = Scene::new(json!({}), &[("new", Current), ("other", Ramping)]);
    scene.live.manager = "on-call".into();
    assert_eq!(scene.verdict(), WORKS);
    scene.lose_pods("new", 0);
    assert_eq!(scene.verdict().0, "WaitingForPods");
    assert_eq!(scene.previous.waiting_for, Some(WaitingFor::Handback));
}

#[test]
fn a_new_build_that_misses_its_deadline_is_stalled_until_its_pods_come() {
    let mut scene = Scene::new(json!({}), &[("new", NotRegistered)]);
    let sound = scene.builds.clone();
    scene.lose_pods("new", 0);
    scene.workload("new").progress.missed_deadline = true;
    assert_eq!(scene.verdict().0, "ProgressDeadlineExceeded");
    assert!(scene.previous.conditions.get(STALLED).is_some());
    scene.builds = sound;
    assert_eq!(scene.verdict().0, "WaitingForPollers");
    assert!(scene.previous.conditions.get(STALLED).is_none());
}

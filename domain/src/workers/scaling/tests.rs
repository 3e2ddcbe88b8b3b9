use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, from_value, json};

use super::spec::DesiredScaling;
use super::{ScalingReason as Why, *};
use crate::workers::group::spec::DeclaredQueue;
use crate::workers::heartbeat::{Heartbeat, Heartbeats};
use crate::workers::live::{QueueKind, TaskQueue, VersionId};

fn rules(given: Value) -> Result<DesiredScaling, String> {
    DesiredScaling::of(&from_value(given).unwrap())
}

fn queue(name: &str, tasks: u64) -> QueueLoad {
    QueueLoad {
        queue: TaskQueue {
            name: name.into(),
            kind: QueueKind::Activity,
        },
        tasks,
        is_added_to: false,
        is_dispatched: false,
        is_rate_limited: false,
    }
}

struct Rig {
    subject: Subject,
    history: History,
    now: Timestamp,
    queues: Option<Vec<QueueLoad>>,
    /// How many of its ten slots each pod that sends heartbeats uses.
    used: Vec<u64>,
}

impl Rig {
    fn new(replicas: i32, used: &[u64]) -> Self {
        let subject = Subject {
            id: "v1".into(),
            deployment: "orders-v1".into(),
            rules: rules(json!({"minReplicas": 0, "maxReplicas": 20})).unwrap(),
            share: Share::default(),
            role: Role::Current,
            is_registered: true,
            shares_backlog: false,
            replicas,
            reported: None,
        };
        Self {
            subject,
            history: History::default(),
            now: Timestamp::UNIX_EPOCH,
            queues: Some(vec![queue("orders", 0)]),
            used: used.into(),
        }
    }

    fn beat(&self, pod: usize, used: u64) -> Heartbeat {
        let slots = Slots {
            kind: QueueKind::Activity,
            used,
            free: Some(10 - used),
        };
        Heartbeat {
            version: VersionId {
                deployment: "shop/orders".into(),
                build_id: "v1".into(),
            },
            host: format!("orders-v1-abc-{pod}"),
            was_working: true,
            sent_at: Some(self.now),
            interval: None,
            activities: None,
            occupancy: Some(Occupancy {
                queue: "orders".into(),
                slots: vec![slots],
            }),
        }
    }

    /// Reads every ten seconds for this long, and returns the last decision.
    fn run(&mut self, seconds: i64) -> (i32, Why) {
        for _ in 0..seconds / 10 {
            self.now += SignedDuration::from_secs(10);
            let pods = self.used.iter().enumerate();
            let heartbeats = Heartbeats::Listed {
                at: self.now,
                all: pods.map(|(pod, used)| self.beat(pod, *used)).collect(),
            };
            let queues = self.queues.as_deref();
            let load = queues.map(|queues| Load::of(&self.subject, queues, Some(&heartbeats)));
            let history = std::mem::take(&mut self.history);
            let (scaling, history) = decide(&self.subject, load.as_ref(), history, self.now);
            self.history = history;
            self.subject.replicas = scaling.desired_replicas;
            self.subject.reported = Some(scaling);
        }
        let last = self.subject.reported.unwrap();
        (last.desired_replicas, last.reason)
    }
}

#[test]
fn it_grows_at_once_shrinks_after_the_delay_and_sleeps_when_idle() {
    let mut rig = Rig::new(0, &[0]);
    rig.queues = Some(vec![queue("orders", 1_000)]);
    assert_eq!(rig.run(10), (20, Why::Backlog));
    rig.queues = Some(vec![queue("orders", 0)]);
    assert_eq!(rig.run(290), (20, Why::Backlog));
    assert_eq!(rig.run(10), (1, Why::ScaleDownDelay));
    assert_eq!(rig.run(300).0, 1);
    assert_eq!(rig.run(10), (0, Why::Idle));
    rig.queues.as_mut().unwrap()[0].is_added_to = true;
    assert_eq!(rig.run(10), (1, Why::Traffic));
}

#[test]
fn quiet_queues_do_not_stop_pods_that_are_or_may_be_busy() {
    assert_eq!(Rig::new(4, &[1, 1, 0, 0]).run(3_600), (2, Why::Slots));
    assert_eq!(Rig::new(4, &[10; 4]).run(10), (5, Why::Slots));
    assert_eq!(Rig::new(4, &[]).run(3_600), (1, Why::NoHeartbeats));
    let mut rig = Rig::new(1, &[0]);
    rig.queues = Some(vec![queue("orders__internal_session_creation", 0)]);
    assert_eq!(rig.run(3_600), (1, Why::Sessions));
}

#[test]
fn each_role_has_its_floor() {
    for (role, expected) in [
        (Role::Current, 0),
        (Role::Rising, 1),
        (Role::StandingBy, 3),
        (Role::Draining, 0),
        (Role::Drained, 1),
    ] {
        let mut rig = Rig::new(3, &[0; 3]);
        rig.subject.role = role;
        assert_eq!(rig.run(3_600).0, expected, "{role:?}");
    }
}

#[test]
fn a_drained_build_sleeps_until_a_query_and_then_keeps_its_pod() {
    let mut rig = Rig::new(0, &[0]);
    rig.subject.role = Role::Drained;
    assert_eq!(rig.run(600), (0, Why::Idle));
    rig.queues.as_mut().unwrap()[0].is_added_to = true;
    assert_eq!(rig.run(10), (1, Why::Traffic));
    rig.queues.as_mut().unwrap()[0].is_added_to = false;
    assert_eq!(rig.run(3_600), (1, Why::Minimum));
}

#[test]
fn backlog_that_pods_cannot_clear_adds_none() {
    let mut limited = Rig::new(1, &[1]);
    limited.queues = Some(vec![QueueLoad {
        is_rate_limited: true,
        ..queue("orders", 500)
    }]);
    assert_eq!(limited.run(10), (1, Why::RateLimited));
    for (used, expected) in [(1, 1), (8, 13)] {
        let mut ramp = Rig::new(1, &[used]);
        ramp.subject.shares_backlog = true;
        ramp.queues = Some(vec![queue("orders", 130)]);
        assert_eq!(ramp.run(10).0, expected);
    }
}

#[test]
fn the_delays_begin_again_after_silence_a_gap_or_a_restart() {
    let breaks: [fn(&mut Rig); 3] = [
        |rig| {
            let queues = rig.queues.take();
            assert_eq!(rig.run(3_600), (5, Why::Unreadable));
            rig.queues = queues;
        },
        |rig| rig.now += SignedDuration::from_mins(1),
        |rig| rig.history = History::default(),
    ];
    for interrupt in breaks {
        let mut rig = Rig::new(5, &[0]);
        rig.run(290);
        interrupt(&mut rig);
        assert_eq!(rig.run(290).0, 5);
        assert_eq!(rig.run(30).0, 1);
    }
}

#[test]
fn a_group_wakes_for_its_own_queues_and_for_those_that_nobody_declares() {
    let declared = |name: &str| {
        vec![DeclaredQueue {
            name: name.into(),
            types: Vec::new(),
        }]
    };
    for (name, expected) in [("orders", 5), ("mail", 0), ("retired", 1)] {
        let mut rig = Rig::new(0, &[]);
        rig.subject.share.own_queues = declared("orders");
        rig.subject.share.other_queues = declared("mail");
        rig.queues = Some(vec![queue(name, 50)]);
        assert_eq!(rig.run(10).0, expected, "{name}");
    }
}

#[test]
fn only_the_names_of_a_deployments_pods_are_taken_for_them() {
    assert!(is_pod_of("orders-v1", "orders-v1-5d9c-x7k2p"));
    for host in ["orders-v1-mail-5d9c-x7k2p", "orders-v1-a-b/c", "node-1"] {
        assert!(!is_pod_of("orders-v1", host), "{host}");
    }
}

#[test]
fn bad_settings_name_their_field() {
    for (given, field) in [
        (json!({"maxReplicas": 0}), "maxReplicas"),
        (json!({"maxReplicas": 1, "minReplicas": 2}), "minReplicas"),
        (json!({"maxReplicas": 1, "idleAfter": "119s"}), "idleAfter"),
        (
            json!({"maxReplicas": 1, "targetBacklog": 0}),
            "targetBacklog",
        ),
    ] {
        assert!(rules(given).unwrap_err().contains(field), "{field}");
    }
}

#[test]
fn a_group_stays_awake_while_it_serves_a_queue_that_it_does_not_declare() {
    for (served, expected) in [("orders", 1), ("parse", 0)] {
        let mut rig = Rig::new(1, &[0]);
        rig.subject.share.own_queues = vec![DeclaredQueue {
            name: "mail".into(),
            types: Vec::new(),
        }];
        rig.queues = Some(vec![QueueLoad {
            is_dispatched: true,
            ..queue(served, 0)
        }]);
        assert_eq!(rig.run(3_600).0, expected, "{served}");
    }
}

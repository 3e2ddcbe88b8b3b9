//! One suite for the port that an analysis reads, run on the real adapter and on the one in memory.

use std::sync::Arc;

use adapters::GrpcConnector;
use domain::workers::analysis::{Cohort, Example, Ratio, RunId, Window};
use it_tests::harness::{self, Temporal, eventually_ok, repository, tool};
use it_tests::memory::temporal::MemoryTemporal;
use it_tests::memory::workers::{TASK_QUEUE, Trouble};
use it_tests::memory::{Chaos, Plan, Process};
use jiff::{SignedDuration, Timestamp};
use ports::Clock;
use ports::temporal::{Connector, Results, Scope};

const US: Scope = Scope {
    namespace: "default",
    name: "shop/orders",
    identity: "us",
};
const GATE: &str = "test-shop/orders:v1-orders";
const HOUR: SignedDuration = SignedDuration::from_hours(1);

fn broken(workflow_id: &str) -> Example {
    Example {
        workflow_id: workflow_id.into(),
        error: "this build is broken".into(),
    }
}

async fn becomes<T: PartialEq + std::fmt::Debug>(expected: T, read: impl AsyncFn() -> T) {
    eventually_ok(&format!("{expected:?}"), async || {
        let found = read().await;
        (found == expected)
            .then_some(())
            .ok_or(format!("{found:?}"))
    })
    .await;
}

/// Since `from`, build v1 has had a gate that fails, and workflows that are named for what they do.
async fn check(port: &dyn Results, from: Timestamp) {
    let (queues, open) = ([TASK_QUEUE.to_owned()], Window { from, until: None });
    let one_of_two = Ratio {
        failed: 1,
        total: 2,
    };
    becomes(Ok(vec![broken("retries")]), async || {
        port.failing_activities(US, "v1").await
    })
    .await;
    becomes(Ok(1), async || {
        port.suspects(US, &queues, from)
            .await
            .map(|it| it.runs.len())
    })
    .await;
    becomes(Ok(one_of_two), async || {
        port.outcomes(US, "v1", open, Cohort::New).await
    })
    .await;
    assert_eq!(
        port.failed_workflows(US, "v1", from).await,
        Ok(vec![broken("fails")])
    );

    let later = Window {
        from: from + HOUR,
        until: None,
    };
    let cases = [
        (
            "v1",
            Window::before(later.from, HOUR),
            Cohort::New,
            one_of_two,
        ),
        (
            "v1",
            Window::before(from, HOUR),
            Cohort::New,
            Ratio::default(),
        ),
        ("v1", open, Cohort::Older, Ratio::default()),
        ("v1", later, Cohort::Older, Ratio::default()),
        ("v2", open, Cohort::New, Ratio::default()),
        ("it's\\", open, Cohort::New, Ratio::default()),
    ];
    for (build_id, window, cohort, ratio) in cases {
        let counted = port.outcomes(US, build_id, window, cohort).await;
        assert_eq!(counted, Ok(ratio), "{build_id} {window:?} {cohort:?}");
    }

    let suspects = port.suspects(US, &queues, from).await.unwrap();
    assert!(!suspects.lacks_reported_problems);
    let stuck = port.diagnose(US, &suspects.runs[0]).await.unwrap().unwrap();
    assert_eq!(
        (&*stuck.build_id, &stuck.example),
        ("v1", &broken("sticks"))
    );
    assert!((from..later.from).contains(&stuck.since));
    for workflow_id in ["completes", "retries", "never-started"] {
        let run = RunId {
            workflow_id: workflow_id.into(),
            run_id: String::new(),
        };
        assert_eq!(port.diagnose(US, &run).await, Ok(None), "{workflow_id}");
    }
    let elsewhere = port.suspects(US, &["it's\\".to_owned()], from).await;
    assert!(elsewhere.unwrap().runs.is_empty());
}

#[tokio::test]
async fn the_real_adapter_keeps_it() {
    let config = ["system.numConsecutiveWorkflowTaskProblemsToTriggerSearchAttribute=2"];
    let temporal = Temporal::with_config(&config).await;
    let from = Timestamp::now();
    let program = repository().join("it-tests/tests/integration/workers/results_worker.py");
    let variables = [
        ("TEMPORAL_ADDRESS", temporal.address()),
        ("TEMPORAL_DEPLOYMENT_NAME", US.name),
        ("TEMPORAL_WORKER_BUILD_ID", "v1"),
    ];
    let _worker = harness::Process::spawn("v1", tool("python").arg(program).envs(variables));
    let service = GrpcConnector::default().open(&temporal.settings()).unwrap();
    check(service.results().unwrap(), from).await;
}

#[tokio::test(start_paused = true)]
async fn the_one_in_memory_keeps_it() {
    let temporal = MemoryTemporal {
        state: Arc::default(),
        process: Process::start(&Chaos::new(0, Plan::Calm)),
    };
    let now = temporal.process.chaos.now();
    {
        let mut state = temporal.state.lock();
        let namespace = state.hold(Default::default());
        state.namespaces.insert(US.namespace.into(), namespace);
        let workers = &mut state.workers;
        workers.polling.insert("v1".into());
        workers.advance(now);
        workers.start("completes", "v1", now).unwrap();
        workers.advance(now);
        workers.failing.insert("v1".into());
        for (id, trouble) in [
            (GATE, None),
            ("fails", None),
            ("sticks", Some(Trouble::Task)),
            ("retries", Some(Trouble::Activity)),
        ] {
            workers.start(id, "v1", now).unwrap();
            workers.workflows.get_mut(id).unwrap().trouble = trouble;
        }
    }
    check(&temporal, now).await;
}

//! What watching a worker's health costs, and how soon it tells, with no faults.

use domain::condition::Verdict;
use domain::workers::heartbeat::Heartbeat;
use domain::workers::live::VersionId;
use domain::workers::status::WorkerDeploymentStatus;
use it_tests::memory::Plan;
use parking_lot::Mutex;
use ports::Clock;
use tokio::time::sleep;

use super::world::key;
use super::*;

const MINUTE: Duration = Duration::from_secs(60);

/// Every pod turns ready, and only the builds that a test names poll.
struct Rig {
    world: Arc<World>,
    calls: Arc<Mutex<Vec<String>>>,
}

impl Rig {
    /// Starts with `v1` current. A count of workflows takes `count_takes` to answer.
    async fn start(count_takes: Duration) -> Self {
        let chaos = Chaos::new(0, Plan::Calm);
        let (world, calls) = (
            Arc::new(World::new(&chaos)),
            Arc::<Mutex<Vec<_>>>::default(),
        );
        let log = calls.clone();
        chaos.delay_calls(move |label| {
            log.lock().push(label.to_owned());
            count_takes * u32::from(label.contains("count on"))
        });
        let operator = world.base.operator(&Process::start(&chaos));
        tokio::spawn(operator.run(Default::default()));
        let deployments = world.deployments.clone();
        tokio::spawn(async move {
            loop {
                deployments.run_pods();
                sleep(Duration::from_secs(1)).await;
            }
        });
        let rig = Self { world, calls };
        rig.release("v1").await;
        rig
    }

    async fn release(&self, build_id: &str) {
        let mut spec = spec(build_id, json!({"strategy": "AllAtOnce"}), Some(1));
        spec["workerOptions"]["unsafeCustomBuildID"] = build_id.into();
        self.world.declare(spec);
        let temporal = &self.world.base.temporal;
        temporal.lock().workers.polling.insert(build_id.into());
        sleep(MINUTE / 2).await;
        assert_eq!(self.verdict(), Verdict::Ready);
    }

    fn verdict(&self) -> Verdict {
        self.world.workers.get(&key("orders")).unwrap().verdict()
    }

    fn status(&self) -> WorkerDeploymentStatus {
        let worker = self.world.workers.get(&key("orders")).unwrap();
        worker.status.clone()
    }

    fn calls(&self, text: &str) -> usize {
        let calls = self.calls.lock();
        calls.iter().filter(|label| label.contains(text)).count()
    }

    fn writes(&self) -> usize {
        self.world.chaos.state().writes
    }

    fn pin(&self, id: usize, build_id: &str) {
        let ends = self.world.later(100_000);
        let workers = &mut self.world.base.temporal.lock().workers;
        workers.start(&id.to_string(), build_id, ends).unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn pollers_are_looked_at_once_a_minute_and_missed_within_three() {
    let rig = Rig::start(Duration::ZERO).await;
    let (looks, writes) = (rig.calls("Temporal: pollers"), rig.writes());
    sleep(10 * MINUTE).await;
    let looks = rig.calls("Temporal: pollers") - looks;
    assert!((8..=10).contains(&looks), "{looks}");
    assert_eq!((rig.calls("heartbeats"), rig.writes()), (0, writes));

    let temporal = &rig.world.base.temporal;
    let polling = std::mem::take(&mut temporal.lock().workers.polling);
    sleep(3 * MINUTE).await;
    assert_eq!(rig.verdict(), Verdict::NotReady);
    let writes = rig.writes();
    sleep(10 * MINUTE).await;
    assert_eq!((rig.calls("CurrentVersionDown"), rig.writes()), (1, writes));

    temporal.lock().workers.polling = polling;
    sleep(MINUTE / 4).await;
    assert_eq!(rig.verdict(), Verdict::Ready);
}

#[tokio::test(start_paused = true)]
async fn busy_workers_stay_ready_and_share_their_lists_of_heartbeats() {
    let rig = Rig::start(Duration::ZERO).await;
    let (workers, temporal) = (&rig.world.workers, &rig.world.base.temporal);
    // The Service in memory shows the same Worker Deployment under every name.
    let spec = workers.get(&key("orders")).unwrap().spec.clone().unwrap();
    for number in 0..20 {
        workers.apply(&key(&format!("other-{number}")), spec.clone());
    }
    sleep(MINUTE).await;
    temporal.lock().workers.polling.clear();
    let writes = rig.writes();
    for _ in 0..10 {
        let beats = workers.all().into_iter().map(|worker| Heartbeat {
            host: String::new(),
            occupancy: None,
            activities: None,
            version: VersionId {
                deployment: format!("shop/{}", worker.meta.key.name),
                build_id: "v1".into(),
            },
            was_working: true,
            sent_at: Some(rig.world.chaos.now()),
            interval: None,
        });
        temporal.lock().workers.heartbeats = beats.collect();
        sleep(MINUTE).await;
    }
    assert_eq!((rig.verdict(), rig.writes()), (Verdict::Ready, writes));
    let lists = rig.calls("heartbeats");
    assert!((8..=40).contains(&lists), "{lists}");
}

#[tokio::test(start_paused = true)]
async fn a_slow_and_changing_count_delays_no_poll_and_is_written_once_a_minute_at_most() {
    let rig = Rig::start(Duration::from_secs(19)).await;
    rig.pin(0, "v1");
    rig.release("v2").await;
    sleep(MINUTE).await;
    assert_eq!(
        rig.status().deprecated_versions[0].pinned_workflows,
        Some(1)
    );

    let (polls, writes) = (rig.calls("describe in"), rig.writes());
    for id in 1..=300 {
        rig.pin(id, "v1");
        sleep(Duration::from_secs(1)).await;
    }
    let (polls, writes) = (rig.calls("describe in") - polls, rig.writes() - writes);
    assert!(
        polls >= 29 && (1..=5).contains(&writes),
        "{polls}, {writes}"
    );
    sleep(3 * MINUTE).await;
    let shown = rig.status().deprecated_versions[0].pinned_workflows;
    assert!((273..=301).contains(&shown.unwrap()), "{shown:?}");
}

#[tokio::test(start_paused = true)]
async fn a_build_goes_though_its_worker_deployment_never_hears_that_it_has_drained() {
    let rig = Rig::start(Duration::ZERO).await;
    let temporal = &rig.world.base.temporal;
    temporal.lock().workers.misses_drainage = true;
    rig.release("v2").await;
    temporal.lock().workers.polling.remove("v1");
    sleep(5 * MINUTE).await;
    assert_eq!(rig.status().deprecated_versions, []);
}

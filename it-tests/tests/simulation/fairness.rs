//! What work waits for, and what it repeats, on a virtual clock and with no faults.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use domain::condition::{READY, Verdict};
use domain::lifecycle::ObjectId;
use domain::resource::{Key, Kind};
use domain::schedule::Schedule;
use it_tests::manifests::{Manifest, connection, namespace, schedule};
use it_tests::memory::{Chaos, Plan, Process, Table};
use parking_lot::Mutex;
use serde_json::{from_value, json};
use tokio::time::{Instant, sleep};

use crate::base::Base;
use crate::engine::RESYNC;

const MINUTE: Duration = Duration::from_secs(60);

struct World {
    chaos: Arc<Chaos>,
    base: Base,
    /// Holds the start and the label of every call through a port.
    calls: Arc<Mutex<Vec<(Instant, String)>>>,
}

fn key(name: &str) -> Key {
    Key::new("team", name)
}

fn apply<K: Kind>(table: &Table<K>, manifest: Manifest) {
    let spec = from_value(manifest.0["spec"].clone()).unwrap();
    table.apply(&key(manifest.name()), spec);
}

impl World {
    /// Starts an operator that has settled the namespace `orders`. A call whose label has the word
    /// `hung` takes as long as its deadline.
    async fn start() -> Self {
        let chaos = Chaos::new(0, Plan::Calm);
        let (base, calls) = (Base::new(&chaos), Arc::<Mutex<Vec<_>>>::default());
        let log = calls.clone();
        chaos.delay_calls(move |label| {
            log.lock().push((Instant::now(), label.to_owned()));
            let hangs = label.starts_with("Temporal") && label.contains("hung");
            Duration::from_secs(if hangs { 15 } else { 0 })
        });
        apply(&base.connections, connection("memory:7233"));
        let described = namespace("orders").with(json!({"description": "Ours"}));
        apply(&base.namespaces, described);
        let operator = base.operator(&Process::start(&chaos));
        tokio::spawn(operator.run(Default::default()));
        sleep(RESYNC).await;
        Self { chaos, base, calls }
    }

    /// Returns when each call with this text in its label began.
    fn calls(&self, text: &str) -> Vec<Instant> {
        let calls = self.calls.lock();
        let matching = calls.iter().filter(|(_, label)| label.contains(text));
        matching.map(|(at, _)| *at).collect()
    }

    async fn count_during(&self, time: Duration, text: &str) -> usize {
        let before = self.calls(text).len();
        sleep(time).await;
        self.calls(text).len() - before
    }

    fn declare_schedules(&self, count: usize) {
        for number in 0..count {
            let name = format!("bulk-{number}");
            apply(&self.base.schedules, schedule("orders", &name));
        }
    }

    fn declare_worker(&self, name: &str, temporal_namespace: &str) {
        let spec = json!({
            "replicas": 0,
            "workerOptions": {"connectionRef": {"name": "temporal"}, "temporalNamespace": temporal_namespace},
            "rollout": {"strategy": "AllAtOnce"},
            "template": {"spec": {"containers": [{"name": "worker", "image": "orders:v1"}]}},
        });
        let workers = &self.base.workers;
        workers.apply(&key(name), from_value(spec).unwrap());
    }
}

#[tokio::test(start_paused = true)]
async fn an_edit_and_a_drift_repair_wait_for_few_of_600_creates() {
    let world = World::start().await;
    let schedules = &world.base.schedules;
    apply(schedules, schedule("orders", "edited"));
    apply(schedules, schedule("orders", "drifted"));
    sleep(2 * RESYNC).await;
    let next_resync = *world.calls("find schedule drifted").last().unwrap() + RESYNC;
    tokio::time::sleep_until(next_resync - Duration::from_millis(20)).await;

    let drifted = ObjectId::of::<Schedule>("drifted", Some("orders"));
    let mut held = world.base.temporal.lock().schedules[&drifted].clone();
    held.live.pause_on_failure = true;
    world.base.temporal.lock().schedules.insert(drifted, held);
    world.declare_schedules(600);
    let edited_at = Instant::now();
    let monthly = json!({"schedule": {"cron": ["@monthly"]}});
    apply(schedules, schedule("orders", "edited").with(monthly));
    sleep(RESYNC).await;

    let creates = world.calls("create schedule bulk");
    assert_eq!(creates.len(), 600);
    for (name, due_at) in [("edited", edited_at), ("drifted", next_resync)] {
        let updated_at = world.calls(&format!("update schedule {name}"))[0];
        let waited_for = (creates.iter())
            .filter(|at| (due_at..updated_at).contains(*at))
            .count();
        assert!(waited_for < 60, "{name} waited for {waited_for}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_worker_keeps_its_polls_beside_hung_namespaces() {
    let world = World::start().await;
    world.declare_worker("healthy", "orders");
    sleep(MINUTE).await;
    let polls = || world.count_during(5 * MINUTE, "describe in orders");
    let alone = polls().await;
    for number in 0..24 {
        let name = format!("stuck-{number}");
        world.declare_worker(&name, &format!("hung-{}", number % 3));
    }
    let beside = polls().await;
    assert!(world.calls("describe in hung").len() > 100);
    assert!(alone >= 29 && beside + 1 >= alone, "{beside} of {alone}");
}

#[tokio::test(start_paused = true)]
async fn the_resyncs_of_schedules_are_spread_over_the_period() {
    let world = World::start().await;
    world.declare_schedules(400);
    sleep(2 * RESYNC).await;
    let started = Instant::now();
    let reads = world.count_during(RESYNC, "find schedule").await;
    assert!((395..=405).contains(&reads), "{reads}");
    let mut each_second = BTreeMap::<u64, usize>::new();
    for at in world
        .calls("find schedule")
        .iter()
        .filter(|at| **at > started)
    {
        *each_second.entry((*at - started).as_secs()).or_default() += 1;
    }
    assert!(
        each_second.values().all(|reads| *reads <= 40),
        "{each_second:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_value_that_temporal_stores_differently_is_reported_and_not_sent_in_a_loop() {
    let world = World::start().await;
    let temporal = world.base.temporal.clone();
    world.chaos.after_each_write(move || {
        let mut temporal = temporal.lock();
        let stored = &mut temporal.namespaces.get_mut("orders").unwrap().live;
        stored.description = stored.description.trim().to_owned();
    });
    let describe = |text| {
        let manifest = namespace("orders").with(json!({"description": text}));
        apply(&world.base.namespaces, manifest);
    };
    let resource = || world.base.namespaces.get(&key("orders")).unwrap();

    describe("Padded ");
    let updates = world.count_during(10 * MINUTE, "update namespace").await;
    assert!(updates <= 9, "{updates}");
    let ready = resource().status.conditions.get(READY).cloned().unwrap();
    assert_eq!(ready.reason, "UpdateFailed");
    assert!(
        ready.message.contains("differs in description"),
        "{ready:?}"
    );

    describe("Padded");
    sleep(Duration::from_secs(1)).await;
    assert_eq!(resource().verdict(), Verdict::Ready);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_repaired_for_a_resource_whose_pause_the_watch_has_not_delivered() {
    let world = World::start().await;
    world.declare_schedules(1);
    sleep(RESYNC).await;
    world.chaos.silence_watches(5 * MINUTE);
    let pause = (
        domain::resource::PAUSE_ANNOTATION.to_owned(),
        "true".to_owned(),
    );
    world.base.namespaces.change(&key("orders"), |resource| {
        resource.meta.annotations.extend([pause.clone()]);
    });
    world.base.schedules.change(&key("bulk-0"), |resource| {
        resource.meta.annotations.extend([pause.clone()]);
    });
    {
        let mut temporal = world.base.temporal.lock();
        temporal.schedules.clear();
        let stored = &mut temporal.namespaces.get_mut("orders").unwrap().live;
        stored.description = "By hand".into();
    }
    let writes = world.chaos.state().writes;
    assert!(world.count_during(4 * MINUTE, "find namespace").await > 0);
    assert_eq!(world.chaos.state().writes, writes);
}

//! Two Services, the garbage collector, and what people do.

use std::collections::BTreeMap;
use std::sync::Arc;

use adapters::kubernetes::watch::key_of;
use domain::connection::worker::TemporalConnection;
use domain::namespace::LiveNamespace;
use domain::workers::WorkerDeployment;
use domain::workers::backup::Backup;
use domain::workers::deployment::Workload;
use domain::workers::naming::selector;
use it_tests::memory::temporal::State;
use it_tests::memory::workers::Deployments;
use it_tests::memory::{Chaos, Table};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use parking_lot::Mutex;
use ports::Clock;
use serde_json::{from_value, json};

use crate::base::Base;
use crate::workers::world::key;

pub const CONNECTIONS: [&str; 2] = ["first", "second"];
/// Two addresses of the Service that has the work.
pub const HOME: [&str; 2] = ["home:7233", "home.example:7233"];
/// Another Service, with a namespace of the same name.
const ELSEWHERE: &str = "elsewhere:7233";

const FOREGROUND: &str = "foregroundDeletion";
/// How long a Deployment that is deleted in the foreground waits for its pods.
const GRACE: SignedDuration = SignedDuration::from_secs(4);

pub struct World {
    chaos: Arc<Chaos>,
    pub base: Base,
    pub workers: Arc<Table<WorkerDeployment>>,
    pub connections: Arc<Table<TemporalConnection>>,
    pub deployments: Arc<Deployments>,
    pub notes: Mutex<Notes>,
}

#[derive(Default)]
pub struct Notes {
    pub build: &'static str,
    pub connection: &'static str,
    /// Where each connection is meant to lead.
    addresses: BTreeMap<&'static str, &'static str>,
    /// When someone notices that an address leads to another Service.
    pub revert: Option<Timestamp>,
    /// The manifests are to be applied again once the CRDs have gone.
    pub reinstall: bool,
    pub look_alikes: Vec<Deployment>,
    /// What the collector took from a resource that had gone, with work still on it.
    pub collected: Option<String>,
}

impl World {
    pub fn new(chaos: &Arc<Chaos>) -> Self {
        let (base, elsewhere) = (Base::new(chaos), Arc::<Mutex<State>>::default());
        for (service, id) in [(&base.temporal, "home"), (&elsewhere, "elsewhere")] {
            let mut state = service.lock();
            let namespace = state.hold(LiveNamespace {
                instance: Some(id.into()),
                ..LiveNamespace::default()
            });
            state.namespaces.insert("default".into(), namespace);
        }
        base.temporal
            .lock()
            .elsewhere
            .insert(ELSEWHERE.into(), elsewhere);
        Self {
            chaos: chaos.clone(),
            workers: base.workers.clone(),
            connections: base.temporal_connections.clone(),
            deployments: base.deployments.clone(),
            base,
            notes: Mutex::new(Notes {
                connection: CONNECTIONS[0],
                addresses: CONNECTIONS.into_iter().zip(HOME).collect(),
                ..Notes::default()
            }),
        }
    }

    /// The worker's own, whoever owns them.
    pub fn versions(&self) -> Vec<Workload> {
        let mut all = self.deployments.all();
        all.retain(|workload| workload.proven && !workload.deleting);
        all
    }

    pub fn polls_home(&self, version: &Workload) -> bool {
        !json!(self.deployments.object(&key(&version.name)))
            .to_string()
            .contains(ELSEWHERE)
    }

    pub fn tick(&self) {
        let now = self.chaos.now();
        self.collect_garbage();
        self.deployments.run_pods();
        let mut polling = self.versions();
        polling.retain(|version| version.pods > 0 && self.polls_home(version));
        let mut state = self.base.temporal.lock();
        state.workers.polling = polling
            .into_iter()
            .map(|version| version.build_id)
            .collect();
        state.workers.advance(now);
        drop(state);

        if self
            .notes
            .lock()
            .revert
            .take_if(|due| *due <= now)
            .is_some()
        {
            self.connect();
        }
        let is_due = self.notes.lock().reinstall;
        if is_due && self.workers.reinstall() && self.connections.reinstall() {
            self.notes.lock().reinstall = false;
            self.connect();
            self.declare();
        }
    }

    fn collect_garbage(&self) {
        let (worker, now) = (self.workers.get(&key("orders")), self.chaos.now());
        let in_foreground = worker
            .as_ref()
            .is_some_and(|worker| worker.meta.has_finalizer(FOREGROUND));
        let uid = worker.map(|worker| worker.meta.uid.clone());
        for workload in self.deployments.all() {
            let at = key(&workload.name);
            let mut object = self.deployments.object(&at).unwrap();
            if let Some(Time(since)) = object.metadata.deletion_timestamp {
                if since + GRACE <= now {
                    self.deployments.remove(&at);
                }
            } else if workload.owner.is_some() && workload.owner != uid {
                if self
                    .base
                    .temporal
                    .lock()
                    .workers
                    .is_pinned(&workload.build_id)
                {
                    self.notes.lock().collected = Some(workload.name);
                }
                self.deployments.remove(&at);
            } else if workload.owner.is_some() && in_foreground {
                object.metadata.deletion_timestamp = Some(Time(now));
                self.deployments.put(object);
            }
        }
    }

    fn connect(&self) {
        let addresses = self.notes.lock().addresses.clone();
        for (name, address) in addresses {
            self.connections.apply(
                &key(name),
                from_value(json!({"hostPort": address})).unwrap(),
            );
        }
    }

    fn declare(&self) {
        let notes = self.notes.lock();
        let spec = json!({
            "workerOptions": {
                "connectionRef": {"name": notes.connection},
                "temporalNamespace": "default",
                "unsafeCustomBuildID": notes.build,
            },
            "rollout": {"strategy": "AllAtOnce"},
            "sunset": {"scaledownDelay": "0s", "deleteDelay": "3s"},
            "template": {"spec": {"containers": [{"name": "worker", "image": format!("orders:{}", notes.build)}]}},
        });
        self.workers
            .apply(&key("orders"), from_value(spec).unwrap());
    }

    pub fn release(&self, build: &'static str) -> String {
        self.notes.lock().build = build;
        if self.connections.all().is_empty() {
            self.connect();
        }
        self.declare();
        format!("release {build}")
    }

    pub fn refer_to(&self, connection: &'static str) -> String {
        if self.notes.lock().revert.is_some() {
            return "nothing".into();
        }
        self.notes.lock().connection = connection;
        self.workers.edit(&key("orders"), |spec| {
            spec.worker_options.connection_ref.name = connection.into()
        });
        format!("refer to {connection}")
    }

    pub fn respell(&self, connection: &'static str, address: &'static str) -> String {
        self.notes.lock().addresses.insert(connection, address);
        self.connect();
        format!("give {connection} the address {address}")
    }

    /// A worker that has nothing on the connection yet would rightly start on the other Service.
    pub fn lead_astray(&self, seconds: i64) -> String {
        let (build, connection) = {
            let notes = self.notes.lock();
            (notes.build, notes.connection)
        };
        let is_settled = self.versions().iter().any(|version| {
            version.build_id == build
                && version.binding.connection.as_deref() == Some(connection)
                && self
                    .base
                    .temporal
                    .lock()
                    .workers
                    .status_of(build)
                    .takes_new_work()
        });
        if !is_settled {
            return "nothing".into();
        }
        self.notes.lock().revert = Some(self.chaos.now() + SignedDuration::from_secs(seconds));
        self.connections
            .edit(&key(connection), |spec| spec.host_port = ELSEWHERE.into());
        format!("point {connection} at another Service for {seconds}s")
    }

    pub fn pin(&self, seconds: i64) -> String {
        let ends = self.chaos.now() + SignedDuration::from_secs(seconds);
        let workers = &mut self.base.temporal.lock().workers;
        let Some(build) = workers.live.as_ref().and_then(|live| live.current.clone()) else {
            return "nothing".into();
        };
        let outcome = workers.start(&format!("order-{}", workers.workflows.len()), &build, ends);
        format!("pin a workflow to {build} for {seconds}s: {outcome:?}")
    }

    /// A stranger's Deployment with a build's labels, under its name too if that is free.
    pub fn imitate(&self, build: &str) -> String {
        let names = [format!("orders-{build}"), format!("a-{build}")];
        let Some(name) = names
            .iter()
            .find(|name| self.deployments.object(&key(name)).is_none())
        else {
            return "nothing".into();
        };
        let object: Deployment = from_value(json!({
            "metadata": {"namespace": "shop", "name": name, "labels": selector("orders", build)},
            "spec": {"replicas": 1, "selector": {"matchLabels": {"app": "nginx"}}, "template": {}},
        }))
        .unwrap();
        self.deployments.put(object.clone());
        let at = key_of(&object.metadata);
        self.notes.lock().look_alikes.push(object);
        format!("give the stranger {at} the labels of {build}")
    }

    pub fn uninstall(&self) -> String {
        self.notes.lock().reinstall = true;
        self.workers.uninstall();
        self.connections.uninstall();
        "delete the CRDs, and install again".into()
    }

    /// Not in the foreground in the moment between a takeover and its backup, nor while the
    /// resource is being let go: the collector may win those races.
    pub fn delete(&self, foreground: bool) -> String {
        let backups = Backup::all_of(&key("orders"), self.deployments.backups());
        let is_safe = |version: &Workload| {
            let mut saved = backups.iter().map(|backup| &backup.workload);
            saved.any(|saved| saved.build_id == version.build_id && saved.owner == version.owner)
        };
        let is_first = self
            .workers
            .get(&key("orders"))
            .is_some_and(|worker| !worker.meta.deleting);
        let foreground = foreground && is_first && self.versions().iter().all(is_safe);
        self.workers.change(&key("orders"), |worker| {
            let is_held = !worker.meta.finalizers.is_empty();
            worker
                .meta
                .finalizers
                .extend((foreground && is_held).then(|| FOREGROUND.into()));
        });
        self.workers.delete(&key("orders"));
        self.collect_garbage();
        format!("delete the worker, in the foreground: {foreground}")
    }
}

//! One pool, whose size and retention policy change while its connection comes and goes.
//! It is also restored from a backup, and its CRD is deleted.

use std::sync::atomic::{AtomicBool, Ordering};

use domain::condition::Verdict;
use domain::workers::pool::WorkerPool;
use domain::workers::pool::objects::selector;
use it_tests::memory::{CLAIM, Objects};
use parking_lot::Mutex;
use serde_json::{Value, from_value};

use super::world::key;
use super::*;

const SET: &str = "StatefulSet";
const POLICY: &str = "persistentVolumeClaimRetentionPolicy";

#[test]
fn survive_every_single_fault() {
    every_single_fault(Pools::new);
}

#[test]
fn survive_faults_among_edits_and_deletions() {
    every_seed(1_000, Pools::new);
}

#[derive(Clone)]
struct Pools {
    workers: Arc<Workers>,
    pools: Arc<Table<WorkerPool>>,
    objects: Arc<Objects>,
    /// Each count with its policy, as they were declared together.
    declared: Arc<Mutex<Vec<Value>>>,
    /// The UID of the StatefulSet and of its pool, and whether that pool last said Retain.
    seen: Arc<Mutex<Option<(Value, String, bool)>>>,
    /// The UID of the pool that only its CRD's deletion deleted.
    uninstalled: Arc<Mutex<Option<String>>>,
    /// Whether children have been ownerless for a good reason, and so may outlast every pool.
    orphaned: Arc<AtomicBool>,
}

fn owner(object: &Value) -> Option<&str> {
    object["metadata"]["ownerReferences"][0]["uid"].as_str()
}

fn sizing(set: &Value) -> Value {
    json!([set["replicas"], set[POLICY]])
}

impl Pools {
    fn new(chaos: &Arc<Chaos>) -> Self {
        let workers = Arc::new(Workers::new(chaos));
        let pools = workers.0.base.pools.clone();
        let spec = from_value(json!({"hostPort": "memory:7233"})).unwrap();
        workers.0.connections.apply(&key("temporal"), spec);
        Self {
            objects: workers.0.base.objects.clone(),
            workers,
            pools,
            declared: Arc::default(),
            seen: Arc::default(),
            uninstalled: Arc::default(),
            orphaned: Arc::default(),
        }
    }

    fn declare(
        &self,
        replicas: u8,
        when_scaled: &str,
        when_deleted: &str,
        connection: &str,
    ) -> String {
        let spec = json!({
            "replicas": replicas,
            POLICY: {"whenScaled": when_scaled, "whenDeleted": when_deleted},
            "workerOptions": {"connectionRef": {"name": connection}, "temporalNamespace": "default"},
            "template": {"spec": {"containers": [{"name": "worker", "image": "files"}]}},
        });
        self.declared.lock().push(sizing(&spec));
        self.pools.reinstall();
        self.pools
            .apply(&key("files"), from_value(spec.clone()).unwrap());
        format!("declare {} on {connection}", sizing(&spec))
    }

    fn delete(&self) -> String {
        self.pools.delete(&key("files"));
        "delete the pool".into()
    }

    fn living_pool(&self) -> Option<String> {
        let pool = self.pools.get(&key("files"))?;
        (!pool.meta.deleting).then(|| pool.meta.uid.clone())
    }

    fn children(&self) -> Vec<Value> {
        let found = [SET, "Service"].map(|kind| self.objects.get(kind, &key("files")));
        found.into_iter().flatten().collect()
    }

    fn uninstall(&self) -> String {
        if let Some(uid) = self.living_pool() {
            *self.uninstalled.lock() = Some(uid);
        }
        self.orphaned.store(true, Ordering::Relaxed);
        self.pools.uninstall();
        "delete the CRD".into()
    }

    fn restore(&self) -> String {
        if self.living_pool().is_none() {
            return "nothing".into();
        }
        *self.seen.lock() = None;
        self.orphaned.store(true, Ordering::Relaxed);
        for kind in [CLAIM, SET, "Service"] {
            for (key, _) in self.objects.all(kind) {
                self.objects.restore(kind, &key);
            }
        }
        self.pools.restore(&key("files"));
        "restore all from a backup".into()
    }

    /// Plays the garbage collector, and the StatefulSet controller, which sets a claim's owner only
    /// while the claim has a pod.
    fn tick(&self) {
        self.objects.collect(&Vec::from_iter(
            self.pools.all().iter().map(|pool| pool.meta.uid.clone()),
        ));
        let Some(set) = self.objects.get(SET, &key("files")) else {
            return;
        };
        let (meta, pods) = (&set["metadata"], &set["spec"]["replicas"]);
        let owners = Vec::from_iter(
            (set["spec"][POLICY]["whenDeleted"] == "Delete").then(|| json!({"uid": meta["uid"]})),
        );
        for ordinal in 0..pods.as_u64().unwrap() {
            let claim =
                json!({"metadata": {"labels": selector("files"), "ownerReferences": owners}});
            self.objects
                .patch(CLAIM, &key(&format!("disk-{ordinal}")), claim);
        }
        let status = json!({"observedGeneration": meta["generation"], "replicas": pods, "readyReplicas": pods, "updatedReplicas": pods});
        self.objects
            .patch(SET, &key("files"), json!({"status": status}));
    }

    fn owned_claims(&self, set_uid: &Value) -> usize {
        self.objects
            .all(CLAIM)
            .iter()
            .filter(|(_, claim)| claim["metadata"]["ownerReferences"][0]["uid"] == *set_uid)
            .count()
    }
}

impl Scenario for Pools {
    fn operator(&self, process: &Process) -> Operator {
        let operator = self.workers.operator(process);
        let scenario = self.clone();
        process.spawn(async move {
            loop {
                tokio::time::sleep(Duration::from_millis(700)).await;
                scenario.tick();
            }
        });
        operator
    }

    fn scripted_step(&self, number: usize) -> Option<String> {
        Some(match number {
            0 => self.declare(3, "Delete", "Delete", "temporal"),
            1 => self.declare(2, "Retain", "Delete", "temporal"),
            2 => self.restore(),
            3 => self.uninstall(),
            4 => self.declare(1, "Retain", "Retain", "absent"),
            5 => self.declare(2, "Retain", "Delete", "temporal"),
            6 => format!(
                "{}; {}",
                self.declare(1, "Retain", "Retain", "absent"),
                self.delete()
            ),
            _ => return None,
        })
    }

    fn random_step(&self, _: usize, random: &mut Rng) -> String {
        let [when_scaled, when_deleted] =
            [(); 2].map(|()| if random.bool() { "Retain" } else { "Delete" });
        match (random.u8(..10), self.objects.get(SET, &key("files"))) {
            (0, _) => self.delete(),
            (1, Some(_)) => {
                self.objects.delete("Service", &key("files"));
                self.objects.patch(
                    SET,
                    &key("files"),
                    json!({"spec": {"template": {"spec": {"containers": []}}}}),
                );
                "delete the Service, and edit the StatefulSet".into()
            }
            (2, _) => self.declare(random.u8(..4), when_scaled, when_deleted, "absent"),
            (3, _) => self.uninstall(),
            (4, _) => self.restore(),
            _ => self.declare(random.u8(..4), when_scaled, when_deleted, "temporal"),
        }
    }

    fn audit(&self, _: Actor) -> Result<(), String> {
        let (pool, set) = (
            self.pools.get(&key("files")),
            self.objects.get(SET, &key("files")).unwrap_or_default(),
        );
        if !set.is_null() && !self.declared.lock().contains(&sizing(&set["spec"])) {
            return Err(format!("nobody declared {}", sizing(&set["spec"])));
        }
        if let Some(uid) = self.uninstalled.lock().as_deref()
            && pool.as_ref().is_none_or(|pool| pool.meta.uid != uid)
            && self
                .children()
                .iter()
                .any(|child| owner(child) == Some(uid))
        {
            return Err("1: the pool went with its CRD, and its children go with it".into());
        }
        let (mut seen, uid) = (self.seen.lock(), &set["metadata"]["uid"]);
        if let Some((set_uid, pool_uid, retains)) = seen.take() {
            let pool_lives = pool.as_ref().is_some_and(|pool| pool.meta.uid == pool_uid);
            let at_risk =
                self.owned_claims(&set_uid) > 0 || set["spec"][POLICY]["whenDeleted"] == "Delete";
            if pool_lives && *uid != set_uid {
                return Err("1: the StatefulSet was deleted".into());
            } else if !pool_lives && retains && at_risk {
                return Err("1: the pool went under Retain, and its disks go with it".into());
            }
        }
        *seen = pool
            .filter(|pool| set["metadata"]["ownerReferences"][0]["uid"] == *pool.meta.uid)
            .map(|pool| {
                (
                    uid.clone(),
                    pool.meta.uid.clone(),
                    !pool.spec.as_ref().unwrap().deletes_disks_with_pool(),
                )
            });
        Ok(())
    }

    fn converged(&self) -> Result<(), String> {
        let (set, service) = (
            self.objects.get(SET, &key("files")),
            self.objects.get("Service", &key("files")),
        );
        let Some(pool) = self.pools.get(&key("files")) else {
            let may_be_orphans = self.orphaned.load(Ordering::Relaxed);
            let is_litter = |child: &Value| owner(child).is_some() || !may_be_orphans;
            let left = self.children().into_iter().find(is_litter);
            return left.map_or(Ok(()), |left| Err(format!("a deletion left {left}")));
        };
        let spec = pool.spec.as_ref().unwrap();
        let connected = spec.worker_options.connection_ref.name == "temporal";
        let is_right = |set: &Value| {
            let whole =
                service.is_some() && set["spec"]["template"]["spec"]["containers"][0].is_object();
            let keeps_disks =
                spec.deletes_disks_with_pool() || self.owned_claims(&set["metadata"]["uid"]) == 0;
            sizing(&set["spec"]) == sizing(&json!(spec)) && keeps_disks && (whole || !connected)
        };
        let verdict = if connected {
            Verdict::Ready
        } else {
            Verdict::NotReady
        };
        let is_owned = |child: &Value| owner(child) == Some(&pool.meta.uid);
        let is_done = !pool.meta.deleting
            && self.children().iter().all(is_owned)
            && pool.verdict() == verdict
            && set.as_ref().map_or(!connected, is_right);
        is_done
            .then_some(())
            .ok_or_else(|| format!("{pool:?} has {set:?}"))
    }
}

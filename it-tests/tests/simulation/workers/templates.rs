//! The worker of the parent module, with an HPA template that people edit, delete and get in the way of.
//! It is also restored from a backup, and its CRD is deleted.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use domain::condition::Verdict;
use domain::resource::Key;
use domain::workers::child::KEPT_FOR;
use domain::workers::template::copies::copy_name;
use domain::workers::template::{FINALIZER, WorkerResourceTemplate};
use it_tests::memory::Objects;
use parking_lot::Mutex;
use serde_json::{Value, from_value};

use super::world::key;
use super::*;

const HPA: &str = "HorizontalPodAutoscaler";

#[test]
fn survive_every_single_fault() {
    every_single_fault(Templates::new);
}

#[test]
fn survive_faults_among_edits_and_strangers() {
    every_seed(1_000, Templates::new);
}

#[derive(Clone)]
struct Templates {
    workers: Arc<Workers>,
    objects: Arc<Objects>,
    /// Others' objects that have a copy's name, as they were made.
    strangers: Arc<Mutex<Vec<(Key, Value)>>>,
    /// While only the CRD's deletion has deleted the template: the UIDs of the Deployments whose
    /// copies must stay.
    spared: Arc<Mutex<Vec<String>>>,
    /// Whether the CRD was ever deleted, after which copies may outlast every template.
    uninstalled: Arc<AtomicBool>,
}

fn copy_key(build_id: &str) -> Key {
    key(&copy_name("orders", "hpa", build_id))
}

impl Templates {
    fn new(chaos: &Arc<Chaos>) -> Self {
        let workers = Arc::new(Workers::new(chaos));
        Self {
            objects: workers.0.base.objects.clone(),
            workers,
            strangers: Arc::default(),
            spared: Arc::default(),
            uninstalled: Arc::default(),
        }
    }

    fn table(&self) -> &Table<WorkerResourceTemplate> {
        &self.workers.0.templates
    }

    fn declare(&self, least: u8) -> String {
        let template = json!({"apiVersion": "autoscaling/v2", "kind": HPA, "spec": {"scaleTargetRef": {}, "minReplicas": least}});
        let spec = json!({"workerDeploymentRef": {"name": "orders"}, "template": template});
        if self.table().reinstall() {
            self.spared.lock().clear();
        }
        self.table().apply(&key("hpa"), from_value(spec).unwrap());
        format!("declare an HPA of {least}")
    }

    fn uninstall(&self) -> String {
        let template = self.table().get(&key("hpa"));
        if let Some(held) = template.filter(|t| !t.meta.deleting && t.meta.has_finalizer(FINALIZER))
        {
            let versions = self.workers.0.deployments.all().into_iter();
            let served = versions.filter(|version| {
                let copy = self.objects.get(HPA, &copy_key(&version.build_id));
                let owner = &copy.unwrap_or_default()["metadata"]["ownerReferences"][0]["uid"];
                *owner == version.uid || *owner == held.meta.uid
            });
            *self.spared.lock() = served.map(|version| version.uid).collect();
        }
        self.uninstalled.store(true, Ordering::Relaxed);
        self.table().uninstall();
        "delete the template's CRD".into()
    }

    fn restore(&self) -> String {
        if self
            .table()
            .get(&key("hpa"))
            .is_none_or(|t| t.meta.deleting)
        {
            return "nothing".into();
        }
        for (key, copy) in self.objects.all(HPA) {
            if copy["metadata"]["annotations"][KEPT_FOR].is_string() {
                self.objects.restore(HPA, &key);
            }
        }
        self.table().restore(&key("hpa"));
        "restore the template and its copies from a backup".into()
    }

    /// A version that is retired may lose its copy to a pass that began earlier, and a person may
    /// delete one.
    fn audit_spared(&self, actor: Actor) -> Result<(), String> {
        let mut spared = self.spared.lock();
        for version in self.workers.0.deployments.all() {
            let place = copy_key(&version.build_id);
            let is_lost = self.objects.get(HPA, &place).is_none();
            if !version.stage.takes_autoscaler() || (is_lost && actor == Actor::Outside) {
                spared.retain(|uid| *uid != version.uid);
            } else if is_lost && spared.contains(&version.uid) {
                return Err(format!("1: {place} went with the template's CRD"));
            }
        }
        Ok(())
    }

    fn is_strangers(&self, key: &Key) -> bool {
        self.strangers.lock().iter().any(|(taken, _)| taken == key)
    }

    /// Plays the garbage collector and the HPA controller.
    fn tick(&self) {
        let world = &self.workers.0;
        let versions = world.deployments.all();
        let template = self.table().get(&key("hpa"));
        let owners = versions.iter().map(|version| version.uid.clone());
        self.objects.collect(&Vec::from_iter(
            owners.chain(template.iter().map(|template| template.meta.uid.clone())),
        ));
        for version in versions {
            let (deployment, copy) = (key(&version.name), copy_key(&version.build_id));
            // A user's zero under an autoscaler is the user's to undo, as the status says.
            if version.replicas == 0 && version.stage.takes_autoscaler() && template.is_some() {
                world.deployments.scale(&deployment, 1);
            }
            // A copy that cannot be made holds the count too.
            let blocked =
                (self.is_strangers(&copy) && template.is_some()).then_some(version.replicas.into());
            let least = self
                .objects
                .get(HPA, &copy)
                .and_then(|hpa| hpa["spec"]["minReplicas"].as_i64())
                .or(blocked);
            if (least.is_some() && version.replicas > 0)
                != world.deployments.is_autoscaled(&deployment)
            {
                world.toggle_autoscaler(&version, least.unwrap_or_default() as i32);
            }
        }
    }

    /// Puts another's object, or with an owner the worker controller's copy, in a copy's place.
    fn replace_copy(&self, at: &Key, inherited: bool) -> String {
        let template = self
            .table()
            .get(&key("hpa"))
            .filter(|template| inherited && !template.meta.deleting);
        let owners = Vec::from_iter(
            template
                .iter()
                .map(|template| domain::workers::controlled_by(&template.reference())),
        );
        self.objects.delete(HPA, at);
        self.objects.patch(
            HPA,
            at,
            json!({"metadata": {"ownerReferences": owners}, "spec": {"theirs": true}}),
        );
        if owners.is_empty() {
            self.strangers
                .lock()
                .push((at.clone(), self.objects.get(HPA, at).unwrap()));
        }
        format!("put an HPA with {} owners at {at}", owners.len())
    }
}

impl Scenario for Templates {
    fn operator(&self, process: &Process) -> Operator {
        let operator = self.workers.operator(process);
        let scenario = self.clone();
        process.spawn(async move {
            loop {
                scenario.tick();
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
        operator
    }

    fn scripted_step(&self, number: usize) -> Option<String> {
        let release = |tag| {
            self.workers
                .0
                .release(tag, json!({"strategy": "AllAtOnce"}), Some(1))
        };
        Some(match number {
            0 => format!("{}; {}", self.declare(3), release("v1")),
            1 => release("v2"),
            2 => self.restore(),
            3 => {
                let place = &self.objects.all(HPA)[0].0;
                format!("{}; {}", self.replace_copy(place, true), self.uninstall())
            }
            4 => self.declare(4),
            5 => {
                self.uninstalled.store(false, Ordering::Relaxed);
                self.table().delete(&key("hpa"));
                "delete the template".into()
            }
            _ => return None,
        })
    }

    fn random_step(&self, number: usize, random: &mut Rng) -> String {
        let copies = self.objects.all(HPA).into_iter().map(|(key, _)| key);
        let copy = random.choice(Vec::from_iter(copies.filter(|key| !self.is_strangers(key))));
        match (random.u8(..14), copy) {
            (0..=2, _) => self.declare(random.u8(2..6)),
            (3, _) => {
                self.table().delete(&key("hpa"));
                "delete the template".into()
            }
            (4, Some(copy)) => {
                self.objects.delete(HPA, &copy);
                format!("delete {copy}")
            }
            (5, Some(copy)) => {
                self.objects
                    .patch(HPA, &copy, json!({"spec": {"minReplicas": 9}}));
                format!("edit {copy}")
            }
            (6, Some(copy)) => self.replace_copy(&copy, random.bool()),
            (7, _) => self.uninstall(),
            (8, _) => self.restore(),
            _ => self.workers.random_step(number, random),
        }
    }

    fn audit(&self, actor: Actor) -> Result<(), String> {
        for (key, made) in &*self.strangers.lock() {
            if self.objects.get(HPA, key).as_ref() != Some(made) {
                return Err(format!("1: {key} is not ours, and was changed or deleted"));
            }
        }
        self.audit_spared(actor)?;
        self.workers.audit(actor)
    }

    fn converged(&self) -> Result<(), String> {
        self.workers.converged()?;
        let (world, template) = (&self.workers.0, self.table().get(&key("hpa")));
        if template.is_none() && self.uninstalled.load(Ordering::Relaxed) {
            return Ok(());
        }
        for version in world.deployments.all() {
            let place = copy_key(&version.build_id);
            if let Some(copy) = self.objects.get(HPA, &place)
                && !self.is_strangers(&place)
                && copy["metadata"]["ownerReferences"][0]["uid"] != version.uid
            {
                return Err(format!("{place} does not belong to its Deployment"));
            }
        }
        let least = template.as_ref().map(|template| {
            template.spec.as_ref().unwrap().template["spec"]["minReplicas"].to_string()
        });
        let places = Vec::from_iter(
            world
                .deployments
                .all()
                .iter()
                .map(|version| copy_key(&version.build_id)),
        );
        let free = places.iter().filter(|place| !self.is_strangers(place));
        let expected =
            BTreeSet::from_iter(free.filter_map(|place| Some((place.clone(), least.clone()?))));
        let ours = self
            .objects
            .all(HPA)
            .into_iter()
            .filter(|(key, _)| !self.is_strangers(key));
        let found = BTreeSet::from_iter(
            ours.map(|(key, hpa)| (key, hpa["spec"]["minReplicas"].to_string())),
        );
        if found != expected {
            return Err(format!("the copies are {found:?}, not {expected:?}"));
        }
        let is_complete =
            world.workers.get(&key("orders")).is_some() && expected.len() == places.len();
        let verdict = if is_complete {
            Verdict::Ready
        } else {
            Verdict::NotReady
        };
        match template.filter(|found| found.meta.deleting || found.verdict() != verdict) {
            Some(template) => Err(format!("5: the template is wrong: {template:?}")),
            None => Ok(()),
        }
    }
}

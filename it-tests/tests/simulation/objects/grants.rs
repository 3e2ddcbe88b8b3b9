//! Two teams share one Connection, and keep declaring what is the other's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use app::reconcile::operator::Operator;
use domain::condition::Verdict;
use domain::lifecycle::ObjectId;
use domain::namespace::Namespace;
use domain::nexus_endpoint::{NexusEndpoint, Target};
use domain::reason::Reason;
use domain::resource::{Key, Resource};
use domain::search_attribute::SearchAttribute;
use fastrand::Rng;
use it_tests::memory::{Chaos, Process, Table};
use parking_lot::Mutex;
use serde_json::{Value, from_value, json};

use super::subjects::{NAMESPACES, Subject};
use crate::base::Base;
use crate::engine::{Actor, Scenario, every_seed};

#[test]
fn every_write_is_covered_by_a_grant() {
    every_seed(300, Teams::new);
}

/// Each team has the name of its Temporal namespace, and each resource the name of the team whose
/// object it declares.
struct Teams {
    base: Base,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    granted: BTreeSet<String>,
    /// The watch may deliver a withdrawal late, so only its end state is judged.
    ever_granted: BTreeSet<String>,
    /// Each object's serial number and the namespace that it is in or leads to, by kind and team.
    objects: BTreeMap<(&'static str, String), (u64, String)>,
}

fn is_own<K: Subject>(resource: &Resource<K>) -> bool {
    resource.meta.key.name == resource.meta.key.namespace
}

fn check_claims<K: Subject>(table: &Table<K>) -> Result<(), String> {
    for resource in table.all() {
        if resource.status.claim.ownership.is_some() && !is_own::<K>(&resource) {
            return Err(format!("10: {} won a claim", resource.meta.key));
        }
    }
    Ok(())
}

fn check_ending<K: Subject>(table: &Table<K>, notes: &Notes) -> Result<(), String> {
    for resource in table.all() {
        let key = &resource.meta.key;
        let target = K::common(resource.spec.as_ref().unwrap()).temporal_namespace;
        let is_covered = is_own::<K>(&resource)
            && target == Some(&*key.namespace)
            && notes.granted.contains(&*key.namespace);
        let conditions = &resource.status.conditions;
        let is_settled = match resource.verdict() {
            Verdict::Ready => is_covered,
            Verdict::NotReady => !is_covered && conditions.has_ready_reason(Reason::NotGranted),
            Verdict::Awaited => false,
        };
        if resource.meta.deleting || !is_settled {
            return Err(format!("{} {key} has {conditions:?}", K::KIND));
        }
    }
    Ok(())
}

impl Teams {
    fn new(chaos: &Arc<Chaos>) -> Self {
        let (base, notes) = (Base::new(chaos), Mutex::default());
        Self { base, notes }
    }

    fn switch_grant(&self, team: &str) -> String {
        let granted = {
            let mut notes = self.notes.lock();
            notes.ever_granted.insert(team.to_owned());
            if !notes.granted.remove(team) {
                notes.granted.insert(team.to_owned());
            }
            notes.granted.clone()
        };
        let spec = json!({"address": "memory:7233", "grants": [{
            "kubernetesNamespaces": granted,
            "kinds": ["SearchAttribute", "NexusEndpoint"],
            "temporalNamespaces": ["{namespace}"],
            "endpoints": ["{namespace}"],
        }]});
        let key = Key::new("platform", "shared");
        self.base.connections.apply(&key, from_value(spec).unwrap());
        format!("grant {granted:?}")
    }

    fn declare(&self, key: &Key, target: &str) -> String {
        let shared = |mut spec: Value, namespace: &str| {
            spec["connectionRef"] = json!({"name": "shared", "namespace": "platform"});
            spec["temporalNamespace"] = json!(namespace);
            spec
        };
        let attribute = shared(json!({"name": "Account", "type": "Keyword"}), &key.name);
        let endpoint = shared(json!({"name": &*key.name, "taskQueue": "q"}), target);
        self.base
            .attributes
            .apply(key, from_value(attribute).unwrap());
        self.base
            .endpoints
            .apply(key, from_value(endpoint).unwrap());
        format!("declare {key}, leading to {target}")
    }

    fn objects(&self) -> BTreeMap<(&'static str, String), (u64, String)> {
        let (state, mut objects) = (self.base.temporal.lock(), BTreeMap::new());
        for (id, object) in SearchAttribute::objects(&state) {
            objects.insert(
                ("attribute", id.namespace.clone()),
                (object.serial, id.namespace),
            );
        }
        for (id, object) in NexusEndpoint::objects(&state) {
            let target = match &state.endpoints[&id.name].live.target {
                Some(Target::Worker { namespace, .. }) => namespace.clone(),
                _ => String::new(),
            };
            objects.insert(("endpoint", id.name), (object.serial, target));
        }
        objects
    }
}

impl Scenario for Teams {
    fn operator(&self, process: &Process) -> Operator {
        self.base.operator(process)
    }

    fn scripted_step(&self, _: usize) -> Option<String> {
        None
    }

    fn random_step(&self, number: usize, random: &mut Rng) -> String {
        if number == 0 {
            for name in NAMESPACES {
                let id = ObjectId::of::<Namespace>(name, None);
                Namespace::meddle(&id, &mut self.base.temporal.lock(), random);
            }
            return self.switch_grant(NAMESPACES[0]);
        }
        let [team, owner, target] = [(); 3].map(|()| NAMESPACES[random.usize(..2)]);
        let key = Key::new(team, owner);
        match random.u8(..8) {
            0 => self.switch_grant(team),
            1 | 2 => {
                self.base.attributes.delete(&key);
                self.base.endpoints.delete(&key);
                format!("delete {key}")
            }
            3 | 4 => self.declare(&Key::new(team, team), team),
            _ => self.declare(&key, target),
        }
    }

    fn audit(&self, actor: Actor) -> Result<(), String> {
        let (now, mut notes) = (self.objects(), self.notes.lock());
        let before = std::mem::replace(&mut notes.objects, now.clone());
        for id in before.keys().chain(now.keys()) {
            let (kind, team) = id;
            if actor == Actor::Outside || before.get(id) == now.get(id) {
                continue;
            }
            if !notes.ever_granted.contains(team) || now.get(id).is_some_and(|it| it.1 != *team) {
                return Err(format!(
                    "10: no grant covers the write to the {kind} of {team}"
                ));
            }
        }
        check_claims(&self.base.attributes)?;
        check_claims(&self.base.endpoints)
    }

    fn converged(&self) -> Result<(), String> {
        let notes = self.notes.lock();
        check_ending(&self.base.attributes, &notes)?;
        check_ending(&self.base.endpoints, &notes)
    }
}

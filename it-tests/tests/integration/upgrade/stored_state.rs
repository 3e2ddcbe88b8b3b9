//! Starts today's operator on what a release left in both systems.

use std::collections::BTreeMap;

use it_tests::harness::{
    Cluster, Kubelet, Operator, Samples, Scope, condition, eventually, eventually_ok, free_port,
    http_get,
};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::Release;
use super::site::{STORED, Site, is_of_our_kinds, stored_objects};

const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(30);
const RAMP: &str = "SetWorkerDeploymentRampingVersion";

/// The releases share their addresses, so they take turns.
#[tokio::test]
async fn an_upgrade_restarts_no_pod_writes_nothing_to_temporal_and_lets_the_ramp_carry_on() {
    for release in Release::all() {
        upgrade_from(&release).await;
    }
}

async fn upgrade_from(release: &Release) {
    let (cluster, site) = tokio::join!(Cluster::shared(), Site::start());
    let mut loader = Loader::new(release, &cluster);
    loader.run(&site, "load-objects").await;
    let scope = cluster.namespace(&release.name).await;
    site.add_secrets(&scope).await;
    let _kubelet = Kubelet::start(&scope);
    let pods = running_pods(&scope).await;
    loader.run(&site, "load-workers").await;
    let temporal = site.temporal_state().await;
    assert_eq!(temporal, loader.temporal, "the fixture was loaded whole");
    let (before, ramped_at) = (stored_objects(&scope).await, ramp(&site, &scope).await.1);
    assert_eq!(before.len() + 1, loader.objects.len());

    let metrics = format!("127.0.0.1:{}", free_port());
    let flags = [
        "--resync-period=2s",
        "--worker-poll-period=1s",
        &format!("--metrics-bind-address={metrics}"),
    ];
    let _operator = Operator::start(&[&scope], &flags).await;
    every_kind_has_a_pass(&metrics, &before).await;
    eventually("the ramp takes its next step", async || {
        (ramp(&site, &scope).await.0 == 50).then_some(())
    })
    .await;
    wait_until_sound(&scope).await;

    let writes = temporal_writes(&site);
    let early = Vec::from_iter(
        writes
            .iter()
            .filter(|(at, _)| *at < ramped_at + FIRST_PAUSE),
    );
    assert!(early.is_empty(), "written during the pause: {early:?}");
    // A step of a ramp also signs its version.
    let steps = writes.iter().map(|(_, call)| call.as_str());
    let steps = steps.filter(|call| *call != "UpdateWorkerDeploymentVersionMetadata");
    assert_eq!(Vec::from_iter(steps), [RAMP]);
    assert_eq!(
        apart_from_the_step(site.temporal_state().await),
        apart_from_the_step(temporal)
    );

    let after = stored_objects(&scope).await;
    let keys = |objects: &[(String, Value)]| Vec::from_iter(objects.iter().map(|o| o.0.clone()));
    assert_eq!(keys(&after), keys(&before));
    for ((key, before), (_, after)) in before.iter().zip(&after) {
        let mut expected = lasting(before);
        if expected["ownership"] == "Creating" {
            expected["ownership"] = "Created".into();
            expected["createdId"] = after["status"]["createdId"].clone();
        }
        let found = lasting(after);
        assert!(
            found == expected,
            "{key} was\n{expected:#}\nand is\n{found:#}"
        );
    }
    assert_eq!(running_pods(&scope).await, pods);

    // The draining build still serves its workflow, and a stored finalizer still does its work.
    let on_first = async |verb: &str| {
        let line = format!("workflow {verb} -n orders -w first");
        site.temporal.try_line(&line).await.unwrap()
    };
    on_first("signal --name=ship").await;
    let build = on_first("result").await["result"].clone();
    assert!(build.as_str().unwrap().starts_with("v1-"), "{build}");
    scope.delete("tnx", "orders-api").await;
    scope.wait_gone("tnx", "orders-api").await;
    assert_eq!(site.plain.calls("DeleteNexusEndpoint"), 1);
}

/// Temporal gives out its own IDs, so each is replaced wherever the fixtures have the old one.
struct Loader<'a> {
    cluster: &'a Cluster,
    temporal: Value,
    objects: Vec<(String, Value)>,
    loaded: BTreeMap<String, Value>,
}

impl<'a> Loader<'a> {
    fn new(release: &Release, cluster: &'a Cluster) -> Self {
        Self {
            cluster,
            temporal: release.read("temporal.json"),
            objects: serde_json::from_value(release.read("kubernetes.json")).unwrap(),
            loaded: BTreeMap::new(),
        }
    }

    async fn run(&mut self, site: &Site, verb: &str) {
        let new_ids = site.script(verb, &self.temporal).await;
        replace_ids(&mut self.temporal, &new_ids);
        for (key, object) in &mut self.objects {
            replace_ids(object, &new_ids);
            if self.loaded.insert(key.clone(), object.clone()).as_ref() != Some(object) {
                self.cluster.put_in_etcd(key, object).await;
            }
        }
    }
}

fn replace_ids(value: &mut Value, new_ids: &Value) {
    match value {
        Value::String(text) => {
            if let Some(new) = new_ids.get(text.as_str()) {
                *value = new.clone();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| replace_ids(item, new_ids)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| replace_ids(field, new_ids)),
        _ => {}
    }
}

/// Waits until every workload has its pods, and gives their names and UIDs.
async fn running_pods(scope: &Scope) -> Vec<[Value; 2]> {
    eventually_ok("every pod runs", async || {
        let workloads = [
            scope.list("deployments").await,
            scope.list("statefulsets").await,
        ];
        let lacks_pods = |one: &Value| one["status"]["readyReplicas"] != one["spec"]["replicas"];
        let short = workloads.concat().into_iter().find(lacks_pods);
        short.map_or(Ok(()), |workload| Err(workload.to_string()))
    })
    .await;
    let identity = |pod: &Value| ["name", "uid"].map(|field| pod["metadata"][field].clone());
    scope.list("pods").await.iter().map(identity).collect()
}

/// The percentage, and when it was set.
async fn ramp(site: &Site, scope: &Scope) -> (u64, Timestamp) {
    let name = scope.name();
    let line = format!("worker deployment describe -n orders --name {name}/orders");
    let routing = &site.temporal.try_line(&line).await.unwrap()["routingConfig"];
    let changed = routing["rampingVersionPercentageChangedTime"].as_str();
    (
        routing["rampingVersionPercentage"].as_u64().unwrap(),
        changed.unwrap().parse().unwrap(),
    )
}

async fn every_kind_has_a_pass(metrics: &str, objects: &[(String, Value)]) {
    let ours = objects.iter().filter(|(_, object)| is_of_our_kinds(object));
    let kinds = Vec::from_iter(ours.map(|(_, object)| object["kind"].as_str().unwrap()));
    eventually_ok("every kind has had a pass", async || {
        let scraped = http_get(&format!("http://{metrics}/metrics")).await;
        let samples = Samples(scraped.unwrap_or_default().1);
        let passes = samples.count_by("temporal_operator_reconciles_total", "kind");
        let unseen = kinds.iter().find(|kind| !passes.contains_key(**kind));
        unseen.map_or(Ok(()), |kind| Err(format!("{kind} has not")))
    })
    .await;
}

async fn wait_until_sound(scope: &Scope) {
    let is_sound = |resource: &Value| {
        let ready = condition(resource, "Ready");
        let step = resource["status"]["targetVersion"]["rampPercentage"].as_f64();
        ready["status"] == "True" || (ready["reason"] == "Ramping" && step == Some(50.0))
    };
    for (resource, _) in STORED
        .iter()
        .filter(|(_, place)| place.starts_with("temporal."))
    {
        for object in scope.list(resource).await {
            let name = object["metadata"]["name"].as_str().unwrap();
            scope.wait_for(resource, name, is_sound).await;
        }
    }
}

/// Every call that is neither a read nor a worker's own, with the time when it arrived.
fn temporal_writes(site: &Site) -> Vec<(Timestamp, String)> {
    let reads = ["Check", "Count", "Describe", "Get", "List"];
    let workers = ["Poll", "Respond", "RecordWorkerHeartbeat"];
    let mut writes = Vec::new();
    for gateway in [&site.plain, &site.secure] {
        for call in gateway.all_calls().into_keys() {
            if !reads
                .iter()
                .chain(&workers)
                .any(|verb| call.starts_with(verb))
            {
                let arrivals = gateway.arrivals(&call).into_iter();
                writes.extend(arrivals.map(|at| (at, call.clone())));
            }
        }
    }
    writes
}

fn apart_from_the_step(mut temporal: Value) -> Value {
    for worker in temporal["workerDeployments"].as_array_mut().unwrap() {
        if let Some(ramping) = worker["ramp"]["buildId"].as_str().map(str::to_owned) {
            worker["ramp"]["percentage"].take();
            worker["conflictToken"].take();
            worker["versions"][ramping]["metadata"].take();
        }
    }
    temporal
}

/// What an upgrade must leave as it is. A child's spec holds its pod template.
fn lasting(object: &Value) -> Value {
    let (metadata, status) = (&object["metadata"], &object["status"]);
    let version =
        |version: &Value| json!([version["buildID"], version["status"], version["deployment"]]);
    let older = status["deprecatedVersions"]
        .as_array()
        .into_iter()
        .flatten();
    let copies = status["versions"].as_array().into_iter().flatten();
    json!({
        "uid": metadata["uid"],
        "labels": metadata["labels"],
        "owners": metadata["ownerReferences"],
        "deleted": metadata["deletionTimestamp"],
        "spec": object["spec"],
        "ownership": status["ownership"],
        "createdId": status["createdId"],
        "service": status["service"]["id"],
        "manager": status["managerIdentity"],
        "target": version(&status["targetVersion"]),
        "current": version(&status["currentVersion"]),
        "older": Vec::from_iter(older.map(version)),
        "copies": Vec::from_iter(copies.map(|copy| &copy["resourceName"])),
    })
}

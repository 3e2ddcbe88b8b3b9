//! The floor: every write that convergence needs, and no read. And the baseline: a script.

use std::time::{Duration, Instant};

use adapters::GrpcConnector;
use adapters::kubernetes::resource_of;
use domain::connection::Settings;
use domain::lifecycle::Managed;
use domain::namespace::{DesiredNamespace, Namespace};
use domain::nexus_endpoint::{DesiredEndpoint, NexusEndpoint, Target};
use domain::resource::Kind;
use domain::search_attribute::SearchAttribute;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use http::Request;
use http::header::CONTENT_TYPE;
use it_tests::harness::{Cluster, Temporal, eventually_ok};
use ports::temporal::{Connector, Service};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use uuid::Uuid;

use crate::cpu::Usage;
use crate::fleet::{Fleet, Group, OBJECTS_PER_NAMESPACE};

/// Enough to keep both servers busy.
const GROUPS_AT_ONCE: usize = 16;
const REQUESTS_AT_ONCE: usize = 16;

struct Client<'a> {
    kubernetes: kube::Client,
    turns: Semaphore,
    fleet: &'a Fleet,
    service: &'a dyn Service,
}

async fn all(work: impl Iterator<Item = impl Future<Output = ()>>) {
    FuturesUnordered::from_iter(work).collect().await
}

/// With where the CPU time went.
pub async fn time(fleet: &Fleet) -> (Duration, String) {
    let settings = Settings {
        address: fleet.temporal.address().into(),
        ..Default::default()
    };
    let service = GrpcConnector::default().open(&settings).unwrap();
    // The admin's requests cost the API server less than those of a pod.
    let cluster = fleet.scope.cluster();
    let (home, account) = cluster.almighty_account().await;
    let kubeconfig = cluster.kubeconfig_for(home.name(), &account).await;
    let client = Client {
        kubernetes: Cluster::client_from(&kubeconfig).await,
        turns: Semaphore::new(REQUESTS_AT_ONCE),
        fleet,
        service: &*service,
    };
    let (usage, started) = (Usage::now(), Instant::now());
    futures::stream::iter(&fleet.groups)
        .for_each_concurrent(GROUPS_AT_ONCE, |group| client.create(group))
        .await;
    (started.elapsed(), usage.since())
}

impl Client<'_> {
    async fn create(&self, group: &Group) {
        let namespace = &group.namespace;
        let desired = DesiredNamespace {
            name: namespace.clone(),
            ..Default::default()
        }
        .for_registration();
        let register = async {
            self.service.namespaces().create(&desired).await.unwrap();
        };
        self.around::<Namespace>(std::slice::from_ref(namespace), register)
            .await;

        let names: Vec<String> = group
            .attributes
            .iter()
            .map(|(name, _)| group.attribute_resource(name))
            .collect();
        let batch = group.attributes.iter().cloned().collect();
        let add = async {
            self.service
                .attributes()
                .add(namespace, &batch)
                .await
                .unwrap();
        };
        let endpoints = group.endpoints.iter().map(|name| {
            self.around::<NexusEndpoint>(std::slice::from_ref(name), async {
                let target = Target::Worker {
                    namespace: namespace.clone(),
                    task_queue: "queue".into(),
                };
                let desired = DesiredEndpoint {
                    name: name.clone(),
                    target,
                    description: None,
                    allowed_callers: None,
                };
                self.service.endpoints().create(&desired).await.unwrap();
            })
        });
        tokio::join!(self.around::<SearchAttribute>(&names, add), all(endpoints));
    }

    /// For each resource, the finalizer and the intent before `write`, the status and an Event
    /// after. They hold the fields that the operator's do, since a write costs by its size.
    async fn around<K: Managed>(&self, names: &[String], write: impl Future<Output = ()>) {
        let (resource, scope) = (resource_of::<K>(), self.fleet.scope.name());
        let patch = async |name: &str, part: &str, patch: Value| {
            let (version, plural) = (&resource.api_version, &resource.plural);
            let path = format!("/apis/{version}/namespaces/{scope}/{plural}/{name}{part}");
            let request = Request::patch(path).header(CONTENT_TYPE, "application/merge-patch+json");
            self.send(request, patch).await;
        };
        let (marked, id) = (K::KIND == Namespace::KIND, Uuid::new_v4().to_string());
        all(names.iter().map(async |name| {
            patch(
                name,
                "",
                json!({ "metadata": { "finalizers": [K::FINALIZER] } }),
            )
            .await;
            let intent = json!({
                "ownership": "Creating",
                "service": { "id": id, "address": self.fleet.temporal.address() },
                "temporalNamespace": (!marked).then_some("fleet-0"),
                "intent": (!marked).then_some(&id),
            });
            patch(name, "/status", json!({ "status": intent })).await;
        }))
        .await;
        write.await;
        all(names.iter().map(async |name| {
            let (now, message) = ("2026-01-01T00:00:00Z", "The object matches the spec.");
            let mut status = json!({
                "ownership": "Created", "observedGeneration": 1,
                "intent": null, "createdId": (!marked).then_some(&id),
                "conditions": [{
                    "type": "Ready", "status": "True", "reason": "Created", "message": message,
                    "observedGeneration": 1, "lastTransitionTime": now,
                }],
            });
            if K::KIND == NexusEndpoint::KIND {
                status["endpointId"] = json!(id);
            }
            patch(name, "/status", json!({ "status": status })).await;
            let event = json!({
                "metadata": { "name": Uuid::new_v4().to_string() },
                "involvedObject": {
                    "apiVersion": resource.api_version, "kind": K::KIND,
                    "namespace": scope, "name": name, "uid": id,
                },
                "type": "Normal", "reason": "Created", "message": message,
                "source": { "component": "floor" },
                "firstTimestamp": now, "lastTimestamp": now, "count": 1,
            });
            let request = Request::post(format!("/api/v1/namespaces/{scope}/events"));
            self.send(request.header(CONTENT_TYPE, "application/json"), event)
                .await;
        }))
        .await;
    }

    /// The reply is not decoded.
    async fn send(&self, request: http::request::Builder, body: Value) {
        let request = request.body(body.to_string().into_bytes()).unwrap();
        let _turn = self.turns.acquire().await;
        self.kubernetes.request_text(request).await.unwrap();
    }
}

/// The time for each object when a script calls the `temporal` CLI, from a sample of 40.
pub async fn script_time_per_object() -> Duration {
    let (temporal, groups) = (Temporal::start().await, [0, 1].map(Group::numbered));
    let started = Instant::now();
    for Group {
        namespace,
        attributes,
        endpoints,
    } in &groups
    {
        let attributes = (attributes.iter()).map(|(name, kind)| {
            format!("search-attribute create -n {namespace} --name {name} --type {kind}")
        });
        let endpoints = endpoints.iter().map(|name| {
            format!("nexus endpoint create --name {name} --target-namespace {namespace} --target-task-queue queue")
        });
        for command in [format!("namespace create -n {namespace}")]
            .into_iter()
            .chain(attributes)
            .chain(endpoints)
        {
            let words: Vec<&str> = ["operator"].into_iter().chain(command.split(' ')).collect();
            eventually_ok(&command, async || temporal.try_cli(&words).await).await;
        }
    }
    started.elapsed() / (groups.len() * OBJECTS_PER_NAMESPACE) as u32
}

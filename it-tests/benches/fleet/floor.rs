//! The floor: every write that convergence needs, and no read. And the baseline: a script.

use std::time::{Duration, Instant};

use adapters::GrpcConnector;
use adapters::kubernetes::{Cluster, KubeEvents, resource_of};
use domain::connection::Settings;
use domain::event::Event;
use domain::namespace::{DesiredNamespace, Namespace};
use domain::nexus_endpoint::{DesiredEndpoint, NexusEndpoint, Target};
use domain::problem::Reason;
use domain::resource::{Key, Kind, ObjectRef};
use domain::search_attribute::SearchAttribute;
use futures::StreamExt;
use futures::future::join_all;
use it_tests::harness::{self, Temporal, eventually_ok};
use kube::api::{Patch, PatchParams};
use ports::kubernetes::Events;
use ports::temporal::{Connector, Service};
use serde_json::json;

use crate::fleet::{Fleet, Group, OBJECTS_PER_NAMESPACE};

/// Enough to keep both servers busy.
const GROUPS_AT_ONCE: usize = 16;

struct Client<'a> {
    events: KubeEvents,
    scope: &'a str,
    service: &'a dyn Service,
}

pub async fn time(fleet: &Fleet) -> Duration {
    let settings = Settings {
        address: fleet.temporal.address().into(),
        ..Default::default()
    };
    let service = GrpcConnector::default().open(&settings).unwrap();
    // The admin's requests cost the API server less than those of a pod.
    let cluster = fleet.scope.cluster();
    let (home, account) = cluster.almighty_account().await;
    let kubeconfig = cluster.kubeconfig_for(home.name(), &account).await;
    let events = KubeEvents {
        cluster: Cluster::new(harness::Cluster::client_from(&kubeconfig).await, &[]),
        metrics: Default::default(),
    };
    let client = Client {
        events,
        scope: fleet.scope.name(),
        service: &*service,
    };
    let started = Instant::now();
    futures::stream::iter(&fleet.groups)
        .for_each_concurrent(GROUPS_AT_ONCE, |group| client.create(group))
        .await;
    started.elapsed()
}

impl Client<'_> {
    async fn create(&self, group: &Group) {
        let namespace = &group.namespace;
        let desired = DesiredNamespace {
            name: namespace.clone(),
            ..Default::default()
        }
        .for_registration();
        let register = async { self.service.namespaces().create(&desired).await.unwrap() };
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
                .unwrap()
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
        tokio::join!(
            self.around::<SearchAttribute>(&names, add),
            join_all(endpoints)
        );
    }

    /// For each resource, the finalizer and the intent before `write`, the status and an Event after.
    async fn around<K: Kind>(&self, names: &[String], write: impl Future<Output = ()>) {
        let (cluster, params) = (&self.events.cluster, PatchParams::default());
        let api = cluster.api(&resource_of::<K>(), Some(self.scope));
        let set_status = async |name: &str, status| {
            cluster
                .send(api.patch_status(name, &params, &Patch::Merge(json!({ "status": status }))))
                .await
                .unwrap()
        };
        join_all(names.iter().map(async |name| {
            let finalizer =
                Patch::Merge(json!({ "metadata": { "finalizers": ["example.com/floor"] } }));
            cluster
                .send(api.patch(name, &params, &finalizer))
                .await
                .unwrap();
            set_status(name, json!({ "ownership": "Creating" })).await;
        }))
        .await;
        write.await;
        join_all(names.iter().map(async |name| {
            let ready = json!({
                "type": "Ready", "status": "True", "reason": "Created", "message": "Created.",
                "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z",
            });
            let status =
                json!({ "ownership": "Created", "observedGeneration": 1, "conditions": [ready] });
            let written = set_status(name, status).await;
            let about = ObjectRef {
                api_version: resource_of::<K>().api_version,
                kind: K::KIND,
                key: Key::new(self.scope, name),
                uid: written.metadata.uid.unwrap(),
            };
            self.events
                .publish(&about, Event::normal(Reason::CREATED, "Created."))
                .await;
        }))
        .await;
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

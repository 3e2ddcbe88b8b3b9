//! Server-side apply to a pod template, under today's schema and across the upgrade to it.

use std::collections::BTreeMap;

use it_tests::harness::{Cluster, Operator, Scope, eventually, eventually_ok};
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use serde_json::{Value, json};

use super::{Release, surface};

/// Each kind and place that has a pod template.
const PLACES: [Place; 5] = [
    Place("WorkerDeployment", "/template"),
    Place("WorkerDeployment", "/deployment/template"),
    Place("TemporalWorkerDeployment", "/template"),
    Place("TemporalWorkerDeployment", "/deployment/template"),
    Place("WorkerPool", "/template"),
];

#[derive(Clone, Copy, Debug)]
struct Place(&'static str, &'static str);

impl Place {
    /// The spec of a pipeline, which has nothing but `pod`.
    fn only(self, pod: &Value) -> Value {
        let fields = self.1.rsplit('/').filter(|field| !field.is_empty());
        fields.fold(json!({"spec": pod}), |inner, field| json!({field: inner}))
    }

    fn whole(self, pod: &Value) -> Value {
        let mut spec = self.only(pod);
        spec["workerOptions"] = json!({"connectionRef": {"name": "a"}, "temporalNamespace": "a"});
        if self.0 != "WorkerPool" {
            spec["rollout"] = json!({"strategy": "Manual"});
        }
        spec
    }

    fn name(self, prefix: &str) -> String {
        let kind = self.0.to_lowercase();
        format!("{prefix}-{kind}-{}", self.1.len())
    }

    fn api(self, scope: &Scope) -> Api<DynamicObject> {
        let kind = GroupVersionKind::gvk("temporal.io", "v1alpha1", self.0);
        Api::namespaced_with(scope.client(), scope.name(), &ApiResource::from_gvk(&kind))
    }

    /// Gives the pod's spec as it is then stored.
    async fn apply(
        self,
        scope: &Scope,
        prefix: &str,
        params: &PatchParams,
        spec: Value,
    ) -> Result<Value, String> {
        let name = self.name(prefix);
        let object = json!({"apiVersion": "temporal.io/v1alpha1", "kind": self.0, "metadata": {"name": name}, "spec": spec});
        let api = self.api(scope);
        let stored = api.patch(&name, params, &Patch::Apply(object)).await;
        let stored = stored.map_err(|error| error.to_string())?.data;
        let pod = stored.pointer(&format!("/spec{}/spec", self.1));
        Ok(pod.unwrap().clone())
    }
}

fn pod() -> Value {
    let spread = json!({"topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", "maxSkew": 1});
    json!({
        "containers": [
            {
                "name": "worker",
                "image": "app:v1",
                "env": [{"name": "A", "value": "1"}, {"name": "A", "value": "$(A)2"}],
                "resources": {"limits": {"cpu": "1", "memory": "1Gi"}},
                "volumeMounts": [{"name": "tmp", "mountPath": "/a"}, {"name": "old", "mountPath": "/b"}],
            },
            {"name": "sidecar", "image": "proxy:1"},
        ],
        "initContainers": [{"name": "prepare", "image": "tools:1"}],
        "volumes": [{"name": "tmp", "emptyDir": {}}, {"name": "old", "emptyDir": {}}],
        "topologySpreadConstraints": [spread],
    })
}

/// `pod`, less a whole list, an item of a list, and a part of an item.
fn smaller_pod() -> Value {
    json!({
        "containers": [{
            "name": "worker",
            "image": "app:v3",
            "resources": {"limits": {"memory": "1Gi"}},
            "volumeMounts": [{"name": "tmp", "mountPath": "/a"}],
        }],
        "volumes": [{"name": "tmp", "secret": {"secretName": "a"}}],
    })
}

async fn a_pipeline_changes_only_the_image(
    place: Place,
    scope: &Scope,
    prefix: &str,
    params: &PatchParams,
) {
    let image = place.only(&json!({"containers": [{"name": "worker", "image": "app:v2"}]}));
    let mut expected = pod();
    expected["containers"][0]["image"] = "app:v2".into();
    let stored = place.apply(scope, prefix, params, image).await;
    assert_eq!(stored, Ok(expected), "{place:?}");
}

#[tokio::test]
async fn an_apply_of_one_image_keeps_the_rest_of_the_pod() {
    let scope = Scope::new().await;
    let (flux, pipeline) = (PatchParams::apply("flux"), PatchParams::apply("ci").force());
    for place in PLACES {
        let declared = place.apply(&scope, "new", &flux, place.whole(&pod())).await;
        assert_eq!(declared, Ok(pod()));
        a_pipeline_changes_only_the_image(place, &scope, "new", &pipeline).await;
    }
}

#[tokio::test]
async fn whoever_owned_an_atomic_list_owns_its_items_after_the_upgrade() {
    let cluster = Cluster::without_crds().await;
    let scope = cluster.scope().await;
    let install = async |crds: Vec<Value>| {
        for crd in crds {
            let kind = &crd["spec"]["names"]["kind"];
            if PLACES.iter().any(|place| kind == place.0) {
                cluster.install_crds(&crd.to_string()).await;
            }
        }
    };
    let (flux, pipeline) = (PatchParams::apply("flux"), PatchParams::apply("ci"));
    let twice = json!({"containers": [{"name": "a"}, {"name": "a"}]});
    install(Release::format(1).crds()).await;
    for place in PLACES {
        for (prefix, pod) in [("edited", &pod()), ("piped", &pod()), ("invalid", &twice)] {
            let declared = place.apply(&scope, prefix, &flux, place.whole(pod)).await;
            declared.unwrap();
        }
    }

    install(surface::crds().await).await;
    let trial = flux.clone().dry_run();
    for place in PLACES {
        eventually("the new schema is in force", async || {
            let tried = place.apply(&scope, "trial", &trial, place.whole(&twice));
            tried.await.err()
        })
        .await;
    }
    let _operator = Operator::start(&[&scope], &[]).await;
    for place in PLACES {
        for prefix in ["edited", "piped", "invalid"] {
            eventually_ok("the owner has the items", async || {
                let stored = place.api(&scope).get(&place.name(prefix)).await.unwrap();
                assert_eq!(stored.metadata.generation, Some(1));
                let managers = json!(stored.metadata.managed_fields).to_string();
                let has_items = managers.contains(r#""f:containers":{"k:"#);
                has_items.then_some(()).ok_or(managers)
            })
            .await;
        }
        // A resource that was stored with a repeated name can be mended too.
        for prefix in ["edited", "invalid"] {
            let edited = place.apply(&scope, prefix, &flux, place.whole(&smaller_pod()));
            assert_eq!(edited.await, Ok(smaller_pod()), "{place:?} {prefix}");
        }
        a_pipeline_changes_only_the_image(place, &scope, "piped", &pipeline).await;
    }
}

/// The keys of each keyed list below `schema`, by its path. `all` holds what a `$ref` names.
fn keyed_lists(schema: &Value, all: &Value, path: &str, found: &mut BTreeMap<String, Value>) {
    if let Some(reference) = schema["allOf"][0]["$ref"].as_str() {
        let target = all.pointer(&reference[1..]).unwrap();
        return keyed_lists(target, all, path, found);
    }
    if let Some(keys) = schema.get("x-kubernetes-list-map-keys") {
        found.insert(path.into(), keys.clone());
    }
    if let Some(items) = schema.get("items") {
        keyed_lists(items, all, path, found);
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        keyed_lists(field, all, &format!("{path}/{name}"), found);
    }
}

#[tokio::test]
async fn a_list_merges_as_in_a_deployment_unless_a_deployment_takes_a_repeated_key() {
    let scope = Scope::new().await;
    let served = scope.kubectl(&["get", "--raw=/openapi/v3/apis/apps/v1"]);
    let served: Value = serde_json::from_str(&served.await).unwrap();
    let mut expected = BTreeMap::new();
    let pod_spec = &served["components"]["schemas"]["io.k8s.api.core.v1.PodSpec"];
    keyed_lists(pod_spec, &served, "", &mut expected);

    let twice = |item: Value| json!([item, item]);
    let owner = json!({"apiVersion": "v1", "kind": "Secret", "name": "a", "uid": "a"});
    let claims = json!([{"name": "gpu", "request": "a"}, {"name": "gpu", "request": "b"}]);
    let repeating = json!({
        "containers": [{
            "name": "worker",
            "image": "app:v1",
            "env": twice(json!({"name": "A"})),
            "ports": twice(json!({"containerPort": 80})),
            "resources": {"claims": claims},
        }],
        "resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}],
        "imagePullSecrets": twice(json!({"name": "registry"})),
        "hostAliases": twice(json!({"ip": "192.0.2.1", "hostnames": ["a"]})),
    });
    let labels = json!({"app": "a"});
    let metadata = json!({"labels": labels, "ownerReferences": twice(owner)});
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "repeating"},
        "spec": {"replicas": 0, "selector": {"matchLabels": labels}, "template": {"metadata": metadata, "spec": repeating}},
    });
    scope.create(&deployment).await;
    let atomic = "env ports claims imagePullSecrets hostAliases ownerReferences";
    expected.retain(|path, _| {
        !atomic
            .split(' ')
            .any(|list| path.ends_with(&format!("/{list}")))
    });
    assert!(expected.contains_key("/containers/volumeMounts"));

    let crds = surface::crds().await;
    for place in PLACES {
        let is_it = |crd: &&Value| crd["spec"]["names"]["kind"] == place.0;
        let version = &crds.iter().find(is_it).unwrap()["spec"]["versions"][0];
        let path = format!("/spec{}/spec", place.1).replace('/', "/properties/");
        let schema = version["schema"]["openAPIV3Schema"].pointer(&path);
        let mut ours = BTreeMap::new();
        keyed_lists(schema.unwrap(), &Value::Null, "", &mut ours);
        assert_eq!(ours, expected, "{place:?}");
        let flux = PatchParams::apply("flux");
        let stored = place.apply(&scope, "twice", &flux, place.whole(&repeating));
        assert_eq!(stored.await.as_ref(), Ok(&repeating));
    }
}

//! Plays the kubelet on a control plane that has no node.
//!
//! A pod's first container decides what happens. An image that starts with `localhost/orders`
//! runs the example worker, on Temporal's Python SDK, with the pod's variables and Secret mounts.
//! `localhost/scaled` runs `scaled_worker.py` in the same way, under the pod's name.
//! One with the tag `missing` cannot be pulled. Any other turns ready and does nothing.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use k8s_openapi::api::core::v1::{Pod, PodSpec, Secret};
use kube::Api;
use kube::api::Patch;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::JoinSet;

use super::{Process, Scope, repository, tool};

/// Runs on the test's runtime. Dropping it ends its workers.
pub struct Kubelet {
    _task: JoinSet<()>,
}

impl Kubelet {
    pub fn start(scope: &Scope) -> Self {
        let mut task = JoinSet::new();
        task.spawn(serve(scope.clone()));
        Self { _task: task }
    }
}

async fn serve(scope: Scope) {
    let api = Api::<Pod>::namespaced(scope.client(), scope.name());
    let mut running = BTreeMap::new();
    loop {
        tokio::time::sleep(Duration::from_millis(300)).await;
        let Ok(pods) = api.list(&Default::default()).await else {
            continue;
        };
        running.retain(|name, _| {
            pods.iter()
                .any(|pod| pod.metadata.name.as_ref() == Some(name))
        });
        for pod in pods {
            if pod
                .status
                .is_some_and(|status| status.container_statuses.is_some())
            {
                continue;
            }
            let (name, spec) = (
                pod.metadata.name.expect("a name"),
                pod.spec.expect("a spec"),
            );
            let image = spec.containers[0].image.clone().unwrap_or_default();
            let pulled = !image.ends_with(":missing");
            if let Some(script) = script_of(&image)
                && pulled
                && !running.contains_key(&name)
            {
                running.insert(name.clone(), run_worker(&scope, &name, &spec, script).await);
            }
            // A pod that has gone meanwhile is dropped in the next round.
            let patch = Patch::Merge(status(&spec, pulled));
            let _ = api.patch_status(&name, &Default::default(), &patch).await;
        }
    }
}

fn script_of(image: &str) -> Option<&'static str> {
    match image {
        "localhost/scaled" => Some(super::scaled::SCRIPT),
        _ if image.starts_with("localhost/orders") => Some("docs/examples/workers/app/worker.py"),
        _ => None,
    }
}

fn status(spec: &PodSpec, pulled: bool) -> Value {
    let (phase, ready, state) = match pulled {
        true => ("Running", "True", json!({"running": {}})),
        false => (
            "Pending",
            "False",
            json!({"waiting": {"reason": "ImagePullBackOff"}}),
        ),
    };
    let container = &spec.containers[0];
    json!({"status": {
        "phase": phase,
        "conditions": [{"type": "Ready", "status": ready, "lastTransitionTime": jiff::Timestamp::now()}],
        "containerStatuses": [{
            "name": container.name, "image": container.image, "imageID": "",
            "ready": pulled, "restartCount": 0, "state": state,
        }],
    }})
}

async fn run_worker(scope: &Scope, name: &str, spec: &PodSpec, script: &str) -> (Process, TempDir) {
    let root = tempfile::tempdir().expect("a temporary folder");
    mount_secrets(scope, spec, root.path()).await;
    let mut command = tool("python");
    command.arg(repository().join(script)).env("POD_NAME", name);
    for variable in spec.containers[0].env.as_deref().unwrap_or_default() {
        let value = match variable
            .value_from
            .as_ref()
            .and_then(|from| from.secret_key_ref.as_ref())
        {
            Some(from) => secret(scope, &from.name).await[&from.key].clone(),
            None => variable.value.clone().unwrap_or_default(),
        };
        let inside = if value.starts_with('/') {
            root.path().to_string_lossy()
        } else {
            "".into()
        };
        command.env(&variable.name, format!("{inside}{value}"));
    }
    (Process::spawn(name, &mut command), root)
}

async fn mount_secrets(scope: &Scope, spec: &PodSpec, root: &Path) {
    for mount in spec.containers[0]
        .volume_mounts
        .as_deref()
        .unwrap_or_default()
    {
        let volume = spec
            .volumes
            .iter()
            .flatten()
            .find(|volume| volume.name == mount.name);
        let Some(source) = volume.and_then(|volume| volume.secret.as_ref()) else {
            continue;
        };
        let mut files = secret(scope, source.secret_name.as_deref().unwrap_or_default()).await;
        if let Some(items) = &source.items {
            files = items
                .iter()
                .map(|item| (item.path.clone(), files[&item.key].clone()))
                .collect();
        }
        let folder = root.join(mount.mount_path.trim_start_matches('/'));
        std::fs::create_dir_all(&folder).expect("the mount's folder");
        for (file, text) in files {
            std::fs::write(folder.join(file), text).expect("a mounted file");
        }
    }
}

async fn secret(scope: &Scope, name: &str) -> BTreeMap<String, String> {
    let api = Api::<Secret>::namespaced(scope.client(), scope.name());
    let data = api
        .get(name)
        .await
        .expect("the pod's Secret")
        .data
        .unwrap_or_default();
    data.into_iter()
        .map(|(key, bytes)| (key, String::from_utf8_lossy(&bytes.0).into_owned()))
        .collect()
}

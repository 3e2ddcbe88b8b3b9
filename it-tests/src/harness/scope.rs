//! One test's Kubernetes namespace.
//!
//! A `resource` is named as for kubectl: `tns`, `secret`, `deployments` or `connections.temporal.io`.

use http::Method;
use serde_json::{Value, json};

use super::{Cluster, eventually_ok, run, tool_path, try_run};

const JSON: &str = "application/json";
const MERGE: &str = "application/merge-patch+json";
const APPLY: &str = "application/apply-patch+yaml";

pub fn documents(yaml: &str) -> Vec<Value> {
    // A stream of CRDs is more than the parser allows at once.
    format!("\n{yaml}")
        .split("\n---")
        .flat_map(|text| {
            serde_saphyr::from_multiple::<Value>(text)
                .unwrap_or_else(|error| panic!("bad YAML: {error}\n{text}"))
        })
        .filter(|document| !document.is_null())
        .collect()
}

/// The object's condition of that type, or null.
pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"]
        .as_array()
        .into_iter()
        .flatten();
    conditions
        .find(|condition| condition["type"] == kind)
        .unwrap_or(&Value::Null)
}

/// The commands in a message, which stand between backticks.
pub fn commands_in(message: &str) -> Vec<&str> {
    message.split('`').skip(1).step_by(2).collect()
}

/// Whether the object is Ready for its present generation.
pub fn is_ready(object: &Value) -> bool {
    current_ready(object)["status"] == "True"
}

fn current_ready(object: &Value) -> &Value {
    let ready = condition(object, "Ready");
    match ready.get("observedGeneration") {
        Some(seen) if *seen != object["metadata"]["generation"] => &Value::Null,
        _ => ready,
    }
}

#[derive(Clone)]
pub struct Scope {
    cluster: Cluster,
    client: kube::Client,
    name: String,
}

impl Scope {
    /// A fresh Kubernetes namespace on the shared cluster.
    pub async fn new() -> Self {
        Cluster::shared().await.scope().await
    }

    pub(super) async fn open(cluster: &Cluster, name: &str) -> Self {
        Self {
            cluster: cluster.clone(),
            client: cluster.client().await,
            name: name.to_owned(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    /// Applies each document on the server's side. One that names no namespace lands in this one.
    pub async fn apply(&self, yaml: &str) {
        if let Err(refusal) = self.try_apply(yaml).await {
            panic!("the API server refused the manifest: {refusal}\n{yaml}");
        }
    }

    /// Like `apply`, but gives the server's first refusal. An unknown field is one.
    pub async fn try_apply(&self, yaml: &str) -> Result<(), String> {
        for object in documents(yaml) {
            let text = |pointer: &str| {
                let value = object.pointer(pointer).and_then(Value::as_str);
                value.unwrap_or_else(|| panic!("{pointer} is missing in {object}"))
            };
            let discovery = self.cluster.discovery();
            let resource = discovery.by_type(&self.client, text("/apiVersion"), text("/kind"));
            let namespace = object["metadata"]["namespace"]
                .as_str()
                .unwrap_or(&self.name);
            let path = format!(
                "{}/{}?fieldManager=test&force=true&fieldValidation=Strict",
                resource.await.path(namespace),
                text("/metadata/name"),
            );
            let answer = self.send(Method::PATCH, &path, APPLY, Some(&object)).await;
            answer.map_err(message)?;
        }
        Ok(())
    }

    /// Creates the object with a plain POST, as `kubectl create` and backup tools do, and gives it.
    pub async fn create(&self, object: &Value) -> Value {
        let text = |field: &str| object[field].as_str().expect("an object with a type");
        let discovery = self.cluster.discovery();
        let resource = discovery.by_type(&self.client, text("apiVersion"), text("kind"));
        let path = resource.await.path(&self.name) + "?fieldManager=test-create";
        self.must(Method::POST, &path, JSON, Some(object)).await
    }

    pub async fn get(&self, resource: &str, name: &str) -> Option<Value> {
        self.try_get(resource, name)
            .await
            .unwrap_or_else(|error| panic!("cannot get {resource} {name}: {error}"))
    }

    pub async fn list(&self, resource: &str) -> Vec<Value> {
        let path = self.path(resource, "").await;
        let list = self.must(Method::GET, &path, JSON, None).await;
        list["items"].as_array().cloned().unwrap_or_default()
    }

    /// Sends a JSON merge patch, and gives the changed object.
    pub async fn patch(&self, resource: &str, name: &str, patch: Value) -> Value {
        self.try_patch(resource, name, patch)
            .await
            .unwrap_or_else(|refusal| panic!("cannot patch {resource} {name}: {refusal}"))
    }

    pub async fn try_patch(
        &self,
        resource: &str,
        name: &str,
        patch: Value,
    ) -> Result<Value, String> {
        let path =
            self.path(resource, name).await + "?fieldManager=test-patch&fieldValidation=Strict";
        let answer = self.send(Method::PATCH, &path, MERGE, Some(&patch)).await;
        answer.map_err(message)
    }

    /// Merges `status`, which is the content of the `status` field, into the object's.
    pub async fn patch_status(&self, resource: &str, name: &str, status: Value) -> Value {
        let subresource = format!("{name}/status");
        self.patch(resource, &subresource, json!({"status": status}))
            .await
    }

    pub async fn set_paused(&self, resource: &str, name: &str, paused: bool) {
        let annotations = json!({"temporal.simonemms.com/paused": paused.then_some("true")});
        let patch = json!({"metadata": {"annotations": annotations}});
        self.patch(resource, name, patch).await;
    }

    /// Asks for the deletion and does not wait.
    pub async fn delete(&self, resource: &str, name: &str) {
        let path = self.path(resource, name).await;
        self.must(Method::DELETE, &path, JSON, None).await;
    }

    /// Waits until the object exists and satisfies `predicate`, and gives it.
    pub async fn wait_for(
        &self,
        resource: &str,
        name: &str,
        predicate: impl Fn(&Value) -> bool,
    ) -> Value {
        self.wait(resource, name, "is as the test expects", predicate)
            .await
    }

    /// Waits until Ready, true or false, has this reason for the present generation.
    pub async fn wait_reason(&self, resource: &str, name: &str, reason: &str) -> Value {
        let has_reason = |object: &Value| current_ready(object)["reason"] == reason;
        self.wait(resource, name, &format!("has reason {reason}"), has_reason)
            .await
    }

    /// Waits until Ready has this reason, and a message that holds `text`.
    pub async fn wait_message(
        &self,
        resource: &str,
        name: &str,
        reason: &str,
        text: &str,
    ) -> Value {
        let state = format!("has reason {reason} and says {text:?}");
        let holds = |object: &Value| says(condition(object, "Ready"), reason, text);
        self.wait(resource, name, &state, holds).await
    }

    pub async fn wait_ready(&self, resource: &str, name: &str) -> Value {
        self.wait(resource, name, "is Ready", is_ready).await
    }

    pub async fn wait_gone(&self, resource: &str, name: &str) {
        eventually_ok(&format!("{resource} {name} is gone"), async || {
            match self.try_get(resource, name).await? {
                Some(object) => Err(readable(object)),
                None => Ok(()),
            }
        })
        .await;
    }

    /// The namespace's Events in their core form: `reason`, `message`, `type`, `involvedObject`.
    pub async fn events(&self) -> Vec<Value> {
        self.list("events").await
    }

    /// Waits for an Event about `name` with this reason, and a message that holds `text`.
    pub async fn wait_event(&self, name: &str, reason: &str, text: &str) -> Value {
        let wanted =
            |event: &&Value| event["involvedObject"]["name"] == name && says(event, reason, text);
        let description = format!("an Event {reason} about {name} that says {text:?}");
        eventually_ok(&description, async || {
            let events = self.events().await;
            let found = events.iter().find(wanted).cloned();
            found.ok_or_else(|| json!(events).to_string())
        })
        .await
    }

    /// A bearer token for a service account of this namespace.
    pub async fn token(&self, service_account: &str) -> String {
        let path = self.path("serviceaccounts", service_account).await + "/token";
        let request = json!({"spec": {"expirationSeconds": 86_400}});
        let answer = self.must(Method::POST, &path, JSON, Some(&request)).await;
        answer["status"]["token"]
            .as_str()
            .expect("a token")
            .to_owned()
    }

    pub async fn kubectl(&self, args: &[&str]) -> String {
        run(&mut self.kubectl_command(args)).await
    }

    pub async fn try_kubectl(&self, args: &[&str]) -> Result<String, String> {
        try_run(&mut self.kubectl_command(args)).await
    }

    /// Runs a printed command in a shell, as it is. `temporal` is the reader's own Service, and
    /// `answer` is what they type if the command asks.
    pub async fn paste(&self, line: &str, temporal: &str, answer: &str) -> Result<String, String> {
        let script = format!("PATH=$1:$PATH; {{ {line}\n}} <<<\"$2\"");
        let mut shell = self.cluster.command("/usr/bin/env");
        shell.args(["bash", "-ec", &script, "bash"]);
        shell.arg(tool_path("")).arg(answer);
        try_run(shell.env("TEMPORAL_ADDRESS", temporal)).await
    }

    fn kubectl_command(&self, args: &[&str]) -> tokio::process::Command {
        let mut command = self.cluster.command("kubectl");
        command.args(["--namespace", &self.name]).args(args);
        command
    }

    async fn wait(
        &self,
        resource: &str,
        name: &str,
        state: &str,
        predicate: impl Fn(&Value) -> bool,
    ) -> Value {
        eventually_ok(&format!("{resource} {name} {state}"), async || {
            match self.try_get(resource, name).await? {
                Some(object) if predicate(&object) => Ok(object),
                Some(object) => Err(readable(object)),
                None => Err("it does not exist".to_owned()),
            }
        })
        .await
    }

    async fn try_get(&self, resource: &str, name: &str) -> Result<Option<Value>, String> {
        let path = self.path(resource, name).await;
        match self.send(Method::GET, &path, JSON, None).await {
            Ok(object) => Ok(Some(object)),
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
            Err(error) => Err(message(error)),
        }
    }

    async fn path(&self, resource: &str, name: &str) -> String {
        let resource = self
            .cluster
            .discovery()
            .by_name(&self.client, resource)
            .await;
        let path = format!("{}/{name}", resource.path(&self.name));
        path.trim_end_matches('/').to_owned()
    }

    async fn must(&self, method: Method, path: &str, media: &str, body: Option<&Value>) -> Value {
        let answer = self.send(method.clone(), path, media, body).await;
        answer.unwrap_or_else(|error| panic!("{method} {path} failed: {}", message(error)))
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        media: &str,
        body: Option<&Value>,
    ) -> kube::Result<Value> {
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header(http::header::CONTENT_TYPE, media)
            .body(body.map(Value::to_string).unwrap_or_default().into_bytes());
        self.client.request(request.expect("a valid request")).await
    }
}

fn says(condition_or_event: &Value, reason: &str, text: &str) -> bool {
    let message = condition_or_event["message"].as_str();
    condition_or_event["reason"] == reason && message.is_some_and(|said| said.contains(text))
}

fn message(error: kube::Error) -> String {
    match error {
        kube::Error::Api(status) => status.message,
        other => other.to_string(),
    }
}

fn readable(mut object: Value) -> String {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.remove("managedFields");
    }
    format!("{object:#}")
}

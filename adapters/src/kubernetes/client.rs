//! One client for the whole process, with a deadline and a bound on every request.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use domain::resource::{Key, Kind};
use k8s_openapi::NamespaceResourceScope;
use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GroupVersionKind, ListParams, PatchParams,
    PostParams, Preconditions,
};
use kube::core::DynamicResourceScope;
use kube::{Api, Client, Resource};
use ports::kubernetes::KubernetesError;
use ports::work::WorkClass;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::lenient::Collection;
use super::transport::KubeconfigChoice;
use super::{FIELD_MANAGER, transport};
use crate::net::with_root_cause;

/// Requests get our own deadline, as kube has no read timeout and retries some failures itself.
pub(super) const DEADLINE: Duration = Duration::from_secs(15);

/// The API server gives a write 34 s to pass admission, and kubectl waits for all of that.
const WRITE_DEADLINE: Duration = Duration::from_secs(40);

/// A write that takes longer gives its turn up, so that a hung webhook holds up nothing else.
const LONGEST_TURN_OF_A_WRITE: Duration = Duration::from_secs(2);

/// Concurrent requests are limited because each holds a connection and its buffers.
const REQUESTS_AT_ONCE: usize = 20;

/// First creates get only this many of those, so other work never queues behind a crowd of them.
const REQUESTS_OF_CREATES: usize = 16;

/// Only an API server that hangs makes the queue this long.
const LONGEST_QUEUEING: Duration = Duration::from_mins(2);

#[derive(Clone)]
pub struct Cluster {
    client: Client,
    /// The namespaces to watch. An empty list means the whole cluster.
    namespaces: Arc<[String]>,
    turns: Arc<Semaphore>,
    turns_of_creates: Arc<Semaphore>,
}

impl Cluster {
    /// Uses `KUBECONFIG`, or else the pod's service account.
    pub async fn connect(namespaces: &[String]) -> Result<Self, kube::Error> {
        let client = transport::connect(&KubeconfigChoice::default()).await?;
        Ok(Self::new(client, namespaces))
    }

    pub async fn connect_to(choice: &KubeconfigChoice) -> Result<Self, kube::Error> {
        Ok(Self::new(transport::connect(choice).await?, &[]))
    }

    pub fn new(client: Client, namespaces: &[String]) -> Self {
        let turns = Arc::new(Semaphore::new(REQUESTS_AT_ONCE));
        Self {
            client,
            namespaces: namespaces.into(),
            turns,
            turns_of_creates: Arc::new(Semaphore::new(REQUESTS_OF_CREATES)),
        }
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// Returns each namespace to watch, or a single `None` for the whole cluster.
    pub fn scopes(&self) -> Vec<Option<String>> {
        match &*self.namespaces {
            [] => vec![None],
            namespaces => namespaces.iter().cloned().map(Some).collect(),
        }
    }

    /// Returns an untyped API, so that one copy of the client's code serves every kind.
    pub fn api(&self, resource: &ApiResource, namespace: Option<&str>) -> Api<DynamicObject> {
        self.api_of(resource, namespace)
    }

    pub(crate) fn api_of<T>(&self, resource: &ApiResource, namespace: Option<&str>) -> Api<T>
    where
        T: Resource<Scope = DynamicResourceScope, DynamicType = ApiResource>,
    {
        match namespace {
            Some(namespace) => Api::namespaced_with(self.client(), namespace, resource),
            None => Api::all_with(self.client(), resource),
        }
    }

    pub(crate) fn scoped_apis<T>(&self) -> impl Iterator<Item = Api<T>>
    where
        T: Resource<Scope = NamespaceResourceScope, DynamicType = ()>,
    {
        self.scopes().into_iter().map(|scope| match scope {
            Some(namespace) => Api::namespaced(self.client(), &namespace),
            None => Api::all(self.client()),
        })
    }

    /// Never deletes a later object of the same name. It succeeds if the object has already gone.
    pub(crate) async fn delete_exactly<T: Resource>(
        &self,
        api: Api<T>,
        name: &str,
        uid: &str,
    ) -> Result<(), KubernetesError> {
        let params = DeleteParams::background().preconditions(Preconditions {
            uid: Some(uid.into()),
            resource_version: None,
        });
        let collection = Collection::of(api);
        match self.write(collection.delete(name, &params)).await {
            Ok(()) | Err(KubernetesError::NotFound | KubernetesError::Conflict) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Whether the user has the right that `question`, a SubjectAccessReview's spec, names.
    pub async fn allows(&self, user: &Value, mut question: Value) -> Result<bool, KubernetesError> {
        question["user"] = user["username"].clone();
        for field in ["uid", "groups", "extra"] {
            question[field] = user[field].clone();
        }
        let review = self.review("authorization.k8s.io", "SubjectAccessReview", question);
        Ok(review.await?["allowed"] == true)
    }

    /// Asks the API server about an identity or a right, and gives the review's status.
    pub async fn review(
        &self,
        group: &str,
        kind: &str,
        spec: Value,
    ) -> Result<Value, KubernetesError> {
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind));
        let mut review = DynamicObject::new("", &resource).data(json!({"spec": spec}));
        review.metadata.name = None;
        let (api, params) = (self.api(&resource, None), PostParams::default());
        let answer = self.send(api.create(&params, &review)).await?;
        Ok(answer.data["status"].clone())
    }

    pub async fn send<T>(
        &self,
        request: impl Future<Output = Result<T, kube::Error>>,
    ) -> Result<T, KubernetesError> {
        self.send_within(DEADLINE, DEADLINE, request).await
    }

    /// Sends a request that must pass admission.
    pub(super) async fn write<T>(
        &self,
        request: impl Future<Output = Result<T, kube::Error>>,
    ) -> Result<T, KubernetesError> {
        self.send_within(LONGEST_TURN_OF_A_WRITE, WRITE_DEADLINE, request)
            .await
    }

    async fn send_within<T>(
        &self,
        longest_turn: Duration,
        deadline: Duration,
        request: impl Future<Output = Result<T, kube::Error>>,
    ) -> Result<T, KubernetesError> {
        let too_slow = |_| KubernetesError::Failed("the API server did not answer in time".into());
        let turns = async {
            let among_creates = match WorkClass::current() {
                WorkClass::Create => Some(self.turns_of_creates.acquire().await),
                _ => None,
            };
            (among_creates, self.turns.acquire().await)
        };
        let turn = timeout(LONGEST_QUEUEING, turns).await;
        let turn = turn.map_err(too_slow)?;
        let mut answer = pin!(timeout(deadline, request));
        let early = timeout(longest_turn, &mut answer).await;
        drop(turn);
        let answer = match early {
            Ok(answer) => answer,
            Err(_) => answer.await,
        };
        answer.map_err(too_slow)?.map_err(|error| match error {
            kube::Error::Api(status) => classify(status.code, status.message),
            error => KubernetesError::Failed(with_root_cause(&error)),
        })
    }
}

fn classify(code: u16, message: String) -> KubernetesError {
    match code {
        _ if is_admission_denial(&message) => KubernetesError::Refused(message),
        404 => KubernetesError::NotFound,
        409 => KubernetesError::Conflict,
        403 => KubernetesError::Refused(message),
        400 | 413 | 422 => KubernetesError::Invalid(without_echo(message)),
        // An apply of a field that this Kubernetes lacks is answered as an internal error.
        500 if message.contains("failed to create typed patch object") => {
            KubernetesError::Invalid(message)
        }
        // The rest names the local port of a call to a webhook, which differs at each try.
        _ => match message.split_once(": read tcp ") {
            Some((cause, _)) => KubernetesError::Failed(format!("{cause}: the connection broke")),
            None => KubernetesError::Failed(message),
        },
    }
}

/// The refusal of a patch with an unknown field quotes the whole object before it gives the cause.
fn without_echo(message: String) -> String {
    match message.rsplit_once("strict decoding error: ") {
        Some((_, cause)) => format!("{cause}. This version of Kubernetes lacks it, so remove it."),
        None => message,
    }
}

/// Whether `Cluster::connect` failed for want of a kubeconfig or a service account.
pub fn is_unconfigured(error: &kube::Error) -> bool {
    matches!(error, kube::Error::InferConfig(_))
}

/// A webhook or a ValidatingAdmissionPolicy chooses its own status code, so only the API server's
/// wording tells its denial from an invalid object.
fn is_admission_denial(message: &str) -> bool {
    message.contains(" denied the request") || message.contains(" denied request")
}

/// Returns `None` for the key of a cluster-scoped resource.
pub(super) fn scope_of(key: &Key) -> Option<&str> {
    (!key.namespace.is_empty()).then_some(&*key.namespace)
}

pub(super) fn post_params() -> PostParams {
    PostParams {
        field_manager: Some(FIELD_MANAGER.into()),
        ..PostParams::default()
    }
}

pub(super) fn patch_params() -> PatchParams {
    PatchParams {
        field_manager: Some(FIELD_MANAGER.into()),
        ..PatchParams::default()
    }
}

pub(super) fn labelled(labels: &BTreeMap<String, String>) -> ListParams {
    let terms = labels.iter().map(|(key, value)| format!("{key}={value}"));
    ListParams::default().labels(&Vec::from_iter(terms).join(","))
}

pub fn resource_of<K: Kind>() -> ApiResource {
    let kind = GroupVersionKind::gvk(K::GROUP, K::VERSION, K::KIND);
    ApiResource::from_gvk_with_plural(&kind, K::PLURAL)
}

//! What must be cleared before the worker controller can run a worker again. Only metadata and
//! statuses change, so no pod restarts.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde_json::{Map, Value, json};

use crate::condition::{RECONCILING, STALLED};
use crate::connection::Settings;
use crate::workers::child::{CHILD_LABEL, KEPT_FOR};
use crate::workers::inheritance::{LINKS, MANAGER};
use crate::workers::live::LiveDeployment;
use crate::workers::plan::is_same_identity;
use crate::workers::takeover::is_worker_controller;
use crate::workers::{FINALIZER, binding, deployment, template};

/// One change to one Kubernetes object.
#[derive(Clone, Debug, PartialEq)]
pub enum Reversal {
    /// Our records on a worker would be out of date if it came back to us.
    WorkerRecords,
    /// The same holds for a version's Deployment.
    VersionRecords,
    /// The worker controller's apply makes this template the copy's controller, and an object can
    /// have only one.
    CopyOwner(OwnerReference),
    /// The worker controller would never remove our finalizer from a template.
    TemplateFinalizer,
    /// Nor would it remove ours from a TemporalWorkerDeployment or a TemporalConnection. One that
    /// is being deleted keeps it, or the garbage collector could take pods that still drain.
    OlderKindFinalizer,
    /// It would never update these parts of a status, and Helm and Flux would wait for them.
    Progress,
    /// It writes no status to a connection at all.
    ConnectionStatus,
}

impl Reversal {
    pub fn describe(&self) -> String {
        match self {
            Self::WorkerRecords | Self::VersionRecords => "remove our annotations".into(),
            Self::CopyOwner(template) => {
                format!("make template {} its owner again", template.name)
            }
            Self::TemplateFinalizer => format!("remove the finalizer {}", template::FINALIZER),
            Self::OlderKindFinalizer => format!("remove the finalizer {FINALIZER}"),
            Self::Progress => "remove our progress from its status".into(),
            Self::ConnectionStatus => "clear its status".into(),
        }
    }

    /// Returns the merge patch for this state of the object, or `None` if it needs none.
    pub fn patch(&self, object: &Value) -> Option<Value> {
        let (meta, status) = (&object["metadata"], &object["status"]);
        match self {
            Self::WorkerRecords => without_annotations(meta, &[LINKS, MANAGER]),
            Self::VersionRecords => without_annotations(
                meta,
                &[&deployment::RECORDS[..], &binding::RECORDS].concat(),
            ),
            Self::CopyOwner(template) => given_to(meta, template),
            Self::TemplateFinalizer => without_finalizer(meta, template::FINALIZER),
            Self::OlderKindFinalizer if meta["deletionTimestamp"].is_string() => None,
            Self::OlderKindFinalizer => without_finalizer(meta, FINALIZER),
            Self::Progress => {
                let is_ours = |one: &Value| one["type"] == RECONCILING || one["type"] == STALLED;
                let kept = without(&status["conditions"], is_ours)?;
                Some(json!({"status": {"conditions": kept}}))
            }
            Self::ConnectionStatus => {
                let was_seen = status["observedGeneration"].as_i64() > Some(0);
                was_seen
                    .then(|| json!({"status": {"observedGeneration": null, "conditions": null}}))
            }
        }
    }
}

/// Returns `None` if the list has nothing to remove.
fn without(list: &Value, is_unwanted: impl Fn(&Value) -> bool) -> Option<Vec<&Value>> {
    let all = list.as_array()?;
    let kept = Vec::from_iter(all.iter().filter(|item| !is_unwanted(item)));
    (kept.len() < all.len()).then_some(kept)
}

fn without_finalizer(meta: &Value, finalizer: &str) -> Option<Value> {
    let kept = without(&meta["finalizers"], |held| held == finalizer)?;
    Some(json!({"metadata": {"finalizers": kept}}))
}

fn without_annotations(meta: &Value, names: &[&str]) -> Option<Value> {
    let present = names
        .iter()
        .filter(|name| meta["annotations"][**name].is_string());
    let removed = Map::from_iter(present.map(|name| ((*name).to_owned(), Value::Null)));
    (!removed.is_empty()).then(|| json!({"metadata": {"annotations": removed}}))
}

fn given_to(meta: &Value, template: &OwnerReference) -> Option<Value> {
    let owners = meta["ownerReferences"].as_array().into_iter().flatten();
    let (controllers, mut owners): (Vec<_>, Vec<_>) =
        owners.cloned().partition(|one| one["controller"] == true);
    let is_marked = meta["annotations"][KEPT_FOR].is_string();
    if !is_marked && controllers.iter().any(|one| one["uid"] == template.uid) {
        return None;
    }
    owners.retain(|one| one["uid"] != template.uid);
    owners.push(json!(template));
    Some(json!({"metadata": {
        "ownerReferences": owners,
        "annotations": {KEPT_FOR: null},
        "labels": {CHILD_LABEL: null},
    }}))
}

/// Whose manager identity a Worker Deployment has.
#[derive(Debug, PartialEq)]
pub enum Claim {
    /// The worker controller can claim the routing, or has it still.
    Open,
    Ours,
    /// A person, or this operator in another cluster, has the routing. That is not ours to clear.
    Other(String),
}

impl Claim {
    /// `recorded` is the manager that the worker's status names. It fails if the answer cannot have
    /// come from the worker's own Service.
    pub fn of(
        live: Option<&LiveDeployment>,
        identity: &str,
        recorded: Option<&str>,
    ) -> Result<Self, &'static str> {
        let is_ours = |manager| is_same_identity(identity, manager);
        match live.map(|live| live.manager.as_str()) {
            None if recorded.is_some_and(is_ours) => Err(
                "this Service has no such Worker Deployment, though the worker's status says that \
                 we manage one; check the address",
            ),
            None | Some("") => Ok(Self::Open),
            Some(manager) if is_ours(manager) => Ok(Self::Ours),
            Some(manager) if is_worker_controller(manager) => Ok(Self::Open),
            Some(manager) => Ok(Self::Other(manager.into())),
        }
    }
}

/// Sends a connection's calls to `address`, such as a forwarded port. The server must still prove
/// that it is the connection's. `all` are the addresses of every connection in the run: if they
/// differ, `address` may be another Service, which must not get this connection's credentials.
pub fn redirect(
    mut settings: Settings,
    address: &str,
    all: &BTreeSet<String>,
) -> Result<Settings, String> {
    if all.len() > 1 && settings.has_credentials() {
        let all = Vec::from_iter(all.iter().map(String::as_str)).join(", ");
        return Err(format!(
            "--address can stand for only one Service, and these workers' connections name {all}. \
             No credential was sent. Give back one namespace at a time, or leave --address out"
        ));
    }
    let own = std::mem::replace(&mut settings.address, address.into());
    if let Some(tls) = &mut settings.tls {
        let host = own.rsplit_once(':').map_or(&*own, |(host, _)| host);
        let host = host.trim_matches(['[', ']']);
        tls.server_name.get_or_insert_with(|| host.into());
    }
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::connection::{ClientCredentials, Sensitive, Tls};

    #[test]
    fn only_this_clusters_claim_is_cleared() {
        let ours = "temporal-resource-operator:shop:1";
        let claim = |manager: &str| {
            let live = LiveDeployment {
                manager: manager.into(),
                ..LiveDeployment::default()
            };
            Claim::of(Some(&live), ours, None).unwrap()
        };
        assert_eq!(claim(ours), Claim::Ours);
        assert_eq!(claim(""), Claim::Open);
        assert_eq!(claim("temporal-worker-controller/system"), Claim::Open);
        for other in ["temporal-resource-operator:shop:2", "on-call"] {
            assert_eq!(claim(other), Claim::Other(other.into()));
        }
        assert_eq!(Claim::of(None, ours, None), Ok(Claim::Open));
        Claim::of(None, ours, Some(ours)).unwrap_err();
    }

    #[test]
    fn a_key_follows_the_address_only_if_that_can_mean_one_service() {
        let settings = Settings {
            address: "a.example:7233".into(),
            tls: Some(Tls::default()),
            api_key: Some(Sensitive::new("key")),
            ..Settings::default()
        };
        let mut all = BTreeSet::from([settings.address.clone()]);
        let sent = redirect(settings.clone(), "localhost:1", &all).unwrap();
        assert_eq!(sent.address, "localhost:1");
        assert_eq!(sent.tls.unwrap().server_name.unwrap(), "a.example");
        all.insert("b.example:7233".into());
        redirect(settings, "localhost:1", &all).unwrap_err();
    }

    #[test]
    fn no_token_goes_to_an_address_that_may_be_another_service() {
        let mut settings = Settings {
            address: "a.example:7233".into(),
            ..Settings::default()
        };
        let all = BTreeSet::from([settings.address.clone(), "b.example:7233".into()]);
        redirect(settings.clone(), "localhost:1", &all).unwrap();
        settings.oauth2 = Some(ClientCredentials {
            token_url: "https://login.example/token".into(),
            scopes: Vec::new(),
            audience: None,
            client_id: "operator".into(),
            client_secret: Sensitive::new("secret"),
            authorities: None,
        });
        redirect(settings, "localhost:1", &all).unwrap_err();
    }

    #[test]
    fn an_older_kind_loses_our_finalizer_unless_it_is_being_deleted() {
        let guard = crate::workers::MIGRATION_FINALIZER;
        let mut object = json!({"metadata": {"finalizers": [guard, FINALIZER]}});
        let released = json!({"metadata": {"finalizers": [guard]}});
        let patch = |object: &Value| Reversal::OlderKindFinalizer.patch(object);
        assert_eq!(patch(&released), None);
        assert_eq!(patch(&object), Some(released));
        object["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
        assert_eq!(patch(&object), None);
    }

    #[test]
    fn what_others_put_on_an_object_stays() {
        let template = OwnerReference {
            uid: "template".into(),
            controller: Some(true),
            ..OwnerReference::default()
        };
        let object = json!({
            "metadata": {
                "annotations": {"temporal.io/stage": "revived", "temporal.io/skip-drain": "true"},
                "finalizers": ["theirs", template::FINALIZER],
                "ownerReferences": [{"uid": "version", "controller": true}, {"uid": "theirs"}],
            },
            "status": {"conditions": [{"type": "Ready"}, {"type": "Stalled"}]},
        });
        let patched =
            |reversal: Reversal, path| reversal.patch(&object).unwrap().pointer(path).cloned();
        assert_eq!(
            patched(Reversal::VersionRecords, "/metadata/annotations"),
            Some(json!({"temporal.io/stage": null}))
        );
        assert_eq!(
            patched(Reversal::TemplateFinalizer, "/metadata/finalizers"),
            Some(json!(["theirs"]))
        );
        assert_eq!(
            patched(Reversal::Progress, "/status/conditions"),
            Some(json!([{"type": "Ready"}]))
        );
        let owners = json!([{"uid": "theirs"}, template]);
        assert_eq!(
            patched(Reversal::CopyOwner(template), "/metadata/ownerReferences"),
            Some(owners)
        );
        assert_eq!(Reversal::WorkerRecords.patch(&object), None);
    }
}

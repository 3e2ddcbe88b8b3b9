//! The webhook's ports: access reviews, and certificates that the replicas share in a Secret.

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use domain::certificate::{Certificate, Certificates, LIFETIME};
use domain::connection::Sensitive;
use domain::workers::template::admission::Right;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::authentication::v1::UserInfo;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch};
use ports::admission::{Access, Authority, Registration};
use ports::kubernetes::KubernetesError;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::client::{patch_params, post_params};
use super::{Cluster, FIELD_MANAGER};

type Result<T> = std::result::Result<T, KubernetesError>;

const CONFIGURATION: GroupKind = (
    "admissionregistration.k8s.io",
    "ValidatingWebhookConfiguration",
);
const SECRET: GroupKind = ("", "Secret");
const SECRET_KEY: &str = "certificates.json";
/// An API server's clock may be behind ours.
const BACKDATE: SignedDuration = SignedDuration::from_hours(1);

/// Of version `v1`. Untyped, as each typed client adds to the binary.
type GroupKind = (&'static str, &'static str);

fn resource((group, kind): GroupKind) -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind))
}

fn failed(error: impl ToString) -> KubernetesError {
    KubernetesError::Failed(error.to_string())
}

pub struct KubeAccess {
    cluster: Cluster,
    operator: OnceCell<UserInfo>,
}

impl KubeAccess {
    pub fn new(cluster: &Cluster) -> Self {
        Self {
            cluster: cluster.clone(),
            operator: OnceCell::new(),
        }
    }
}

#[async_trait]
impl Access for KubeAccess {
    async fn operator(&self) -> Result<UserInfo> {
        let ask = async || {
            let review = self
                .cluster
                .review("authentication.k8s.io", "SelfSubjectReview", Value::Null)
                .await?;
            UserInfo::deserialize(&review["userInfo"]).map_err(failed)
        };
        self.operator.get_or_try_init(ask).await.cloned()
    }

    async fn allows(&self, user: &UserInfo, right: &Right<'_>) -> Result<bool> {
        let Right {
            verb,
            kind,
            namespace,
            ..
        } = right;
        let attributes = json!({"verb": verb, "group": kind.group(), "resource": kind.plural, "namespace": namespace});
        let question = json!({"resourceAttributes": attributes});
        self.cluster.allows(&json!(user), question).await
    }
}

/// The Secret has the configuration's name, and stands in the operator's own namespace.
pub struct KubeAuthority {
    cluster: Cluster,
    name: String,
    namespace: String,
}

impl KubeAuthority {
    pub fn new(cluster: &Cluster, configuration: &str) -> Self {
        let namespace = cluster.client().default_namespace().into();
        Self {
            cluster: cluster.clone(),
            name: configuration.into(),
            namespace,
        }
    }

    fn configurations(&self) -> Api<DynamicObject> {
        self.cluster.api(&resource(CONFIGURATION), None)
    }

    fn secrets(&self) -> Api<DynamicObject> {
        self.cluster.api(&resource(SECRET), Some(&self.namespace))
    }

    async fn patch(&self, api: Api<DynamicObject>, patch: Value) -> Result<()> {
        self.cluster
            .send(api.patch(&self.name, &patch_params(), &Patch::Merge(patch)))
            .await
            .map(drop)
    }

    async fn configuration(&self) -> Result<DynamicObject> {
        let found = self
            .cluster
            .send(self.configurations().get_opt(&self.name))
            .await?;
        found.ok_or_else(|| failed(format!("no {} is named {:?}", CONFIGURATION.1, self.name)))
    }
}

fn bytes(base64: &Value) -> Vec<u8> {
    BASE64
        .decode(base64.as_str().unwrap_or_default())
        .unwrap_or_default()
}

fn host(client: &Value) -> Option<String> {
    if let Some(url) = client["url"].as_str() {
        return Some(
            url.parse::<http::Uri>()
                .ok()?
                .host()?
                .trim_matches(['[', ']'])
                .into(),
        );
    }
    let service = &client["service"];
    Some(format!(
        "{}.{}.svc",
        service["name"].as_str()?,
        service["namespace"].as_str()?
    ))
}

#[async_trait]
impl Authority for KubeAuthority {
    async fn registration(&self) -> Result<Registration> {
        let configuration = self.configuration().await?;
        let client = &configuration.data["webhooks"][0]["clientConfig"];
        Ok(Registration {
            host: host(client).ok_or_else(|| {
                failed(format!(
                    "{} {:?} has no webhook",
                    CONFIGURATION.1, self.name
                ))
            })?,
            bundle: bytes(&client["caBundle"]),
            uid: configuration.metadata.uid.unwrap_or_default(),
            version: configuration.metadata.resource_version.unwrap_or_default(),
        })
    }

    async fn publish(&self, registration: &Registration, bundle: &str) -> Result<()> {
        let mut webhooks = self.configuration().await?.data["webhooks"].clone();
        let client = webhooks
            .pointer_mut("/0/clientConfig")
            .ok_or(KubernetesError::Stale)?;
        client["caBundle"] = BASE64.encode(bundle).into();
        let patch =
            json!({"metadata": {"resourceVersion": registration.version}, "webhooks": webhooks});
        self.patch(self.configurations(), patch).await
    }

    async fn load(&self) -> Result<(Certificates, Option<String>)> {
        let Some(secret) = self
            .cluster
            .send(self.secrets().get_opt(&self.name))
            .await?
        else {
            return Ok(Default::default());
        };
        let certificates =
            serde_json::from_slice(&bytes(&secret.data["data"][SECRET_KEY])).unwrap_or_default();
        Ok((certificates, secret.metadata.resource_version))
    }

    async fn save(
        &self,
        registration: &Registration,
        certificates: &Certificates,
        version: Option<String>,
    ) -> Result<()> {
        let mut secret =
            json!({"data": {SECRET_KEY: BASE64.encode(json!(certificates).to_string())}});
        if let Some(version) = version {
            secret["metadata"] = json!({"resourceVersion": version});
            return self.patch(self.secrets(), secret).await;
        }
        let owner = resource(CONFIGURATION);
        let owner = json!({"apiVersion": owner.api_version, "kind": owner.kind, "name": self.name, "uid": registration.uid});
        secret["metadata"] = json!({"name": self.name, "ownerReferences": [owner]});
        (secret["apiVersion"], secret["kind"]) = ("v1".into(), "Secret".into());
        let secret = DynamicObject::deserialize(secret).map_err(failed)?;
        self.cluster
            .send(self.secrets().create(&post_params(), &secret))
            .await
            .map(drop)
    }

    fn issue(&self, host: &str, now: Timestamp) -> Result<Certificate> {
        let time =
            |at: Timestamp| rcgen::date_time_ymd(1970, 1, 1) + at.as_duration().unsigned_abs();
        let mut params = rcgen::CertificateParams::new([host.to_owned()]).map_err(failed)?;
        params
            .distinguished_name
            .push(rcgen::DnType::CommonName, FIELD_MANAGER);
        params.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ServerAuth];
        (params.not_before, params.not_after) = (time(now - BACKDATE), time(now + LIFETIME));
        let key = rcgen::KeyPair::generate().map_err(failed)?;
        let certificate = params.self_signed(&key).map_err(failed)?.pem();
        Ok(Certificate {
            issued: now,
            host: host.into(),
            certificate,
            key: Sensitive::new(key.serialize_pem()),
        })
    }
}

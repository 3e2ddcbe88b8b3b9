//! Keeps the webhook's own certificate issued and trusted. The replicas share it in a Secret, and
//! each of them renews it, with no leader.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use domain::certificate::{Certificate, Certificates, LIFETIME};
use domain::connection::Sensitive;
use jiff::{SignedDuration, Timestamp};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch};
use ports::kubernetes::KubernetesError;
use rustls::server::ResolvesServerCert;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::client::{patch_params, post_params};
use super::{Cluster, FIELD_MANAGER};
use crate::http::tls::Issued;

type Result<T> = std::result::Result<T, KubernetesError>;

const CONFIGURATION: GroupKind = (
    "admissionregistration.k8s.io",
    "ValidatingWebhookConfiguration",
);
const SECRET: GroupKind = ("", "Secret");
const SECRET_KEY: &str = "certificates.json";
/// An API server's clock may be behind ours.
const BACKDATE: SignedDuration = SignedDuration::from_hours(1);

/// This bounds how long templates are refused after a deployment tool has emptied the CA bundle.
const CHECK_EVERY: Duration = Duration::from_secs(10);
const RETRY_FIRST_AFTER: Duration = Duration::from_secs(1);

/// Names a `v1` kind, which is read untyped because each typed client enlarges the binary.
type GroupKind = (&'static str, &'static str);

fn resource((group, kind): GroupKind) -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind))
}

fn failed(error: impl ToString) -> KubernetesError {
    KubernetesError::Failed(error.to_string())
}

/// Returns once a certificate is trusted, and renews it in the background from then on.
pub async fn keep_certificate_issued(
    cluster: &Cluster,
    configuration: &str,
) -> Arc<dyn ResolvesServerCert> {
    let authority = Authority {
        cluster: cluster.clone(),
        name: configuration.into(),
        namespace: cluster.client().default_namespace().into(),
    };
    let served = Arc::new(Issued::default());
    while !authority.refresh(&served).await {
        sleep(RETRY_FIRST_AFTER).await;
    }
    let renewed = served.clone();
    tokio::spawn(async move {
        loop {
            sleep(CHECK_EVERY).await;
            authority.refresh(&renewed).await;
        }
    });
    served
}

/// The webhook's entry in its ValidatingWebhookConfiguration.
struct Registration {
    /// The name that the API server expects in the certificate.
    host: String,
    /// The certificates that the API server trusts, as PEM.
    bundle: Vec<u8>,
    uid: String,
    version: String,
}

/// The Secret has the configuration's name, and stands in the operator's own namespace.
struct Authority {
    cluster: Cluster,
    name: String,
    namespace: String,
}

impl Authority {
    /// Returns whether `served` now holds the right certificate.
    async fn refresh(&self, served: &Issued) -> bool {
        let refreshed = match self.renew(Timestamp::now()).await {
            Ok(issued) => served.set(&issued).map_err(|error| error.to_string()),
            // Another replica was quicker, and the next try reads what it wrote.
            Err(KubernetesError::Conflict) => return false,
            Err(error) => Err(error.to_string()),
        };
        if let Err(error) = &refreshed {
            tracing::warn!(
                error,
                "cannot renew the webhook's certificate; trying again"
            );
        }
        refreshed.is_ok()
    }

    /// Returns the certificate to serve. Each write is guarded by the version that was read.
    async fn renew(&self, now: Timestamp) -> Result<Certificate> {
        // This read comes first, so that an older list's bundle cannot replace a newer list's.
        let registration = self.registration().await?;
        let (stored, version) = self.load().await?;
        let mut certificates = stored.clone();
        if certificates.prune(&registration.host, now) {
            certificates.0.push(self.issue(&registration.host, now)?);
        }
        if certificates != stored {
            self.save(&registration, &certificates, version).await?;
        }
        let bundle = certificates.bundle();
        if bundle.as_bytes() != registration.bundle {
            self.publish(&registration, &bundle).await?;
        }
        let serving = certificates.serving(now).cloned();
        serving.ok_or_else(|| failed("no certificate was issued"))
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
            .ok_or(KubernetesError::NotFound)?;
        client["caBundle"] = BASE64.encode(bundle).into();
        let patch =
            json!({"metadata": {"resourceVersion": registration.version}, "webhooks": webhooks});
        self.patch(self.configurations(), patch).await
    }

    /// Also returns the Secret's version, if it exists. What cannot be read counts as no certificate.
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

    /// The Secret is owned by the configuration, and so goes with it.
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

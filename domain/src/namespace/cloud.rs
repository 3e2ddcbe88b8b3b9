//! What a namespace has, and lacks, on Temporal Cloud.

use std::collections::BTreeSet;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DesiredNamespace, LiveNamespace};
use crate::connection::cloud::Phase;
use crate::digest;
use crate::duration::DAY;
use crate::lifecycle::Changes;
use crate::problem::Problem;
use crate::reason::Reason;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CloudNamespaceSpec {
    /// One or two regions, such as `aws-us-east-1`. The first starts active, and one that is named
    /// twice holds both replicas. Needed to create the namespace, and never changed afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 2), inner(length(min = 1)))]
    pub regions: Option<Vec<String>>,
    /// Whether clients may use API keys. A new namespace with no `mtls` gets `true`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key_auth: Option<bool>,
    /// Lets clients use certificates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mtls: Option<Mtls>,
    /// While this is on, the namespace cannot be deleted. Declaring `false` lifts it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delete_protection: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mtls {
    /// The authorities whose client certificates are accepted, in PEM.
    #[serde(rename = "acceptedClientCA")]
    #[schemars(length(min = 1))]
    pub accepted_client_ca: String,
    /// A client certificate must match one of these, if there are any. Unmanaged when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate_filters: Option<Vec<CertificateFilter>>,
}

/// A certificate matches if it has every value that is set here.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(default, rename_all = "camelCase")]
pub struct CertificateFilter {
    /// The subject's CN.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub common_name: String,
    /// The subject's O.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub organization: String,
    /// The subject's OU.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub organizational_unit: String,
    /// One of the certificate's alternative names.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subject_alternative_name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NamespaceDetails {
    /// True if the namespace is global. Such a namespace is never restored as a local one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub global: bool,
    /// On Temporal Cloud, the name that clients and workers use: `<name>.<account>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_id: Option<String>,
    /// On Temporal Cloud, the address that clients and workers dial: the one for API keys if the
    /// namespace takes those, and otherwise the one for client certificates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grpc_address: Option<String>,
    /// True while the namespace is passive on the Connection's cluster.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub passive: bool,
    /// The cluster where a global namespace is active.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active_cluster: Option<String>,
    /// On Temporal Cloud, why the last operation failed, while the state is `UPDATE_FAILED`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_update: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveCloudNamespace {
    pub id: String,
    pub phase: Phase,
    pub grpc_address: Option<String>,
    pub regions: Vec<String>,
    pub api_key_auth: bool,
    /// This is `None` if mTLS is off.
    pub mtls: Option<Mtls>,
    pub delete_protection: bool,
}

impl CloudNamespaceSpec {
    pub(super) fn for_registration(&self) -> Self {
        Self {
            api_key_auth: self.api_key_auth.or(Some(self.mtls.is_none())),
            ..self.clone()
        }
    }

    /// A failover reorders the regions, and a region that is named twice counts twice.
    pub(super) fn sorted_regions(&self) -> Option<Vec<&String>> {
        self.regions.as_deref().map(sorted)
    }

    /// `has_mtls` says whether the namespace takes client certificates already.
    fn check_auth_method(&self, has_mtls: bool) -> Result<(), Problem> {
        if self.api_key_auth != Some(false) || self.mtls.is_some() || has_mtls {
            return Ok(());
        }
        Err(Problem::persistent(
            Reason::InvalidSpec,
            "cloud.apiKeyAuth: false would turn off the namespace's only auth method, so no client \
             could connect. Nothing is changed. Remove that field, or declare cloud.mtls too. \
             Temporal's support must allow a switch on a namespace that exists.",
        ))
    }

    pub(super) fn check_creatable(&self) -> Result<(), Problem> {
        self.check_auth_method(false)?;
        self.regions.as_ref().map(drop).ok_or_else(|| {
            Problem::persistent(
                Reason::RegionsRequired,
                "The namespace does not exist, and Temporal Cloud needs a region to create it in. \
                 Set cloud.regions, for example to [aws-us-east-1].",
            )
        })
    }

    pub(super) fn compare(
        &self,
        live: &LiveCloudNamespace,
        changes: &mut Changes,
    ) -> Result<(), Problem> {
        live.phase.require_serving()?;
        if live.api_key_auth {
            self.check_auth_method(live.mtls.is_some())?;
        }
        let held = sorted(&live.regions);
        if let Some(wanted) = self.sorted_regions().filter(|wanted| *wanted != held) {
            let message = format!(
                "The namespace is in {held:?}, and the operator cannot move it to {wanted:?}. Nothing \
                 is changed. Declare the regions that it has, or remove cloud.regions."
            );
            return Err(Problem::persistent(Reason::RegionsImmutable, message));
        }
        changes.compare("cloud.apiKeyAuth", live.api_key_auth, self.api_key_auth);
        if let Some(wanted) = &self.mtls {
            let held = live.mtls.clone().unwrap_or_default();
            changes.compare(
                "cloud.mtls.acceptedClientCA",
                held.authorities(),
                Some(wanted.authorities()),
            );
            changes.compare(
                "cloud.mtls.certificateFilters",
                held.filters().unwrap_or("[]".into()),
                wanted.filters(),
            );
        }
        changes.compare(
            "cloud.deleteProtection",
            live.delete_protection,
            self.delete_protection,
        );
        Ok(())
    }
}

impl Mtls {
    /// Digests each certificate without its layout, order or comments, as Cloud may reformat them.
    fn authorities(&self) -> String {
        let bodies = self
            .accepted_client_ca
            .split("-----BEGIN CERTIFICATE-----")
            .skip(1);
        let digests: BTreeSet<String> = bodies
            .map(|rest| {
                rest.split("-----")
                    .next()
                    .unwrap_or_default()
                    .split_whitespace()
                    .collect()
            })
            .map(|body: String| digest::of_parts(&[&body]))
            .collect();
        Vec::from_iter(digests).join(", ")
    }

    fn filters(&self) -> Option<String> {
        serde_json::to_string(&BTreeSet::from_iter(self.certificate_filters.as_ref()?)).ok()
    }

    pub(super) fn validate(&self) -> Result<(), Problem> {
        let fault = if self.accepted_client_ca.contains("PRIVATE KEY-----") {
            "holds a private key. Remove it, and replace that key"
        } else if self.authorities().is_empty() {
            "holds no certificate. Write it in PEM, from -----BEGIN CERTIFICATE----- on, not in base64"
        } else {
            return Ok(());
        };
        Err(Problem::until_changed(
            Reason::InvalidSpec,
            format!("cloud.mtls.acceptedClientCA {fault}."),
        ))
    }
}

fn sorted(regions: &[String]) -> Vec<&String> {
    let mut regions = Vec::from_iter(regions);
    regions.sort();
    regions
}

/// No name on Cloud has a dot, and every ID has one.
pub(super) fn check_name(name: &str) -> Result<(), Problem> {
    let Some((bare, _account)) = name.split_once('.') else {
        return Ok(());
    };
    let message = format!(
        "On Temporal Cloud {name:?} is a namespace's ID, and its name is {bare:?}. Nothing is \
         changed. The name is immutable, so delete this resource, and apply it again with \
         spec.name: {bare:?}."
    );
    Err(Problem::persistent(Reason::InvalidSpec, message))
}

/// Protection is lifted only where the spec says so, and nothing else changes with it.
pub(super) fn lift_protection(
    spec: Option<&CloudNamespaceSpec>,
    live: &LiveNamespace,
) -> Result<Option<DesiredNamespace>, Problem> {
    let Some(held) = &live.cloud else {
        return Ok(None);
    };
    let delete_protection = spec.and_then(|cloud| cloud.delete_protection);
    // What is declared protects even before it has reached Cloud.
    if delete_protection.unwrap_or(held.delete_protection) {
        return Err(Problem::persistent(
            Reason::DeleteFailed,
            "The namespace has delete protection. To delete it, set spec.cloud.deleteProtection to false.",
        ));
    }
    Ok(held.delete_protection.then(|| DesiredNamespace {
        name: live.name.clone(),
        cloud: Some(CloudNamespaceSpec {
            delete_protection,
            ..Default::default()
        }),
        ..Default::default()
    }))
}

/// Rounds the retention up, so that no workflow expires early.
pub(super) fn whole_days(retention: Duration) -> Duration {
    DAY * u32::try_from(retention.as_nanos().div_ceil(DAY.as_nanos())).unwrap_or(u32::MAX)
}

/// Fails if the spec declares something that Temporal Cloud does not support.
pub(super) fn check_supported(desired: &DesiredNamespace) -> Result<(), Problem> {
    let archival = [&desired.archival.history, &desired.archival.visibility];
    if archival
        .into_iter()
        .flatten()
        .any(|archival| archival.enabled || archival.uri.is_some())
    {
        return Err(Problem::persistent(
            Reason::ArchivalUnavailable,
            "Temporal Cloud has no archival. Remove the block from the spec. The rest of the spec is applied.",
        ));
    }
    let fields = [
        desired.description.as_ref().map(|_| "description"),
        desired.owner_email.as_ref().map(|_| "ownerEmail"),
        desired.data.keys().next().map(|_| "data"),
    ];
    match Vec::from_iter(fields.into_iter().flatten())
        .join(", ")
        .as_str()
    {
        "" => Ok(()),
        fields => Err(Problem::persistent(
            Reason::SelfHostedOnly,
            format!(
                "On Temporal Cloud the operator cannot set {fields}. Remove that from the spec. The rest of the spec is applied."
            ),
        )),
    }
}

#[cfg(test)]
mod tests;

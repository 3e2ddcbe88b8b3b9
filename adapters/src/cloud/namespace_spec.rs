//! Between a Cloud namespace and the domain's. The spec stays encoded, and only declared fields
//! are replaced, because an update clears whatever it leaves out.
// Cloud still takes `regions` in a create, and its own clients still send it.
#![allow(deprecated)]

use std::collections::BTreeMap;

use domain::duration::DAY;
use domain::lifecycle::Marker;
use domain::namespace::{
    CertificateFilter, DesiredNamespace, LiveCloudNamespace, LiveNamespace, Mtls,
};
use ports::temporal::Result;
use prost::Message;
use proto::cloud::namespace::v1::{
    ApiKeyAuthSpec, CertificateFilterSpec, LifecycleSpec, MtlsAuthSpec, Namespace, NamespaceSpec,
};

use super::operations::phase;
use crate::grpc::wire;

/// These are field numbers in `NamespaceSpec`.
const RETENTION_DAYS: u32 = 3;
const MTLS_AUTH: u32 = 4;
const API_KEY_AUTH: u32 = 7;
const LIFECYCLE: u32 = 9;

/// This field has the same number in `ApiKeyAuthSpec` and `LifecycleSpec`.
const SWITCH: u32 = 1;

/// These are field numbers in `MtlsAuthSpec`.
const OLD_CA: u32 = 1;
const FILTERS: u32 = 2;
const ENABLED: u32 = 3;
const CA: u32 = 4;

/// A tag's key cannot hold a slash.
fn tag_key(marker_key: &str) -> String {
    marker_key.replace('/', ".")
}

pub(super) fn tags(marker: &Marker) -> BTreeMap<String, String> {
    marker
        .entries()
        .map(|(key, value)| (tag_key(&key), value))
        .collect()
}

pub(super) fn marker_of(held: &Namespace) -> Marker {
    Marker::read(|key| held.tags.get(&tag_key(key)).cloned())
}

/// Encodes the fields that only a create can set.
pub(super) fn initial(desired: &DesiredNamespace) -> Vec<u8> {
    let regions = desired
        .cloud
        .as_ref()
        .and_then(|cloud| cloud.regions.clone());
    NamespaceSpec {
        name: desired.name.clone(),
        regions: regions.unwrap_or_default(),
        ..Default::default()
    }
    .encode_to_vec()
}

pub(super) fn edited(encoded: &[u8], desired: &DesiredNamespace) -> Result<Vec<u8>> {
    let held: NamespaceSpec = wire::decode(encoded)?;
    let cloud = desired.cloud.clone().unwrap_or_default();
    let mut spec = encoded.to_vec();

    let days = desired
        .retention
        .and_then(|kept| i32::try_from(kept.as_secs() / DAY.as_secs()).ok());
    if let Some(retention_days) = days.filter(|days| *days != held.retention_days) {
        spec = wire::replace(
            &spec,
            &[RETENTION_DAYS],
            &NamespaceSpec {
                retention_days,
                ..Default::default()
            },
        )?;
    }
    if let Some(enabled) = cloud.api_key_auth.filter(|on| *on != takes_api_keys(&held)) {
        spec = wire::edit(&spec, API_KEY_AUTH, |auth| {
            wire::replace(auth, &[SWITCH], &ApiKeyAuthSpec { enabled })
        })?;
    }
    if let Some(enable_delete_protection) = cloud
        .delete_protection
        .filter(|on| *on != is_protected(&held))
    {
        let new = LifecycleSpec {
            enable_delete_protection,
        };
        spec = wire::edit(&spec, LIFECYCLE, |lifecycle| {
            wire::replace(lifecycle, &[SWITCH], &new)
        })?;
    }
    if let Some(mtls) = cloud.mtls {
        let managed: &[u32] = match mtls.certificate_filters {
            Some(_) => &[ENABLED, OLD_CA, CA, FILTERS],
            None => &[ENABLED, OLD_CA, CA],
        };
        let new = mtls_to_wire(mtls);
        spec = wire::edit(&spec, MTLS_AUTH, |auth| wire::replace(auth, managed, &new))?;
    }
    Ok(spec)
}

pub(super) fn takes_api_keys(spec: &NamespaceSpec) -> bool {
    spec.api_key_auth.is_some_and(|auth| auth.enabled)
}

/// Cloud may list both addresses, and each serves only its own auth method.
pub(super) fn address_of(held: &Namespace, spec: &NamespaceSpec) -> Option<String> {
    let addresses = held.endpoints.as_ref()?;
    let address = if takes_api_keys(spec) {
        &addresses.grpc_address
    } else {
        &addresses.mtls_grpc_address
    };
    (!address.is_empty()).then(|| address.clone())
}

fn is_protected(spec: &NamespaceSpec) -> bool {
    spec.lifecycle
        .is_some_and(|lifecycle| lifecycle.enable_delete_protection)
}

pub(super) fn to_live(held: Namespace) -> Result<LiveNamespace> {
    let spec: NamespaceSpec = wire::decode(&held.spec)?;
    let marker = marker_of(&held);
    let grpc_address = address_of(&held, &spec);
    let cloud = LiveCloudNamespace {
        id: held.namespace,
        phase: phase(held.state).unwrap_or_default(),
        grpc_address,
        api_key_auth: takes_api_keys(&spec),
        delete_protection: is_protected(&spec),
        mtls: spec
            .mtls_auth
            .filter(|auth| auth.enabled)
            .map(mtls_from_wire),
        regions: if spec.regions.is_empty() {
            spec.replicas
                .into_iter()
                .map(|replica| replica.region)
                .collect()
        } else {
            spec.regions
        },
    };
    Ok(LiveNamespace {
        instance: None,
        name: spec.name,
        retention: DAY * spec.retention_days.try_into().unwrap_or_default(),
        marker,
        cloud: Some(cloud),
        ..Default::default()
    })
}

fn mtls_to_wire(mtls: Mtls) -> MtlsAuthSpec {
    let filters = mtls
        .certificate_filters
        .into_iter()
        .flatten()
        .map(|filter| {
            let CertificateFilter {
                common_name,
                organization,
                organizational_unit,
                subject_alternative_name,
            } = filter;
            CertificateFilterSpec {
                common_name,
                organization,
                organizational_unit,
                subject_alternative_name,
            }
        });
    MtlsAuthSpec {
        enabled: true,
        accepted_client_ca: mtls.accepted_client_ca.into_bytes(),
        certificate_filters: filters.collect(),
        ..Default::default()
    }
}

fn mtls_from_wire(auth: MtlsAuthSpec) -> Mtls {
    let filters = auth
        .certificate_filters
        .into_iter()
        .map(|filter| CertificateFilter {
            common_name: filter.common_name,
            organization: filter.organization,
            organizational_unit: filter.organizational_unit,
            subject_alternative_name: filter.subject_alternative_name,
        });
    Mtls {
        accepted_client_ca: String::from_utf8_lossy(&auth.accepted_client_ca).into_owned(),
        certificate_filters: Some(filters.collect()),
    }
}

//! The Namespace resource as users write it.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ArchivalSpec, CloudNamespaceSpec, ReplicationSpec, retention};
use crate::connection::grant::SharedRef;
use crate::lifecycle::DeletionPolicy;
use crate::problem::Problem;
use crate::schema::{name_required, rule};

/// Data keys under this prefix are owner markers. Declaring one would forge ownership.
pub(crate) const RESERVED_PREFIX: &str = "temporal.simonemms.com/";
pub(super) const RESERVED_MESSAGE: &str =
    "data keys that start with temporal.simonemms.com/ are reserved for owner markers";

/// A Temporal namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [rule(
    "has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name == oldSelf.name)",
    "name is immutable",
), rule(&retention::spec_rule(), retention::MESSAGE)]))]
pub struct NamespaceSpec {
    /// The Connection to the Service. Repointing it leaves the namespace on the old Service.
    #[schemars(extend("x-kubernetes-validations" = [name_required("connectionRef")]))]
    pub connection_ref: SharedRef,
    /// The name in Temporal, if it is not `metadata.name`. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1000))]
    pub name: Option<String>,
    /// How long closed workflows are kept, from 1 to 90 days. When omitted, a new namespace gets
    /// 72h and an existing one keeps what it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 32))]
    pub retention: Option<String>,
    /// Lifts the 1 to 90 days to what a self-hosted server allows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unbounded_retention: Option<bool>,
    /// Makes the namespace global, which cannot be undone. Unmanaged when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replication: Option<ReplicationSpec>,
    /// Unmanaged when omitted. Temporal cannot clear it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub description: Option<String>,
    /// Unmanaged when omitted. Temporal cannot clear it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub owner_email: Option<String>,
    /// Keys to set in the namespace's data. Other keys are left alone; Temporal removes none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = 1000, "x-kubernetes-validations" = [rule(
        &format!("self.all(key, !key.startsWith('{RESERVED_PREFIX}'))"),
        RESERVED_MESSAGE,
    )]))]
    pub data: BTreeMap<String, String>,
    /// Archival of closed workflows. What is omitted is unmanaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archival: Option<ArchivalSpec>,
    /// Settings that only Temporal Cloud has. What is omitted is unmanaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud: Option<CloudNamespaceSpec>,
    /// What deleting the resource does to a namespace that it created. `Delete` removes it only if
    /// it is empty, `Purge` removes it with its history, and `Orphan` leaves it.
    #[serde(default)]
    pub deletion_policy: DeletionPolicy,
}

impl NamespaceSpec {
    pub(super) fn read_retention(&self) -> Result<Option<Duration>, Problem> {
        let read = |text| match self.unbounded_retention {
            Some(true) => retention::parse_unbounded(text, self.replication.is_some()),
            _ => retention::parse(text),
        };
        self.retention.as_deref().map(read).transpose()
    }

    /// Temporal changes neither an archival URI nor the regions. What a spec omits is unmanaged,
    /// and so agrees with anything.
    pub(super) fn immutable_fields_agree(&self, other: &Self) -> bool {
        agree(self, other, |spec| {
            spec.archival.as_ref()?.history.as_ref()?.uri.as_ref()
        }) && agree(self, other, |spec| {
            spec.archival.as_ref()?.visibility.as_ref()?.uri.as_ref()
        }) && agree(self, other, |spec| spec.cloud.as_ref()?.sorted_regions())
    }
}

fn agree<'a, T: PartialEq>(
    one: &'a NamespaceSpec,
    other: &'a NamespaceSpec,
    field: impl Fn(&'a NamespaceSpec) -> Option<T>,
) -> bool {
    (field(one).zip(field(other))).is_none_or(|(one, other)| one == other)
}

//! The spec that declares each kind's live object. What a spec cannot hold is omitted, and so
//! unmanaged.

use super::{Annotations, Exportable, Origin};
use crate::duration;
use crate::lifecycle::DeletionPolicy;
use crate::names::resource_name;
use crate::namespace::{
    Archival, ArchivalSpec, CloudNamespaceSpec, LiveNamespace, Namespace, NamespaceSpec,
    RESERVED_PREFIX, ReplicationSpec, retention,
};
use crate::nexus_endpoint::{LiveEndpoint, NexusEndpoint, NexusEndpointSpec, Target};
use crate::schedule::{LiveSchedule, Schedule, ScheduleSpec};
use crate::search_attribute::{LiveAttribute, SearchAttribute, SearchAttributeSpec};
use crate::task_queue::{LiveQueue, TaskQueue, TaskQueueSpec};

/// Exported manifests orphan their objects, so that deleting one never deletes what predates it.
const DELETION_POLICY: DeletionPolicy = DeletionPolicy::Orphan;

fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

fn those_that_apply<const N: usize>(parts: [(bool, &'static str); N]) -> Vec<&'static str> {
    let applying = parts.into_iter().filter(|(applies, _)| *applies);
    applying.map(|(_, part)| part).collect()
}

impl Exportable for Namespace {
    fn omissions(live: &LiveNamespace, spec: &NamespaceSpec) -> Vec<&'static str> {
        those_that_apply([
            (spec.retention.is_none(), "retention"),
            (live.global && spec.replication.is_none(), "replication"),
        ])
    }

    fn to_spec(live: &LiveNamespace, origin: &Origin) -> Result<NamespaceSpec, String> {
        let configured = |archival: &Archival| {
            Some(archival.clone()).filter(|archival| *archival != Archival::default())
        };
        let archival = ArchivalSpec {
            history: configured(&live.history_archival),
            visibility: configured(&live.visibility_archival),
        };
        let mut data = live.data.clone();
        data.retain(|key, _| !key.starts_with(RESERVED_PREFIX));
        let (kept, least) = (
            duration::format(live.retention),
            retention::least(live.global),
        );
        let is_unusual = retention::parse(&kept).is_err();
        Ok(NamespaceSpec {
            connection_ref: origin.connection_ref.clone(),
            deletion_policy: DELETION_POLICY,
            name: Some(live.name.clone()).filter(|name| *name != resource_name(name)),
            retention: (live.retention >= least).then_some(kept),
            unbounded_retention: (live.retention >= least && is_unusual).then_some(true),
            replication: (live.global && !live.clusters.is_empty()).then(|| ReplicationSpec {
                clusters: live.clusters.clone(),
                initial_active_cluster: live.active_cluster.clone(),
            }),
            description: unless_empty(&live.description),
            owner_email: unless_empty(&live.owner_email),
            data,
            archival: Some(archival).filter(|archival| *archival != ArchivalSpec::default()),
            cloud: live.cloud.clone().map(|cloud| CloudNamespaceSpec {
                regions: Some(cloud.regions).filter(|regions| !regions.is_empty()),
                api_key_auth: Some(cloud.api_key_auth),
                mtls: cloud.mtls,
                delete_protection: cloud.delete_protection.then_some(true),
            }),
        })
    }
}

impl Exportable for SearchAttribute {
    fn to_spec(live: &LiveAttribute, origin: &Origin) -> Result<SearchAttributeSpec, String> {
        Ok(SearchAttributeSpec {
            connection_ref: origin.connection_ref.clone(),
            namespace_ref: origin.namespace_ref(),
            temporal_namespace: origin.temporal_namespace(),
            deletion_policy: DELETION_POLICY,
            name: origin.name.to_owned(),
            kind: live.kind.ok_or("its type is unknown to this release")?,
        })
    }
}

impl Exportable for NexusEndpoint {
    fn omissions(live: &LiveEndpoint, _: &NexusEndpointSpec) -> Vec<&'static str> {
        those_that_apply([(live.description.is_none(), "unreadable description")])
    }

    fn to_spec(live: &LiveEndpoint, origin: &Origin) -> Result<NexusEndpointSpec, String> {
        let (task_queue, url) = match live.target.clone() {
            Some(Target::Worker { task_queue, .. }) => (Some(task_queue), None),
            Some(Target::External { url }) => (None, Some(url)),
            None => (None, None),
        };
        Ok(NexusEndpointSpec {
            connection_ref: origin.connection_ref.clone(),
            namespace_ref: origin.namespace_ref(),
            temporal_namespace: origin.temporal_namespace(),
            deletion_policy: DELETION_POLICY,
            name: live.name.clone(),
            task_queue,
            url,
            description: live.description.as_deref().and_then(unless_empty),
            allowed_caller_namespaces: origin.service.cloud.as_ref().map(|account| {
                live.allowed_callers
                    .iter()
                    .map(|id| account.namespace_name(id).to_owned())
                    .collect()
            }),
        })
    }

    fn target_namespace(live: &LiveEndpoint) -> Option<&str> {
        match &live.target {
            Some(Target::Worker { namespace, .. }) => Some(namespace),
            _ => None,
        }
    }
}

impl Exportable for Schedule {
    fn omissions(live: &LiveSchedule, spec: &ScheduleSpec) -> Vec<&'static str> {
        those_that_apply([
            (live.paused, "pause"),
            (!live.notes.is_empty(), "note"),
            (spec.memo.is_none() && !live.memo.is_empty(), "memo"),
            (
                spec.search_attributes.is_none() && !live.attributes.is_empty(),
                "search attributes",
            ),
            (live.has_headers, "headers"),
            (
                live.has_undeclarable_settings,
                "versioning override or workflow ID policy",
            ),
            (
                live.has_unknown_fields,
                "fields that this release does not know",
            ),
        ])
    }

    fn to_spec(live: &LiveSchedule, origin: &Origin) -> Result<ScheduleSpec, String> {
        Ok(ScheduleSpec {
            connection_ref: origin.connection_ref.clone(),
            namespace_ref: origin.namespace_ref(),
            temporal_namespace: origin.temporal_namespace(),
            deletion_policy: DELETION_POLICY,
            ..live.to_spec(origin.name, origin.attributes)?
        })
    }

    /// These annotations stop a restore from silently losing the schedule's run limit or input.
    fn annotations(live: &LiveSchedule) -> Annotations {
        live.export_annotations()
    }
}

impl Exportable for TaskQueue {
    fn to_spec(_: &LiveQueue, _: &Origin) -> Result<TaskQueueSpec, String> {
        Err("Temporal cannot list task queues".into())
    }
}

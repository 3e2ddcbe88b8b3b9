//! Makes a namespace global, and keeps its list of clusters.

use domain::namespace::{LiveNamespace, ReplicationSpec};
use domain::reason::Reason;
use ports::temporal::{Fault, Result, TemporalError};
use proto::replication::v1::{ClusterReplicationConfig, NamespaceReplicationConfig};
use proto::workflowservice::v1::UpdateNamespaceRequest;

use super::{SelfHosted, Workflow, recognise};
use crate::grpc::call;

pub(super) fn clusters(wanted: &ReplicationSpec) -> Vec<ClusterReplicationConfig> {
    let cluster = |name: &String| ClusterReplicationConfig {
        cluster_name: name.clone(),
        ..Default::default()
    };
    wanted.clusters.iter().map(cluster).collect()
}

impl SelfHosted {
    /// Temporal takes the promotion and the clusters only in separate updates. Neither names the
    /// active cluster, so a failover is never undone.
    pub(super) async fn replicate(
        &self,
        wanted: &ReplicationSpec,
        live: &LiveNamespace,
    ) -> Result<()> {
        let blank = || UpdateNamespaceRequest {
            namespace: live.name.clone(),
            ..Default::default()
        };
        let promotion = (!live.global).then(|| UpdateNamespaceRequest {
            promote_namespace: true,
            ..blank()
        });
        let listing = (!wanted.has_clusters_of(live)).then(|| UpdateNamespaceRequest {
            replication_config: Some(NamespaceReplicationConfig {
                clusters: clusters(wanted),
                ..Default::default()
            }),
            ..blank()
        });
        for request in [promotion, listing].into_iter().flatten() {
            let sent = call!(
                self.channel,
                Workflow::update_namespace,
                &live.name,
                request
            );
            self.in_turn(sent).await?;
        }
        Ok(())
    }
}

pub(super) fn explain(error: TemporalError) -> TemporalError {
    if error.message.contains("not master cluster") {
        let message = "This cluster is not the master, so it only watches a global namespace. \
                       Apply the same spec on the master cluster, and it is replicated to this one.";
        return TemporalError::new(Fault::SwitchedOff(Reason::WaitingForReplication), message);
    }
    let remedy =
        "Set clusterMetadata.enableGlobalNamespace on the Service, or remove spec.replication.";
    let error = recognise(
        error,
        "global namespace when not enabled",
        Fault::Refused,
        remedy,
    );
    let remedy = "Use the names that `temporal operator cluster list` shows.";
    recognise(error, "Invalid cluster name", Fault::Refused, remedy)
}

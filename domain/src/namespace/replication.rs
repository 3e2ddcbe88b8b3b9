//! `spec.replication`: the clusters of a global namespace.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LiveNamespace;
use crate::lifecycle::Changes;
use crate::problem::Problem;
use crate::reason::Reason;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplicationSpec {
    /// The clusters that hold the namespace, by their names in Temporal.
    #[schemars(length(min = 1, max = 100))]
    pub clusters: Vec<String>,
    /// Where a new namespace is active. The Connection's cluster when omitted. It never changes
    /// the active cluster of one that exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub initial_active_cluster: Option<String>,
}

impl ReplicationSpec {
    pub(super) fn validate(&self) -> Result<(), Problem> {
        let names = BTreeSet::from_iter(&self.clusters);
        let flaw = if names.len() < self.clusters.len() || names.iter().any(|name| name.is_empty())
        {
            "spec.replication.clusters must name each cluster once, and no name may be empty."
        } else if self
            .initial_active_cluster
            .as_ref()
            .is_some_and(|name| !names.contains(name))
        {
            "spec.replication.initialActiveCluster must be one of spec.replication.clusters."
        } else {
            return Ok(());
        };
        Err(Problem::until_changed(Reason::InvalidSpec, flaw))
    }

    pub fn has_clusters_of(&self, live: &LiveNamespace) -> bool {
        BTreeSet::from_iter(&self.clusters) == BTreeSet::from_iter(&live.clusters)
    }

    pub(super) fn compare(
        &self,
        live: &LiveNamespace,
        changes: &mut Changes,
    ) -> Result<(), Problem> {
        if let Some(active) = &live.active_cluster
            && !self.clusters.contains(active)
        {
            let message = format!(
                "The namespace is active on {active:?}, which spec.replication.clusters lacks, so \
                 nothing is updated. Add that cluster, or fail the namespace over first."
            );
            return Err(Problem::persistent(Reason::ActiveClusterOmitted, message));
        }
        if !live.global {
            changes.compare("replication", "local", Some("global"));
        }
        if !self.has_clusters_of(live) {
            let (held, wanted) = (live.clusters.join(", "), self.clusters.join(", "));
            changes.compare("replication.clusters", held, Some(wanted));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::lifecycle::{Claim, Decision, Managed, Ownership, Placement, Proof, decide};
    use crate::namespace::{Namespace, NamespaceSpec};
    use crate::resource::Meta;

    fn spec(mut fields: Value) -> NamespaceSpec {
        fields["connectionRef"] = json!({"name": "c"});
        from_value(fields).unwrap()
    }

    fn outcome(global: bool, clusters: &[&str], proof: Proof) -> Result<String, Reason> {
        let replication = json!({"clusters": ["a", "b"], "initialActiveCluster": "a"});
        let placement = Placement::default();
        let desired =
            Namespace::desire(&spec(json!({"replication": replication})), &placement).unwrap();
        let live = LiveNamespace {
            global,
            clusters: clusters.iter().map(|name| (*name).to_owned()).collect(),
            active_cluster: Some(clusters[0].to_owned()),
            ..Default::default()
        };
        let (id, mut claim) = (placement.object_id::<Namespace>(), Claim::default());
        let found = Some((&live, proof));
        let decision =
            decide::<Namespace>(&Meta::default(), &id, &desired, found, None, &mut claim);
        assert_ne!(claim.ownership, Some(Ownership::Created));
        match decision {
            Decision::Rest => Ok(String::new()),
            Decision::Update(changes) => Ok(changes.fields()),
            Decision::Refuse(problem) => Err(problem.reason),
            Decision::Create => panic!("the namespace exists"),
        }
    }

    #[test]
    fn the_clusters_are_kept_and_a_failover_is_not_fought() {
        let unmarked = |global, clusters: &[&str]| outcome(global, clusters, Proof::Unmarked);
        assert_eq!(
            unmarked(false, &["a"]).unwrap(),
            "replication, replication.clusters"
        );
        assert_eq!(
            unmarked(true, &["a", "b", "c"]).unwrap(),
            "replication.clusters"
        );
        assert_eq!(unmarked(true, &["b", "a"]).unwrap(), "");
        assert_eq!(
            unmarked(true, &["c", "a"]),
            Err(Reason::ActiveClusterOmitted)
        );
    }

    #[test]
    fn a_replica_that_another_resource_made_is_only_watched() {
        let foreign = |global, clusters: &[&str]| {
            let conflict = Problem::persistent(Reason::OwnershipConflict, "");
            outcome(global, clusters, Proof::Foreign(conflict))
        };
        assert_eq!(foreign(true, &["a", "b"]).unwrap(), "");
        assert_eq!(foreign(true, &["a"]), Err(Reason::WaitingForReplication));
        assert_eq!(foreign(false, &["a"]), Err(Reason::OwnershipConflict));
    }

    #[test]
    fn unbounded_retention_has_the_servers_limits() {
        let global = json!({"clusters": ["a"]});
        for (retention, unbounded, replication, is_valid) in [
            ("365d", false, &Value::Null, false),
            ("365d", true, &global, true),
            ("1h", true, &Value::Null, true),
            ("59m", true, &Value::Null, false),
            ("1h", true, &global, false),
        ] {
            let fields = json!({"retention": retention, "unboundedRetention": unbounded, "replication": replication});
            assert_eq!(
                Namespace::validate(&spec(fields)).is_ok(),
                is_valid,
                "{retention}"
            );
        }
    }
}

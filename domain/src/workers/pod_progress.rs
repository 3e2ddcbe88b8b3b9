//! How far Kubernetes has got with a Deployment's pods.

use jiff::Timestamp;
use k8s_openapi::api::apps::v1::Deployment;

/// What a Deployment's status says. Unless `is_observed`, it says so of an earlier spec.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PodProgress {
    pub is_observed: bool,
    pub available: i32,
    /// The pods that still run an earlier pod template.
    pub outdated: i32,
    /// Whether there is an available pod, and as many as the Deployment's strategy demands.
    pub is_available: bool,
    /// Since when too few pods are available.
    pub short_since: Option<Timestamp>,
    /// Whether the present spec has missed its `progressDeadlineSeconds`.
    pub missed_deadline: bool,
}

impl PodProgress {
    pub(super) fn of(deployment: &Deployment) -> Self {
        let Some(status) = &deployment.status else {
            return Self::default();
        };
        let condition = |kind: &str, truth: &str| {
            let mut conditions = status.conditions.iter().flatten();
            conditions
                .find(|c| c.type_.as_deref() == Some(kind) && c.status.as_deref() == Some(truth))
        };
        let is_observed = status.observed_generation >= deployment.metadata.generation;
        let available = status.available_replicas.unwrap_or_default();
        let pods = status.replicas.unwrap_or_default();
        let stopped_for = condition("Progressing", "False").and_then(|c| c.reason.as_deref());
        Self {
            is_observed,
            available,
            outdated: pods.saturating_sub(status.updated_replicas.unwrap_or_default()),
            // `Available` is also true of a Deployment at zero.
            is_available: available > 0 && condition("Available", "True").is_some(),
            short_since: condition("Available", "False")
                .and_then(|c| Some(c.last_transition_time.as_ref()?.0)),
            missed_deadline: is_observed && stopped_for == Some("ProgressDeadlineExceeded"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_missed_deadline_counts_only_for_the_spec_that_missed_it() {
        let status = from_value(json!({
            "observedGeneration": 2, "replicas": 2, "updatedReplicas": 1, "availableReplicas": 1,
            "conditions": [
                {"type": "Available", "status": "True"},
                {"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"},
            ],
        }))
        .unwrap();
        let mut deployment = Deployment {
            status,
            ..Deployment::default()
        };
        for (generation, is_observed) in [(2, true), (3, false)] {
            deployment.metadata.generation = Some(generation);
            let expected = PodProgress {
                is_observed,
                available: 1,
                outdated: 1,
                is_available: true,
                short_since: None,
                missed_deadline: is_observed,
            };
            assert_eq!(PodProgress::of(&deployment), expected);
        }
    }
}

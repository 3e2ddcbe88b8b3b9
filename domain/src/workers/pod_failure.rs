//! Why a version's pods are not ready, in words that stay the same while the cause does.

use std::fmt::{self, Display};

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{ContainerStatus, Pod};

/// A container that was restarted has recovered once it has run for this long.
const RECOVERY: SignedDuration = SignedDuration::from_mins(1);

/// The variants are ordered so that the most basic cause comes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PodFailure {
    ImagePull { image: String },
    BadConfig { container: String, message: String },
    Crashing { container: String },
    Unschedulable,
}

impl Display for PodFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ImagePull { image } => write!(f, "the image {image} cannot be pulled"),
            Self::BadConfig { container, message } => {
                write!(f, "container {container} cannot start: {message}")
            }
            Self::Crashing { container } => {
                write!(f, "container {container} keeps exiting; see its log")
            }
            Self::Unschedulable => f.write_str("no node can take them"),
        }
    }
}

/// Returns the most basic failure among `pods`, whatever their order.
pub fn pod_failure(pods: &[Pod]) -> Option<PodFailure> {
    let living = pods
        .iter()
        .filter(|pod| pod.metadata.deletion_timestamp.is_none());
    let failures = living
        .filter_map(|pod| pod.status.as_ref())
        .flat_map(|status| {
            let mut conditions = status.conditions.iter().flatten();
            let unschedulable = conditions.any(|c| c.reason.as_deref() == Some("Unschedulable"));
            let containers = status
                .init_container_statuses
                .iter()
                .chain(&status.container_statuses)
                .flatten();
            containers
                .filter_map(container_failure)
                .chain(unschedulable.then_some(PodFailure::Unschedulable))
        });
    failures.min()
}

/// Finds a crashing container between two of its crashes, when it may well be ready.
pub fn recent_crash(pods: &[Pod], now: Timestamp) -> Option<PodFailure> {
    let has_just_restarted = |status: &&ContainerStatus| {
        let running = status.state.as_ref().and_then(|s| s.running.as_ref());
        let started_at = running.and_then(|running| running.started_at.as_ref());
        status.restart_count > 0 && started_at.is_some_and(|at| now.duration_since(at.0) < RECOVERY)
    };
    pods.iter()
        .filter(|pod| pod.metadata.deletion_timestamp.is_none())
        .filter_map(|pod| pod.status.as_ref()?.container_statuses.as_ref())
        .flatten()
        .filter(has_just_restarted)
        .map(|status| PodFailure::Crashing {
            container: status.name.clone(),
        })
        .min()
}

fn container_failure(status: &ContainerStatus) -> Option<PodFailure> {
    let waiting = status
        .state
        .as_ref()
        .and_then(|state| state.waiting.as_ref());
    let container = status.name.clone();
    match waiting.and_then(|waiting| waiting.reason.as_deref()) {
        Some("ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName") => {
            Some(PodFailure::ImagePull {
                image: status.image.clone(),
            })
        }
        Some("CreateContainerConfigError") => {
            let message = waiting
                .and_then(|waiting| waiting.message.clone())
                .unwrap_or_default();
            Some(PodFailure::BadConfig { container, message })
        }
        // A crashing container is by turns running, terminated and backing off.
        _ => (status.restart_count > 0 && !status.ready)
            .then_some(PodFailure::Crashing { container }),
    }
}

/// Returns the names of the pods that are ready and are not being deleted.
pub fn ready_pods(pods: &[Pod]) -> Vec<String> {
    let is_ready = |pod: &&Pod| {
        let conditions = pod.status.iter().flat_map(|status| &status.conditions);
        let mut conditions = conditions.flatten();
        pod.metadata.deletion_timestamp.is_none()
            && conditions.any(|c| c.type_ == "Ready" && c.status == "True")
    };
    let ready = pods.iter().filter(is_ready);
    ready.filter_map(|pod| pod.metadata.name.clone()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn pod(restarts: i32, state: &Value) -> Pod {
        let container = json!({"name": "worker", "image": "app:v2", "imageID": "", "ready": false,
            "restartCount": restarts, "state": state});
        serde_json::from_value(json!({"status": {"containerStatuses": [container]}})).unwrap()
    }

    #[test]
    fn one_cause_reads_the_same_in_each_of_its_phases() {
        let waiting = |reason: &str| json!({"waiting": {"reason": reason}});
        let pull = Some(PodFailure::ImagePull {
            image: "app:v2".into(),
        });
        let crash = Some(PodFailure::Crashing {
            container: "worker".into(),
        });
        let cases = [
            (0, waiting("ErrImagePull"), &pull),
            (0, waiting("ImagePullBackOff"), &pull),
            (3, waiting("CrashLoopBackOff"), &crash),
            (4, json!({"running": {}}), &crash),
            (0, waiting("ContainerCreating"), &None),
        ];
        for (restarts, state, expected) in cases {
            assert_eq!(&pod_failure(&[pod(restarts, &state)]), expected, "{state}");
        }
    }

    #[test]
    fn a_restarted_container_crashes_until_it_has_run_for_a_while() {
        let running = json!({"running": {"startedAt": "1970-01-01T00:00:00Z"}});
        for (restarts, age, crashes) in [(1, 59, true), (1, 60, false), (0, 1, false)] {
            let now = Timestamp::from_second(age).unwrap();
            let found = recent_crash(&[pod(restarts, &running)], now);
            assert_eq!(found.is_some(), crashes, "{restarts} restarts, {age} s ago");
        }
    }

    #[test]
    fn a_pod_that_cannot_start_says_why() {
        let state =
            json!({"waiting": {"reason": "CreateContainerConfigError", "message": "no Secret"}});
        let expected = PodFailure::BadConfig {
            container: "worker".into(),
            message: "no Secret".into(),
        };
        assert_eq!(pod_failure(&[pod(0, &state)]), Some(expected));

        let condition =
            json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable"});
        let pending = serde_json::from_value(json!({"status": {"conditions": [condition]}}));
        assert_eq!(
            pod_failure(&[pending.unwrap()]),
            Some(PodFailure::Unschedulable)
        );
    }
}

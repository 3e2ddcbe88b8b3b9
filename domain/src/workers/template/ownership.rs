//! Whether a template belongs to its worker. Argo CD prunes nothing that has an owner.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;

use super::copies::{self, Parent};
use super::rules::Policy;
use crate::WORKER_GROUP;
use crate::resource::{ARGO_CD_TRACKING, Kind, Meta};
use crate::workers::{TemporalWorkerDeployment, WorkerDeployment};

fn stands_alone(template: &Meta, policy: &Policy) -> bool {
    !policy.owner_reference || template.annotations.contains_key(ARGO_CD_TRACKING)
}

/// Returns the template's owners, if they must change.
pub fn owners(template: &Meta, policy: &Policy, parents: &[Parent]) -> Option<Vec<OwnerReference>> {
    if !stands_alone(template, policy) {
        return copies::owners(template, parents);
    }
    let workers = [WorkerDeployment::KIND, TemporalWorkerDeployment::KIND];
    let mut owners = template.owners.clone();
    owners.retain(|owner| {
        !(owner.api_version.starts_with(WORKER_GROUP) && workers.contains(&owner.kind.as_str()))
    });
    (owners != template.owners).then_some(owners)
}

/// Returns how much longer a deleted template keeps its copies. One prune may delete it a moment
/// before its worker, whose builds need them while they drain.
pub fn wait_for_worker(
    template: &Meta,
    policy: &Policy,
    patience: Duration,
    now: Timestamp,
) -> Option<Duration> {
    let waited = Duration::try_from(now.duration_since(template.deleted_at?));
    let left = patience.saturating_sub(waited.unwrap_or_default());
    (stands_alone(template, policy) && !left.is_zero()).then_some(left)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owner(api_version: &str, kind: &str) -> OwnerReference {
        OwnerReference {
            api_version: api_version.into(),
            kind: kind.into(),
            ..OwnerReference::default()
        }
    }

    #[test]
    fn a_template_that_stands_alone_loses_only_its_workers_and_waits_for_them() {
        let (other, now) = (owner("example.com/v1", "Release"), Timestamp::UNIX_EPOCH);
        let plain = Meta {
            owners: vec![
                owner("temporal.io/v1alpha1", "WorkerDeployment"),
                other.clone(),
            ],
            deleted_at: Some(now),
            ..Meta::default()
        };
        let tracked = Meta {
            annotations: [(ARGO_CD_TRACKING.into(), "shop".into())].into(),
            ..plain.clone()
        };
        let patience = Duration::from_secs(2);
        for (template, owner_reference, is_alone) in [
            (&plain, true, false),
            (&plain, false, true),
            (&tracked, true, true),
        ] {
            let policy = Policy {
                owner_reference,
                ..Policy::default()
            };
            let expected = is_alone.then(|| vec![other.clone()]);
            assert_eq!(owners(template, &policy, &[]), expected);
            let wait = |now| wait_for_worker(template, &policy, patience, now);
            assert_eq!(wait(now), is_alone.then_some(patience));
            assert_eq!(wait(now + patience), None);
        }
    }
}

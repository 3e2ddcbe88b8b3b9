//! A WorkerDeployment and a TemporalWorkerDeployment of one name map to one Worker Deployment
//! and to one set of labels, so only one of them may act.

use std::cmp::Reverse;

use k8s_openapi::api::apps::v1::Deployment;

use super::deployment::Workload;
use super::pod::polled_namespace;
use super::{FINALIZER, WorkerKind};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Kind, Meta, Resource};

/// The worker controller's mark on an older resource that it has replaced. Its template is stale.
const MIGRATED: &str = "temporal.io/migrated-to-wd";

fn is_migrated(meta: &Meta) -> bool {
    meta.labels
        .get(MIGRATED)
        .is_some_and(|value| value == "true")
}

/// Fails unless `own` may act. Of two twins, the one that owns the Deployments wins, else the one
/// that has our finalizer, else the older.
pub fn check<K: WorkerKind>(
    own: &Resource<K>,
    twin: Option<&Resource<K::Twin>>,
    labelled: &[Workload],
) -> Result<(), Problem> {
    let owned_by = |meta: &Meta| labelled.iter().any(|workload| workload.is_owned_by(meta));
    let precedence = |meta: &Meta, kind| {
        (
            owned_by(meta),
            meta.has_finalizer(FINALIZER),
            Reverse(meta.created),
            kind,
        )
    };
    let outranks = |twin: &Resource<K::Twin>| {
        owned_by(&twin.meta)
            || precedence(&twin.meta, K::Twin::KIND) > precedence(&own.meta, K::KIND)
    };
    let foreign = |workload: &&Workload| {
        workload
            .owner
            .as_ref()
            .is_some_and(|owner| *owner != own.meta.uid)
    };
    let message = if is_migrated(&own.meta) {
        format!(
            "The label {MIGRATED} says that a WorkerDeployment has replaced this resource. Delete it."
        )
    } else if twin
        .filter(|twin| !is_migrated(&twin.meta))
        .is_some_and(outranks)
    {
        format!(
            "The {} of the same name already runs these workers, so this resource changes nothing. \
             Delete either: if that one goes, this one takes over its running versions.",
            K::Twin::KIND
        )
    } else if let Some(workload) = labelled.iter().find(foreign) {
        format!(
            "Deployment {} has this worker's labels and another owner, so this resource changes nothing. \
             Delete it, or remove its owner reference to have it taken over.",
            workload.name
        )
    } else {
        return Ok(());
    };
    Err(Problem::persistent(Reason::DeploymentTaken, message))
}

/// Refuses a Deployment that polls another Temporal namespace, since we could not see which
/// workflows are pinned to it there.
pub(crate) fn check_adoptable(
    deployment: &Deployment,
    temporal_namespace: &str,
) -> Result<(), Problem> {
    match polled_namespace(&deployment.spec.template) {
        Some(polled) if polled != temporal_namespace => {
            let message = format!(
                "Deployment {} polls Temporal namespace {polled:?}, so this resource changes nothing. \
                 Delete it, or give this resource another name.",
                deployment.metadata.name.as_deref().unwrap_or_default()
            );
            Err(Problem::persistent(Reason::DeploymentTaken, message))
        }
        _ => Ok(()),
    }
}

/// Whether `twin` carries on with the versions of a resource that is being deleted.
pub fn inherits<K: WorkerKind>(deleted: &Resource<K>, twin: &Resource<K::Twin>) -> bool {
    let specs = deleted.spec.as_ref().ok().zip(twin.spec.as_ref().ok());
    !twin.meta.deleting
        && !is_migrated(&twin.meta)
        && specs.is_some_and(|(a, b)| {
            a.worker_options.temporal_namespace == b.worker_options.temporal_namespace
        })
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use serde_json::json;

    use super::*;
    use crate::workers::fixtures::spec;
    use crate::workers::{TemporalWorkerDeployment, WorkerDeployment};

    fn resource<K: WorkerKind>(uid: &str, created: i64, begun: bool) -> Resource<K> {
        let meta = Meta {
            uid: uid.into(),
            created: Timestamp::from_second(created).unwrap(),
            finalizers: Vec::from_iter(begun.then(|| FINALIZER.to_owned())),
            ..Meta::default()
        };
        Resource {
            meta,
            spec: Ok(spec(json!({}))),
            status: Default::default(),
        }
    }

    #[test]
    fn a_migrated_resource_neither_acts_nor_inherits() {
        let new = resource::<WorkerDeployment>("new", 2, false);
        let mut old = resource::<TemporalWorkerDeployment>("old", 1, false);
        assert!(inherits(&new, &old));
        old.meta.labels.insert(MIGRATED.into(), "true".into());
        assert!(!inherits(&new, &old) && check(&old, None, &[]).is_err());
        assert_eq!(check(&new, Some(&old), &[]), Ok(()));
    }

    #[test]
    fn workers_of_another_temporal_namespace_are_not_taken_over() {
        let cases: [(&[&str], bool); 5] = [
            (&["ours"], true),
            (&["other"], false),
            (&["other", "ours"], true),
            (&["ours", "other"], false),
            (&[], true),
        ];
        for (values, adoptable) in cases {
            let variable = |value| json!({"name": "TEMPORAL_NAMESPACE", "value": value});
            let container =
                json!({"name": "a", "env": Vec::from_iter(values.iter().map(variable))});
            let spec = json!({"selector": {}, "template": {"spec": {"containers": [container]}}});
            let deployment = serde_json::from_value(json!({"metadata": {}, "spec": spec})).unwrap();
            let verdict = check_adoptable(&deployment, "ours");
            assert_eq!(verdict.is_ok(), adoptable, "{values:?}");
        }
    }

    #[test]
    fn at_most_one_of_two_twins_acts() {
        let cases = [
            ("the older", 2, false, &[][..], (false, true)),
            ("the newer kind at a tie", 1, false, &[], (true, false)),
            ("the one that has begun", 2, true, &[], (true, false)),
            ("the owner", 0, true, &["old"], (false, true)),
            (
                "neither while both own some",
                0,
                true,
                &["old", "new"],
                (false, false),
            ),
            (
                "neither beside a stranger",
                0,
                true,
                &["other"],
                (false, false),
            ),
        ];
        for (rule, created, begun, owners, expected) in cases {
            let new = resource::<WorkerDeployment>("new", created, begun);
            let old = resource::<TemporalWorkerDeployment>("old", 1, false);
            let owned = |owner: &&str| Workload {
                owner: Some((*owner).into()),
                ..Workload::default()
            };
            let labelled = Vec::from_iter(owners.iter().map(owned));
            let acts = (
                check(&new, Some(&old), &labelled).is_ok(),
                check(&old, Some(&new), &labelled).is_ok(),
            );
            assert_eq!(acts, expected, "{rule}");
        }
    }
}

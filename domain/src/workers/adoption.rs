//! How a version's Deployment passes from one owner to the next. Only its metadata changes, so no
//! pod restarts.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde_json::Value;

use super::deployment::{Blueprint, Workload, remove_owner, set_controller};
use super::stored::StoredDeployment;
use super::{
    FINALIZER, MIGRATION_FINALIZER, SKIP_DRAIN, TemporalWorkerDeployment, WorkerKind, conflict,
};
use crate::event::Event;
use crate::problem::{Problem, Retry};
use crate::reason::Reason;
use crate::resource::{Kind, Meta, Resource};

/// Kubernetes adds this finalizer to a resource that is deleted with `--cascade=orphan`.
const ORPHAN: &str = "orphan";

/// One action of a plan that changes who owns Deployments.
#[derive(Debug)]
pub struct Transfer {
    pub version: Workload,
    pub patch: Value,
}

impl Transfer {
    fn new(
        stored: &StoredDeployment,
        change: impl FnOnce(&mut Deployment, &Workload),
    ) -> Option<Self> {
        let version = Workload::of(&stored.known)?;
        let patch = stored.patch(|deployment| change(deployment, &version));
        Some(Self { version, patch })
    }

    pub fn adopted(&self) -> Event {
        let build_id = &self.version.build_id;
        Event::normal(
            Reason::Adopted,
            format!("Took over the Deployment of build {build_id}, as it runs."),
        )
    }
}

/// Whether the version has no owner, or was made by the worker controller and is new to us.
pub fn is_due(version: &Workload) -> bool {
    version.owner.is_none() || version.applied.connection.is_none()
}

/// Plans the adoption of `found`, which are those of the worker's versions that are due. If any
/// of them polls another Temporal namespace, none is adopted.
pub fn adopt(found: &[StoredDeployment], blueprint: &Blueprint) -> Result<Vec<Transfer>, Problem> {
    for stored in found {
        conflict::check_adoptable(&stored.known, blueprint.desired.temporal_namespace)?;
    }
    let take_over = |deployment: &mut Deployment, version: &Workload| {
        blueprint.adopt(deployment, &version.build_id);
    };
    Ok(found
        .iter()
        .filter_map(|stored| Transfer::new(stored, take_over))
        .collect())
}

/// Plans to give `heir` those of `found` that the worker controls.
pub fn hand_over(
    found: &[StoredDeployment],
    worker: &Meta,
    heir: &OwnerReference,
) -> Vec<Transfer> {
    let transfers = found.iter().filter_map(|stored| {
        Transfer::new(stored, |deployment, _| set_controller(deployment, heir))
    });
    transfers
        .filter(|transfer| transfer.version.is_owned_by(worker))
        .collect()
}

/// Plans to remove every reference to the worker, so that the garbage collector takes none of `found`.
pub fn disown(found: &[StoredDeployment], worker: &Meta) -> Vec<Transfer> {
    let names_worker = |stored: &&StoredDeployment| {
        let mut owners = stored.known.metadata.owner_references.iter().flatten();
        owners.any(|owner| owner.uid == worker.uid)
    };
    let release = |stored| {
        Transfer::new(stored, |deployment, _| {
            remove_owner(deployment, &worker.uid)
        })
    };
    found
        .iter()
        .filter(names_worker)
        .filter_map(release)
        .collect()
}

/// Whether a deleted worker's versions are drained and removed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Teardown {
    Required,
    /// The resource of the other kind and the same name takes the versions over.
    HandedOver,
    /// The user deleted the resource with `--cascade=orphan`.
    Orphaned,
    /// The resource never ran anything, or another one runs these workers.
    NeverStarted,
}

impl Teardown {
    /// `versions` must be fresh, because the garbage collector may just have orphaned them.
    pub fn of<K: WorkerKind>(
        deleted: &Resource<K>,
        twin: Option<&Resource<K::Twin>>,
        versions: &[Workload],
    ) -> Self {
        let has_seen_temporal = deleted.status.version_conflict_token.is_some();
        if deleted.meta.has_finalizer(ORPHAN) {
            Self::Orphaned
        } else if twin.is_some_and(|twin| conflict::inherits(deleted, twin)) {
            Self::HandedOver
        } else if versions
            .iter()
            .any(|version| version.is_owned_by(&deleted.meta))
        {
            Self::Required
        } else if versions.iter().any(|version| version.owner.is_none()) {
            Self::Orphaned
        } else if has_seen_temporal && conflict::check(deleted, twin, versions).is_ok() {
            Self::Required
        } else {
            Self::NeverStarted
        }
    }
}

/// Whether the resource was deleted under the worker controller, whose guard kept its pods running
/// for a WorkerDeployment to take over.
pub fn awaits_migration<K: WorkerKind>(deleted: &Resource<K>) -> bool {
    let meta = &deleted.meta;
    may_have_an_heir(deleted)
        && meta.has_finalizer(MIGRATION_FINALIZER)
        && !meta.has_finalizer(FINALIZER)
}

fn may_have_an_heir<K: WorkerKind>(deleted: &Resource<K>) -> bool {
    K::KIND == TemporalWorkerDeployment::KIND
        && deleted.meta.deleting
        && !deleted.meta.is_switched_on(SKIP_DRAIN)
}

/// Returns why the teardown of a worker that has Deployments does not begin yet. A change of kind
/// may prune the older resource first, so that one waits for its heir for `patience`.
pub fn wait_for_heir<K: WorkerKind>(
    deleted: &Resource<K>,
    patience: Duration,
    now: Timestamp,
) -> Option<Problem> {
    let way_out = format!("To stop them now, annotate this resource with {SKIP_DRAIN}=true.");
    if awaits_migration(deleted) {
        let message = format!(
            "This resource was deleted before the takeover. Its pods keep running until a \
             WorkerDeployment of the same name and temporalNamespace takes them over, so create \
             one. {way_out}"
        );
        return Some(Problem::persistent(
            Reason::DeletingPendingMigration,
            message,
        ));
    }
    // Our clock may be behind the API server's.
    let waited = Duration::try_from(now.duration_since(deleted.meta.deleted_at?));
    let left = patience.saturating_sub(waited.unwrap_or_default());
    (may_have_an_heir(deleted) && !left.is_zero()).then(|| Problem {
        reason: Reason::Deleting,
        message: format!(
            "The pods keep running for {}s, in case a WorkerDeployment of the same name takes them \
             over. Then they drain. {way_out}",
            patience.as_secs()
        ),
        rejected: false,
        retry: Retry::After(left),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::workers::fixtures::spec;
    use crate::workers::{WorkerDeployment, naming};

    fn resource<K: WorkerKind>(uid: &str) -> Resource<K> {
        Resource {
            meta: Meta {
                uid: uid.into(),
                ..Meta::default()
            },
            spec: Ok(spec(json!({}))),
            status: Default::default(),
        }
    }

    fn deployment(name: &str, owners: &[(&str, bool)]) -> StoredDeployment {
        let owner = |(uid, controller): &(&str, bool)| json!({"apiVersion": "", "kind": "", "name": "", "uid": uid, "controller": controller});
        let metadata = json!({"name": name, "labels": naming::selector("app", name), "ownerReferences": Vec::from_iter(owners.iter().map(owner))});
        StoredDeployment::parse(
            json!({"metadata": metadata, "spec": {"selector": {}, "template": {}}}),
        )
        .unwrap()
    }

    #[test]
    fn a_worker_is_torn_down_only_if_nobody_carries_on_and_it_has_run() {
        use Teardown::*;
        let cases: [(&[Option<&str>], bool, Teardown); 6] = [
            (&[Some("us")], false, Required),
            (&[Some("us"), None], true, Required),
            (&[], true, Required),
            (&[None], true, Orphaned),
            (&[], false, NeverStarted),
            (&[Some("stranger")], true, NeverStarted),
        ];
        for (owners, has_seen_temporal, expected) in cases {
            let mut deleted = resource::<WorkerDeployment>("us");
            deleted.status.version_conflict_token = has_seen_temporal.then(String::new);
            let version = |owner: &Option<&str>| Workload {
                owner: owner.map(str::to_owned),
                ..Workload::default()
            };
            let versions = Vec::from_iter(owners.iter().map(version));
            assert_eq!(
                Teardown::of(&deleted, None, &versions),
                expected,
                "{owners:?}"
            );

            let twin = resource::<TemporalWorkerDeployment>("twin");
            assert_eq!(Teardown::of(&deleted, Some(&twin), &versions), HandedOver);
            deleted.meta.finalizers.push(ORPHAN.into());
            assert_eq!(Teardown::of(&deleted, Some(&twin), &versions), Orphaned);
        }
    }

    #[test]
    fn only_the_older_kind_waits_for_an_heir() {
        fn wait<K: WorkerKind>(finalizers: &[&str], age: i64, skips: bool) -> Option<Retry> {
            let mut deleted = resource::<K>("us");
            let meta = &mut deleted.meta;
            (meta.deleting, meta.deleted_at) = (true, Some(Timestamp::UNIX_EPOCH));
            meta.finalizers = finalizers.iter().map(|name| name.to_string()).collect();
            meta.annotations
                .insert(SKIP_DRAIN.into(), skips.to_string());
            let now = Timestamp::from_second(age).unwrap();
            wait_for_heir(&deleted, Duration::from_secs(60), now).map(|problem| problem.retry)
        }
        let (guard, both) = (
            &[MIGRATION_FINALIZER][..],
            &[MIGRATION_FINALIZER, FINALIZER][..],
        );
        let cases = [
            (guard, 9000, false, Some(Retry::Resync)),
            (guard, 0, true, None),
            (both, 59, false, Some(Retry::After(Duration::from_secs(1)))),
            (both, 60, false, None),
            (both, 0, true, None),
        ];
        for (finalizers, age, skips, expected) in cases {
            let found = wait::<TemporalWorkerDeployment>(finalizers, age, skips);
            assert_eq!(found, expected, "{finalizers:?} after {age}s");
            assert_eq!(wait::<WorkerDeployment>(finalizers, age, skips), None);
        }
    }

    #[test]
    fn a_transfer_changes_only_the_owners_of_the_workers_own_deployments() {
        let found = [
            deployment("ours", &[("us", true)]),
            deployment("shared", &[("them", true), ("us", false)]),
            deployment("theirs", &[("them", true)]),
        ];
        let worker = resource::<WorkerDeployment>("us").meta;
        let owners = |transfers: Vec<Transfer>| {
            let summary = |Transfer { version, patch }: Transfer| {
                assert!(patch["spec"].is_null());
                let owners = patch["metadata"]["ownerReferences"]
                    .as_array()
                    .into_iter()
                    .flatten();
                json!([
                    version.name,
                    Vec::from_iter(owners.map(|owner| &owner["uid"]))
                ])
            };
            Value::from_iter(transfers.into_iter().map(summary))
        };
        let heir = OwnerReference {
            uid: "heir".into(),
            ..OwnerReference::default()
        };
        assert_eq!(
            owners(hand_over(&found, &worker, &heir)),
            json!([["ours", ["heir"]]])
        );
        assert_eq!(
            owners(disown(&found, &worker)),
            json!([["ours", []], ["shared", ["them"]]])
        );
    }
}

//! The backup of a version's Deployment, from which a deletion gives a build its pods back.
//!
//! Foreground deletion takes all that a worker owns, and an old build's only template is its
//! Deployment. So each has a backup in a ControllerRevision that nothing owns. Unlike a finalizer
//! on the Deployment, that holds up no deletion while the operator is away.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::apps::v1::ControllerRevision;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use serde_json::{Value, json};

use super::deployment::Workload;
use super::naming;
use super::stored::StoredDeployment;
use crate::digest::fingerprint;
use crate::names::cut;
use crate::resource::{Key, Meta};

/// Backups are found by this label, whose value is the worker's name.
pub const BACKUP_LABEL: &str = "temporal.io/backup-of";

pub fn selector(worker: &str) -> BTreeMap<String, String> {
    BTreeMap::from([(BACKUP_LABEL.into(), worker.into())])
}

/// A ControllerRevision cannot change, so each state of a Deployment has a name of its own.
pub fn name_for(workload: &Workload) -> String {
    let state = fingerprint(&(&workload.uid, workload.generation, &workload.owner));
    let build = naming::hashed_deployment_name(&workload.worker, &workload.build_id);
    format!("{build}-{}", cut(&state, 10))
}

/// Returns `None` for a Deployment that lacks a worker's labels.
pub fn of(deployment: &StoredDeployment) -> Option<ControllerRevision> {
    let (workload, meta) = (Workload::of(&deployment.known)?, &deployment.known.metadata);
    let metadata = ObjectMeta {
        name: meta.name.clone(),
        namespace: meta.namespace.clone(),
        uid: meta.uid.clone(),
        generation: meta.generation,
        labels: meta.labels.clone(),
        annotations: meta.annotations.clone(),
        owner_references: meta.owner_references.clone(),
        ..ObjectMeta::default()
    };
    let data = json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": metadata,
        "spec": deployment.whole["spec"],
    });
    Some(ControllerRevision {
        metadata: ObjectMeta {
            name: Some(name_for(&workload)),
            namespace: meta.namespace.clone(),
            labels: Some(selector(&workload.worker)),
            ..ObjectMeta::default()
        },
        data: RawExtension(data),
        revision: Some(workload.generation),
    })
}

#[derive(Clone, Debug, PartialEq)]
pub struct Backup {
    pub name: String,
    pub uid: String,
    /// The Deployment's summary at the time of the backup.
    pub workload: Workload,
    saved: Value,
}

impl Backup {
    /// Returns the backups among `revisions`, newest first. One is ours only if it has the name that we
    /// give to its content, and that content is of the worker's own Kubernetes namespace.
    pub fn all_of(worker: &Key, mut revisions: Vec<ControllerRevision>) -> Vec<Self> {
        revisions.sort_by_key(|found| (found.metadata.creation_timestamp.clone(), found.revision));
        let read = |revision: ControllerRevision| {
            let saved = StoredDeployment::parse(revision.data.0).ok()?;
            Some(Self {
                name: revision.metadata.name?,
                uid: revision.metadata.uid?,
                workload: Workload::of(&saved.known)?,
                saved: saved.whole,
            })
        };
        let is_ours = |backup: &Self| {
            backup.saved["metadata"]["namespace"] == *worker.namespace
                && backup.workload.worker == *worker.name
                && backup.name == name_for(&backup.workload)
        };
        let newest_first = revisions.into_iter().rev();
        newest_first.filter_map(read).filter(is_ours).collect()
    }

    /// Returns the Deployment's own name, and another to use while the deleted one is still terminating.
    pub fn deployment_names(&self) -> [String; 2] {
        let Workload {
            name,
            uid,
            worker,
            build_id,
            ..
        } = &self.workload;
        let other = naming::hashed_deployment_name(worker, &format!("{build_id}-{uid}"));
        [name.clone(), other]
    }

    /// Whether this Deployment runs the build that the backup is of.
    pub fn is_served_by(&self, deployment: &StoredDeployment) -> bool {
        Workload::of(&deployment.known).is_some_and(|found| {
            let is_version = found.proven || found.uid == self.workload.uid;
            is_version && found.id() == self.workload.id() && !found.deleting
        })
    }

    /// Returns the Deployment to create, at the size and the stage that it had.
    pub fn restore(&self, name: &str, owner: &OwnerReference) -> Value {
        let (mut deployment, was) = (self.saved.clone(), &self.saved["metadata"]);
        deployment["metadata"] = json!({
            "name": name,
            "namespace": was["namespace"],
            "labels": was["labels"],
            "annotations": was["annotations"],
            "ownerReferences": [owner],
        });
        deployment
    }
}

/// The steps that bring a worker's backups in line with its Deployments, in the fields' order.
pub struct BackupPlan<'a> {
    /// The newest backup of each Deployment that a deleted worker has lost. These backups stay until
    /// the restored Deployments have their own.
    pub restore: Vec<&'a Backup>,
    pub create: Vec<&'a Workload>,
    pub delete: Vec<&'a Backup>,
}

impl<'a> BackupPlan<'a> {
    /// `backups` must be newest first.
    pub fn of(worker: &Meta, owned: &'a [Workload], backups: &'a [Backup]) -> Self {
        let is_of = |backup: &Backup, version: &Workload| backup.name == name_for(version);
        let mut running = BTreeSet::from_iter(owned.iter().map(Workload::id));
        let (mut restore, mut delete) = (Vec::new(), Vec::new());
        for backup in backups {
            let was = &backup.workload;
            if worker.deleting && was.is_owned_by(worker) && running.insert(was.id()) {
                restore.push(backup);
            } else if !owned.iter().any(|version| is_of(backup, version)) {
                delete.push(backup);
            }
        }
        let lacks_backup =
            |version: &&Workload| !backups.iter().any(|backup| is_of(backup, version));
        let create = owned.iter().filter(lacks_backup).collect();
        Self {
            restore,
            create,
            delete,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deployment(generation: i64) -> StoredDeployment {
        StoredDeployment::parse(json!({
            "metadata": {
                "name": "app-v1", "namespace": "shop", "uid": "d1", "generation": generation,
                "resourceVersion": "9", "finalizers": ["foregroundDeletion"],
                "labels": naming::selector("app", "v1"), "annotations": {"temporal.io/stage": "revived"},
                "ownerReferences": [{"apiVersion": "", "kind": "", "name": "app", "uid": "us", "controller": true}],
            },
            "spec": {"replicas": 7, "selector": {}, "template": {"spec": {"containers": [], "newerField": 1}}},
            "status": {"replicas": 7},
        }))
        .unwrap()
    }

    fn stored(generation: i64) -> ControllerRevision {
        let mut revision = of(&deployment(generation)).unwrap();
        revision.metadata.uid = Some(format!("r{generation}"));
        revision
    }

    #[test]
    fn a_restored_deployment_is_the_newest_that_was_saved() {
        let backups = Backup::all_of(
            &Key::new("shop", "app"),
            vec![stored(2), stored(3), stored(1)],
        );
        assert_eq!(backups[0].uid, "r3");
        assert_eq!(backups[0].workload.owner.as_deref(), Some("us"));
        let [own, other] = backups[0].deployment_names();
        assert!(own == "app-v1" && other != own);

        let restored = backups[0].restore(&other, &OwnerReference::default());
        let (was, meta) = (deployment(3).whole, &restored["metadata"]);
        assert_eq!(restored["spec"], was["spec"]);
        assert_eq!(meta["annotations"], was["metadata"]["annotations"]);
        assert!(meta["uid"].is_null() && meta["finalizers"].is_null());
    }

    #[test]
    fn only_a_deleted_worker_restores_and_only_what_it_owned_and_has_lost() {
        let backups = Backup::all_of(&Key::new("shop", "app"), vec![stored(1), stored(2)]);
        let cases = [
            ("saved", "us", true, Some(2), json!([[], 0, ["r1"]])),
            ("changed", "us", true, Some(3), json!([[], 1, ["r2", "r1"]])),
            ("lost", "us", true, None, json!([["r2"], 0, ["r1"]])),
            (
                "deleted by hand",
                "us",
                false,
                None,
                json!([[], 0, ["r2", "r1"]]),
            ),
            (
                "an earlier worker's",
                "new",
                true,
                None,
                json!([[], 0, ["r2", "r1"]]),
            ),
        ];
        for (rule, uid, deleting, generation, expected) in cases {
            let worker = Meta {
                uid: uid.into(),
                deleting,
                ..Meta::default()
            };
            let owned = Vec::from_iter(
                generation.and_then(|generation| Workload::of(&deployment(generation).known)),
            );
            let plan = BackupPlan::of(&worker, &owned, &backups);
            let uids = |backups: &[&Backup]| {
                Vec::from_iter(backups.iter().map(|backup| backup.uid.clone()))
            };
            assert_eq!(
                json!([uids(&plan.restore), plan.create.len(), uids(&plan.delete)]),
                expected,
                "{rule}"
            );
        }
    }

    #[test]
    fn a_backup_has_no_owner_and_a_name_that_is_a_stored_format() {
        let meta = stored(1).metadata;
        assert_eq!(meta.owner_references, None);
        assert_eq!(meta.name.as_deref(), Some("app-v1-58a9dfbd5f-db873624f2"));
    }

    #[test]
    fn a_revision_that_only_has_our_label_is_no_backup() {
        let (mut renamed, mut of_a_stateful_set) = (stored(1), stored(2));
        renamed.metadata.name = Some("mine".into());
        of_a_stateful_set.data = RawExtension(json!({"spec": {}}));
        assert_eq!(
            Backup::all_of(&Key::new("shop", "app"), vec![renamed, of_a_stateful_set]),
            []
        );
        for worker in [Key::new("shop", "other"), Key::new("other", "app")] {
            assert_eq!(Backup::all_of(&worker, vec![stored(1)]), []);
        }
    }
}

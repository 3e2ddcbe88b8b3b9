//! An object that the operator keeps for one of its resources: a template's copy, or a pool's
//! StatefulSet or Service.

use std::fmt::{self, Display};
use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use serde_json::{Map, Value, json};

use super::alteration;
use super::child_failure::ChildFailure;
use super::naming::BUILD_LABEL;
use crate::digest::fingerprint;
use crate::event::Event;
use crate::names::cut;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Key, Kind};

/// Children are watched by this label.
pub const CHILD_LABEL: &str = "temporal.io/child-of";
/// This annotation holds a [`ChildOwner`]. A name can be too long for a label.
pub const KEPT_FOR: &str = "temporal.io/kept-for";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ApiKind {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
}

impl ApiKind {
    pub fn namespaced(api_version: &str, kind: &str, plural: &str) -> Self {
        Self {
            api_version: api_version.into(),
            kind: kind.into(),
            plural: plural.into(),
            namespaced: true,
        }
    }

    /// Returns an empty string for the core group.
    pub fn group(&self) -> &str {
        self.api_version
            .split_once('/')
            .map_or("", |(group, _)| group)
    }
}

/// Writes the kind as RBAC and kubectl name it.
impl Display for ApiKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group() {
            "" => f.write_str(&self.plural),
            group => write!(f, "{}.{group}", self.plural),
        }
    }
}

/// The resource that a child is kept for, with `Kind/name` as its name. It need not be the owner
/// that garbage collection follows: a template's copy goes with its version's Deployment.
#[derive(Clone, Debug, PartialEq)]
pub struct ChildOwner(pub Key);

impl ChildOwner {
    pub fn of<K: Kind>(key: &Key) -> Self {
        Self(key.sibling(&format!("{}/{}", K::KIND, key.name)))
    }

    pub fn key<K: Kind>(&self) -> Option<Key> {
        let (kind, name) = self.0.name.split_once('/')?;
        (kind == K::KIND).then(|| self.0.sibling(name))
    }

    /// Gives a child its name, its owner and our marks, beside the labels and annotations of `meta`.
    pub fn mark(&self, meta: ObjectMeta, name: &str, owner: OwnerReference) -> ObjectMeta {
        let (mut labels, mut annotations) = (
            meta.labels.unwrap_or_default(),
            meta.annotations.unwrap_or_default(),
        );
        let kind = self.0.name.split('/').next().unwrap_or_default();
        labels.insert(CHILD_LABEL.into(), kind.into());
        annotations.insert(KEPT_FOR.into(), self.0.name.to_string());
        ObjectMeta {
            name: Some(name.into()),
            namespace: Some(self.0.namespace.to_string()),
            labels: Some(labels),
            annotations: Some(annotations),
            owner_references: Some(vec![owner]),
            ..ObjectMeta::default()
        }
    }
}

/// Who made an object that has a child's name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provenance {
    Ours,
    /// The worker controller made the object for this resource, or it was made before a restore.
    Inherited,
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChildAction {
    Keep,
    Update,
    TakeOver,
    AwaitDeletion,
    LeaveAlone,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Child {
    pub name: String,
    pub uid: String,
    pub deleting: bool,
    /// The `Kind/name` that our annotation holds.
    pub kept_for: Option<String>,
    /// The UID of the controlling owner.
    pub controller: Option<String>,
    pub build_id: Option<String>,
    pub failure: Option<ChildFailure>,
    /// The object is kept as JSON text, which takes a tenth of the memory of a tree.
    content: Arc<str>,
}

impl Child {
    /// `body` is all but the metadata. Only a StatefulSet keeps its status. Of another's only a
    /// failure is kept, as an autoscaler's changes all the time.
    pub fn of(meta: &ObjectMeta, body: &Value) -> Self {
        let mut content = body.as_object().cloned().unwrap_or_default();
        if body.pointer("/spec/serviceName").is_none() {
            content.remove("status");
        }
        // The items of a list do not always carry these.
        content.retain(|name, _| !["apiVersion", "kind"].contains(&name.as_str()));
        let kept = json!({
            "generation": meta.generation,
            "labels": meta.labels,
            "annotations": meta.annotations,
            "ownerReferences": meta.owner_references,
        });
        content.insert("metadata".into(), kept);
        Self {
            name: meta.name.clone().unwrap_or_default(),
            uid: meta.uid.clone().unwrap_or_default(),
            deleting: meta.deletion_timestamp.is_some(),
            kept_for: meta
                .annotations
                .as_ref()
                .and_then(|notes| notes.get(KEPT_FOR).cloned()),
            controller: super::controller_of(meta),
            build_id: meta
                .labels
                .as_ref()
                .and_then(|labels| labels.get(BUILD_LABEL).cloned()),
            failure: ChildFailure::of(&body["status"], meta.generation),
            content: Value::Object(content).to_string().into(),
        }
    }

    /// Pairs the child with the name under which a cache files it.
    pub fn by_owner(self) -> Option<(String, Self)> {
        Some((self.kept_for.clone()?, self))
    }

    pub fn content(&self) -> Value {
        serde_json::from_str(&self.content).unwrap_or_default()
    }

    /// Returns the merge patch that removes one owner, if the object has that owner.
    pub fn without_owner(&self, uid: &str) -> Option<Value> {
        let content = self.content();
        let owners = content["metadata"]["ownerReferences"].as_array()?;
        let kept = Vec::from_iter(owners.iter().filter(|owner| owner["uid"] != uid));
        (kept.len() < owners.len()).then(|| json!({"metadata": {"ownerReferences": kept}}))
    }

    /// `receipt` is the one that the last apply gave.
    pub fn action(
        &self,
        provenance: Provenance,
        desired: &Value,
        receipt: Option<&str>,
    ) -> ChildAction {
        let digest = receipt.and_then(|receipt| receipt.split('.').next());
        match provenance {
            Provenance::Foreign => ChildAction::LeaveAlone,
            _ if self.deleting => ChildAction::AwaitDeletion,
            Provenance::Inherited => ChildAction::TakeOver,
            Provenance::Ours if digest == Some(&self.digest(desired)) => ChildAction::Keep,
            Provenance::Ours => ChildAction::Update,
        }
    }

    /// Returns the record of an apply: its digest, and then the places that admission altered.
    pub fn receipt(&self, desired: &Value) -> String {
        self.digest(desired) + &alteration::record(desired, &self.comparable_to(desired))
    }

    /// Returns what to apply, which is `desired` with the alterations that `receipt` records.
    pub fn update(&self, desired: &Value, receipt: Option<&str>) -> Value {
        let stored = self.comparable_to(desired);
        alteration::preserve(desired, &stored, receipt.unwrap_or_default())
    }

    /// Returns a Warning of the alterations that the `earlier` receipt does not record.
    pub fn alterations(&self, desired: &Value, earlier: Option<&str>) -> Option<Event> {
        let kind = desired["kind"].as_str().unwrap_or_default();
        let (object, stored) = (format!("{kind} {}", self.name), self.comparable_to(desired));
        alteration::warning(&object, desired, &stored, earlier.unwrap_or_default())
    }

    /// Returns the content, with its identity and its owners as `desired` has them.
    fn comparable_to(&self, desired: &Value) -> Value {
        let mut content = self.content();
        for field in ["apiVersion", "kind", "status"] {
            content[field] = desired[field].clone();
        }
        for field in ["name", "namespace", "ownerReferences"] {
            content["metadata"][field] = desired["metadata"][field].clone();
        }
        content
    }

    /// A digest of what we send, and of what the server made of those fields. It is taken from the
    /// reply to an apply and holds until either changes, so a default is never mistaken for drift.
    fn digest(&self, desired: &Value) -> String {
        cut(
            &fingerprint(&(desired, project(&self.content(), desired))),
            16,
        )
        .into()
    }
}

/// Returns the problem of a resource that must stay although its CRD is being deleted.
pub fn still_owns_children(cause: impl Display) -> Problem {
    let message = format!(
        "The CRD is being deleted. This resource stays until its children have lost their owner \
         references, or they would go with it: {cause}"
    );
    Problem::transient(Reason::DeleteFailed, message)
}

/// Returns the parts of `live` that `desired` names. A list is taken whole.
fn project(live: &Value, desired: &Value) -> Value {
    let (Some(live), Some(desired)) = (live.as_object(), desired.as_object()) else {
        return live.clone();
    };
    let named = desired
        .iter()
        .filter_map(|(name, desired)| Some((name.clone(), project(live.get(name)?, desired))));
    Value::Object(named.collect::<Map<_, _>>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workers::WorkerDeployment;
    use crate::workers::pool::WorkerPool;

    #[test]
    fn a_receipt_holds_until_a_field_of_ours_changes() {
        let desired = json!({"spec": {"size": "1024Mi", "items": [{"a": 1}]}});
        let live = json!({"spec": {"size": "1Gi", "items": [{"a": 1, "default": 2}]}});
        let receipt =
            |live: &Value, desired| Child::of(&ObjectMeta::default(), live).receipt(desired);
        type Edit = fn(&mut Value);
        let cases: [(&str, Edit, bool); 5] = [
            ("a status", |live| live["status"] = json!({"seen": 1}), true),
            (
                "another writer's field",
                |live| live["spec"]["theirs"] = json!(1),
                true,
            ),
            ("an edit", |live| live["spec"]["size"] = json!("2Gi"), false),
            (
                "an edit in a list",
                |live| live["spec"]["items"][0]["a"] = json!(2),
                false,
            ),
            (
                "a removal",
                |live| live["spec"] = json!({"size": "1Gi"}),
                false,
            ),
        ];
        for (rule, edit, holds) in cases {
            let mut edited = live.clone();
            edit(&mut edited);
            assert_eq!(
                receipt(&edited, &desired) == receipt(&live, &desired),
                holds,
                "{rule}"
            );
        }
        let changed = json!({"spec": {"size": "2Gi", "items": [{"a": 1}]}});
        assert_ne!(receipt(&live, &changed), receipt(&live, &desired));
    }

    #[test]
    fn only_a_child_of_ours_that_is_as_we_applied_it_is_kept() {
        let desired = json!({"spec": {"size": 1}});
        let mut child = Child::of(&ObjectMeta::default(), &desired);
        let receipt = child.receipt(&desired);
        let cases = [
            (Provenance::Ours, false, &*receipt, ChildAction::Keep),
            (Provenance::Ours, false, "older", ChildAction::Update),
            (Provenance::Ours, true, &receipt, ChildAction::AwaitDeletion),
            (
                Provenance::Inherited,
                false,
                &receipt,
                ChildAction::TakeOver,
            ),
            (Provenance::Foreign, true, &receipt, ChildAction::LeaveAlone),
        ];
        for (provenance, deleting, receipt, expected) in cases {
            child.deleting = deleting;
            assert_eq!(child.action(provenance, &desired, Some(receipt)), expected);
        }
    }

    #[test]
    fn only_the_named_owner_is_removed() {
        let owner = |uid: &str| OwnerReference {
            uid: uid.into(),
            ..OwnerReference::default()
        };
        let meta = ObjectMeta {
            owner_references: Some(vec![owner("ours"), owner("theirs")]),
            ..ObjectMeta::default()
        };
        let child = Child::of(&meta, &json!({}));
        let patch = json!({"metadata": {"ownerReferences": [owner("theirs")]}});
        assert_eq!(child.without_owner("ours"), Some(patch));
        assert_eq!(child.without_owner("absent"), None);
    }

    #[test]
    fn a_marked_child_leads_back_to_its_owner() {
        let key = Key::new("ns", "files");
        let child_owner = ChildOwner::of::<WorkerPool>(&key);
        assert_eq!(child_owner.key::<WorkerPool>(), Some(key));
        assert_eq!(child_owner.key::<WorkerDeployment>(), None);

        let owner = OwnerReference {
            uid: "u1".into(),
            controller: Some(true),
            ..OwnerReference::default()
        };
        let meta = child_owner.mark(ObjectMeta::default(), "child", owner);
        assert_eq!(meta.namespace.as_deref(), Some("ns"));
        let (filed, child) = Child::of(&meta, &json!({})).by_owner().unwrap();
        assert_eq!(filed, "WorkerPool/files");
        assert_eq!(child.controller.as_deref(), Some("u1"));
    }
}

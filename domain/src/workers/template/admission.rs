//! What the webhook adds to the rules: a template must not widen its author's rights.

use k8s_openapi::api::authentication::v1::UserInfo;
use serde_json::Value;

use super::spec::WorkerResourceTemplateSpec;
use crate::workers::child::ApiKind;

/// The operator uses these verbs on copies, on behalf of the template's author.
const WRITES: [&str; 3] = ["create", "patch", "delete"];

/// A write to a template, as the API server asks the webhook about it.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub namespace: String,
    pub user_info: UserInfo,
    /// This is `None` for a deletion.
    pub spec: Option<Value>,
    /// This is `None` for a create, and for an edit of a spec that is past the limits. For a
    /// deletion it may hold no more than the type of the copies.
    pub old_spec: Option<Value>,
}

impl Request {
    /// Returns `None` for a deletion and for a write that keeps the spec, as all of the operator's
    /// writes do.
    pub fn new_spec(&self) -> Result<Option<WorkerResourceTemplateSpec>, String> {
        match &self.spec {
            Some(spec) if self.spec != self.old_spec => serde_path_to_error::deserialize(spec)
                .map(Some)
                .map_err(|error| format!("The spec cannot be read: {error}.")),
            _ => Ok(None),
        }
    }

    /// Returns the spec of a template that is being deleted. Only the type of its copies is sure to be there.
    pub fn deleted_spec(&self) -> Option<WorkerResourceTemplateSpec> {
        if self.spec.is_some() {
            return None;
        }
        serde_json::from_value(self.old_spec.clone()?).ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Party {
    Author,
    Operator,
}

/// One question for a SubjectAccessReview.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Right<'a> {
    pub party: Party,
    pub verb: &'static str,
    pub kind: &'a ApiKind,
    /// This is `None` if the right is needed in all namespaces.
    pub namespace: Option<&'a str>,
}

/// An operator that serves every namespace also watches copies in all at once.
pub fn rights<'a>(kind: &'a ApiKind, namespace: &'a str, cluster_wide: bool) -> Vec<Right<'a>> {
    let right = |party, verb| Right {
        party,
        verb,
        kind,
        namespace: Some(namespace),
    };
    let watching = ["list", "watch"].map(|verb| Right {
        namespace: (!cluster_wide).then_some(namespace),
        ..right(Party::Operator, verb)
    });
    let writing = [Party::Author, Party::Operator]
        .into_iter()
        .flat_map(|party| WRITES.map(|verb| right(party, verb)));
    writing
        .chain([right(Party::Operator, "get")])
        .chain(watching)
        .collect()
}

/// Returns the right that deleting a template needs, since its copies go with it.
pub fn right_to_delete<'a>(kind: &'a ApiKind, namespace: &'a str) -> Right<'a> {
    Right {
        party: Party::Author,
        verb: "delete",
        kind,
        namespace: Some(namespace),
    }
}

pub fn deletion_refusal(kind: &ApiKind, request: &Request) -> String {
    format!(
        "User {:?} may not delete {kind} in namespace {:?}. Deleting a template deletes its copies, \
         so ask for that right.",
        request.user_info.username.as_deref().unwrap_or_default(),
        request.namespace
    )
}

/// Returns a message that says who lacks which right, or `None` if no right is lacking.
pub fn refusal(lacking: &[Right], author: &UserInfo, operator: &UserInfo) -> Option<String> {
    let mut sentences = Vec::new();
    for of_party in lacking.chunk_by(|a, b| a.party == b.party) {
        let places = of_party
            .chunk_by(|a, b| a.namespace == b.namespace)
            .filter_map(|rights| {
                let verbs: Vec<&str> = rights.iter().map(|right| right.verb).collect();
                let Right {
                    kind, namespace, ..
                } = rights.first()?;
                let place = namespace.map_or("all namespaces".into(), |name| {
                    format!("namespace {name:?}")
                });
                Some(format!("{} {kind} in {place}", verbs.join(", ")))
            });
        let what = places.collect::<Vec<_>>().join(", nor ");
        let name = |user: &UserInfo| user.username.clone().unwrap_or_default();
        sentences.push(match of_party.first()?.party {
            Party::Author => format!(
                "User {:?} may not {what}. A template does that in its author's name, so ask for those rights.",
                name(author)
            ),
            Party::Operator => format!(
                "The operator, {:?}, may not {what}. An administrator can add the resource to the chart's \
                 workerResourceTemplate.allowedResources.",
                name(operator)
            ),
        });
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

//! Archival of a namespace's histories and visibility records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Namespace;
use crate::lifecycle::Changes;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Resource;

/// A namespace that fails for one of these reasons exists, and serves.
const ARCHIVAL_FAILURES: [Reason; 3] = [
    Reason::ArchivalUnavailable,
    Reason::ArchivalURIImmutable,
    Reason::ArchivalURIRefused,
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ArchivalSpec {
    /// Archival of workflow histories. Unmanaged when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<Archival>,
    /// Archival of visibility records. Unmanaged when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Archival>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Archival {
    /// Whether to archive.
    pub enabled: bool,
    /// Where to. The Service's default when omitted. Temporal never changes one that it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub uri: Option<String>,
}

impl Archival {
    /// Whether declaring this would change `live`.
    pub fn differs_from(&self, live: &Self) -> bool {
        self.enabled != live.enabled || (self.uri.is_some() && self.uri != live.uri)
    }

    /// Returns the sentence that says that the Service refuses this block's URI. `kind` is the
    /// block's name in the spec.
    pub fn refusal(&self, kind: &str) -> String {
        match &self.uri {
            Some(uri) => format!("The Service refuses archival.{kind}.uri {uri:?}."),
            None => format!("The Service refuses its own default URI for archival.{kind}."),
        }
    }
}

impl Resource<Namespace> {
    /// The resources in the namespace need none of its archival.
    pub(super) fn fails_only_in_archival(&self) -> bool {
        let has_reason = |reason| self.status.conditions.has_ready_reason(reason);
        ARCHIVAL_FAILURES.into_iter().any(has_reason)
    }
}

pub(super) fn compare(
    kind: &str,
    wanted: Option<&Archival>,
    live: &Archival,
    changes: &mut Changes,
) -> Result<(), Problem> {
    let Some(wanted) = wanted else { return Ok(()) };
    if let (Some(held), Some(uri)) = (&live.uri, &wanted.uri)
        && held != uri
    {
        let message = format!(
            "Temporal holds the {kind} archival URI {held:?} and cannot change it to {uri:?}. \
             Declare the one that it holds, or remove archival.{kind}.uri."
        );
        return Err(Problem::persistent(Reason::ArchivalURIImmutable, message));
    }
    changes.compare(
        &format!("archival.{kind}.enabled"),
        live.enabled,
        Some(wanted.enabled),
    );
    let held = live.uri.as_deref().unwrap_or_default();
    changes.compare(&format!("archival.{kind}.uri"), held, wanted.uri.as_deref());
    Ok(())
}

pub(super) fn is_all(changes: &Changes) -> bool {
    let mut fields = changes.0.iter().map(|change| &change.field);
    fields.all(|field| field.starts_with("archival."))
}

/// A Service with no archival answers success and drops the setting.
pub(super) fn explain_unapplied(changes: &Changes) -> Option<Problem> {
    is_all(changes).then(|| {
        let message = format!(
            "The Service did not take {}, so it has no such archival. Configure archival on the \
             Service, or remove the block from the spec. The rest of the spec is applied.",
            changes.fields()
        );
        Problem::persistent(Reason::ArchivalUnavailable, message)
    })
}

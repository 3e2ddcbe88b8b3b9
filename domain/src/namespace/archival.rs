//! Archival of a namespace's histories and visibility records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lifecycle::Changes;
use crate::problem::Problem;
use crate::reason::Reason;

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

/// A Service with no archival answers success and drops the setting.
pub(super) fn explain_unapplied(changes: &Changes) -> Option<Problem> {
    changes.0.iter().all(|change| change.field.starts_with("archival.")).then(|| {
        let message = format!(
            "The Service did not take {}, so it has no such archival. Configure archival on the \
             Service, or remove the block from the spec. The rest of the spec is applied.",
            changes.fields()
        );
        Problem::persistent(Reason::ArchivalUnavailable, message)
    })
}

//! The annotations with which `export` says what a manifest cannot declare. They matter when the
//! schedule is missing and no status knows of it, as after a cluster is rebuilt from Git.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::LiveSchedule;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Meta;
use crate::schedule::record::RestoreRecord;

/// How many runs the schedule's limit still allowed when it was exported.
pub(super) const REMAINING_ACTIONS: &str = "temporal.simonemms.com/exported-remaining-actions";

/// The workflow's fields that the manifest omits because they cannot be read.
pub(crate) const UNREADABLE_FIELDS: &str = "temporal.simonemms.com/exported-without";

impl LiveSchedule {
    pub(crate) fn export_annotations(&self) -> BTreeMap<&'static str, String> {
        let mut annotations = BTreeMap::new();
        if let Some(count) = self.extras.remaining_actions {
            annotations.insert(REMAINING_ACTIONS, count.to_string());
        }
        let unreadable = self.workflow.unreadable_fields();
        if !unreadable.is_empty() {
            annotations.insert(UNREADABLE_FIELDS, unreadable.join(", "));
        }
        annotations
    }
}

/// Returns `None` if the resource has neither annotation.
pub(super) fn read(meta: &Meta, now: Timestamp) -> Result<Option<RestoreRecord>, Problem> {
    let count = meta.annotations.get(REMAINING_ACTIONS);
    let count = count
        .map(|text| text.trim().parse())
        .transpose()
        .map_err(|_| {
            let message = format!(
                "The annotation {REMAINING_ACTIONS} must be a whole number of runs. Correct it, or \
             remove it to make the schedule with no limit."
            );
            Problem::until_changed(Reason::InvalidSchedule, message)
        })?;
    let record = RestoreRecord {
        remaining_actions: count,
        // Any of those runs may have happened since the export.
        counted_until: count.and(Some(now)),
        unsaved: Vec::from_iter(meta.annotations.get(UNREADABLE_FIELDS).cloned()),
        ..RestoreRecord::default()
    };
    Ok((record != RestoreRecord::default()).then_some(record))
}

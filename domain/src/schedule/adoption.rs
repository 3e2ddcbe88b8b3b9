//! A first adoption takes nothing from a schedule that the manifest does not ask it to take.

use serde_json::json;

use super::workflow::path;
use super::{DesiredSchedule, LiveSchedule, Timing};
use crate::lifecycle::{Change, Placement};
use crate::names::shell_word;
use crate::problem::Problem;
use crate::reason::Reason;

/// The lists and maps whose entries are compared one by one.
const COLLECTIONS: [&str; 5] = [
    "action.workflow.input",
    "action.workflow.memo",
    "action.workflow.searchAttributes",
    "memo",
    "searchAttributes",
];

pub(super) fn check(desired: &DesiredSchedule, live: &LiveSchedule) -> Result<(), Problem> {
    let changes = desired.over(live).differences(live).0;
    let omitted = changes
        .into_iter()
        .filter(|change| is_omitted(change, desired));
    let mut fields =
        Vec::from_iter(omitted_times(&desired.timing, &live.timing).map(str::to_owned));
    fields.extend(omitted.map(|change| change.field));
    fields.extend(omitted_retry_fields(desired, live));
    if fields.is_empty() {
        return Ok(());
    }
    // The remedy comes first, as a long list of fields is cut short.
    let message = format!(
        "The schedule {} exists, and is left as it is: adopting it would clear or reset what the \
         manifest omits. Copy those fields from the output of `{}`. Once it is adopted, removing \
         a field removes it in Temporal. The fields are {}.",
        desired.id,
        desired.export_command,
        fields.join(", "),
    );
    Err(Problem::persistent(Reason::AdoptionRefused, message))
}

fn is_omitted(change: &Change, desired: &DesiredSchedule) -> bool {
    let (field, declared) = (change.field.as_str(), &desired.declared);
    if let Some(collection) = COLLECTIONS.iter().find(|name| field.starts_with(**name)) {
        return change.to.is_empty() && !declared.clears(collection);
    }
    match field {
        // A cron string can name the zone too.
        "schedule.timeZone" => desired.timing.zone.is_empty(),
        _ => !declared.names(field),
    }
}

/// A declared retry policy replaces the whole of the live one, and so resets the fields that it omits.
fn omitted_retry_fields(desired: &DesiredSchedule, live: &LiveSchedule) -> Vec<String> {
    let (Some(Some(wanted)), Some(held)) = (&desired.retry_policy, &live.retry_policy) else {
        return Vec::new();
    };
    let (wanted, held) = (json!(wanted.to_spec()), json!(held.to_spec()));
    let mut fields = Vec::new();
    for (name, value) in held.as_object().into_iter().flatten() {
        let field = path(&format!("retryPolicy.{name}"));
        if wanted.get(name) != Some(value) && !desired.declared.names(&field) {
            fields.push(field);
        }
    }
    fields
}

/// Calendars that replace intervals are an edit. Where the schedule has both, and the manifest
/// speaks of only one sort, it omits the other.
fn omitted_times(wanted: &Timing, live: &Timing) -> Option<&'static str> {
    if live.calendars.is_empty() || live.intervals.is_empty() {
        None
    } else if wanted.intervals.is_empty() {
        Some("schedule.intervals")
    } else if wanted.calendars.is_empty() {
        Some("schedule.cron")
    } else {
        None
    }
}

pub(super) fn export_command(placement: &Placement) -> String {
    let cloud = if placement.service.cloud.is_some() {
        " --cloud"
    } else {
        ""
    };
    format!(
        "temporal-resource-operator export{cloud} --address={} --namespace={}",
        shell_word(&placement.service.id.address),
        shell_word(placement.temporal_namespace.as_deref().unwrap_or_default()),
    )
}

//! What a manifest shows to be wrong, though the operator would learn it only from a server.

use std::any::Any;

use crate::lifecycle::{Managed, Placement};
use crate::namespace::Namespace;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Kind;
use crate::schedule::{Schedule, ScheduleSpec};

const NEVER_FIRES: &str =
    "This schedule can never fire, as no date matches it. Check its days and months.";

/// Returns a warning, or else what refuses the spec.
pub fn review<K: Managed>(spec: &K::Spec) -> Result<Option<&'static str>, Problem> {
    K::validate(spec)?;
    let spec: &dyn Any = spec;
    if let Some(namespace) = spec.downcast_ref::<<Namespace as Kind>::Spec>()
        && let Some(archival) = &namespace.archival
    {
        for (kind, block) in [
            ("history", &archival.history),
            ("visibility", &archival.visibility),
        ] {
            let uri = block.as_ref().and_then(|block| block.uri.as_deref());
            if uri.is_some_and(|uri| !is_uri(uri)) {
                let message = format!(
                    "archival.{kind}.uri is not a URI. Write one such as s3://bucket/path or file:///path."
                );
                return Err(Problem::until_changed(Reason::ArchivalURIRefused, message));
            }
        }
    }
    let Some(schedule) = spec.downcast_ref::<ScheduleSpec>() else {
        return Ok(None);
    };
    let timing = Schedule::desire(schedule, &Placement::default())?.timing;
    Ok(timing.names_no_real_day().then_some(NEVER_FIRES))
}

fn is_uri(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, rest)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
            && !rest.is_empty()
            && !rest.contains(char::is_control)
    })
}

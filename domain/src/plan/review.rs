//! What a manifest shows to be wrong, though the operator would learn it only from a server.

use std::any::Any;

use crate::lifecycle::{self, Managed, Placement};
use crate::namespace::Namespace;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Kind;
use crate::schedule::{Schedule, ScheduleSpec};
use crate::workers::pool::spec::{NAME_RULE, WorkerPoolSpec};
use crate::workers::template::rules::is_api_version;
use crate::workers::template::spec::WorkerResourceTemplateSpec;

const NEVER_FIRES: &str =
    "This schedule can never fire, as no date matches it. Check its days and months.";

/// Returns a warning, or else what refuses the spec.
pub fn review<K: Managed>(spec: &K::Spec) -> Result<Option<&'static str>, Problem> {
    lifecycle::validate::<K>(spec)?;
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

/// Checks the rules of a pool or a template that hold whatever flags the operator has.
pub fn review_companion<K: Kind>(name: &str, spec: &K::Spec) -> Result<(), Problem> {
    let spec: &dyn Any = spec;
    let template = spec.downcast_ref::<WorkerResourceTemplateSpec>();
    let fits_a_pool = name.len() <= 52
        && !name.contains('.')
        && name.starts_with(|c: char| c.is_ascii_lowercase());
    let cause = if spec.is::<WorkerPoolSpec>() && !fits_a_pool {
        NAME_RULE
    } else if template.is_some_and(|it| {
        it.worker_deployment_ref.is_some() == it.temporal_worker_deployment_ref.is_some()
    }) {
        "give exactly one of workerDeploymentRef and temporalWorkerDeploymentRef"
    } else if template.is_some_and(|it| it.kind().is_empty() || !is_api_version(it.api_version())) {
        "give template.kind, and a template.apiVersion such as autoscaling/v2"
    } else {
        return Ok(());
    };
    let message = format!("The spec is not valid: {cause}.");
    Err(Problem::until_changed(Reason::InvalidSpec, message))
}

//! What a manifest shows to be wrong, though the operator would learn it only from a server.

use std::any::Any;

use crate::connection::reference::ConnectionRef;
use crate::connection::worker::{ONE_CREDENTIAL, WorkerConnectionSpec};
use crate::lifecycle::{self, Managed, Placement};
use crate::namespace::Namespace;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Kind;
use crate::schedule::{Schedule, ScheduleSpec};
use crate::workers::pool::spec::{NAME_RULE, WorkerPoolSpec};
use crate::workers::template::rules::check_under_any_policy;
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

/// Checks the rules of a pool, a template or a workers' connection that hold whatever flags the
/// operator has.
pub fn review_companion<K: Kind>(name: &str, spec: &K::Spec) -> Result<(), Problem> {
    let spec: &dyn Any = spec;
    if let Some(template) = spec.downcast_ref::<WorkerResourceTemplateSpec>() {
        return check_under_any_policy(template);
    }
    let pool = spec.downcast_ref::<WorkerPoolSpec>();
    let fits_a_pool = name.len() <= 52
        && !name.contains('.')
        && name.starts_with(|c: char| c.is_ascii_lowercase());
    let has_two_credentials = spec
        .downcast_ref::<WorkerConnectionSpec>()
        .is_some_and(|it| it.mutual_tls_secret_ref.is_some() && it.api_key_secret_ref.is_some());
    let reference = pool.map(|it| &it.worker_options.connection_ref);
    let cause = if pool.is_some() && !fits_a_pool {
        NAME_RULE
    } else if let Some(flaw) = reference.and_then(flaw_of_reference) {
        flaw
    } else if has_two_credentials {
        ONE_CREDENTIAL
    } else {
        return Ok(());
    };
    let message = format!("The spec is not valid: {cause}.");
    Err(Problem::until_changed(Reason::InvalidSpec, message))
}

/// Says what else goes when a pool, a template or a workers' connection is deleted.
pub fn goes_with_companion<K: Kind>(spec: &K::Spec) -> Option<&'static str> {
    let spec: &dyn Any = spec;
    let pool = spec.downcast_ref::<WorkerPoolSpec>()?;
    Some(if pool.deletes_disks_with_pool() {
        "Its pods stop, and its disks are deleted with all that they hold."
    } else {
        "Its pods stop, and any disks stay."
    })
}

/// Says why the API server would refuse the `connectionRef` of a worker or a pool.
pub(super) fn flaw_of_reference(reference: &ConnectionRef) -> Option<&'static str> {
    let typed = reference.object_ref.as_ref();
    let namespace = typed.and_then(|it| it.namespace.as_deref());
    if reference.name.is_empty() == typed.is_none() {
        Some("give connectionRef exactly one of name and objectRef")
    } else if namespace.is_some_and(|name| !name.is_empty()) {
        Some("objectRef takes no namespace; to share a connection, use a ClusterConnection")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::connection::worker::TemporalConnection;
    use crate::workers::pool::WorkerPool;
    use crate::workers::template::WorkerResourceTemplate;

    #[test]
    fn a_template_is_refused_only_for_what_no_flag_allows() {
        let selecting = |labels| json!({"metrics": [{"external": {"metric": {"selector": {"matchLabels": labels}}}}]});
        let hpa = "HorizontalPodAutoscaler";
        let cases = [
            (hpa, json!({"scaleTargetRef": {}}), true),
            (hpa, json!({"scaleTargetRef": {"name": "orders"}}), false),
            (hpa, json!({"minReplicas": 0}), false),
            (hpa, selecting(json!({"namespace": "a"})), true),
            (hpa, selecting(json!({"temporal_namespace": "a"})), true),
            ("ScaledObject", json!({}), true),
            ("", json!({}), false),
        ];
        for (kind, inner, passes) in cases {
            let template = json!({"apiVersion": "autoscaling/v2", "kind": kind, "spec": inner});
            let spec = json!({"workerDeploymentRef": {"name": "w"}, "template": template});
            let spec: WorkerResourceTemplateSpec = from_value(spec).unwrap();
            let reviewed = review_companion::<WorkerResourceTemplate>("t", &spec);
            assert_eq!(reviewed.is_ok(), passes, "{template}");
        }
    }

    #[test]
    fn a_pool_names_its_connection_in_one_way_and_in_its_own_namespace() {
        let typed = json!({"kind": "Connection", "name": "c"});
        let elsewhere = json!({"kind": "Connection", "name": "c", "namespace": "other"});
        let cases = [
            (json!({"name": "c"}), true),
            (json!({"objectRef": typed}), true),
            (json!({}), false),
            (json!({"name": "c", "objectRef": typed}), false),
            (json!({"objectRef": elsewhere}), false),
        ];
        for (reference, passes) in cases {
            let options = json!({"connectionRef": reference, "temporalNamespace": "n"});
            let spec = json!({"workerOptions": options, "template": {}});
            let spec: WorkerPoolSpec = from_value(spec).unwrap();
            let reviewed = review_companion::<WorkerPool>("p", &spec);
            assert_eq!(reviewed.is_ok(), passes, "{reference}");
        }
    }

    #[test]
    fn a_removed_pool_says_what_becomes_of_its_disks() {
        for (fate, expected) in [("Delete", "disks are deleted"), ("Retain", "disks stay")] {
            let spec = json!({
                "workerOptions": {"connectionRef": {"name": "c"}, "temporalNamespace": "n"},
                "template": {},
                "persistentVolumeClaimRetentionPolicy": {"whenDeleted": fate},
            });
            let note = goes_with_companion::<WorkerPool>(&from_value(spec).unwrap());
            assert!(note.unwrap().contains(expected), "{fate}");
        }
    }

    #[test]
    fn a_connection_of_workers_has_at_most_one_credential() {
        let spec = json!({
            "hostPort": "a:1",
            "mutualTLSSecretRef": {"name": "s"},
            "apiKeySecretRef": {"name": "s", "key": "k"},
        });
        let mut spec: WorkerConnectionSpec = from_value(spec).unwrap();
        assert!(review_companion::<TemporalConnection>("c", &spec).is_err());
        spec.api_key_secret_ref = None;
        assert!(review_companion::<TemporalConnection>("c", &spec).is_ok());
    }
}

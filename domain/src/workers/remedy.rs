//! What the user can do when the deletion of a worker cannot finish its work.

use std::collections::BTreeSet;

use super::{SKIP_DRAIN, WorkerKind, naming};
use crate::names::shell_word;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Resource;

/// This follows the message of any failure that holds up a deletion.
pub const WAY_OUT: &str = "To stop the workers without Temporal, annotate this resource with \
    temporal.io/skip-drain=true, or to leave them running, with temporal.io/leave-running=true \
    (under Flux, with --field-manager=temporal-resource-operator).";

/// Why a deleted worker's builds have no pods.
pub enum Loss<'a> {
    NamespaceDeleted,
    /// Kubernetes gave this reason for refusing the backups or the Deployments.
    Refused(&'a str),
    NoBackup,
}

/// Returns the Worker Deployment's name in Temporal.
fn temporal_name<K: WorkerKind>(worker: &Resource<K>) -> String {
    let key = &worker.meta.key;
    naming::temporal_name(&key.namespace, &key.name)
}

/// A spec that cannot be read names no namespace, so the reader's own settings must.
fn namespace_flag<K: WorkerKind>(worker: &Resource<K>) -> String {
    let options = worker.spec.as_ref().map(|spec| &spec.worker_options);
    options.map_or(String::new(), |options| {
        format!(" --namespace {}", shell_word(&options.temporal_namespace))
    })
}

/// Returns the visibility query for the workflows that are pinned to these builds. Its texts are in
/// double quotes, so that a shell's single quotes can hold it as it is.
fn pinned_to(name: &str, builds: &[String]) -> String {
    let version = |build: &String| {
        let version = format!("{name}:{build}");
        format!("\"{}\"", version.replace('\\', r"\\").replace('"', "\\\""))
    };
    format!(
        "TemporalWorkerDeploymentVersion IN ({}) AND TemporalWorkflowVersioningBehavior = \"Pinned\"",
        Vec::from_iter(builds.iter().map(version)).join(", ")
    )
}

/// Returns the problem of a deletion that waits for builds whose pods cannot come back.
pub fn stranded<K: WorkerKind>(worker: &Resource<K>, builds: &[String], loss: Loss) -> Problem {
    let cause = match loss {
        Loss::NamespaceDeleted => "the Kubernetes namespace is being deleted".into(),
        Loss::Refused(why) => format!("Kubernetes refuses to restore them ({why})"),
        Loss::NoBackup => "the Deployment went before this resource did".into(),
    };
    let name = temporal_name(worker);
    let message = format!(
        "Workflows may be pinned to {}, whose pods cannot come back: {cause}. The deletion ends \
         once none is open. Run that build elsewhere with TEMPORAL_DEPLOYMENT_NAME={name} and its \
         build ID in TEMPORAL_WORKER_BUILD_ID, or end those workflows with `temporal workflow \
         terminate{} --query {}`. To leave them open with no worker, annotate this resource with \
         {SKIP_DRAIN}=true.",
        builds.join(", "),
        namespace_flag(worker),
        shell_word(&pinned_to(&name, builds)),
    );
    Problem::persistent(Reason::WorkStranded, message)
}

/// Returns the message of a deletion under `skip-drain` that could not clean up Temporal.
pub fn left_in_place<K: WorkerKind>(worker: &Resource<K>, cause: &Problem) -> String {
    let (name, namespace) = (shell_word(&temporal_name(worker)), namespace_flag(worker));
    let cli = |verb: &str| {
        format!("temporal worker deployment {verb} --deployment-name {name}{namespace}")
    };
    let versions = worker.status.versions();
    let builds = BTreeSet::from_iter(versions.map(|version| shell_word(&version.build_id)));
    format!(
        "Temporal keeps what is left of the Worker Deployment. To remove it once Temporal has \
         forgotten its pollers, run `{} --yes`, `{} --delete --yes`, `{} --unversioned --yes`, \
         `for build in {}; do {} --build-id \"$build\" --skip-drainage; done` and \
         `temporal worker deployment delete --name {name}{namespace}`. {}",
        cli("manager-identity unset"),
        cli("set-ramping-version"),
        cli("set-current-version"),
        Vec::from_iter(builds).join(" "),
        cli("delete-version"),
        cause.message
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_id_stays_text_in_the_query() {
        let query = pinned_to("team/orders", &["v1".into(), r#"x") OR ("\"#.into()]);
        let versions = r#"IN ("team/orders:v1", "team/orders:x\") OR (\"\\") AND"#;
        assert!(query.contains(versions), "{query}");
    }
}

//! What the user can do when the deletion of a worker cannot finish its work.

use super::SKIP_DRAIN;
use crate::problem::Problem;
use crate::reason::Reason;

/// This follows the message of any failure that holds up a deletion.
pub const WAY_OUT: &str = "To stop the workers without Temporal, annotate this resource with temporal.io/skip-drain=true.";

/// Why a deleted worker's builds have no pods.
pub enum Loss<'a> {
    NamespaceDeleted,
    /// Kubernetes gave this reason for refusing the backups or the Deployments.
    Refused(&'a str),
    NoBackup,
}

/// Returns the problem of a deletion that waits for builds whose pods cannot come back. `name` is
/// the Worker Deployment's name in Temporal.
pub fn stranded(name: &str, builds: &[String], loss: Loss) -> Problem {
    let cause = match loss {
        Loss::NamespaceDeleted => "the Kubernetes namespace is being deleted".into(),
        Loss::Refused(why) => format!("Kubernetes refuses to restore them ({why})"),
        Loss::NoBackup => "the Deployment went before this resource did".into(),
    };
    let message = format!(
        "Workflows may be pinned to {}, whose pods cannot come back: {cause}. The deletion ends \
         once none is open. Run that build elsewhere with TEMPORAL_DEPLOYMENT_NAME={name} and its \
         build ID in TEMPORAL_WORKER_BUILD_ID, or end those workflows with `temporal workflow \
         terminate`. To leave them open with no worker, annotate this resource with \
         {SKIP_DRAIN}=true.",
        builds.join(", ")
    );
    Problem::persistent(Reason::WorkStranded, message)
}

/// Returns the message of a deletion under `skip-drain` that could not clean up Temporal.
pub fn left_in_place(name: &str, cause: &Problem) -> String {
    let cli = "temporal worker deployment";
    format!(
        "Temporal keeps what is left of the Worker Deployment. To remove it, run these in its \
         Temporal namespace: `{cli} manager-identity unset --deployment-name {name} --yes`, \
         `{cli} set-current-version --deployment-name {name} --unversioned --yes`, \
         `{cli} delete-version --deployment-name {name} --build-id BUILD --skip-drainage` for \
         each build, and `{cli} delete --name {name}`. {}",
        cause.message
    )
}

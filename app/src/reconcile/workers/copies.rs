//! Makes each build's copies of its ConfigMaps, and deletes them once the build has gone.

use std::collections::BTreeSet;

use domain::problem::Problem;
use domain::reason::Reason;
use domain::resource::Key;
use domain::workers::configuration::{BuildCopy, Configuration, CopyMarks};
use domain::workers::plan::{Goal, Observed};
use domain::workers::status::WorkerDeploymentStatus;
use ports::kubernetes::KubernetesError;

use super::failure::Failure;
use super::worker::{StoredWorker, Worker};
use crate::reconcile::Context;
use crate::reconcile::runtime::StatusWriter;

/// Makes the copy, unless it is there. The error says why no pod may be pointed at its name.
pub(super) async fn provide(
    context: &Context,
    worker: &Key,
    copy: &BuildCopy,
) -> Result<(), Failure> {
    let (name, source) = (copy.name(), &copy.source);
    let why = match context.config_maps.read(&worker.sibling(&name)).await? {
        None => match context.config_maps.create(&copy.object(worker)).await {
            Ok(()) => return Ok(()),
            Err(KubernetesError::Conflict) => return Err(Failure::Overtaken),
            Err(error) => error.to_string(),
        },
        Some(found) if found.metadata.deletion_timestamp.is_some() => {
            "an earlier copy is still terminating.".to_owned()
        }
        Some(found) => match BuildCopy::proven(found) {
            Some(_) => return Ok(()),
            None => "another ConfigMap has that name. Delete it.".to_owned(),
        },
    };
    Err(Failure::Other(format!(
        "ConfigMap {source} cannot be copied to {name}: {why}"
    )))
}

/// Returns what is left of a build's configuration in its copies.
pub(super) async fn configuration_of<K: StoredWorker>(
    worker: &Worker<'_, K>,
    build_id: &str,
) -> Result<Configuration, KubernetesError> {
    let mut configuration = Configuration::default();
    for marks in worker.context.config_maps.marked(worker.key()) {
        if marks.build_id == build_id
            && let Some(copy) = read_proven(worker, &marks).await?
        {
            configuration.0.insert(copy.source, copy.content);
        }
    }
    Ok(configuration)
}

#[derive(Default)]
pub(super) struct Copies {
    /// The UIDs of ConfigMaps that have our labels and are not ours to delete, or are deleted already.
    passed_over: BTreeSet<String>,
}

impl Copies {
    /// Makes the target's lost copies again, and deletes those of builds that neither Kubernetes nor
    /// Temporal knows. A settled worker costs no request, and a failure stops no rollout.
    pub(super) async fn keep<K: StoredWorker>(
        &mut self,
        worker: &Worker<'_, K>,
        writer: &StatusWriter<K>,
        seen: &Observed<'_>,
    ) -> Option<Problem> {
        let Goal::Run(desired, target) = seen.goal else {
            return None;
        };
        let (context, key) = (worker.context, worker.key());
        let marked = context.config_maps.marked(key);
        let mut problem = None;
        for copy in desired.configuration.copies(&key.name, target) {
            let name = copy.name();
            let is_lost = seen.build(target).is_some() && marked.iter().all(|it| it.name != name);
            if is_lost && let Err(Failure::Other(why)) = provide(context, key, &copy).await {
                problem = Some(Problem::transient(Reason::PlanExecutionFailed, why));
            }
        }
        self.passed_over
            .retain(|uid| marked.iter().any(|marks| marks.uid == *uid));
        if marked.is_empty() {
            return problem;
        }

        let mut needed = builds_in(seen.previous);
        needed.insert(target.to_owned());
        needed.extend((seen.temporal().versions.iter()).map(|it| it.build_id.clone()));
        let versions = context.deployments.versions(key);
        needed.extend(versions.into_iter().map(|version| version.build_id));
        if let Err(error) = self.delete_others(worker, writer, needed).await
            && let Some(why) = error.rejection()
        {
            let message = format!("Cannot delete an old build's copy of a ConfigMap: {why}");
            problem.get_or_insert(Problem::transient(Reason::PlanExecutionFailed, message));
        }
        problem
    }

    async fn delete_others<K: StoredWorker>(
        &mut self,
        worker: &Worker<'_, K>,
        writer: &StatusWriter<K>,
        mut needed: BTreeSet<String>,
    ) -> Result<(), KubernetesError> {
        if let Some(twin) = worker.twin() {
            needed.extend(builds_in(&twin.status));
        }
        let config_maps = &worker.context.config_maps;
        for marks in config_maps.marked(worker.key()) {
            if needed.contains(&marks.build_id) || self.passed_over.contains(&marks.uid) {
                continue;
            }
            if read_proven(worker, &marks).await?.is_some() {
                writer.check_current().await?;
                let key = worker.key().sibling(&marks.name);
                config_maps.delete(&key, &marks.uid).await?;
            }
            self.passed_over.insert(marks.uid);
        }
        Ok(())
    }
}

/// Deletes the copies of a worker that is about to go, except those of Deployments that outlive it.
pub(super) async fn discard<K: StoredWorker>(
    worker: &Worker<'_, K>,
    writer: &StatusWriter<K>,
) -> Result<(), KubernetesError> {
    let mut staying = worker.context.deployments.versions(worker.key());
    staying.retain(|version| !version.deleting && !version.is_owned_by(&worker.resource.meta));
    let needed = BTreeSet::from_iter(staying.into_iter().map(|version| version.build_id));
    let mut copies = Copies::default();
    match copies.delete_others(worker, writer, needed).await {
        // An operator that has lost this right must still be able to delete a worker.
        Err(KubernetesError::Refused(why)) => {
            tracing::warn!(why, "its copies of ConfigMaps stay behind");
            Ok(())
        }
        other => other,
    }
}

fn builds_in(status: &WorkerDeploymentStatus) -> BTreeSet<String> {
    let reports = (status.target_version.iter())
        .chain(&status.current_version)
        .chain(&status.deprecated_versions);
    reports.map(|report| report.build_id.clone()).collect()
}

/// Reads the ConfigMap from the API server, and returns it if it is the copy that its marks claim.
async fn read_proven<K: StoredWorker>(
    worker: &Worker<'_, K>,
    marks: &CopyMarks,
) -> Result<Option<BuildCopy>, KubernetesError> {
    let key = worker.key().sibling(&marks.name);
    let found = worker.context.config_maps.read(&key).await?;
    let same = found.filter(|found| CopyMarks::of(&found.metadata).as_ref() == Some(marks));
    Ok(same.and_then(BuildCopy::proven))
}

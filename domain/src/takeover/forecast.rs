//! What the operator's first pass would do to a worker. It follows the steps of that pass, with
//! the pass's own rules.

use std::fmt::{self, Display};

use crate::problem::Problem;
use crate::resource::{Kind, Resource};
use crate::workers::adoption::{Teardown, awaits_migration, is_due};
use crate::workers::deployment::Workload;
use crate::workers::desired::DesiredWorker;
use crate::workers::inheritance::{Links, candidates};
use crate::workers::proof::Labelled;
use crate::workers::stored::StoredDeployment;
use crate::workers::template::WorkerResourceTemplate;
use crate::workers::template::rules::check_under_any_policy;
use crate::workers::trial::Difference;
use crate::workers::{FINALIZER, MIGRATION_FINALIZER, WorkerKind, conflict};

/// Each variant holds what the user is told besides.
#[derive(Clone, Debug, PartialEq)]
pub enum Forecast {
    Keep(String),
    NewBuild(String),
    /// The pods of a custom build would be replaced in place.
    Restart(String),
    TearDown,
    /// The operator would leave the pods alone, and report a problem.
    Stall(String),
    /// Our CRD lacks this stored field.
    Drop(String),
    Unknown(String),
}

impl Forecast {
    /// Returns the stall of a template that the operator would refuse, whatever its flags.
    pub fn of_template(template: &Resource<WorkerResourceTemplate>) -> Option<Self> {
        let checked = template.usable_spec().and_then(check_under_any_policy);
        let problem = checked.err().filter(|_| !template.meta.deleting)?;
        Some(Self::Stall(problem.to_string()))
    }
}

impl Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keep(what) => write!(f, "keep: {what}"),
            Self::NewBuild(why) => write!(f, "new build: {why}"),
            Self::Restart(why) => write!(f, "restart: {why}"),
            Self::TearDown => f.write_str("tear down: it is being deleted"),
            Self::Stall(why) => write!(f, "stall: {why}"),
            Self::Drop(field) => write!(f, "drop: our CRD has no {field}"),
            Self::Unknown(why) => write!(f, "unknown: {why}"),
        }
    }
}

/// A worker that the operator would run. Its forecast depends on dry runs.
pub struct Running<'a, K: WorkerKind> {
    worker: &'a Resource<K>,
    pub desired: DesiredWorker<'a>,
    versions: Vec<Workload>,
}

impl<'a, K: WorkerKind> Running<'a, K> {
    /// Gives the forecast as the error if it needs no dry run. `labelled` are the Deployments with
    /// the worker's labels, and `connection` says whether its connection exists.
    pub fn of(
        worker: &'a Resource<K>,
        twin: Option<&Resource<K::Twin>>,
        labelled: &[StoredDeployment],
        connection: Result<(), Problem>,
    ) -> Result<Self, Forecast> {
        let mut owners = vec![worker.meta.uid.as_str()];
        owners.extend(twin.map(|twin| twin.meta.uid.as_str()));
        let all = Vec::from_iter(labelled.iter().filter_map(|one| Workload::of(&one.known)));
        let versions = Labelled::sort(&all, &owners, &worker.status).versions;
        if worker.meta.paused() {
            return Err(Forecast::Keep("it is paused".into()));
        }
        if worker.meta.deleting {
            return Err(of_deleted(worker, twin, &versions));
        }
        let stall = |problem: Problem| Forecast::Stall(problem.to_string());
        let runs_pods = versions.iter().any(|one| one.is_owned_by(&worker.meta));
        match conflict::check(worker, twin, &versions) {
            Err(_) if twin.is_some() && !runs_pods => {
                let other = format!("the {} of this name runs the pods", K::Twin::KIND);
                return Err(Forecast::Keep(other));
            }
            checked => checked.map_err(stall)?,
        }
        let spec = worker.usable_spec().map_err(stall)?;
        let desired = DesiredWorker::of(&worker.meta.key.name, spec).map_err(stall)?;
        connection.map_err(stall)?;
        for stored in labelled {
            let is_this = |one: &Workload| Some(&one.name) == stored.known.metadata.name.as_ref();
            if versions.iter().any(|one| is_this(one) && is_due(one)) {
                conflict::check_adoptable(&stored.known, desired.temporal_namespace)
                    .map_err(stall)?;
            }
        }
        Ok(Self {
            worker,
            desired,
            versions,
        })
    }

    /// Returns the builds to compare with the template, in order, until one shows no difference.
    pub fn candidates(&self) -> Vec<&Workload> {
        let Resource { meta, status, .. } = self.worker;
        candidates(meta, &self.desired, status, &self.versions)
    }

    /// `compared` holds the answer for each candidate that was compared.
    pub fn forecast(&self, compared: &[(&Workload, Option<Difference>)]) -> Forecast {
        let matched = compared.iter().find(|(_, difference)| difference.is_none());
        let target = match matched {
            Some((version, _)) => version.build_id.clone(),
            None => {
                Links::of(&self.worker.meta, &self.desired, &self.versions).target(&self.desired)
            }
        };
        let cause = match compared.first() {
            Some((version, Some(difference))) => {
                format!("{difference} in build {}", version.build_id)
            }
            _ if self.versions.is_empty() => "it has no Deployment".into(),
            _ => "no Deployment runs its template".into(),
        };
        let Some(version) = self.versions.iter().find(|one| one.build_id == target) else {
            return Forecast::NewBuild(cause);
        };
        let is_custom = self.desired.custom_build_id.is_some();
        let previous = self.worker.status.target_version.as_ref();
        if is_custom && matched.is_none() && !version.runs(&self.desired) {
            Forecast::Restart(cause)
        } else if let Some(previous) = previous.filter(|previous| previous.build_id != target) {
            let previous = &previous.build_id;
            Forecast::NewBuild(format!(
                "build {target} runs its template, and would replace {previous}"
            ))
        } else {
            Forecast::Keep(format!("build {target} stays its target"))
        }
    }
}

fn of_deleted<K: WorkerKind>(
    worker: &Resource<K>,
    twin: Option<&Resource<K::Twin>>,
    versions: &[Workload],
) -> Forecast {
    let finalizers = [FINALIZER, MIGRATION_FINALIZER];
    let is_held = finalizers.iter().any(|one| worker.meta.has_finalizer(one));
    let kept = match Teardown::of(worker, twin, versions) {
        _ if !is_held => "it is being deleted, and the operator has no part in that",
        Teardown::Required if awaits_migration(worker) && !versions.is_empty() => {
            "it is deleted, and its pods run until a WorkerDeployment of its name takes them"
        }
        Teardown::Required => return Forecast::TearDown,
        Teardown::HandedOver => "it is deleted, and the resource of the other kind takes its pods",
        Teardown::Orphaned | Teardown::NeverStarted => "it is deleted, and no pod goes with it",
    };
    Forecast::Keep(kept.into())
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_template_that_only_the_worker_controller_admits_would_stall() {
        for (metadata, stalls) in [(json!({}), false), (json!({"generateName": "a-"}), true)] {
            let body = json!({"apiVersion": "a.test/v1", "kind": "Any", "metadata": metadata});
            let spec = json!({"workerDeploymentRef": {"name": "w"}, "template": body});
            let template = Resource {
                meta: Default::default(),
                spec: Ok(from_value(spec).unwrap()),
                status: Default::default(),
            };
            let forecast = Forecast::of_template(&template);
            assert_eq!(matches!(forecast, Some(Forecast::Stall(_))), stalls);
        }
    }
}

//! Says what a takeover would change, and changes nothing.

use std::fmt::Write;

use adapters::kubernetes::{Cluster, KubeDeployments};
use domain::resource::{Key, Kind, Resource};
use domain::takeover::forecast::{Forecast, Running};
use domain::takeover::releases::{CONTROLLER_SELECTOR, Hazards};
use domain::workers::child::ApiKind;
use domain::workers::inheritance::needs_a_verdict;
use domain::workers::stored::StoredDeployment;
use domain::workers::template::WorkerResourceTemplate;
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment, WorkerKind};
use futures::future::join_all;
use ports::deployments::Deployments;
use ports::kubernetes::KubernetesError;

use super::fleet::{Family, Fleet, Found, deployments};
use crate::reconcile::workers::likeness;

const WORKERS_AT_ONCE: usize = 8;

pub(crate) struct Check {
    /// Each forecast has the kind and the name of its resource.
    lines: Vec<(String, Forecast)>,
    hazards: Hazards,
}

impl Check {
    pub(crate) async fn run(cluster: &Cluster, fleet: &Fleet) -> Self {
        let deployments = KubeDeployments::new(cluster);
        let mut lines = Vec::new();
        let families = Vec::from_iter(fleet.families.values());
        for some in families.chunks(WORKERS_AT_ONCE) {
            let checks = some
                .iter()
                .map(|family| check_family(&*deployments, fleet, family));
            lines.extend(join_all(checks).await.into_iter().flatten());
        }
        for (id, connection) in &fleet.connections {
            let dropped = connection.dropped.iter().cloned().map(Forecast::Drop);
            lines.extend(about(&connection.kind.kind, &id.key, dropped));
        }
        Self {
            lines,
            hazards: hazards(cluster).await,
        }
    }

    /// The statuses are those of `plan`.
    pub(crate) fn exit_status(&self) -> u8 {
        let mut forecasts = self.lines.iter().map(|(_, forecast)| forecast);
        if forecasts
            .clone()
            .any(|one| matches!(one, Forecast::Unknown(_)))
        {
            1
        } else if forecasts.all(|one| matches!(one, Forecast::Keep(_))) {
            0
        } else {
            2
        }
    }

    pub(crate) fn to_text(&self) -> String {
        let mut text = String::new();
        for (resource, forecast) in &self.lines {
            let _infallible = writeln!(text, "{resource}: {forecast}");
        }
        let summary = match self.exit_status() {
            0 => "A takeover would change nothing.",
            1 => "Some workers could not be checked.",
            _ => "A takeover would change what is not marked keep.",
        };
        format!("{text}{summary}\n\n{}", self.hazards)
    }
}

fn about(
    kind: &str,
    key: &Key,
    forecasts: impl Iterator<Item = Forecast>,
) -> Vec<(String, Forecast)> {
    forecasts
        .map(|one| (format!("{kind} {key}"), one))
        .collect()
}

async fn check_family(
    deployments: &dyn Deployments,
    fleet: &Fleet,
    family: &Family,
) -> Vec<(String, Forecast)> {
    let labelled = Vec::from_iter(family.labelled.iter().map(|one| one.stored.clone()));
    let (newer, older) = (family.newer.as_ref(), family.older.as_ref());
    let mut lines =
        check_worker::<WorkerDeployment>(deployments, fleet, newer, older, &labelled).await;
    lines.extend(
        check_worker::<TemporalWorkerDeployment>(deployments, fleet, older, newer, &labelled).await,
    );
    for template in &family.templates {
        let dropped = template.dropped.iter().cloned().map(Forecast::Drop);
        let key = &template.resource.meta.key;
        let forecasts = dropped.chain(Forecast::of_template(&template.resource));
        lines.extend(about(WorkerResourceTemplate::KIND, key, forecasts));
    }
    lines
}

async fn check_worker<K: WorkerKind>(
    deployments: &dyn Deployments,
    fleet: &Fleet,
    worker: Option<&Found<K>>,
    twin: Option<&Found<K::Twin>>,
    labelled: &[StoredDeployment],
) -> Vec<(String, Forecast)> {
    let Some(Found {
        resource, dropped, ..
    }) = worker
    else {
        return Vec::new();
    };
    let (twin, connection) = (
        twin.map(|twin| &twin.resource),
        fleet.connection_of(resource),
    );
    let forecast = match Running::of(resource, twin, labelled, connection.map(drop)) {
        Ok(running) => compare(deployments, resource, &running, labelled).await,
        Err(forecast) => forecast,
    };
    let dropped = dropped.iter().cloned().map(Forecast::Drop);
    about(
        K::KIND,
        &resource.meta.key,
        [forecast].into_iter().chain(dropped),
    )
}

async fn compare<K: WorkerKind>(
    deployments: &dyn Deployments,
    worker: &Resource<K>,
    running: &Running<'_, K>,
    labelled: &[StoredDeployment],
) -> Forecast {
    let mut compared = Vec::new();
    for version in running.candidates() {
        let is_it =
            |one: &&StoredDeployment| one.known.metadata.name.as_ref() == Some(&version.name);
        let Some(live) = labelled.iter().find(is_it) else {
            continue;
        };
        let Some(sole) = running.desired.group(None) else {
            break;
        };
        match likeness::difference(deployments, live, sole.template).await {
            Ok(None) => {
                compared.push((version, None));
                break;
            }
            Ok(difference) => compared.push((version, difference)),
            // The operator passes over such a build too.
            Err(KubernetesError::Refused(_)) if !needs_a_verdict(version, &worker.status) => {}
            Err(error) => {
                let failure = format!(
                    "the dry run of a Deployment like {} failed: {error}",
                    version.name
                );
                return Forecast::Unknown(failure);
            }
        }
    }
    running.forecast(&compared)
}

/// The hazards are printed in any case, so what cannot be read only leaves a name out.
async fn hazards(cluster: &Cluster) -> Hazards {
    let crds = ApiKind {
        namespaced: false,
        ..ApiKind::namespaced(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "customresourcedefinitions",
        )
    };
    let mut found = Vec::new();
    for plural in [WorkerDeployment::PLURAL, TemporalWorkerDeployment::PLURAL] {
        let name = format!("{plural}.{}", domain::WORKER_GROUP);
        found.extend(cluster.metadata(&crds, &name).await.ok());
    }
    let controllers = cluster
        .documents(&deployments(), None, CONTROLLER_SELECTOR)
        .await;
    Hazards::of(&found, &controllers.unwrap_or_default())
}

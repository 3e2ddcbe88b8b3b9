//! Reads the load on a worker's versions, and gives each Deployment under `autoscaling` its size.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use domain::resource::Key;
use domain::workers::group::WorkloadId;
use domain::workers::plan::Build;
use domain::workers::scaling::{self, History, Load, QueueLoad, Subject, is_pod_of};
use futures::future::{join, join_all};
use jiff::Timestamp;
use ports::kubernetes::KubernetesError;
use ports::temporal::{Scope, WorkerDeployments};
use ports::{Telemetry, VersionLoad};
use tokio::time::timeout;

use super::observe::Observer;
use crate::reconcile::Context;

/// However seldom Temporal is polled, a load is read this often, as a query shows only briefly.
const BETWEEN_READS: Duration = Duration::from_secs(10);

/// After a restart of Temporal, the first read of a queue can take ten seconds.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Scaler {
    histories: BTreeMap<WorkloadId, History>,
    /// The pods that were protected for a shrinking that has yet to happen.
    protected: BTreeSet<String>,
    published: Option<Published>,
}

/// A worker's series of load, which end when this is dropped.
struct Published(Arc<dyn Telemetry>, Key);

impl Drop for Published {
    fn drop(&mut self) {
        self.0.worker_load(&self.1, Vec::new());
    }
}

impl Scaler {
    pub(super) async fn size(
        &mut self,
        context: &Context,
        observer: &Observer<'_>,
        (worker, at): (&Key, Scope<'_>),
        mut subjects: Vec<Subject>,
        builds: &mut [Build],
    ) {
        for rules in subjects.iter_mut().map(|subject| &mut subject.rules) {
            let given = context.options.idle_after.and_then(|it| it.try_into().ok());
            rules.idle_after = given.unwrap_or(rules.idle_after);
        }
        let heartbeats = async {
            if subjects.iter().all(|subject| subject.replicas == 0) {
                return None;
            }
            observer.heartbeats().await.ok()
        };
        let queues = read_queues(observer.temporal, at, &subjects);
        let (queues, heartbeats) = join(queues, heartbeats).await;

        let now = context.clock.now();
        let mut earlier = std::mem::take(&mut self.histories);
        let (mut series, mut busy_pods) = (Vec::new(), BTreeSet::new());
        for subject in &subjects {
            let queues = queues.get(&subject.id.build_id);
            let load = queues.map(|queues| Load::of(subject, queues, heartbeats.as_ref()));
            let history = earlier.remove(&subject.id).unwrap_or_default();
            let (size, history) = scaling::decide(subject, load.as_ref(), history, now);
            self.histories.insert(subject.id.clone(), history);
            if let Some(part) = builds.iter_mut().find(|it| it.workload.id() == subject.id) {
                part.scaling = Some(size);
            }
            let Some(load) = load else { continue };
            series.push(VersionLoad {
                id: subject.id.clone(),
                desired_replicas: size.desired_replicas,
                backlog: load.backlog.saturating_add(load.limited_backlog),
                used_slots: load.used_slots,
            });
            if subject.rules.protects_busy_pods && size.desired_replicas < subject.replicas {
                let hosts = load.busy_hosts.into_iter();
                busy_pods.extend(hosts.filter(|host| is_pod_of(&subject.deployment, host)));
            }
        }
        if self.published.is_none() {
            self.published = Some(Published(context.telemetry.clone(), worker.clone()));
        }
        context.telemetry.worker_load(worker, series);
        if busy_pods != self.protected {
            protect(context, worker, &busy_pods, now).await;
            self.protected = busy_pods;
        }
    }

    /// Returns how soon the next pass must come, if a poll would be too late.
    pub(super) fn next_read(&self, poll_period: Duration) -> Option<Duration> {
        (!self.histories.is_empty() && poll_period > BETWEEN_READS).then_some(BETWEEN_READS)
    }

    /// A pass that failed may have read nothing, so the series would be out of date.
    pub(super) fn withdraw_series(&mut self) {
        self.published = None;
    }
}

/// Reads each build once, whatever its groups, and leaves out those that get no answer.
async fn read_queues(
    temporal: &dyn WorkerDeployments,
    at: Scope<'_>,
    subjects: &[Subject],
) -> BTreeMap<String, Vec<QueueLoad>> {
    let mut builds = BTreeSet::new();
    for subject in subjects {
        if subject.is_registered {
            builds.insert(subject.id.build_id.as_str());
        }
    }
    let mut reads = Vec::new();
    for build_id in &builds {
        reads.push(timeout(PATIENCE, temporal.loads(at, build_id)));
    }
    let answers = join_all(reads).await;
    let mut found = BTreeMap::new();
    for (build_id, answer) in builds.into_iter().zip(answers) {
        match answer {
            Ok(Ok(queues)) => {
                found.insert(build_id.to_owned(), queues);
            }
            Ok(Err(error)) => tracing::warn!(build_id, %error, "cannot read the load"),
            Err(_) => tracing::warn!(build_id, "cannot read the load in time"),
        }
    }
    found
}

/// The cost rises with time, so a pod that was busy at an earlier shrinking needs no second write
/// to rank below these. It only improves the odds, so a failure does not hold the shrinking back.
async fn protect(context: &Context, worker: &Key, pods: &BTreeSet<String>, now: Timestamp) {
    let cost = i32::try_from(now.as_second() / 10).unwrap_or(i32::MAX);
    for name in pods {
        let pod = worker.sibling(name);
        match context.deployments.set_deletion_cost(&pod, cost).await {
            Ok(()) | Err(KubernetesError::NotFound) => {}
            Err(error) => tracing::warn!(%pod, %error, "cannot protect a busy pod"),
        }
    }
}

//! Follows and steers one worker. It needs only the rights to get and patch that resource.

use std::sync::Arc;
use std::time::Duration;

use adapters::kubernetes::{Cluster, KubeConfigMaps, KubeStore};
use anyhow::{Context, Result, anyhow, bail, ensure};
use domain::duration;
use domain::resource::{Key, Kind, PAUSE_ANNOTATION, Resource};
use domain::workers::configuration::{Configuration, Content};
use domain::workers::console::{Change, LEFT_RUNNING, Progress, Request, Snapshot, Watch};
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment, WorkerKind};
use jiff::Timestamp;
use ports::config_maps::ConfigMaps;
use ports::kubernetes::{KubernetesError, Store};
use tokio::time::{Instant, sleep};

/// A person is waiting for the operator's answer, which normally takes one pass.
const WHILE_ASKING: Duration = Duration::from_millis(200);

const WHILE_WATCHING: Duration = Duration::from_secs(1);

/// `status` gives the operator this long to see a spec that was just applied.
const CATCHING_UP: Duration = Duration::from_secs(5);

pub(crate) struct RemoteWorker {
    cluster: Cluster,
    /// The worker as it was last read.
    seen: Snapshot,
}

impl RemoteWorker {
    /// A user may have rights to only one of the two kinds.
    pub(crate) async fn find(cluster: Cluster, key: &Key) -> Result<Self> {
        let newer = read::<WorkerDeployment>(&cluster, key).await;
        if let Err(error @ KubernetesError::Failed(_)) = newer {
            return Err(error.into());
        }
        let older = read::<TemporalWorkerDeployment>(&cluster, key).await;
        let seen = match (newer, older) {
            (Ok(newer), Ok(older)) => newer.or_twin(older),
            (Ok(only), Err(_)) | (Err(_), Ok(only)) => only,
            (Err(KubernetesError::NotFound), Err(KubernetesError::NotFound)) => {
                bail!("there is no worker {key}; -n selects another namespace")
            }
            (Err(KubernetesError::NotFound), Err(error)) => {
                bail!("there is no WorkerDeployment {key}, and for the older kind, {error}")
            }
            (Err(error), Err(_)) => return Err(error.into()),
        };
        Ok(Self { cluster, seen })
    }

    pub(crate) async fn summary(&mut self) -> Result<String> {
        let deadline = Instant::now() + CATCHING_UP;
        while !self.seen.is_observed() && Instant::now() < deadline {
            self.read_after(WHILE_ASKING).await?;
        }
        Ok(self.seen.summary())
    }

    pub(crate) fn state(&self) -> String {
        self.seen.state()
    }

    /// Returns once the rollout is complete. `show` gets the summary whenever that changes.
    pub(crate) async fn watch(&mut self, show: impl Fn(&str) -> std::io::Result<()>) -> Result<()> {
        let (mut watch, mut shown) = (Watch::default(), String::new());
        let caught_up_at = Instant::now() + CATCHING_UP;
        loop {
            let summary = self.seen.summary();
            if summary != shown {
                show(&format!("{summary}\n"))?;
                shown = summary;
            }
            let is_behind = match self.is_behind_its_config_maps().await {
                Ok(is_behind) => is_behind,
                // A user who may not read them has only the operator's word, once it has had time.
                Err(KubernetesError::Refused(_)) => Instant::now() < caught_up_at,
                Err(KubernetesError::Failed(_)) => true,
                Err(error) => return Err(error.into()),
            };
            if is_behind {
                self.read_through_outage().await?;
                continue;
            }
            match watch.progress(&self.seen) {
                Progress::Complete => return Ok(()),
                Progress::Failed(why) => bail!("the rollout has failed. {why}"),
                Progress::Underway => self.read_through_outage().await?,
            }
        }
    }

    /// Writes the request, and returns what the operator made of it.
    pub(crate) async fn ask(&mut self, request: Request, patience: Duration) -> Result<String> {
        let change = self.write(request, patience).await?;
        let uid = self.seen.meta.uid.clone();
        let deadline = Instant::now() + patience;
        let annotation = change.annotation();
        loop {
            ensure!(
                !self.seen.meta.paused(),
                "the worker is paused. The change to {annotation} is written, and acts once the \
                 annotation {PAUSE_ANNOTATION} is removed"
            );
            if let Some(answer) = change.answer(&self.seen) {
                return answer.map_err(|why| anyhow!("refused. {why}"));
            }
            if let Some(obstacle) = change.obstacle(&self.seen) {
                bail!("{obstacle}");
            }
            ensure!(
                Instant::now() < deadline,
                "the operator did not answer within {}. The change to {annotation} is written, and \
                 acts once the operator runs and reaches Temporal. {}",
                duration::format(patience),
                self.state()
            );
            let read = self.read_after(WHILE_ASKING).await;
            let has_gone =
                matches!(read, Err(KubernetesError::NotFound)) || self.seen.meta.uid != uid;
            if has_gone && request == Request::LeaveRunning {
                return Ok(LEFT_RUNNING.into());
            }
            read.with_context(|| {
                format!("the change to {annotation} is written, but its answer is unknown")
            })?;
        }
    }

    /// The write fails if the worker has changed since it was read, so it never names a build that
    /// has been replaced.
    async fn write(&mut self, request: Request, patience: Duration) -> Result<Change> {
        let deadline = Instant::now() + patience;
        let token = Timestamp::now().as_nanosecond().to_string();
        loop {
            if let Some(change) = request.change(&self.seen, &token) {
                let change = change.map_err(|why| anyhow!("refused. {why}"))?;
                let written = if self.is_newer_kind() {
                    annotate::<WorkerDeployment>(&self.cluster, &self.seen, &change).await
                } else {
                    annotate::<TemporalWorkerDeployment>(&self.cluster, &self.seen, &change).await
                };
                match written {
                    Err(KubernetesError::Conflict) if Instant::now() < deadline => {}
                    written => {
                        self.seen = written.context("cannot annotate the worker")?;
                        return Ok(change);
                    }
                }
            } else {
                ensure!(
                    !self.seen.meta.paused(),
                    "the worker is paused, and has no build for its present spec, so nothing was \
                     changed. Remove the annotation {PAUSE_ANNOTATION} first"
                );
                ensure!(
                    Instant::now() < deadline,
                    "the operator named no build for the present spec within {}, so nothing was \
                     changed. {}",
                    duration::format(patience),
                    self.state()
                );
            }
            self.read_after(WHILE_ASKING).await?;
        }
    }

    /// A ConfigMap's edit leaves the generation alone, so only its content shows that the status is
    /// still about the release before.
    async fn is_behind_its_config_maps(&self) -> Result<bool, KubernetesError> {
        let names = self.seen.versioned_config_maps();
        let config_maps = KubeConfigMaps::new(&self.cluster);
        let mut configuration = Configuration::default();
        for name in names {
            let Some(found) = config_maps.read(&self.seen.meta.key.sibling(name)).await? else {
                return Ok(true);
            };
            (configuration.0).insert(name.clone(), Arc::new(Content::of(found)));
        }
        Ok(!names.is_empty() && !self.seen.targets(configuration))
    }

    fn is_newer_kind(&self) -> bool {
        self.seen.kind == WorkerDeployment::KIND
    }

    async fn read_after(&mut self, pause: Duration) -> Result<(), KubernetesError> {
        sleep(pause).await;
        let key = &self.seen.meta.key;
        self.seen = if self.is_newer_kind() {
            read::<WorkerDeployment>(&self.cluster, key).await?
        } else {
            read::<TemporalWorkerDeployment>(&self.cluster, key).await?
        };
        Ok(())
    }

    /// A restart of the API server says nothing about the rollout, so it must not fail a pipeline.
    async fn read_through_outage(&mut self) -> Result<()> {
        let mut has_warned = false;
        loop {
            match self.read_after(WHILE_WATCHING).await {
                Err(KubernetesError::Failed(why)) => {
                    if !std::mem::replace(&mut has_warned, true) {
                        eprintln!("warning: cannot read the worker, and will try again: {why:?}");
                    }
                }
                Err(KubernetesError::NotFound) => bail!("the worker was deleted"),
                other => return Ok(other?),
            }
        }
    }
}

async fn read<K: WorkerKind>(cluster: &Cluster, key: &Key) -> Result<Snapshot, KubernetesError> {
    cluster.read_one::<K>(key).await.map(Snapshot::of)
}

async fn annotate<K: WorkerKind>(
    cluster: &Cluster,
    seen: &Snapshot,
    change: &Change,
) -> Result<Snapshot, KubernetesError> {
    let (store, resource) = (KubeStore::<K>::new(cluster), seen.to_resource::<K>());
    let written = store.set_annotation(&resource, change.annotation(), change.value.as_deref());
    let written = written.await?;
    Ok(Snapshot::of(Resource::clone(&written)))
}

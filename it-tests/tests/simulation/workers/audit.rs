//! The invariants of workers, by their numbers in the architecture, and where all must end up.

use std::collections::BTreeSet;

use domain::condition::Verdict;
use domain::workers::FINALIZER;
use domain::workers::deployment::{Stage, Workload};
use domain::workers::live::LiveDeployment;
use domain::workers::status::RunStatus;
use domain::workers::wanted::Wanted;
use it_tests::memory::workers::{Versioning, Write};
use jiff::SignedDuration;
use ports::Clock;

use super::world::{ON_CALL, World, key};
use crate::engine::Actor;

/// Nothing can lock both systems, so what people do between a pass's read and its write is not
/// held against it. The next pass must put it right, which `converged` checks.
const ONE_PASS: SignedDuration = SignedDuration::from_secs(6);

fn ensure(holds: bool, broken: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(broken()) }
}

impl World {
    pub fn audit(&self, actor: Actor) -> Result<(), String> {
        let workers = &self.base.temporal.lock().workers;
        let live = workers.live.clone().unwrap_or_default();
        let before = std::mem::replace(&mut self.notes.lock().audited, live.clone());
        let deleting = self
            .workers
            .get(&key("orders"))
            .is_some_and(|worker| worker.meta.deleting);
        self.notes.lock().records_left |= deleting && live.manager == ON_CALL;
        if actor == Actor::Outside {
            return Ok(());
        }
        self.deployments
            .take_writes()
            .iter()
            .try_for_each(|write| self.audit_deployment(write, workers))?;
        self.audit_temporal(&before, &live, workers)?;
        let owner = self
            .workers
            .get(&key("orders"))
            .map(|worker| worker.meta.uid.clone());
        ensure(
            self.deployments
                .all()
                .iter()
                .all(|workload| workload.owner == owner),
            || {
                "8: the resource went before its Deployments, which the garbage collector now takes"
                    .into()
            },
        )
    }

    fn is_racing(&self, build_id: &str) -> bool {
        self.notes
            .lock()
            .meddled
            .get(build_id)
            .is_some_and(|at| self.chaos.now() < *at + ONE_PASS)
    }

    fn audit_deployment(&self, write: &Write, workers: &Versioning) -> Result<(), String> {
        let Write { before, after, .. } = write;
        let (build_id, status) = (&before.build_id, workers.status_of(&before.build_id));
        ensure(!write.restarts_pods, || {
            format!("7: the pods of {build_id} were restarted")
        })?;
        let replicas = after.as_ref().map_or(0, |after| after.replicas);
        if self.is_racing(build_id) || (after.is_some() && replicas == before.replicas) {
            return Ok(());
        }
        if replicas == 0 {
            return ensure(
                !status.may_get_work() && !workers.is_pinned(build_id),
                || {
                    format!(
                        "8: {build_id} lost its pods while {status:?}, pinned: {}",
                        workers.is_pinned(build_id)
                    )
                },
            );
        }
        let undoes_our_own = before.replicas == 0 || before.stage == Stage::Revived;
        ensure(!write.autoscaled || before.replicas == 0, || {
            format!("7: the autoscaler of {build_id} was overruled")
        })?;
        // The spec that the pass confirmed, which an edit may have replaced since.
        let confirmed = self
            .workers
            .confirmed()
            .pop()
            .and_then(|worker| worker.spec.as_ref().ok()?.replicas);
        ensure(undoes_our_own || confirmed == Some(replicas), || {
            format!("7: {build_id} was scaled to {replicas}, which nobody declared")
        })
    }

    fn audit_temporal(
        &self,
        before: &LiveDeployment,
        live: &LiveDeployment,
        workers: &Versioning,
    ) -> Result<(), String> {
        ensure(
            before.manager != ON_CALL || live.manager == ON_CALL || workers.live.is_none(),
            || "the routing was taken from a person".into(),
        )?;
        for build_id in before
            .versions
            .iter()
            .map(|version| &version.build_id)
            .filter(|id| !self.is_racing(id))
        {
            let (was, is) = (before.status_of(build_id), live.status_of(build_id));
            ensure(
                live.version(build_id).is_some() || !workers.is_pinned(build_id),
                || format!("8: {build_id} was deleted with a workflow pinned to it"),
            )?;
            ensure(
                was == is || !is.takes_new_work() || workers.polling.contains(build_id),
                || format!("{build_id} was given traffic with no worker"),
            )?;
        }
        Ok(())
    }

    pub fn converged(&self) -> Result<(), String> {
        let workers = &self.base.temporal.lock().workers;
        let open = workers
            .workflows
            .iter()
            .find(|(_, run)| run.status == RunStatus::Running);
        ensure(
            open.is_none() && self.notes.lock().handback.is_none(),
            || format!("{open:?} never ends"),
        )?;
        let workloads = self.deployments.all();
        let records_left = self.notes.lock().records_left;
        let Some(worker) = self.workers.get(&key("orders")) else {
            let held = self
                .connections
                .all()
                .iter()
                .any(|connection| connection.meta.has_finalizer(FINALIZER));
            return ensure(
                workloads.is_empty() && (workers.live.is_none() || records_left) && !held,
                || {
                    format!(
                        "a deletion left {workloads:?}, {:?}, or its connection held",
                        workers.live
                    )
                },
            );
        };
        ensure(!worker.meta.deleting, || {
            format!("the deletion never ends: {:?}", worker.status)
        })?;

        // Its end is a status write, which may lie further off than a resync.
        let in_handover = |workload: &Workload| {
            let report = worker.status.version(&workload.build_id);
            report.is_some_and(|report| report.autoscaler_removed_at.is_some())
        };
        ensure(!workloads.iter().any(in_handover), || {
            "the handover from an autoscaler never ends".into()
        })?;

        let wanted = Wanted::of("orders", worker.spec.as_ref().unwrap()).unwrap();
        let (target, live) = (wanted.target([]), workers.live.clone().unwrap_or_default());
        let is_current = live.current.as_ref() == Some(&target);
        let blocked =
            target.starts_with("mute") || (target.starts_with("broken") && wanted.gate.is_some());
        ensure(is_current || blocked, || {
            format!("{target} is never promoted: {:?}", worker.status)
        })?;
        let verdict = if is_current {
            Verdict::Ready
        } else {
            Verdict::NotReady
        };
        ensure(worker.verdict() == verdict, || {
            format!("5: the status is wrong: {:?}", worker.status)
        })?;

        let needed =
            |build_id: &String| *build_id == target || live.status_of(build_id).takes_new_work();
        let running: BTreeSet<_> = workloads
            .iter()
            .map(|workload| &workload.build_id)
            .collect();
        let mut builds = running.iter().copied().chain(
            live.versions
                .iter()
                .filter(|_| !records_left)
                .map(|version| &version.build_id),
        );
        ensure(builds.all(needed) && running.contains(&target), || {
            format!("{running:?} and {live:?} are left")
        })?;
        workloads
            .iter()
            .filter(|workload| !self.deployments.is_autoscaled(&key(&workload.name)))
            .try_for_each(|w| {
                let too_few = wanted
                    .replicas
                    .is_some_and(|declared| w.replicas < declared);
                let too_many = is_current
                    && wanted
                        .replicas
                        .is_some_and(|declared| w.replicas > declared);
                ensure(!too_few && !too_many, || {
                    format!("{} stays at {} replicas", w.build_id, w.replicas)
                })
            })
    }
}

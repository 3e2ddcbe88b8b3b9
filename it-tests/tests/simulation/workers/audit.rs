//! The invariants of workers, by their numbers in docs/guarantees.md, and where all must end up.

use std::collections::BTreeSet;

use domain::condition::Verdict;
use domain::workers::FINALIZER;
use domain::workers::deployment::{Stage, Workload};
use domain::workers::desired::DesiredWorker;
use domain::workers::inheritance::Links;
use domain::workers::live::LiveDeployment;
use domain::workers::spec::Strategy;
use domain::workers::status::{RunStatus, WaitingFor};
use domain::workers::takeover::is_worker_controller;
use it_tests::memory::Plan;
use it_tests::memory::workers::{Versioning, Write};
use jiff::SignedDuration;
use ports::Clock;

use super::CUSTOM_BUILD;
use super::world::{ON_CALL, SECRET_INPUT, World, key};
use crate::engine::Actor;

/// Nothing can lock both systems, so what people do between a pass's read and its write is not
/// held against it. The next pass must put it right, which `converged` checks.
const ONE_PASS: SignedDuration = SignedDuration::from_secs(6);

pub fn ensure(holds: bool, broken: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(broken()) }
}

impl World {
    pub fn audit(&self, actor: Actor) -> Result<(), String> {
        let workers = &self.base.temporal.lock().workers;
        let live = workers.live.clone().unwrap_or_default();
        let before = std::mem::replace(&mut self.notes.lock().audited, live.clone());
        let resources = self.resources();
        let deleting = resources.iter().any(|worker| worker.meta.deleting);
        self.notes.lock().records_left |= deleting && live.manager == ON_CALL;
        let checked = match actor {
            Actor::Operator => self.audit_write(&before, &live, workers),
            Actor::Outside => Ok(()),
        };
        self.notes.lock().history.record(&before, &live);
        checked
    }

    fn audit_write(
        &self,
        before: &LiveDeployment,
        live: &LiveDeployment,
        workers: &Versioning,
    ) -> Result<(), String> {
        let (writes, resources) = (self.deployments.take_writes(), self.resources());
        let pause = self.notes.lock().pause;
        let rests = pause.is_some_and(|(since, _)| since + 3 * ONE_PASS < self.chaos.now());
        let has_written = !writes.is_empty() || before.conflict_token != live.conflict_token;
        ensure(!(rests && has_written), || {
            "the operator acted for a paused resource".into()
        })?;
        for write in &writes {
            self.audit_deployment(write, workers)?;
        }
        self.audit_temporal(before, live, workers)?;
        self.audit_routing(before, live, workers)?;
        let has_owner = |workload: &Workload| {
            let mut uids = resources.iter().map(|worker| &worker.meta.uid);
            uids.any(|uid| workload.owner.as_ref() == Some(uid)) || self.is_hurried(workload)
        };
        ensure(self.deployments.all().iter().all(has_owner), || {
            "8: the resource went before its Deployments, which the garbage collector now takes"
                .into()
        })
    }

    fn is_hurried(&self, workload: &Workload) -> bool {
        let owner = workload.owner.as_ref();
        owner.is_some_and(|owner| self.notes.lock().hurried.contains(owner))
    }

    /// Faults and a pause may hold the operator up, so only the time after them counts.
    pub fn watch_pinned_work(&self) {
        let workers = &self.base.temporal.lock().workers;
        let (mut notes, now) = (self.notes.lock(), self.chaos.now());
        let is_hindered =
            notes.pause.is_some() || matches!(self.chaos.state().plan, Plan::OneIn(_));
        let earlier = std::mem::take(&mut notes.unserved);
        for workload in self.deployments.all() {
            let build_id = workload.build_id;
            if is_hindered || workload.replicas > 0 || !workers.is_pinned(&build_id) {
                continue;
            }
            let since = earlier.get(&build_id).copied().unwrap_or(now);
            if since + SignedDuration::from_mins(1) < now {
                notes.violation = Some(format!("8: pinned work on {build_id} had no pod for 1m"));
            }
            notes.unserved.insert(build_id, since);
        }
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
        let has_new_template = build_id == CUSTOM_BUILD
            && after.as_ref().map(|after| &after.applied.template)
                != Some(&before.applied.template);
        ensure(!write.restarts_pods || has_new_template, || {
            format!("7: the pods of {build_id} were restarted")
        })?;
        let replicas = after.as_ref().map_or(0, |after| after.replicas);
        let keeps_size = after.is_some() && replicas == before.replicas;
        if keeps_size || self.is_racing(build_id) || self.is_hurried(before) {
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
        let specs = self.confirmed_specs();
        let is_declared = specs.iter().any(|spec| match &before.group {
            Some(name) => (spec.worker_groups.iter())
                .any(|group| group.name == *name && group.deployment.replicas == Some(replicas)),
            None => spec.replicas == Some(replicas),
        });
        ensure(undoes_our_own || is_declared, || {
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
        let may_strand = !self.notes.lock().hurried.is_empty();
        for build_id in before
            .versions
            .iter()
            .map(|version| &version.build_id)
            .filter(|id| !self.is_racing(id))
        {
            let (was, is) = (before.status_of(build_id), live.status_of(build_id));
            ensure(
                live.version(build_id).is_some() || !workers.is_pinned(build_id) || may_strand,
                || format!("8: {build_id} was deleted with a workflow pinned to it"),
            )?;
            ensure(
                was == is || !is.takes_new_work() || workers.polling.contains(build_id),
                || format!("{build_id} was given traffic with no worker"),
            )?;
            ensure(
                !is.takes_new_work() || !build_id.starts_with("deaf"),
                || format!("{build_id} was given traffic, though a group has never polled"),
            )?;
        }
        Ok(())
    }

    pub fn converged(&self) -> Result<(), String> {
        let workers = &self.base.temporal.lock().workers;
        if let Some(violation) = self.notes.lock().violation.clone() {
            return Err(violation);
        }
        ensure(!self.has_incident(), || "an incident never ends".into())?;
        let open = workers
            .workflows
            .iter()
            .find(|(_, run)| run.status == RunStatus::Running);
        ensure(
            open.is_none() && self.notes.lock().handback.is_none(),
            || format!("{open:?} never ends"),
        )?;
        let workloads = self.deployments.all();
        let status_lost = self.notes.lock().status_lost;
        let records_left = self.notes.lock().records_left || status_lost;
        // With the status lost, only a build that has a Deployment is known to be ours.
        let is_known =
            |build_id: &String| !status_lost || workloads.iter().any(|w| w.build_id == *build_id);
        let leak = workers
            .workflows
            .iter()
            .find(|(_, run)| run.input == SECRET_INPUT && is_known(&run.build_id));
        ensure(leak.is_none(), || {
            format!("10: {leak:?} keeps a Secret's value in Temporal")
        })?;
        let mut resources = self.resources();
        ensure(resources.len() < 2, || format!("{resources:?} both stay"))?;
        let Some(worker) = resources.pop() else {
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

        ensure(worker.status.stranded_versions.is_empty(), || {
            format!("no workflow is open, unlike in {:?}", worker.status)
        })?;

        // Its end is a status write, which may lie further off than a resync.
        let in_handover = |workload: &Workload| {
            let report = worker.status.version(&workload.build_id);
            report.is_some_and(|report| {
                let mut groups = report.worker_groups.iter();
                report.autoscaler_removed_at.is_some()
                    || groups.any(|it| it.autoscaler_removed_at.is_some())
            })
        };
        ensure(!workloads.iter().any(in_handover), || {
            "the handover from an autoscaler never ends".into()
        })?;

        let desired = DesiredWorker::of("orders", worker.spec.as_ref().unwrap()).unwrap();
        let target = Links::of(&worker.meta, &desired, &workloads).target(&desired);
        let is_inherited = |workload: &&Workload| workload.inherited && workload.runs(&desired);
        let linked = Links::recorded(&worker.meta);
        ensure(
            workloads
                .iter()
                .filter(is_inherited)
                .all(|w| linked.leads_to(&w.build_id)),
            || format!("only a Deployment records which build runs the template: {linked:?}"),
        )?;
        let live = workers.live.clone().unwrap_or_default();
        // The worker controller's claim stays until our first change of the routing.
        let records_left = records_left || is_worker_controller(&live.manager);
        let is_current = live.current.as_ref() == Some(&target);
        let awaits_a_person = desired.strategy == Strategy::Manual
            && worker.status.waiting_for == Some(WaitingFor::Promotion)
            && live.manager.is_empty();
        let blocked = awaits_a_person
            || target.starts_with("mute")
            || target.starts_with("deaf")
            || (target.starts_with("broken") && desired.gate.is_some());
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
                let group = desired.group(w.group.as_deref());
                let declared = group.and_then(|group| group.replicas);
                let too_few = declared.is_some_and(|declared| w.replicas < declared);
                let too_many = is_current && declared.is_some_and(|declared| w.replicas > declared);
                ensure(!too_few && !too_many, || {
                    format!("{} stays at {} replicas", w.build_id, w.replicas)
                })
            })
    }
}

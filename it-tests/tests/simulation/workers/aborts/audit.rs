//! Checks each write against what people have asked for, and where a steered rollout must end up.

use std::collections::BTreeMap;

use domain::condition::Verdict;
use domain::reason::Reason;
use domain::workers::live::LiveDeployment;
use domain::workers::rollout_record::RolloutRecord;
use domain::workers::spec::Strategy;
use domain::workers::status::{RunStatus, VersionStatus, WaitingFor};
use domain::workers::verb::{HOLD, Verb, build_of};

use super::people::{People, build_id, build_id_of};
use crate::engine::Actor;
use crate::workers::audit::ensure;
use crate::workers::world::{SECRET_INPUT, key};

/// Temporal as the last audit saw it, and how often the operator has done what only a verb may.
#[derive(Default)]
pub struct Ledger {
    live: LiveDeployment,
    records: BTreeMap<String, RolloutRecord>,
    aborts: BTreeMap<String, usize>,
    advances: BTreeMap<String, usize>,
}

fn share(live: &LiveDeployment, build_id: &str) -> f32 {
    match live.ramp_to(build_id) {
        Some(ramp) => ramp.percentage,
        None if live.status_of(build_id) == VersionStatus::Current => 100.0,
        None => 0.0,
    }
}

fn count(counts: &mut BTreeMap<String, usize>, build_id: &str, has_happened: bool) -> usize {
    let count = counts.entry(build_id.into()).or_default();
    *count += usize::from(has_happened);
    *count
}

impl Ledger {
    pub fn audit(&mut self, people: &People, actor: Actor) -> Result<(), String> {
        let world = &people.world;
        let records = world.base.temporal.lock().workers.rollout_records.clone();
        let records_before = std::mem::replace(&mut self.records, records);
        let before = std::mem::replace(&mut self.live, people.live());
        let Some(spec) = world.confirmed_specs().pop() else {
            return Ok(());
        };
        if actor == Actor::Outside || (before == self.live && records_before == self.records) {
            return Ok(());
        }
        let (target, declared) = (build_id_of(&spec), build_id(people.target()));
        let mut deeds = people.deeds.lock();
        for id in before.versions.iter().map(|version| &version.build_id) {
            let was = records_before.get(id).cloned().unwrap_or_default();
            let is = self.records.get(id).cloned().unwrap_or_default();
            let (had, has) = (share(&before, id), share(&self.live, id));
            let is_new_abort = was.abort.is_none() && is.abort.is_some();
            if is_new_abort && *id == declared {
                deeds.replaced.remove(id);
            }
            let is_replaced = deeds.replaced.contains(id);
            // A replaced build may be what the abort of a later one goes back to.
            let is_fallback = is_replaced && *id != target;
            ensure(has <= had || is.abort.is_none() || is_fallback, || {
                format!("{id} is aborted, and got traffic")
            })?;
            let has_ended = was.abort.is_some() && is.abort.is_none();
            ensure(
                !has_ended || is_replaced || is.retries > was.retries,
                || format!("{id} lost its abort with no retry and no new template"),
            )?;
            let is_recorded = is.abort.is_some() || (had < 100.0 && is.withdrawal.is_some());
            ensure(*id != target || has >= had || is_recorded, || {
                format!("the target {id} lost its traffic with no record of why")
            })?;

            // What a version remembers goes with it.
            if self.live.version(id).is_none() {
                self.aborts.remove(id);
            }
            let said = |verb| deeds.count(verb, id);
            let aborts = count(&mut self.aborts, id, is_new_abort);
            let fails = usize::from(id.starts_with("broken"));
            ensure(aborts <= said(Verb::Abort) + fails, || {
                format!("{id} was aborted more often than anyone asked")
            })?;
            let retries = usize::try_from(is.retries).unwrap();
            ensure(retries <= said(Verb::Retry), || {
                format!("{id} was retried more often than anyone asked")
            })?;
            let needs_a_verb = *id == target && spec.rollout.strategy != Strategy::AllAtOnce;
            let has_advanced = needs_a_verb && had > 0.0 && has > had;
            let advances = count(&mut self.advances, id, has_advanced);
            ensure(
                advances <= said(Verb::Promote) + said(Verb::PromoteFull),
                || format!("{id} was promoted more often than anyone asked"),
            )?;
        }
        Ok(())
    }
}

pub fn converged(people: &People) -> Result<(), String> {
    let (world, target) = (&people.world, build_id(people.target()));
    let (live, workloads) = (people.live(), world.deployments.all());
    let workers = &world.base.temporal.lock().workers;
    if let Some(violation) = world.notes.lock().violation.clone() {
        return Err(violation);
    }
    ensure(people.deeds.lock().outages.is_empty(), || {
        "pods never come back".into()
    })?;
    let has_lost_status = people.deeds.lock().has_lost_status;
    // With the status lost, only a build that has a Deployment is known to be ours.
    let is_known = |id: &String| !has_lost_status || workloads.iter().any(|it| it.build_id == *id);
    let left = workers.workflows.iter().find(|(_, run)| {
        is_known(&run.build_id) && (run.status == RunStatus::Running || run.input == SECRET_INPUT)
    });
    ensure(left.is_none(), || {
        format!("{left:?} never ends, or keeps a Secret's value")
    })?;

    let worker = world.workers.get(&key("orders")).unwrap();
    let (status, annotations) = (&worker.status, &worker.meta.annotations);
    let wrong = |what: &str| format!("{what}: {status:?}");
    let report = status.target_version.as_ref();
    let report = report.filter(|report| report.build_id == target);
    let report = report.ok_or_else(|| wrong("the target is wrong"))?;
    let stored = workers.rollout_records.get(&target);
    ensure(
        live.version(&target).is_none() || stored == report.rollout.as_ref(),
        || wrong("the version's metadata has another record"),
    )?;
    let is_answered = |verb: Verb| {
        let value = verb.value(annotations);
        let value = value.filter(|value| build_of(value) == target);
        value.is_none_or(|value| status.verbs.iter().any(|it| it.is_of(verb, value)))
    };
    ensure(Verb::ALL.into_iter().all(is_answered), || {
        wrong("a verb has no answer")
    })?;

    let is_aborted = report.abort().is_some();
    let is_due = match status.waiting_for {
        _ if is_aborted => {
            status.conditions.has_ready_reason(Reason::RolloutAborted)
                && !live.status_of(&target).takes_new_work()
        }
        Some(WaitingFor::Promotion) => true,
        Some(WaitingFor::Resume) => annotations.get(HOLD) == Some(&target),
        _ => live.current.as_ref() == Some(&target) && worker.verdict() == Verdict::Ready,
    };
    ensure(is_due, || wrong("the rollout is stuck"))?;
    ensure(workloads.iter().any(|it| it.build_id == target), || {
        wrong("the target has no Deployment")
    })?;
    workloads.iter().try_for_each(|workload| {
        let id = &workload.build_id;
        let serves = (*id == target && !is_aborted) || live.status_of(id).takes_new_work();
        ensure(serves == (workload.replicas > 0), || {
            format!("{id} stays at {} replicas", workload.replicas)
        })
    })
}

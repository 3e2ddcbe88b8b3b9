//! What must hold of the Deployments after each write, and where all must end up.

use adapters::kubernetes::watch::key_of;
use domain::condition::Verdict;
use domain::workers::FINALIZER;
use domain::workers::deployment::Workload;
use domain::workers::status::RunStatus;
use it_tests::memory::workers::Write;

use super::world::{CONNECTIONS, World};
use crate::workers::audit::ensure;
use crate::workers::world::key;

impl World {
    pub fn audit(&self) -> Result<(), String> {
        for write in self.deployments.take_writes() {
            self.audit_write(&write)?;
        }
        for version in self.versions() {
            ensure(self.polls_home(&version), || {
                format!(
                    "{} followed an edited address to another Service",
                    version.name
                )
            })?;
        }
        let collected = self.notes.lock().collected.clone();
        ensure(collected.is_none(), || {
            format!("8: the resource went, and the collector took {collected:?} from its work")
        })
    }

    fn audit_write(&self, Write { before, after, .. }: &Write) -> Result<(), String> {
        let (name, build_id) = (&before.name, &before.build_id);
        ensure(before.proven, || {
            format!("1: {name} is not ours, and was changed or deleted")
        })?;
        let workers = &self.base.temporal.lock().workers;
        let status = workers.status_of(build_id);
        let stops = after
            .as_ref()
            .is_none_or(|after| after.replicas < before.replicas);
        ensure(
            !stops || !(status.may_get_work() || workers.is_pinned(build_id)),
            || format!("8: {name} lost its pods while {status:?}"),
        )?;
        let moves = after
            .as_ref()
            .is_some_and(|after| after.binding.connection != before.binding.connection);
        let confirmed = self.workers.confirmed().pop();
        let target = confirmed.and_then(|worker| {
            worker
                .spec
                .clone()
                .ok()?
                .worker_options
                .unsafe_custom_build_id
        });
        ensure(
            !moves || status.takes_new_work() || target.as_ref() == Some(build_id),
            || format!("{name} lost its connection while {status:?}"),
        )
    }

    pub fn converged(&self) -> Result<(), String> {
        let is_open = |status| status == RunStatus::Running;
        let state = self.base.temporal.lock();
        let open = state
            .workers
            .workflows
            .iter()
            .find(|(_, run)| is_open(run.status));
        ensure(open.is_none(), || format!("{open:?} never ends"))?;
        let notes = self.notes.lock();
        ensure(!notes.reinstall && notes.revert.is_none(), || {
            "the CRDs never go".into()
        })?;
        for made in &notes.look_alikes {
            let found = self.deployments.object(&key_of(&made.metadata));
            ensure(found.is_some_and(|found| found.spec == made.spec), || {
                format!("1: {made:?} was changed")
            })?;
        }

        let (worker, versions) = (self.workers.get(&key("orders")), self.versions());
        for name in CONNECTIONS {
            let is_held = self
                .connections
                .get(&key(name))
                .is_some_and(|found| found.meta.has_finalizer(FINALIZER));
            let is_used = worker.is_some() && name == notes.connection;
            ensure(is_held == is_used, || {
                format!("connection {name} is held: {is_held}")
            })?;
        }
        let backups = self.deployments.backups();
        let Some(worker) = worker else {
            // A resource that is deleted before it has taken its Deployments back leaves them.
            let is_clear =
                backups.is_empty() && versions.iter().all(|version| version.owner.is_none());
            return ensure(is_clear, || {
                format!("a deletion left {versions:?} and {backups:?}")
            });
        };
        ensure(
            !worker.meta.deleting && worker.verdict() == Verdict::Ready,
            || format!("the worker never settles: {:?}", worker.status),
        )?;
        let is_target = |version: &Workload| {
            version.build_id == notes.build
                && version.owner.as_ref() == Some(&worker.meta.uid)
                && version.binding.connection.as_deref() == Some(notes.connection)
        };
        let is_alone = versions.len() == 1 && backups.len() == 1;
        ensure(is_alone && versions.iter().all(is_target), || {
            format!("{versions:?} and {} backups are left", backups.len())
        })?;
        let ignored = &worker.status.ignored_deployments;
        ensure(ignored.len() == notes.look_alikes.len(), || {
            format!("the status names only {ignored:?}")
        })
    }
}

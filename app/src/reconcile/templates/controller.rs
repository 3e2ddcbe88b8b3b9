//! The controller of WorkerResourceTemplate.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::problem::{Problem, Retry};
use domain::resource::Resource;
use domain::workers::child::{ApiKind, still_owns_children};
use domain::workers::contest::Ruling;
use domain::workers::template::copies::{Copies, Parent};
use domain::workers::template::{self, FINALIZER, WorkerResourceTemplate, ownership, rules};
use domain::workers::{LEAVE_RUNNING, WorkerKind};
use ports::kubernetes::{KubernetesError, Store};

use super::{Template, Writer, act, draining};
use crate::reconcile::runtime::{Cleanup, Controller, Halt, KindHandle, Report};
use crate::reconcile::{Context, children};

/// The deletions of one prune come within this time.
const ONE_PRUNE: Duration = Duration::from_secs(2);

pub(crate) struct TemplateController {
    context: Arc<Context>,
}

#[async_trait]
impl Controller for TemplateController {
    type Kind = WorkerResourceTemplate;

    const FINALIZER: &'static str = FINALIZER;

    fn new(context: Arc<Context>) -> Self {
        Self { context }
    }

    fn triggers(context: &Arc<Context>, handle: &KindHandle<WorkerResourceTemplate>) {
        on_new_versions(&*context.stores.workers, handle.clone());
        on_new_versions(&*context.stores.temporal_workers, handle.clone());
        children::on_change(context, handle);
        let templates = handle.clone();
        context.deployments.listen(Box::new(move |worker| {
            templates.wake(&template::lookup(worker.clone()), |_| true);
        }));
    }

    /// Whoever else runs the worker applies its templates too. The worker itself has the Event.
    fn contest(&self, template: &Template) -> Ruling {
        let (stores, contests) = (&self.context.stores, &self.context.contests);
        let key = template::parent_of(template).unwrap_or_default();
        let newer = stores.workers.get(&key);
        let older = stores.temporal_workers.get(&key);
        let is_contested = newer.is_some_and(|worker| contests.is_contested(&worker.meta))
            || older.is_some_and(|worker| contests.is_contested(&worker.meta));
        Ruling {
            wait: is_contested.then_some(self.context.options.worker_poll_period),
            ..Ruling::default()
        }
    }

    async fn apply(&self, writer: &mut Writer) -> Result<Report, Halt> {
        let template = writer.resource.clone();
        let copies = self.observe(&template)?;
        let policy = &self.context.options.template_policy;
        if let Some(owners) = ownership::owners(&template.meta, policy, &copies.parents) {
            match writer.set_owners(&owners).await {
                // Some clusters ask for the right to delete the template. No copy depends on this.
                Err(KubernetesError::Refused(why)) => {
                    tracing::warn!(why, "cannot change the template's owners");
                }
                written => written?,
            }
        }
        // A template that is no longer allowed still removes what it made while it was.
        if !template.meta.has_finalizer(FINALIZER) {
            copies.allowed.clone()?;
        }
        let kind = self.kind(writer, &copies).await??;
        let retry = act::carry_out(&self.context, writer, &copies, &kind).await?;
        let ready = copies.readiness(&writer.status);
        Ok(Report { ready, retry })
    }

    async fn cleanup(&self, writer: &mut Writer) -> Result<Cleanup, Halt> {
        let template = writer.resource.clone();
        if template.meta.is_switched_on(LEAVE_RUNNING) {
            let cause = format!("This template has the annotation {LEAVE_RUNNING}");
            return self.leave_copies(writer, &cause).await;
        }
        let Ok(mut copies) = self.observe(&template) else {
            return Ok(Cleanup::Done);
        };
        if draining::is_draining(&self.context.stores, &copies.worker).await? {
            return self.apply(writer).await.map(Cleanup::Pending);
        }
        let policy = &self.context.options.template_policy;
        let now = self.context.clock.now();
        if let Some(wait) = ownership::wait_for_worker(&template.meta, policy, ONE_PRUNE, now) {
            return Ok(Cleanup::LookAgain(wait));
        }
        let Ok(kind) = self.kind(writer, &copies).await? else {
            return Ok(Cleanup::Done);
        };
        copies.removes_all = true;
        act::carry_out(&self.context, writer, &copies, &kind).await?;
        let versions = &mut writer.status.versions;
        versions.retain(|copy| copy.apply_error.is_some());
        if versions.is_empty() {
            return Ok(Cleanup::Done);
        }
        Ok(Cleanup::Pending(Report {
            ready: writer.status.readiness(),
            retry: Retry::Backoff,
        }))
    }

    async fn orphan(&self, writer: &mut Writer) -> Result<Cleanup, Halt> {
        self.leave_copies(writer, "The CRD is being deleted").await
    }
}

impl TemplateController {
    async fn leave_copies(&self, writer: &mut Writer, cause: &str) -> Result<Cleanup, Halt> {
        let template = writer.resource.clone();
        if let Ok(copies) = self.observe(&template)
            && let Ok(kind) = self.kind(writer, &copies).await?
        {
            let left = act::leave_copies(&self.context, &copies, &kind).await;
            left.map_err(still_owns_children)?;
        }
        Ok(Cleanup::LeftInPlace(format!(
            "{cause}, so the copies stay with their Deployments. A new template of this name \
             takes them back."
        )))
    }

    /// Reads only caches. It fails if the spec cannot be read.
    fn observe<'a>(&self, template: &'a Template) -> Result<Copies<'a>, Problem> {
        let (stores, policy) = (&self.context.stores, &self.context.options.template_policy);
        let worker = template::parent_of(template).unwrap_or_default();
        let parents = [
            stores.workers.get(&worker).as_deref().map(Parent::of),
            (stores.temporal_workers.get(&worker).as_deref()).map(Parent::of),
        ];
        let parents = parents.into_iter().flatten().collect();
        let labelled = self.context.deployments.versions(&worker);
        Copies::new(template, policy, parents, &labelled)
    }

    /// The inner error says why the cluster cannot hold a copy. Earlier copies went with the CRD.
    async fn kind(
        &self,
        writer: &mut Writer,
        Copies { spec, .. }: &Copies<'_>,
    ) -> Result<Result<ApiKind, Problem>, KubernetesError> {
        let mut served = None;
        if rules::is_api_version(spec.api_version()) {
            let children = &self.context.children;
            served = children.discover(spec.api_version(), spec.kind()).await?;
        }
        Ok(rules::usable_kind(spec, served).inspect_err(|_| writer.status.versions.clear()))
    }
}

/// Wakes a worker's templates when it is edited, or one of its versions comes, goes or changes state.
fn on_new_versions<K: WorkerKind>(
    workers: &dyn Store<K>,
    templates: KindHandle<WorkerResourceTemplate>,
) {
    workers.listen(Box::new(move |old, new| {
        let state = |worker: &Resource<K>| {
            let versions = worker.status.versions();
            let versions = versions.map(|version| (version.build_id.clone(), version.status));
            let meta = &worker.meta;
            (meta.uid.clone(), meta.generation, Vec::from_iter(versions))
        };
        if let Some(worker) = new.or(old)
            && old.map(state) != new.map(state)
        {
            templates.wake(&template::lookup(worker.meta.key.clone()), |_| true);
        }
    }));
}

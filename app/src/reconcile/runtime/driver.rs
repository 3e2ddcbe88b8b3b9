//! The one skeleton of a pass: the finalizer, the pause, the time limit, the status and the retry.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::condition::{ConditionUpdate, Verdict};
use domain::connection::verdict::casts_doubt;
use domain::event::Event;
use domain::problem::{Problem, Retry};
use domain::reason::Reason;
use domain::resource::{Key, Kind, Meta, Status};
use domain::workers::contest;
use parking_lot::Mutex;
use ports::kubernetes::{KubernetesError, Store};
use ports::work::WorkClass;

use super::{Cleanup, Controller, FinalizerPolicy, Halt, Report, StatusWriter};
use crate::reconcile::Context;
use crate::reconcile::queue::{Lane, Outcome, Reconciler, Seat, Trigger};

/// The deletion of a CRD changes nothing on a resource that is already being deleted, so no watch
/// reports it. A deletion that is held up therefore looks again at least this often.
const LONGEST_REST_WHILE_DELETED: Duration = Duration::from_secs(30);

/// A resource looks this often whether all the watches of its Kubernetes namespace are back.
const AWAIT_WATCHES: Duration = Duration::from_secs(2);

pub(crate) struct ControllerDriver<C: Controller> {
    controller: C,
    context: Arc<Context>,
    store: Arc<dyn Store<C::Kind>>,
    /// The refusal last announced for each resource whose status cannot be written.
    refusals: Mutex<HashMap<Key, String>>,
}

impl<C: Controller> ControllerDriver<C> {
    pub(crate) fn new(context: &Arc<Context>) -> Self {
        Self {
            controller: C::new(context.clone()),
            context: context.clone(),
            store: context.stores.of::<C::Kind>().clone(),
            refusals: Mutex::default(),
        }
    }

    /// Whether the resource is deleted, and waits for none of our finalizers.
    fn is_released(meta: &Meta) -> bool {
        let mut finalizers = C::INHERITED_FINALIZERS.iter().chain([&C::FINALIZER]);
        finalizers.all(|finalizer| meta.is_released(finalizer))
    }

    async fn pass(&self, writer: &mut StatusWriter<C::Kind>) -> Result<Outcome, KubernetesError> {
        let ruling = self.controller.contest(&writer.resource);
        if let Some(event) = ruling.event {
            writer.announce(event).await;
        }
        if ruling.probes {
            let probe = contest::probe(&writer.resource);
            writer.set_ready(&probe);
            writer.save().await?;
        }
        if let Some(wait) = ruling.wait {
            return Ok(Outcome::fine(Retry::After(wait)));
        }
        if !writer.resource.meta.deleting {
            let stopwatch = writer.stopwatch.clone();
            return match stopwatch.within(C::TIME_LIMIT, self.apply(writer)).await {
                Ok(report) => self.report(writer, report).await,
                Err(halt) => self.halt(writer, halt, None).await,
            };
        }
        let uninstalling = self.store.is_uninstalling();
        let uninstalling = writer.stopwatch.stopped_for(uninstalling).await?;
        let stopwatch = writer.stopwatch.clone();
        let cleanup = self.cleanup(writer, uninstalling);
        match stopwatch.within(C::TIME_LIMIT, cleanup).await {
            Ok(Cleanup::Done) => self.release(writer).await,
            Ok(Cleanup::LeftInPlace(message)) => {
                writer.set_ready(&ConditionUpdate::failure(Reason::LeftInPlace, &message));
                writer.save().await?;
                let warning = Event::warning(Reason::LeftInPlace, message);
                writer.events.insert(0, warning);
                self.release(writer).await
            }
            Ok(Cleanup::Pending(report)) => self.report(writer, report).await,
            Ok(Cleanup::LookAgain(wait)) => Ok(Outcome::fine(Retry::After(wait))),
            Err(halt) if uninstalling => self.halt(writer, halt, None).await,
            Err(halt) => self.halt(writer, halt, C::WAY_OUT).await,
        }
    }

    async fn apply(&self, writer: &mut StatusWriter<C::Kind>) -> Result<Report, Halt> {
        match self.controller.finalizer_policy(&writer.resource) {
            FinalizerPolicy::Add => writer.add_finalizer().await?,
            FinalizerPolicy::Remove => writer.remove_finalizers(C::INHERITED_FINALIZERS).await?,
            FinalizerPolicy::BeforeFirstWrite => {}
        }
        match writer.paused() {
            Some(paused) => Ok(paused),
            None => self.controller.apply(writer).await,
        }
    }

    async fn cleanup(
        &self,
        writer: &mut StatusWriter<C::Kind>,
        uninstalling: bool,
    ) -> Result<Cleanup, Halt> {
        if uninstalling {
            return self.controller.orphan(writer).await;
        }
        match writer.paused() {
            Some(paused) if C::PAUSE_STOPS_CLEANUP => Ok(Cleanup::Pending(paused)),
            _ => self.controller.cleanup(writer).await,
        }
    }

    async fn release(
        &self,
        writer: &mut StatusWriter<C::Kind>,
    ) -> Result<Outcome, KubernetesError> {
        let events = std::mem::take(&mut writer.events);
        writer.remove_finalizers(C::INHERITED_FINALIZERS).await?;
        writer.events = events;
        Ok(Outcome::DONE)
    }

    async fn halt(
        &self,
        writer: &mut StatusWriter<C::Kind>,
        halt: Halt,
        way_out: Option<&str>,
    ) -> Result<Outcome, KubernetesError> {
        let key = &writer.resource.meta.key;
        let mut problem = match halt {
            Halt::Problem(problem) => problem,
            Halt::Kubernetes(error) => return Err(error),
            Halt::Awaiting => {
                let retry = self.controller.retry_after_halt(key, Retry::Resync);
                return Ok(Outcome::fine(retry));
            }
        };
        problem.retry = self.controller.retry_after_halt(key, problem.retry);
        if let Some(way_out) = way_out
            && problem.reason != Reason::OperationPending
        {
            problem.message = format!("{} {way_out}", problem.message);
        }
        self.report(writer, problem.into()).await
    }

    /// Names a refusal in the status, or in one Warning if the status is refused too.
    async fn refused(
        &self,
        writer: &mut StatusWriter<C::Kind>,
        error: &KubernetesError,
    ) -> Outcome {
        let message = format!(
            "The operator is held up, and tries again by itself. Check its rights and the \
             cluster's admission policies: {error}"
        );
        let problem = Problem::transient(Reason::KubernetesFailed, &message);
        writer.status = writer.stored().status.clone();
        let unsaved = match self.report(writer, problem.into()).await {
            Ok(outcome) => return outcome,
            Err(unsaved) => unsaved,
        };
        if unsaved.is_blocked() {
            let key = writer.resource.meta.key.clone();
            let last = self.refusals.lock().insert(key, message.clone());
            if last.as_ref() != Some(&message) {
                let warning = Event::warning(Reason::KubernetesFailed, message);
                writer.events.push(warning);
            }
        }
        unsaved.into()
    }

    /// Saves the status, and warns of a failure that the status did not show before.
    async fn report(
        &self,
        writer: &mut StatusWriter<C::Kind>,
        Report { ready, retry }: Report,
    ) -> Result<Outcome, KubernetesError> {
        let warning = Event::for_new_failure(writer.stored().status.conditions(), &ready);
        let before = writer.stored().clone();
        let is_repeat = before.verdict() != Verdict::Awaited
            && before.status.conditions().has_ready_reason(ready.reason);
        writer.set_ready(&ready);
        writer.save().await?;
        // A Warning is logged as it is published. Whatever else holds a deletion up is logged here.
        if before.meta.deleting && warning.is_none() && !is_repeat {
            tracing::info!(reason = %ready.reason, "{}", ready.message);
        }
        writer.events.extend(warning);
        if casts_doubt(before.status.conditions(), writer.status.conditions())
            && let Lane::Connection(id) | Lane::Guest(id, _) = self.controller.lane(&before)
        {
            self.context.connections.doubt(&id);
        }
        let failure = ready.is_failure().then_some(ready.reason);
        Ok(Outcome { retry, failure })
    }
}

#[async_trait]
impl<C: Controller> Reconciler for ControllerDriver<C> {
    fn kind(&self) -> &'static str {
        C::Kind::KIND
    }

    fn seat(&self, key: &Key, trigger: Trigger) -> Seat {
        let Some(resource) = self.store.get(key) else {
            return Seat {
                lane: Lane::Namespace(key.namespace.clone()),
                temporal_namespace: Arc::default(),
                class: WorkClass::Edit,
            };
        };
        let temporal_namespace = self.controller.temporal_namespace(&resource);
        Seat {
            lane: self.controller.lane(&resource),
            temporal_namespace: temporal_namespace.unwrap_or_default().into(),
            class: self.controller.class(&resource, trigger),
        }
    }

    fn spreads_resyncs(&self) -> bool {
        C::SPREADS_RESYNCS
    }

    async fn reconcile(&self, key: &Key, trigger: Trigger) -> Outcome {
        let resource = self.store.get(key);
        let Some(resource) = resource.filter(|found| !Self::is_released(&found.meta)) else {
            self.controller.forget(key);
            self.refusals.lock().remove(key);
            return Outcome::DONE;
        };
        if !self.store.is_watched(&key.namespace) {
            return Outcome::fine(Retry::After(AWAIT_WATCHES));
        }
        let (context, store) = (self.context.clone(), self.store.clone());
        let mut writer = StatusWriter::new(context, store, resource, C::FINALIZER, trigger);
        let mut outcome = match self.pass(&mut writer).await {
            Ok(outcome) => {
                self.refusals.lock().remove(key);
                outcome
            }
            Err(error) if error.is_blocked() => self.refused(&mut writer, &error).await,
            Err(error) => error.into(),
        };

        let changes = C::events(&writer.resource, writer.stored());
        for event in changes
            .into_iter()
            .chain(std::mem::take(&mut writer.events))
        {
            writer.announce(event).await;
        }
        let meta = &writer.stored().meta;
        let is_held_up = meta.deleting && !Self::is_released(meta);
        if is_held_up && matches!(outcome.retry, Retry::Resync | Retry::OnChange) {
            let rest = LONGEST_REST_WHILE_DELETED.min(self.context.resyncs.period());
            outcome.retry = Retry::After(rest);
        }
        outcome
    }
}

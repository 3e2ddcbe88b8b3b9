//! Cloud's asynchronous operations, on Tokio's clock.
//!
//! A write changes `State` as soon as it is accepted, so that an audit can tell who made it.
//! Readers see the object as it was until the operation ends.

use std::collections::BTreeMap;
use std::time::Duration;

use domain::connection::cloud::Phase;
use domain::namespace::{LiveCloudNamespace, LiveNamespace};
use domain::nexus_endpoint::LiveEndpoint;
use domain::search_attribute::Attributes;
use ports::temporal::{Fault, Progress, Result};
use tokio::time::Instant;

use super::super::{State, fail};
use crate::cloud::{REGION, namespace_id};

pub const FAILURE: &str = "The operation failed.";

const TAKES: Duration = Duration::from_secs(3);
const CHECK_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Object {
    Namespace(String),
    Endpoint(String),
}

#[derive(Clone, Debug)]
pub(super) enum View {
    Absent,
    Namespace(Box<LiveNamespace>, Attributes),
    Endpoint(LiveEndpoint),
}

#[derive(Debug, Default)]
pub struct Operations {
    /// Each operation's end, and whether it succeeds. An operation's position is its ID.
    all: Vec<(Instant, bool)>,
    /// What readers see of an object, and until when.
    shown: BTreeMap<Object, (Instant, View)>,
}

impl Operations {
    fn shown(&self, object: &Object) -> Option<&View> {
        let (until, view) = self.shown.get(object)?;
        (*until > Instant::now()).then_some(view)
    }
}

fn pending(operation: Option<String>) -> Progress {
    Progress::Pending {
        operation,
        check_after: CHECK_AFTER,
    }
}

/// A namespace that a stranger made has no Cloud settings of its own.
pub(super) fn cloud_settings(live: &mut LiveNamespace) -> &mut LiveCloudNamespace {
    live.cloud.get_or_insert_with(|| LiveCloudNamespace {
        id: namespace_id(&live.name),
        regions: vec![REGION.into()],
        api_key_auth: true,
        ..Default::default()
    })
}

impl State {
    fn operations(&self) -> &Operations {
        self.cloud.as_ref().expect("a Service in Cloud mode")
    }

    pub(super) fn outcome_of(&self, operation: &str) -> Result<Progress> {
        match operation
            .parse()
            .ok()
            .and_then(|id: usize| self.operations().all.get(id))
        {
            None => fail(Fault::NotFound, "no such operation"),
            Some((ends, _)) if *ends > Instant::now() => Ok(pending(Some(operation.into()))),
            Some((_, true)) => Ok(Progress::Done),
            Some((_, false)) => fail(Fault::Refused, FAILURE),
        }
    }

    pub(super) fn running_write(&self, object: &Object) -> Progress {
        if self.operations().shown(object).is_some() {
            pending(None)
        } else {
            Progress::Done
        }
    }

    pub(super) fn view(&self, object: &Object) -> View {
        let held = || match object {
            Object::Endpoint(name) => Some(View::Endpoint(self.endpoints.get(name)?.live.clone())),
            Object::Namespace(name) => {
                let mut live = self.namespaces.get(name)?.live.clone();
                cloud_settings(&mut live);
                Some(View::Namespace(live.into(), self.attributes_of(name)?))
            }
        };
        self.operations()
            .shown(object)
            .cloned()
            .or_else(held)
            .unwrap_or(View::Absent)
    }

    pub(super) fn views(&self) -> Vec<View> {
        let mut objects: Vec<_> = self.operations().shown.keys().cloned().collect();
        objects.extend(self.namespaces.keys().cloned().map(Object::Namespace));
        objects.extend(self.endpoints.keys().cloned().map(Object::Endpoint));
        objects.sort();
        objects.dedup();
        objects.iter().map(|object| self.view(object)).collect()
    }

    /// An operation that is not to succeed is checked alike, and changes nothing.
    pub(super) fn start(
        &mut self,
        object: Object,
        phase: Phase,
        succeeds: bool,
        write: impl FnOnce(&mut State) -> Result<()>,
    ) -> Result<Progress> {
        if self.operations().shown(&object).is_some() {
            return Ok(pending(None));
        }
        let mut view = self.view(&object);
        let undo = (!succeeds).then(|| {
            (
                self.namespaces.clone(),
                self.attributes.clone(),
                self.endpoints.clone(),
                self.schedules.clone(),
            )
        });
        write(self)?;
        if let Some(before) = undo {
            (
                self.namespaces,
                self.attributes,
                self.endpoints,
                self.schedules,
            ) = before;
        }
        if phase == Phase::Activating {
            view = self.view(&object);
        }
        match &mut view {
            View::Absent => {}
            View::Namespace(live, _) => cloud_settings(live).phase = phase,
            View::Endpoint(live) => live.phase = phase,
        }
        let (operations, ends) = (self.cloud.get_or_insert_default(), Instant::now() + TAKES);
        operations.shown.insert(object, (ends, view));
        operations.all.push((ends, succeeds));
        Ok(pending(Some((operations.all.len() - 1).to_string())))
    }
}

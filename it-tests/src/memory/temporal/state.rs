//! What a Temporal Service holds, and its rules. Tests use it directly to act as a stranger.

use std::collections::BTreeMap;
use std::sync::Arc;

use domain::lifecycle::ObjectId;
use domain::namespace::{DesiredNamespace, LiveNamespace};
use domain::nexus_endpoint::{DesiredEndpoint, LiveEndpoint, Target};
use domain::schedule::LiveSchedule;
use domain::search_attribute::{AttributeType, Attributes};
use domain::task_queue::Settings;
use parking_lot::Mutex;
use ports::temporal::{Fault, Result, TemporalError};

use crate::memory::workers::Versioning;

/// The serial number tells an object from a later one of the same name.
#[derive(Clone, Debug)]
pub struct Held<T> {
    pub serial: u64,
    pub live: T,
}

#[derive(Debug, Default)]
pub struct State {
    pub namespaces: BTreeMap<String, Held<LiveNamespace>>,
    /// Attributes are filed by namespace and name.
    pub attributes: BTreeMap<(String, String), Held<AttributeType>>,
    pub endpoints: BTreeMap<String, Held<LiveEndpoint>>,
    pub schedules: BTreeMap<ObjectId, Held<LiveSchedule>>,
    /// Settings are filed by the serial number of their namespace, and the name of their queue.
    pub task_queues: BTreeMap<(u64, String), Settings>,
    pub workers: Versioning,
    pub workload: super::Workload,
    /// Set this to make the Service Temporal Cloud.
    pub cloud: Option<super::cloud::Operations>,
    /// Other Services, by the address that leads to each.
    pub elsewhere: BTreeMap<String, Arc<Mutex<State>>>,
    serial: u64,
}

pub fn fail<T>(fault: Fault, message: &str) -> Result<T> {
    Err(TemporalError::new(fault, message))
}

impl State {
    pub fn hold<T>(&mut self, live: T) -> Held<T> {
        self.serial += 1;
        Held {
            serial: self.serial,
            live,
        }
    }

    pub fn require_namespace(&self, name: &str) -> Result<()> {
        if self.namespaces.contains_key(name) {
            Ok(())
        } else {
            fail(Fault::NotFound, "no such namespace")
        }
    }

    pub fn create_namespace(&mut self, desired: &DesiredNamespace) -> Result<()> {
        if self.namespaces.contains_key(&desired.name) {
            return fail(Fault::AlreadyExists, "the namespace exists");
        }
        let held = self.hold(LiveNamespace {
            name: desired.name.clone(),
            ..Default::default()
        });
        self.namespaces.insert(desired.name.clone(), held);
        self.update_namespace(desired)
    }

    /// Like the dev server, it drops archival in silence.
    pub fn update_namespace(&mut self, desired: &DesiredNamespace) -> Result<()> {
        let Some(Held { live, .. }) = self.namespaces.get_mut(&desired.name) else {
            return fail(Fault::NotFound, "no such namespace");
        };
        let desired = desired.clone();
        live.retention = desired.retention.unwrap_or(live.retention);
        live.description = desired.description.unwrap_or(live.description.clone());
        live.owner_email = desired.owner_email.unwrap_or(live.owner_email.clone());
        live.data.extend(desired.data);
        live.marker.uid = desired.marker.uid.or(live.marker.uid.take());
        live.marker.scope = desired.marker.scope.or(live.marker.scope.take());
        Ok(())
    }

    pub fn is_targeted(&self, name: &str) -> bool {
        (self.endpoints.values())
            .any(|held| held.live.target.as_ref().and_then(namespace_of) == Some(name))
    }

    pub fn delete_namespace(&mut self, name: &str) -> Result<()> {
        self.require_namespace(name)?;
        if self.is_targeted(name) {
            return fail(Fault::Refused, "a Nexus endpoint targets it");
        }
        self.namespaces.remove(name);
        self.schedules.retain(|id, _| id.namespace != name);
        self.attributes
            .retain(|(namespace, _), _| namespace != name);
        Ok(())
    }

    pub fn attributes_of(&self, namespace: &str) -> Option<Attributes> {
        self.require_namespace(namespace).ok()?;
        let own = self
            .attributes
            .iter()
            .filter(|((of, _), _)| of == namespace);
        Some(
            own.map(|((_, name), held)| (name.clone(), Some(held.live)))
                .collect(),
        )
    }

    pub fn add_attributes(
        &mut self,
        namespace: &str,
        added: &BTreeMap<String, AttributeType>,
    ) -> Result<()> {
        self.require_namespace(namespace)?;
        let mut next = self.attributes.clone();
        for (name, kind) in added {
            next.entry((namespace.into(), name.clone()))
                .or_insert_with(|| self.hold(*kind));
            let count = next
                .iter()
                .filter(|((of, _), held)| of == namespace && held.live == *kind)
                .count();
            if name == "WorkflowId"
                || count
                    > if *kind == AttributeType::Keyword {
                        10
                    } else {
                        3
                    }
            {
                return fail(Fault::Refused, "reserved, or over the limit");
            }
        }
        self.attributes = next;
        Ok(())
    }

    pub fn remove_attributes(&mut self, namespace: &str, names: &[String]) -> Result<()> {
        self.require_namespace(namespace)?;
        self.attributes
            .retain(|(of, name), _| of != namespace || !names.contains(name));
        Ok(())
    }

    pub fn create_endpoint(&mut self, desired: &DesiredEndpoint) -> Result<String> {
        namespace_of(&desired.target).map_or(Ok(()), |name| self.require_namespace(name))?;
        if self.endpoints.contains_key(&desired.name) {
            return fail(Fault::AlreadyExists, "the endpoint exists");
        }
        let mut held = self.hold(LiveEndpoint {
            version: "1".into(),
            name: desired.name.clone(),
            target: Some(desired.target.clone()),
            description: Some(desired.description.clone().unwrap_or_default()),
            ..Default::default()
        });
        let id = format!("endpoint-{}", held.serial);
        held.live.id.clone_from(&id);
        self.endpoints.insert(desired.name.clone(), held);
        Ok(id)
    }

    pub fn update_endpoint(
        &mut self,
        desired: &DesiredEndpoint,
        read: &LiveEndpoint,
    ) -> Result<()> {
        namespace_of(&desired.target).map_or(Ok(()), |name| self.require_namespace(name))?;
        let held = self
            .endpoints
            .get_mut(&read.name)
            .map(|held| &mut held.live);
        let Some(live) = held.filter(|live| (&live.id, &live.version) == (&read.id, &read.version))
        else {
            return fail(Fault::Stale, "version mismatch");
        };
        live.version = (live.version.parse::<u64>().expect("our own version") + 1).to_string();
        live.target = Some(desired.target.clone());
        live.description = desired.description.clone().or(live.description.take());
        Ok(())
    }

    pub fn delete_endpoint(&mut self, read: &LiveEndpoint) -> Result<()> {
        if self
            .endpoints
            .get(&read.name)
            .is_none_or(|held| held.live.id != read.id)
        {
            return fail(Fault::NotFound, "no such endpoint");
        }
        self.endpoints.remove(&read.name);
        Ok(())
    }
}

fn namespace_of(target: &Target) -> Option<&str> {
    match target {
        Target::Worker { namespace, .. } => Some(namespace),
        Target::External { .. } => None,
    }
}

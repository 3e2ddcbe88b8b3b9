//! What applying manifests would do to Temporal. It reads through the operator's drivers and
//! decides by the operator's rules, and it writes nothing.

mod candidate;
mod comparison;
mod contents;
mod removals;
mod report;
mod rivals;
mod schedules;
mod workers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use domain::connection::grant::{self, Grant};
use domain::connection::{Connection, ConnectionSpec, Settings};
use domain::lifecycle::{Placement, Verb};
use domain::namespace::Namespace;
use domain::plan::{Connections, Declarations, Departures, PlannedSchedule, Services};
use domain::problem::Problem;
use domain::reason::Reason;
use domain::resource::{Key, Kind, Meta, Resource};
use futures::{StreamExt, stream};
use ports::temporal::Connector;

use self::candidate::{Candidate, Reached};
pub(crate) use self::comparison::Sides;
pub(crate) use self::report::Report;
use self::report::{Effect, Entry};
use self::rivals::Rivals;
pub(crate) use self::workers::Fleet;
use crate::reconcile::faults;
use crate::reconcile::lifecycle::Driver;
use crate::reconcile::sessions::Session;

pub(crate) const READS_AT_ONCE: usize = 16;

/// A Namespace resource that the input or the cluster holds.
struct KnownNamespace {
    temporal_name: String,
    /// This is `None` if only the cluster holds the resource.
    effect: Option<Effect>,
}

/// Builds a report kind by kind. A kind must be added after the kinds that it depends on.
#[derive(Default)]
pub(crate) struct Planner {
    /// A Connection that was refused maps to `None`.
    connections: BTreeMap<Key, Option<Reached>>,
    /// The grants of each Connection that the plan knows, whether or not it was dialled.
    grants: BTreeMap<Key, Vec<Grant>>,
    namespaces: BTreeMap<Key, KnownNamespace>,
    /// The Temporal name of each Namespace resource in the input or the base.
    declared_names: BTreeMap<Key, String>,
    removed_namespaces: BTreeSet<Key>,
    /// What the input takes out of each Temporal namespace.
    departures: BTreeMap<String, Departures>,
    /// The Schedules that a removed search attribute may wait for. Only a base fills this.
    schedules: Vec<PlannedSchedule>,
    is_offline: bool,
    /// Only an offline plan fills this. Any other asks each Service who it is.
    declared_services: Services,
    /// With a base, what the credentials may not read is planned from the manifests.
    pub has_base: bool,
    pub report: Report,
}

impl Planner {
    /// Dials nothing, and reports the Connections that could not be dialled as they are written.
    pub(crate) fn offline(input: &Connections) -> Self {
        let mut report = Report::default();
        for (key, declared) in &input.declared {
            if let Some(Err(problem)) = input.settings(key) {
                let entry = Entry::new(Connection::KIND, key, &declared.place);
                report.entries.push(entry.refused(&problem));
            }
        }
        Self {
            is_offline: true,
            declared_services: Services::of(&input.declared),
            grants: grants_of(input),
            report,
            ..Self::default()
        }
    }

    /// Dials the Connections that are in use, and reports every Connection that is refused.
    pub(crate) async fn connect(
        input: &Connections,
        connector: &dyn Connector,
        has_cluster: bool,
    ) -> Self {
        let mut connections = BTreeMap::new();
        let mut report = Report {
            ownership_known: has_cluster,
            ..Report::default()
        };
        for (key, declared) in &input.declared {
            let reached = match input.settings(key) {
                Some(Ok(settings)) if input.is_in_use(key) => {
                    reach(&declared.spec, settings, connector).await
                }
                Some(Err(problem)) => Err(problem),
                _ => continue,
            };
            match &reached {
                Ok(_) => report.services.push(declared.spec.address.clone()),
                Err(problem) => {
                    let entry = Entry::new(Connection::KIND, key, &declared.place);
                    report.entries.push(entry.refused(problem));
                }
            }
            connections.insert(key.clone(), reached.ok());
        }
        report.services.sort();
        report.services.dedup();
        Self {
            connections,
            grants: grants_of(input),
            report,
            ..Self::default()
        }
    }

    /// A resource that only the cluster holds gets no entry, but counts as a dependency or a rival.
    async fn add<K: Driver>(
        &mut self,
        input: &Declarations<K>,
        stored: Vec<Resource<K>>,
        base: Option<&Declarations<K>>,
    ) -> BTreeMap<Key, Entry> {
        let stored = match base {
            Some(base) if !self.report.ownership_known => presumed(input, base),
            _ => stored,
        };
        let resources = as_applied(input, stored);
        let entries = self.entries(input, &resources).await;
        if K::KIND == Namespace::KIND {
            for (key, resource) in &resources {
                let Ok(spec) = &resource.spec else { continue };
                let known = KnownNamespace {
                    temporal_name: K::object_name(&resource.meta, spec).to_owned(),
                    effect: entries.get(key).map(|entry| entry.effect),
                };
                self.namespaces.insert(key.clone(), known);
            }
        }
        entries
    }

    async fn entries<K: Driver>(
        &self,
        input: &Declarations<K>,
        resources: &BTreeMap<Key, Arc<Resource<K>>>,
    ) -> BTreeMap<Key, Entry> {
        let candidates = resources
            .iter()
            .map(|(key, resource)| (key, self.candidate(resource)));
        let candidates = Vec::from_iter(candidates);
        let placed = candidates.iter().flat_map(|(_, candidate)| candidate);
        let rivals = Rivals::among(&Vec::from_iter(placed));
        let planned = candidates
            .iter()
            .filter_map(|(key, candidate)| Some((*key, input.get(*key)?, candidate)));
        let entries = planned.map(async |(key, declared, candidate)| {
            let mut entry = Entry::new(K::KIND, key, &declared.place);
            let result = match candidate {
                Ok(candidate) => {
                    let filled = candidate
                        .fill(&mut entry, &declared.meta, rivals.of(candidate))
                        .await;
                    entry.unchecked = filled.is_err()
                        && self.has_base
                        && candidate.is_only_unreadable(rivals.of(candidate)).await;
                    if entry.unchecked { Ok(()) } else { filled }
                }
                Err(problem) => Err(problem.clone()),
            };
            if let Err(problem) = result {
                entry = entry.refused(&problem);
            }
            (key.clone(), entry)
        });
        stream::iter(entries)
            .buffered(READS_AT_ONCE)
            .collect()
            .await
    }

    fn candidate<'a, K: Driver>(
        &'a self,
        resource: &'a Arc<Resource<K>>,
    ) -> Result<Candidate<'a, K>, Problem> {
        let (key, spec) = (&resource.meta.key, resource.usable_spec()?);
        domain::lifecycle::validate::<K>(spec)?;
        let common = K::common(spec);
        let connection = common.connection.key(key);
        let reached = (self.connections.get(&connection))
            .ok_or_else(|| not_found::<Connection>(Reason::ConnectionNotFound, &connection))?
            .as_ref()
            .ok_or_else(|| not_ready::<Connection>(Reason::ConnectionNotReady, &connection))?;
        let namespace = common.namespace.map(|name| key.sibling(name));
        let temporal_namespace = namespace.as_ref().map(|key| self.temporal_name(key));
        let named = common.temporal_namespace.map(str::to_owned);
        let temporal_namespace = temporal_namespace.transpose()?.or(named);
        grant::check::<K>(
            &reached.grants,
            &resource.meta,
            spec,
            temporal_namespace.as_deref(),
        )?;
        // The input may create a namespace that a resource names without a reference.
        let namesake = self.namespaces.values().find(|known| {
            Some(known.temporal_name.as_str()) == common.temporal_namespace
                && known.effect == Some(Effect::Create)
        });
        Ok(Candidate {
            placement: Placement {
                name: K::object_name(&resource.meta, spec).to_owned(),
                temporal_namespace,
                service: reached.facts.clone(),
                ..Placement::default()
            },
            namespace_effect: namespace
                .and_then(|key| self.namespaces.get(&key))
                .or(namesake)
                .and_then(|known| known.effect),
            ownership_known: self.report.ownership_known,
            resource,
            spec,
            reached,
        })
    }

    /// With no cluster to ask, a Namespace that the input lacks is taken to bear its own name.
    fn temporal_name(&self, key: &Key) -> Result<String, Problem> {
        match self.namespaces.get(key) {
            Some(known) if known.effect == Some(Effect::Refused) => {
                Err(not_ready::<Namespace>(Reason::NamespaceNotReady, key))
            }
            Some(known) => Ok(known.temporal_name.clone()),
            None if self.report.ownership_known => {
                Err(not_found::<Namespace>(Reason::NamespaceNotFound, key))
            }
            None => Ok(key.name.to_string()),
        }
    }
}

fn grants_of(input: &Connections) -> BTreeMap<Key, Vec<Grant>> {
    let declared = input.declared.iter();
    declared
        .map(|(key, declared)| (key.clone(), declared.spec.grants.clone()))
        .collect()
}

/// Stands in for the cluster, with the details that the base implies for each resource that stays.
fn presumed<K: Driver>(input: &Declarations<K>, base: &Declarations<K>) -> Vec<Resource<K>> {
    let staying = base.iter().filter(|(key, _)| input.contains_key(*key));
    let resources = staying.map(|(key, declared)| {
        let mut resource = removals::unapplied::<K>(key, &declared.spec);
        resource.status.details = K::presumed_details(&declared.spec);
        resource
    });
    resources.collect()
}

/// Returns the resources as the cluster would hold them once the input is applied.
fn as_applied<K: Kind>(
    input: &Declarations<K>,
    stored: Vec<Resource<K>>,
) -> BTreeMap<Key, Arc<Resource<K>>> {
    let stored = stored
        .into_iter()
        .map(|resource| (resource.meta.key.clone(), resource));
    let mut resources = BTreeMap::from_iter(stored);
    for (key, declared) in input {
        let new = Meta {
            key: key.clone(),
            created: jiff::Timestamp::MAX,
            ..Meta::default()
        };
        let stored = resources
            .remove(key)
            .map(|stored| (stored.meta, stored.status));
        let (meta, status) = stored.unwrap_or((new, Default::default()));
        let spec = Ok(declared.spec.clone());
        resources.insert(key.clone(), Resource { meta, spec, status });
    }
    resources
        .into_iter()
        .map(|(key, resource)| (key, Arc::new(resource)))
        .collect()
}

async fn reach(
    spec: &ConnectionSpec,
    settings: Settings,
    connector: &dyn Connector,
) -> Result<Reached, Problem> {
    let session = Session::open(connector, settings)?;
    let facts = session.service.identify().await;
    let facts =
        facts.map_err(|error| faults::problem(Verb::Describe, "the Service's identity", &error))?;
    Ok(Reached {
        session,
        facts,
        owner_scope: spec.owner_scope.clone(),
        grants: spec.grants.clone(),
        schedule_uses: Default::default(),
    })
}

fn not_found<K: Kind>(reason: Reason, key: &Key) -> Problem {
    let message = format!("{} {key} is in neither the input nor the cluster.", K::KIND);
    Problem::persistent(reason, message)
}

fn not_ready<K: Kind>(reason: Reason, key: &Key) -> Problem {
    let message = format!("{} {:?} is refused; see above.", K::KIND, key.name);
    Problem::persistent(reason, message)
}

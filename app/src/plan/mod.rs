//! What applying manifests would do to Temporal. It reads through the operator's drivers and
//! decides by the operator's rules, and it writes nothing.

mod input;
mod report;
mod secrets;
mod step;

use std::collections::BTreeMap;

use domain::connection::{Connection, ConnectionSpec, ServiceFacts, Settings};
use domain::lifecycle::{Managed, ObjectId, Ownership, Placement, Precedence, Verb};
use domain::namespace::Namespace;
use domain::problem::{Problem, Reason};
use domain::resource::{Key, Kind, Meta};
use futures::{StreamExt, stream};
use ports::temporal::Connector;

pub use self::input::{Declared, Input, Resources};
pub use self::report::{Effect, Entry, Report};
pub use self::secrets::may_send_secret;
use self::step::Step;
use crate::reconcile::faults;
use crate::reconcile::lifecycle::Driver;
use crate::reconcile::sessions::Session;

pub(crate) const READS_AT_ONCE: usize = 16;

/// A Connection that has answered.
struct Reached {
    session: Session,
    facts: ServiceFacts,
    owner_scope: Option<String>,
}

pub async fn plan(input: &Input, connector: &dyn Connector) -> Report {
    let mut planner = Planner {
        input,
        connections: BTreeMap::new(),
        namespaces: BTreeMap::new(),
        report: Report {
            ownership_known: input.asked_cluster,
            ignored: input.ignored,
            ..Report::default()
        },
    };
    planner.reach_connections(connector).await;
    planner.namespaces = planner.add(&input.namespaces).await;
    planner.add(&input.attributes).await;
    planner.add(&input.endpoints).await;
    planner.add(&input.schedules).await;
    planner.report
}

struct Planner<'a> {
    input: &'a Input,
    connections: BTreeMap<&'a Key, Option<Reached>>,
    namespaces: BTreeMap<&'a Key, Effect>,
    report: Report,
}

impl<'a> Planner<'a> {
    async fn reach_connections(&mut self, connector: &dyn Connector) {
        let in_use = self.input.connections_in_use();
        for (key, declared) in &self.input.connections {
            let spec = &declared.spec;
            let secret = spec.credentials_secret_ref.as_ref();
            let settings = Settings::resolve(
                spec,
                secret.and_then(|secret| self.input.secrets.get(&key.sibling(&secret.name))),
            );
            let reached = match settings {
                _ if self.input.denied_secrets.contains(key) => Err(secrets::withheld(spec)),
                Ok(settings) if in_use.contains(key) => reach(spec, settings, connector).await,
                Err(problem)
                    if in_use.contains(key) || self.input.missing_secret(key, spec).is_none() =>
                {
                    Err(problem)
                }
                _ => continue,
            };
            match &reached {
                Ok(_) => self.report.services.push(spec.address.clone()),
                Err(problem) => self
                    .report
                    .entries
                    .push(Entry::new(Connection::KIND, key, &declared.place).refused(problem)),
            }
            self.connections.insert(key, reached.ok());
        }
        self.report.services.sort();
        self.report.services.dedup();
    }

    async fn add<K: Driver>(&mut self, resources: &'a Resources<K>) -> BTreeMap<&'a Key, Effect> {
        let mut claimed: BTreeMap<ObjectId, Vec<(&ServiceFacts, Precedence)>> = BTreeMap::new();
        let mut steps: Vec<_> = resources
            .iter()
            .map(|(key, declared)| self.step(key, declared))
            .collect();
        for step in steps.iter().flatten().filter(|step| step.contends()) {
            let rivals = claimed.entry(step.placement.object_id::<K>()).or_default();
            rivals.push((
                &step.reached.facts,
                Precedence::new(&step.meta, step.claim().ownership),
            ));
        }
        for step in steps.iter_mut().flatten() {
            let rivals = claimed
                .get(&step.placement.object_id::<K>())
                .into_iter()
                .flatten();
            let here = rivals.filter(|(service, _)| service.id.is_same_as(&step.reached.facts.id));
            let winner = here.map(|(_, standing)| standing).max();
            // Whatever a marker seems to prove, only one of them can hold the object.
            step.rival = winner
                .filter(|winner| *winner.key() != step.meta.key)
                .map(|winner| {
                    Precedence::new(
                        &Meta {
                            key: winner.key().clone(),
                            created: jiff::Timestamp::MIN,
                            ..Meta::default()
                        },
                        Some(Ownership::Created),
                    )
                });
        }
        let entries = resources
            .iter()
            .zip(steps)
            .filter(|((_, declared), _)| declared.is_applied)
            .map(async |((key, declared), step)| {
                let mut entry = Entry::new(K::KIND, key, &declared.place);
                let result = match step {
                    Ok(step) => step.decide(&mut entry).await,
                    Err(problem) => Err(problem),
                };
                match result {
                    Ok(()) => entry,
                    Err(problem) => entry.refused(&problem),
                }
            });
        let entries: Vec<Entry> = stream::iter(entries)
            .buffered(READS_AT_ONCE)
            .collect()
            .await;
        let applied = resources.iter().filter(|(_, declared)| declared.is_applied);
        let effects = applied
            .zip(&entries)
            .map(|((key, _), entry)| (key, entry.effect))
            .collect();
        self.report.entries.extend(entries);
        effects
    }

    fn step<'s, K: Driver>(
        &'s self,
        key: &Key,
        declared: &'s Declared<K>,
    ) -> Result<Step<'s, K>, Problem> {
        K::validate(&declared.spec)?;
        let common = K::common(&declared.spec);
        let reached = match self.connections.get(&key.sibling(common.connection)) {
            Some(Some(reached)) => reached,
            Some(None) => {
                return Err(not_ready::<Connection>(
                    Reason::CONNECTION_NOT_READY,
                    common.connection,
                ));
            }
            None => {
                return Err(not_found::<Connection>(
                    Reason::CONNECTION_NOT_FOUND,
                    &key.sibling(common.connection),
                ));
            }
        };
        let namespace = common.namespace.map(|name| key.sibling(name));
        let meta = match &declared.stored {
            Some(stored) => stored.meta.clone(),
            None => Meta {
                key: key.clone(),
                created: jiff::Timestamp::MAX,
                ..Meta::default()
            },
        };
        Ok(Step {
            placement: Placement {
                name: K::object_name(&meta, &declared.spec).to_owned(),
                temporal_namespace: namespace
                    .as_ref()
                    .map(|key| self.temporal_name(key))
                    .transpose()?,
                service: reached.facts.clone(),
                ..Placement::default()
            },
            namespace_effect: namespace.and_then(|key| self.namespaces.get(&key).copied()),
            ownership_known: self.report.ownership_known,
            rival: None,
            declared,
            reached,
            meta,
        })
    }

    /// With no cluster to ask, a Namespace that the input lacks is taken to bear its own name.
    fn temporal_name(&self, key: &Key) -> Result<String, Problem> {
        if self.namespaces.get(key) == Some(&Effect::Refused) {
            return Err(not_ready::<Namespace>(
                Reason::NAMESPACE_NOT_READY,
                &key.name,
            ));
        }
        let meta = Meta {
            key: key.clone(),
            ..Meta::default()
        };
        match self.input.namespaces.get(key) {
            Some(declared) => Ok(Namespace::object_name(&meta, &declared.spec).to_owned()),
            None if self.input.asked_cluster => {
                Err(not_found::<Namespace>(Reason::NAMESPACE_NOT_FOUND, key))
            }
            None => Ok(key.name.to_string()),
        }
    }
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
    })
}

fn not_found<K: Kind>(reason: Reason, key: &Key) -> Problem {
    Problem::lasting(
        reason,
        format!("{} {key} is in neither the input nor the cluster.", K::KIND),
    )
}

fn not_ready<K: Kind>(reason: Reason, name: &str) -> Problem {
    Problem::lasting(
        reason,
        format!("{} {name:?} is refused; see above.", K::KIND),
    )
}

//! Finds what the operator would decide for one resource.

use std::sync::Arc;

use domain::connection::ServiceFacts;
use domain::connection::grant::{self, Grant};
use domain::lifecycle::{
    Change, Creation, Decision, Evidence, Location, Marker, Missing, Namesake, ObjectId, Ownership,
    Placement, Precedence, Proof, Rival, Verb, decide, strongest_rival,
};
use domain::problem::Problem;
use domain::reason::Reason;
use domain::resource::{Meta, Resource};
use domain::search_attribute::ScheduleUses;
use ports::temporal::{Fault, TemporalError};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::report::{Effect, Entry};
use crate::reconcile::faults;
use crate::reconcile::lifecycle::{Driver, read};
use crate::reconcile::sessions::Session;
use crate::reconcile::shared::PerNamespace;

/// A Connection that has answered.
pub(super) struct Reached {
    pub session: Session,
    pub facts: ServiceFacts,
    pub owner_scope: Option<String>,
    pub grants: Vec<Grant>,
    /// The attributes that are removed from a namespace share one read of its schedules.
    pub schedule_uses: PerNamespace<OnceCell<Result<ScheduleUses, TemporalError>>>,
}

/// A resource whose references lead somewhere, so that it could hold its object.
pub(super) struct Candidate<'a, K: Driver> {
    pub resource: &'a Arc<Resource<K>>,
    pub spec: &'a K::Spec,
    pub reached: &'a Reached,
    pub placement: Placement,
    /// The plan's effect on the resource's Namespace, if the input declares that Namespace.
    pub namespace_effect: Option<Effect>,
    pub ownership_known: bool,
}

impl<K: Driver> Candidate<'_, K> {
    pub(super) fn object(&self) -> ObjectId {
        self.placement.object_id::<K>()
    }

    pub(super) fn namesake(&self) -> Namesake<K> {
        Namesake {
            resource: self.resource.clone(),
            referred: Location {
                service: Some(self.reached.facts.id.clone()),
                temporal_namespace: self.placement.temporal_namespace.clone(),
            },
        }
    }

    /// Writes the decision into `entry`, which keeps what was found before a refusal. `manifest` is
    /// the input's metadata, and `namesakes` are the strongest candidates that name the same object.
    pub(super) async fn fill(
        &self,
        entry: &mut Entry,
        manifest: &Meta,
        namesakes: Vec<Namesake<K>>,
    ) -> Result<(), Problem> {
        let (meta, object) = (&self.resource.meta, self.object());
        entry.object = Some(format!("{} {object}", K::NOUN));
        if manifest.paused() {
            entry.note = Some("Its annotation pauses it, so nothing is compared.".into());
            return Ok(());
        }
        if meta.paused() {
            entry.note =
                Some("It is paused in the cluster. This happens once that is lifted.".into());
        }
        let mut claim = self.resource.status.claim.placed_in::<K>(&self.placement);
        let mut ours = Marker::of(meta, self.reached.owner_scope.as_deref());
        let mut placement = self.placement.clone();
        if self.ownership_known && claim.ownership != Some(Ownership::Adopted) {
            placement.marker = ours.clone();
        }
        let desired = K::desire(self.spec, &placement)?;
        let live = self.find(&object).await?;
        if let Some(live) = &live {
            grant::check_live::<K>(&self.reached.grants, meta, self.spec, live)?;
        }
        let mut details = self.last_seen();
        if live.is_none() {
            K::check_restorable(&details)?;
        }

        let rival = strongest_rival(meta, &claim, &placement, namesakes);
        let rival = rival.map(|rival| Precedence::of(&rival.resource));
        let evidence = live.as_ref().map(|live| K::evidence(self.spec, live));
        // With no cluster to ask, a marker is taken to be that of the first resource in line.
        if let Some(Evidence::Marker(found @ Marker { uid: Some(uid), .. })) = &evidence
            && !self.ownership_known
            && rival < Some(Precedence::of(self.resource))
        {
            entry.owner_uid = Some(uid.clone());
            ours = found.clone();
        }
        let proof = evidence.map(|evidence| Proof::weigh(evidence, &claim, &ours));
        let found = live.as_ref().zip(proof);
        let was_held = claim.is_established();
        let rival = rival.map(Rival::named);
        match decide::<K>(meta, &object, &desired, found, rival.as_ref(), &mut claim) {
            Decision::Refuse(mut problem) => {
                if problem.reason == Reason::AdoptionRefused && !self.ownership_known {
                    problem.message += " If this resource has adopted it already, --cluster shows \
                                        the update instead.";
                }
                return Err(problem);
            }
            Decision::Create => {
                let missing = Missing {
                    meta: manifest,
                    was_held,
                    now: jiff::Timestamp::now(),
                    details: &mut details,
                };
                let creation = K::decide_creation(&desired, missing)?;
                if let Creation::Amended {
                    warning: Some(warning),
                    ..
                } = &creation
                {
                    entry.note = Some(warning.message.clone());
                }
                if matches!(creation, Creation::Never) {
                    entry.note = K::remark(&desired, &details).map(|remark| remark.message);
                } else {
                    entry.effect = Effect::Create;
                    entry.changes = declared_fields(&json!(self.spec));
                }
            }
            Decision::Update(changes) => {
                entry.effect = Effect::Update;
                entry.changes = changes.0;
            }
            Decision::Rest if !was_held && claim.ownership == Some(Ownership::Adopted) => {
                entry.effect = Effect::Adopt;
            }
            Decision::Rest => {}
        }
        K::check_supported(&desired)
    }

    /// Whether nothing stands in the way but that the credentials may not read the object.
    pub(super) async fn is_only_unreadable(&self, namesakes: Vec<Namesake<K>>) -> bool {
        let (meta, claim) = (&self.resource.meta, &self.resource.status.claim);
        let rival = strongest_rival(meta, claim, &self.placement, namesakes);
        if rival
            .is_some_and(|rival| Precedence::of(&rival.resource) > Precedence::of(self.resource))
            || K::desire(self.spec, &self.placement).is_err()
        {
            return false;
        }
        let found = K::find(&self.reached.session, &self.object()).await;
        found.is_err_and(|error| error.fault == Fault::PermissionDenied)
    }

    async fn find(&self, object: &ObjectId) -> Result<Option<K::Live>, Problem> {
        self.check_namespace_exists().await?;
        if K::LIVES_IN_NAMESPACE && self.namespace_effect == Some(Effect::Create) {
            return Ok(None);
        }
        let mut status = self.resource.status.clone();
        status.details = self.last_seen();
        read::<K>(&self.reached.session, object, self.spec, Some(&status)).await
    }

    /// Returns what the stored status knows of the object, or with no cluster what the base implies.
    fn last_seen(&self) -> K::Details {
        let status = &self.resource.status;
        let connection = K::common(self.spec).connection.label();
        let is_kept = status
            .claim
            .keeps_details_in::<K>(&self.placement, &connection);
        if is_kept || !self.ownership_known {
            status.details.clone()
        } else {
            K::Details::default()
        }
    }

    /// A Namespace that the input lacks cannot be Ready unless Temporal has it.
    async fn check_namespace_exists(&self) -> Result<(), Problem> {
        let (Some(name), None) = (&self.placement.temporal_namespace, self.namespace_effect) else {
            return Ok(());
        };
        let found = self.reached.session.service.namespaces().find(name).await;
        let found = found.map_err(|error| {
            faults::problem(Verb::Describe, format!("the namespace {name:?}"), &error)
        })?;
        found.map(drop).ok_or_else(|| {
            let message =
                format!("Temporal has no namespace {name:?}. Add its Namespace to the input.");
            Problem::persistent(Reason::NamespaceNotFound, message)
        })
    }
}

/// Lists what a create would set, field by field.
pub(super) fn declared_fields(spec: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    for (name, value) in spec.as_object().into_iter().flatten() {
        if name != "connectionRef" {
            add_leaves(name.clone(), value, &mut changes);
        }
    }
    changes
}

fn add_leaves(field: String, value: &Value, changes: &mut Vec<Change>) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (name, value) in fields {
                add_leaves(format!("{field}.{name}"), value, changes);
            }
        }
        Value::Array(items) if items.iter().any(Value::is_string) => {
            for (index, item) in items.iter().enumerate() {
                add_leaves(format!("{field}[{index}]"), item, changes);
            }
        }
        _ => changes.push(Change {
            field,
            from: String::new(),
            to: value.as_str().map_or(value.to_string(), str::to_owned),
        }),
    }
}

//! The operator's decision for one resource.

use domain::lifecycle::{
    Change, Claim, Creation, Decision, Evidence, Marker, Missing, Ownership, Placement, Precedence,
    Proof, Verb, contends, decide,
};
use domain::problem::{Problem, Reason};
use domain::resource::Meta;
use domain::schedule::ADOPTION_REFUSED;
use serde_json::{Value, json};

use super::{Declared, Effect, Entry, Reached};
use crate::reconcile::faults;
use crate::reconcile::lifecycle::{Driver, read};

pub(super) struct Step<'a, K: Driver> {
    pub declared: &'a Declared<K>,
    pub meta: Meta,
    pub reached: &'a Reached,
    pub placement: Placement,
    /// What the plan does to the Namespace that it refers to, if the input holds that.
    pub namespace_effect: Option<Effect>,
    pub rival: Option<Precedence>,
    pub ownership_known: bool,
}

impl<K: Driver> Step<'_, K> {
    pub fn claim(&self) -> Claim {
        let stored = self.declared.stored.as_ref();
        stored
            .map(|stored| stored.status.claim.placed_in::<K>(&self.placement))
            .unwrap_or_default()
    }

    /// A stored resource counts against its rivals only as it does for the operator.
    pub fn contends(&self) -> bool {
        self.declared.stored.as_ref().is_none_or(contends)
    }

    pub async fn decide(mut self, entry: &mut Entry) -> Result<(), Problem> {
        let (spec, object) = (&self.declared.spec, self.placement.object_id::<K>());
        let subject = format!("{} {object}", K::NOUN);
        entry.object = Some(subject);
        if self.declared.paused {
            entry.note = Some("Its annotation pauses it, so nothing is compared.".into());
            return Ok(());
        }
        if self.meta.paused() {
            entry.note =
                Some("It is paused in the cluster. This happens once that is lifted.".into());
        }
        let mut claim = self.claim();
        let mut ours = Marker::of(&self.meta, self.reached.owner_scope.as_deref());
        if self.ownership_known && claim.ownership != Some(Ownership::Adopted) {
            self.placement.marker = ours.clone();
        }
        let desired = K::desire(spec, &self.placement)?;
        self.check_namespace_exists().await?;
        let live = match self.namespace_effect {
            Some(Effect::Create) if K::LIVES_IN_NAMESPACE => None,
            _ => read::<K>(&self.reached.session, &object, spec, None).await?,
        };
        let mut details = self.last_seen();
        if live.is_none() {
            K::check_restorable(&details)?;
        }
        let evidence = live.as_ref().map(|live| K::evidence(spec, live));
        if let Some(Evidence::Marker(found @ Marker { uid: Some(uid), .. })) = &evidence
            && !self.ownership_known
        {
            entry.owner_uid = Some(uid.clone());
            ours = found.clone();
        }
        let found = live
            .as_ref()
            .zip(evidence.map(|evidence| Proof::weigh(evidence, &claim, &ours)));
        let was_held = claim.is_established();
        let decision = decide::<K>(
            &self.meta,
            &object,
            &desired,
            found,
            self.rival.as_ref(),
            &mut claim,
        );
        let adopts = !was_held && claim.ownership == Some(Ownership::Adopted);
        (entry.effect, entry.changes) = match decision {
            Decision::Refuse(mut problem) => {
                if problem.reason == ADOPTION_REFUSED && !self.ownership_known {
                    problem.message += " If this resource has adopted it already, --cluster shows \
                                        the update instead.";
                }
                return Err(problem);
            }
            Decision::Create => match self.plan_creation(&desired, was_held, &mut details)? {
                Creation::Never => {
                    entry.note = K::remark(&details).map(|remark| remark.message);
                    (Effect::Unchanged, Vec::new())
                }
                creation => {
                    if let Creation::Amended {
                        warning: Some(warning),
                        ..
                    } = creation
                    {
                        entry.note = Some(warning.message);
                    }
                    (Effect::Create, declared_fields(&json!(spec)))
                }
            },
            Decision::Update(changes) => (Effect::Update, changes.0),
            Decision::Rest if adopts => (Effect::Adopt, Vec::new()),
            Decision::Rest => (Effect::Unchanged, Vec::new()),
        };
        K::check_supported(&desired)
    }

    /// What the stored status knows of the object.
    fn last_seen(&self) -> K::Details {
        let connection = K::common(&self.declared.spec).connection;
        let status = self.declared.stored.as_ref().map(|stored| &stored.status);
        status
            .filter(|status| (status.claim).keeps_details_in::<K>(&self.placement, connection))
            .map(|status| status.details.clone())
            .unwrap_or_default()
    }

    fn plan_creation(
        &self,
        desired: &K::Desired,
        was_held: bool,
        details: &mut K::Details,
    ) -> Result<Creation<K::Desired>, Problem> {
        let meta = Meta {
            annotations: self.declared.annotations.clone(),
            ..self.meta.clone()
        };
        let missing = Missing {
            meta: &meta,
            was_held,
            now: jiff::Timestamp::now(),
            details,
        };
        K::plan_creation(desired, missing)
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
            Problem::lasting(Reason::NAMESPACE_NOT_FOUND, message)
        })
    }
}

fn declared_fields(spec: &Value) -> Vec<Change> {
    let fields = spec.as_object().into_iter().flatten();
    let own = fields.filter(|(name, _)| *name != "connectionRef");
    own.flat_map(|(name, value)| leaves(name.clone(), value))
        .collect()
}

fn leaves(field: String, value: &Value) -> Vec<Change> {
    let to = match value {
        Value::Object(fields) if !fields.is_empty() => {
            return fields
                .iter()
                .flat_map(|(name, value)| leaves(format!("{field}.{name}"), value))
                .collect();
        }
        Value::Array(items) if items.iter().any(Value::is_string) => {
            return items
                .iter()
                .enumerate()
                .flat_map(|(index, item)| leaves(format!("{field}[{index}]"), item))
                .collect();
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    vec![Change {
        field,
        from: String::new(),
        to,
    }]
}

//! The stand-in's state, and the rules that all its writes share. It knows no network and no clock.

use std::collections::BTreeMap;

use prost::Message;
use proto::cloud::operation::v1::AsyncOperation;
use proto::cloud::operation::v1::async_operation::State;
use proto::cloud::resource::v1::ResourceState;
use tonic::Status;

pub(super) type Result<T> = std::result::Result<T, Status>;

const PAGE: usize = 2;
const OPERATIONS_AT_ONCE: usize = 10;

/// A namespace or an endpoint.
#[derive(Clone, Debug, Default)]
pub struct Object {
    /// The spec as it was sent, with any fields that the protos do not know.
    pub spec: Vec<u8>,
    pub tags: BTreeMap<String, String>,
    pub state: ResourceState,
    pub(super) version: u64,
    /// The ID of the object's last operation, even if that has ended.
    pub(super) operation: String,
}

impl Object {
    pub fn decoded<Spec: Message + Default>(&self) -> Spec {
        decode(&self.spec).expect("a stored spec")
    }

    /// Changes the spec at once. Fields that the protos do not know are lost.
    pub fn edit<Spec: Message + Default>(&mut self, edit: impl FnOnce(&mut Spec)) {
        let mut spec = self.decoded();
        edit(&mut spec);
        self.spec = spec.encode_to_vec();
        self.version += 1;
    }

    pub(super) fn exists(&self) -> bool {
        self.state != ResourceState::Deleted
    }
}

pub(super) enum Effect {
    Activate,
    Replace(Vec<u8>),
    Tag(BTreeMap<String, String>),
    Delete,
}

struct Running {
    object: String,
    effect: Effect,
    failure: Option<String>,
    due: bool,
}

#[derive(Default)]
pub struct Account {
    /// While this is set, no operation ends.
    pub frozen: bool,
    /// The next operation fails, for this reason.
    pub fail_next: Option<String>,
    pub(super) address_for_keys: String,
    pub(super) address_for_certificates: String,
    /// Objects are filed by ID, and only a namespace's ID has a dot. Deleted objects stay listed.
    pub(super) objects: BTreeMap<String, Object>,
    /// Each operation is stored with the ID of its object.
    operations: BTreeMap<String, (String, AsyncOperation)>,
    running: BTreeMap<String, Running>,
}

impl Account {
    /// Returns how many writes the account has accepted.
    pub fn operations(&self) -> usize {
        self.operations.len()
    }

    /// Ends the operations that were running at the last tick.
    pub(super) fn tick(&mut self) {
        if self.frozen {
            return;
        }
        let due: Vec<_> = self
            .running
            .extract_if(.., |_, running| std::mem::replace(&mut running.due, true))
            .collect();
        for (id, running) in due {
            self.finish(&id, running);
        }
    }

    fn finish(&mut self, id: &str, running: Running) {
        let object = self.objects.get_mut(&running.object).expect("objects stay");
        object.version += 1;
        object.state = ResourceState::Active;
        match (running.effect, running.failure.is_some()) {
            (Effect::Activate, true) | (Effect::Delete, false) => {
                object.state = ResourceState::Deleted
            }
            (Effect::Replace(spec), false) => object.spec = spec,
            (Effect::Tag(tags), false) => object.tags = tags,
            (Effect::Replace(_) | Effect::Tag(_), true) => {
                object.state = ResourceState::UpdateFailed
            }
            _ => {}
        }
        let (_, operation) = self.operations.get_mut(id).expect("operations stay");
        operation.set_state(if running.failure.is_some() {
            State::Failed
        } else {
            State::Fulfilled
        });
        operation.failure_reason = running.failure.unwrap_or_default();
    }

    pub(super) fn operation(&self, id: &str) -> Result<AsyncOperation> {
        let known = self
            .operations
            .get(id)
            .ok_or_else(|| Status::not_found("no such operation"))?;
        Ok(known.1.clone())
    }

    /// Starts the operation that `plan` asks for, on the object whose ID it gives, unless this
    /// operation was started before.
    pub(super) fn write(
        &mut self,
        id: &str,
        plan: impl FnOnce(&mut Self) -> Result<(String, Effect)>,
    ) -> Result<(String, Option<AsyncOperation>)> {
        check(!id.is_empty(), "the stand-in needs an async_operation_id")?;
        if let Some((object, operation)) = self.operations.get(id) {
            return Ok((object.clone(), Some(operation.clone())));
        }
        if self.running.len() >= OPERATIONS_AT_ONCE {
            return Err(Status::resource_exhausted("too many operations in flight"));
        }
        let (object, effect) = plan(self)?;
        let held = self.objects.get_mut(&object).expect("a planned object");
        held.operation = id.to_owned();
        held.state = match effect {
            Effect::Activate => ResourceState::Activating,
            Effect::Replace(_) | Effect::Tag(_) => ResourceState::Updating,
            Effect::Delete => ResourceState::Deleting,
        };
        let operation = AsyncOperation {
            id: id.to_owned(),
            state: State::InProgress.into(),
            check_duration: (super::TICK * 4).try_into().ok(),
            ..Default::default()
        };
        let failure = self.fail_next.take();
        self.running.insert(
            id.to_owned(),
            Running {
                object: object.clone(),
                effect,
                failure,
                due: false,
            },
        );
        self.operations
            .insert(id.to_owned(), (object.clone(), operation.clone()));
        Ok((object, Some(operation)))
    }

    /// Adds an active object at once.
    pub(super) fn insert(&mut self, id: &str, spec: Vec<u8>) -> &mut Object {
        let object = self.objects.entry(id.to_owned()).or_default();
        *object = Object {
            spec,
            state: ResourceState::Active,
            version: object.version + 1,
            ..Default::default()
        };
        object
    }

    pub(super) fn existing(&self, id: &str) -> Result<&Object> {
        let object = self.objects.get(id).filter(|object| object.exists());
        object.ok_or_else(|| Status::not_found(format!("{id} was not found")))
    }

    /// Returns the object, if a write that carries `version` may change it.
    pub(super) fn writable(&self, id: &str, version: Option<&str>) -> Result<&Object> {
        let object = self.existing(id)?;
        if self.running.contains_key(&object.operation) {
            return Err(Status::failed_precondition(
                "another operation is in flight",
            ));
        }
        if version.is_some_and(|version| version != object.version.to_string()) {
            return Err(Status::failed_precondition(
                "the resource version is not the latest",
            ));
        }
        Ok(object)
    }
}

pub(super) fn check(holds: bool, refusal: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Status::invalid_argument(refusal))
    }
}

pub(super) fn decode<Spec: Message + Default>(encoded: &[u8]) -> Result<Spec> {
    Spec::decode(encoded).map_err(|error| Status::invalid_argument(error.to_string()))
}

/// Refuses a spec that only reorders the fields. One that drops an unknown field is shorter.
pub(super) fn replacement<Spec: Message + Default + PartialEq>(
    held: &Object,
    spec: Vec<u8>,
) -> Result<Effect> {
    check(
        spec.len() != held.spec.len() || decode::<Spec>(&spec)? != held.decoded(),
        "nothing to change",
    )?;
    Ok(Effect::Replace(spec))
}

/// A name has letters, digits and hyphens. It starts with a letter and does not end in a hyphen.
pub(super) fn is_name(name: &str) -> bool {
    name.len() >= 2
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.ends_with('-')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

/// Returns one short page, whatever size was asked for, and the next token.
pub(super) fn page<T>(all: impl Iterator<Item = T>, token: &str) -> (Vec<T>, String) {
    let start = token.parse().unwrap_or(0);
    let mut rest = all.skip(start);
    let items = rest.by_ref().take(PAGE).collect();
    (
        items,
        rest.next()
            .map(|_| (start + PAGE).to_string())
            .unwrap_or_default(),
    )
}

//! Applies one child object. Templates and pools share this.

use domain::event::Event;
use domain::reason::Reason;
use domain::resource::{Key, Kind};
use domain::workers::child::{ApiKind, Child, ChildAction, Provenance};
use ports::children::Children;
use ports::kubernetes::KubernetesError;
use serde_json::Value;

use super::Context;
use super::runtime::{KindHandle, StatusWriter};

/// Wakes a resource whenever one of its children changes.
pub(super) fn on_change<K: Kind>(context: &Context, owners: &KindHandle<K>) {
    let owners = owners.clone();
    context.children.listen(Box::new(move |owner| {
        if let Some(key) = owner.key::<K>() {
            owners.wake_key(&key);
        }
    }));
}

pub(super) struct ChildApplier<'a> {
    pub children: &'a dyn Children,
    pub kind: &'a ApiKind,
    pub key: Key,
    /// Tells who made an object that has the child's name.
    pub provenance: &'a (dyn Fn(&Child) -> Provenance + Sync),
}

pub(super) struct Applied {
    pub child: Child,
    /// The caller stores this, and passes it to the next `apply`.
    pub receipt: String,
    /// Says what was written, if anything was.
    pub event: Option<Event>,
}

pub(super) enum ApplyError {
    /// Someone else's object has the name.
    NameTaken,
    Terminating,
    /// `exists` is false only if we saw that the child is absent.
    Kubernetes {
        error: KubernetesError,
        exists: bool,
    },
}

impl From<KubernetesError> for ApplyError {
    fn from(error: KubernetesError) -> Self {
        Self::Kubernetes {
            error,
            exists: true,
        }
    }
}

impl ChildApplier<'_> {
    /// Makes no request while `cached` shows the child that `receipt` was given for.
    pub(super) async fn apply<K: Kind>(
        &self,
        owner: &StatusWriter<K>,
        desired: &Value,
        cached: &[Child],
        receipt: Option<&str>,
    ) -> Result<Applied, ApplyError> {
        let (children, kind, key) = (self.children, self.kind, &self.key);
        let action = |child: &Child| child.action((self.provenance)(child), desired, receipt);
        let applied = |child: &Child, event| Applied {
            receipt: child.receipt(desired),
            child: child.clone(),
            event,
        };
        if let Some(child) = cached.iter().find(|child| child.name == *key.name)
            && action(child) == ChildAction::Keep
        {
            return Ok(applied(child, None));
        }
        let live = children.get(kind, key).await?;
        let found = live.as_ref().map(|child| (action(child), child));
        if let None | Some((ChildAction::Update | ChildAction::TakeOver, _)) = found {
            owner.check_current().await?;
        }
        let event = match found {
            None => self.event(Reason::Created, "Created"),
            Some((ChildAction::Update, _)) => self.event(Reason::Updated, "Updated"),
            Some((ChildAction::TakeOver, child)) => {
                let owner = desired["metadata"]["ownerReferences"][0].clone();
                let owner = serde_json::from_value(owner).unwrap_or_default();
                children.inherit(kind, key, &child.uid, &owner).await?;
                self.event(Reason::Adopted, "Took over")
            }
            Some((ChildAction::Keep, child)) => return Ok(applied(child, None)),
            Some((ChildAction::AwaitDeletion, _)) => return Err(ApplyError::Terminating),
            Some((ChildAction::LeaveAlone, _)) => return Err(ApplyError::NameTaken),
        };
        let uid = live.as_ref().map(|child| child.uid.as_str());
        let update = live.as_ref().map(|child| child.update(desired, receipt));
        let sent = update.as_ref().unwrap_or(desired);
        match children.apply(kind, key, uid, sent).await {
            Ok(child) => {
                if let Some(warning) = child.alterations(desired, receipt) {
                    owner.announce(warning).await;
                }
                Ok(applied(&child, Some(event)))
            }
            Err(error) => Err(ApplyError::Kubernetes {
                error,
                exists: live.is_some(),
            }),
        }
    }

    pub(super) fn event(&self, reason: Reason, done: &str) -> Event {
        let message = format!("{done} {} {}.", self.kind.kind, self.key.name);
        Event::normal(reason, message)
    }
}

//! Keeps one child as it is wanted. Templates and pools share it.

use domain::event::Event;
use domain::problem::Reason;
use domain::resource::Key;
use domain::workers::child::{ApiKind, Child, Claim};
use ports::children::Children;
use ports::kubernetes::KubernetesError;
use serde_json::Value;

/// The place of one child, and the means to tell whose an object there is.
pub struct Slot<'a> {
    pub children: &'a dyn Children,
    pub kind: &'a ApiKind,
    pub key: Key,
    pub claim: &'a (dyn Fn(&Child) -> Claim + Sync),
}

pub struct Kept {
    pub child: Child,
    /// To be stored, and shown to the next `keep`.
    pub receipt: String,
    /// Says what was written, if anything was.
    pub event: Option<Event>,
}

pub enum Obstacle {
    /// Someone else's object has the name.
    Taken,
    Terminating,
    /// `exists` is false only if we saw that the child is absent.
    Kubernetes {
        error: KubernetesError,
        exists: bool,
    },
}

impl From<KubernetesError> for Obstacle {
    fn from(error: KubernetesError) -> Self {
        Self::Kubernetes {
            error,
            exists: true,
        }
    }
}

impl Slot<'_> {
    /// Makes no request while `cached` shows what the last `receipt` was given for.
    pub async fn keep(
        &self,
        wanted: &Value,
        cached: &[Child],
        receipt: Option<&str>,
    ) -> Result<Kept, Obstacle> {
        let kept = |child: Child, event| Kept {
            receipt: child.receipt(wanted),
            child,
            event,
        };
        let settled = |child: &Child| {
            let ours = (self.claim)(child) == Claim::Ours && !child.deleting;
            Some(kept(child.clone(), None)).filter(|kept| ours && Some(&*kept.receipt) == receipt)
        };
        if let Some(kept) = cached
            .iter()
            .find(|child| child.name == *self.key.name)
            .and_then(settled)
        {
            return Ok(kept);
        }
        let live = self.children.get(self.kind, &self.key).await?;
        if let Some(child) = &live {
            match ((self.claim)(child), settled(child)) {
                (_, Some(kept)) => return Ok(kept),
                (Claim::Foreign, _) => return Err(Obstacle::Taken),
                _ if child.deleting => return Err(Obstacle::Terminating),
                (Claim::Inherited, _) => {
                    let owner = &wanted["metadata"]["ownerReferences"][0];
                    let owner = serde_json::from_value(owner.clone()).unwrap_or_default();
                    self.children
                        .inherit(self.kind, &self.key, &child.uid, &owner)
                        .await?
                }
                (Claim::Ours, _) => {}
            }
        }
        let uid = live.as_ref().map(|child| child.uid.as_str());
        match self.children.apply(self.kind, &self.key, uid, wanted).await {
            Ok(child) => {
                let (reason, done) = match live.as_ref().map(self.claim) {
                    None => (Reason::CREATED, "Created"),
                    Some(Claim::Inherited) => (Reason::ADOPTED, "Took over"),
                    Some(_) => (Reason::UPDATED, "Updated"),
                };
                Ok(kept(child, Some(self.event(reason, done))))
            }
            Err(error) => Err(Obstacle::Kubernetes {
                error,
                exists: live.is_some(),
            }),
        }
    }

    pub fn event(&self, reason: Reason, done: &str) -> Event {
        Event::normal(
            reason,
            format!("{done} {} {}.", self.kind.kind, self.key.name),
        )
    }

    /// The child, if the name holds one of ours. This is a real request.
    pub async fn read(&self) -> Result<Option<Child>, KubernetesError> {
        let live = self.children.get(self.kind, &self.key).await?;
        Ok(live.filter(|child| (self.claim)(child) != Claim::Foreign))
    }
}

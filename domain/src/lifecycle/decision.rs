//! From what was observed to what must be done: the ownership rules.

use super::{
    Changes, Claim, DeletionPolicy, ENCODED_OWNER, Managed, Marker, ObjectId, Ownership,
    Precedence, Rival, Verb, taken,
};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Meta, Resource};

/// What a live object says about who made it.
#[derive(Clone, Debug, PartialEq)]
pub enum Evidence {
    /// The kind can carry an owner marker. This is the object's marker, which may be empty.
    Marker(Marker),
    /// The kind can carry no marker, so all we have is what the object looks like, and perhaps the
    /// server's ID for it.
    Likeness {
        fingerprint: String,
        id: Option<String>,
    },
    /// The object always exists, and the status records which parts of it are ours.
    Recorded,
    /// The object has the name, but cannot be the object that the spec describes.
    Incompatible(Problem),
}

/// What the evidence means for one resource.
#[derive(Clone, Debug, PartialEq)]
pub enum Proof {
    Ours {
        id: Option<String>,
    },
    /// An earlier resource made it: one of our name and owner scope, or one that handed it over
    /// with no right to delete it. It may be adopted, and never deleted.
    Predecessors,
    /// The object could carry a marker, and has none.
    Unmarked,
    /// The object has a marker that we cannot decode, so it may be anyone's.
    Undecodable,
    /// The object is not what we sent, or not the one that we made.
    Unlike,
    Foreign(Problem),
}

impl Proof {
    pub fn weigh(evidence: Evidence, claim: &Claim, ours: &Marker) -> Self {
        match evidence {
            Evidence::Recorded => Self::Ours { id: None },
            Evidence::Incompatible(problem) => Self::Foreign(problem),
            Evidence::Marker(found) => match &found.uid {
                None => Self::Unmarked,
                Some(_) if found.uid == ours.uid => Self::Ours { id: None },
                Some(uid) if uid == ENCODED_OWNER => Self::Undecodable,
                Some(_) if claim.owns_by_inheritance(&found) => Self::Ours { id: None },
                Some(uid) if claim.has_inherited(Some(uid)) => Self::Predecessors,
                Some(_) if claim.has_inherited(found.scope.as_ref()) => Self::Predecessors,
                Some(_) if found.scope.is_some() && found.scope == ours.scope => Self::Predecessors,
                Some(uid) => Self::Foreign(conflict(uid)),
            },
            Evidence::Likeness { fingerprint, id } => {
                let known = match &claim.created_id {
                    Some(_) => claim.created_id == id,
                    None => claim.ownership == Some(Ownership::Created),
                };
                let as_sent = claim.intent == Some(fingerprint);
                if known || as_sent {
                    Self::Ours { id }
                } else {
                    Self::Unlike
                }
            }
        }
    }

    fn ownership(&self) -> Option<Ownership> {
        match self {
            Self::Ours { .. } => Some(Ownership::Created),
            Self::Predecessors => Some(Ownership::Adopted),
            Self::Unmarked | Self::Undecodable | Self::Unlike | Self::Foreign(_) => None,
        }
    }

    /// Returns the ownership that counts against a rival. Proof in Temporal settles an open claim,
    /// since otherwise an older rival could block for ever a resource that lost its status.
    pub(crate) fn strength_of(&self, claim: &Claim) -> Option<Ownership> {
        if claim.is_established() {
            claim.ownership
        } else {
            self.ownership().or(claim.ownership)
        }
    }
}

fn conflict(uid: &str) -> Problem {
    let message = format!(
        "The object in Temporal is marked as made by another resource (UID {uid}), so this one \
         changes nothing. Deleting this one is safe."
    );
    Problem::persistent(Reason::OwnershipConflict, message)
}

fn undecodable() -> Problem {
    Problem::persistent(
        Reason::OwnershipUnverified,
        "The owner marker of the object in Temporal is encoded, so nothing shows which resource \
         created it, and it is neither changed nor deleted. Set codec on the Connection to a codec \
         server that can decode it.",
    )
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    Create,
    Update(Changes),
    Rest,
    Refuse(Problem),
}

impl Decision {
    /// Judges the decision on a read that followed a write. Only `Rest` shows that the write held.
    pub fn check_applied<K: Managed>(self, verb: Verb, id: &ObjectId) -> Result<(), Problem> {
        let accepted = format!("Temporal accepted the {verb} of {}", id.describe::<K>());
        match self {
            Self::Rest => Ok(()),
            Self::Refuse(problem) => Err(problem),
            Self::Create => {
                let message = format!("{accepted}, but it is not there.");
                Err(Problem::transient(verb.failure(), message))
            }
            Self::Update(changes) => {
                // A create may leave out what the Service refuses. The update that follows says why.
                if verb == Verb::Update
                    && let Some(explained) = K::explain_unapplied(&changes)
                {
                    return Err(explained);
                }
                let message = format!("{accepted}, but it still differs in {}.", changes.fields());
                Err(Problem::transient(Reason::Conflict, message))
            }
        }
    }
}

/// Decides one pass, and settles `claim` by what was found. `rival` is the strongest other
/// resource that names the object.
pub fn decide<K: Managed>(
    meta: &Meta,
    object: &ObjectId,
    desired: &K::Desired,
    found: Option<(&K::Live, Proof)>,
    rival: Option<&Rival>,
    claim: &mut Claim,
) -> Decision {
    if let Some(id) = found.as_ref().and_then(|(live, _)| K::namespace_id(live)) {
        claim.temporal_namespace_id = Some(id.clone());
    }
    let strength = found
        .as_ref()
        .filter(|_| !K::ALWAYS_EXISTS)
        .map_or(claim.ownership, |(_, proof)| proof.strength_of(claim));
    if let Some(winner) = rival.filter(|rival| rival.precedence > Precedence::new(meta, strength)) {
        claim.withdraw();
        return Decision::Refuse(taken::<K>(object, &meta.key, winner));
    }
    let Some((live, proof)) = found else {
        return K::check_creatable(desired).map_or_else(Decision::Refuse, |()| Decision::Create);
    };

    let proven = proof.ownership();
    claim.withdraw();
    match proof {
        Proof::Foreign(_) if K::is_replica(desired, live) => {
            claim.ownership.get_or_insert(Ownership::Adopted);
            return watch::<K>(desired, live);
        }
        Proof::Foreign(mut problem) => {
            if let Some(advice) = K::marker_advice(&object.name, claim, &K::details(live)) {
                problem.message += &format!(" Go on only if that one is gone for good. {advice}");
            }
            return Decision::Refuse(problem);
        }
        Proof::Undecodable => return Decision::Refuse(undecodable()),
        Proof::Ours { id } => claim.created_id = id,
        Proof::Predecessors | Proof::Unmarked | Proof::Unlike => {}
    }
    let adopts = claim.ownership.is_none() && proven != Some(Ownership::Created);
    if adopts && let Err(problem) = K::check_adoptable(desired, live) {
        return Decision::Refuse(problem);
    }
    claim
        .ownership
        .get_or_insert(proven.unwrap_or(Ownership::Adopted));
    match K::compare(desired, live) {
        Ok(changes) if changes.is_empty() => Decision::Rest,
        Ok(changes) => Decision::Update(changes),
        Err(problem) => Decision::Refuse(problem),
    }
}

fn watch<K: Managed>(desired: &K::Desired, live: &K::Live) -> Decision {
    match K::compare(desired, live) {
        Ok(changes) if changes.is_empty() => Decision::Rest,
        Ok(changes) => {
            let message = format!(
                "Another resource made the {}, so this one only watches it. It differs in {}. \
                 Make the same change in the resource on the master cluster.",
                K::NOUN,
                changes.fields()
            );
            Decision::Refuse(Problem::transient(Reason::WaitingForReplication, message))
        }
        Err(problem) => Decision::Refuse(problem),
    }
}

/// Returns the reason why a deleted resource can go with no call to Temporal, if there is one.
pub fn release_unseen(policy: DeletionPolicy, claim: &Claim) -> Option<&'static str> {
    match (policy, claim.ownership) {
        (_, None) => Some("this resource never held it"),
        (_, Some(Ownership::Adopted)) => Some("it was adopted"),
        (DeletionPolicy::Orphan, _) => Some("deletionPolicy is Orphan"),
        (
            DeletionPolicy::Delete | DeletionPolicy::Purge,
            Some(Ownership::Creating | Ownership::Created),
        ) => None,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Removal {
    DeleteIfEmpty,
    /// An earlier pass found that the object stays, and gave this message. The marker must still go.
    Disown(String),
    /// The object stays as under `Disown`, but no longer shows that it is this resource's.
    Disowned(String),
    /// The resource goes and its object is not touched, for this reason.
    Leave(&'static str),
    Hold(Problem),
}

/// Decides what becomes of an object that a fresh read found, when the deleted resource claims to
/// have made it. `rival` is the strongest other resource that names the object.
pub fn decide_removal<K: Managed>(
    resource: &Resource<K>,
    proof: &Proof,
    rival: Option<&Precedence>,
) -> Removal {
    let status = &resource.status;
    match (status.left_in_place.clone(), proof) {
        (Some(message), Proof::Ours { .. }) => return Removal::Disown(message),
        (Some(message), _) => return Removal::Disowned(message),
        (None, _) => {}
    }
    let own = Precedence::new(&resource.meta, proof.strength_of(&status.claim));
    if rival.is_some_and(|rival| *rival > own) {
        return Removal::Leave("another resource manages it");
    }
    match proof {
        Proof::Ours { .. } => Removal::DeleteIfEmpty,
        Proof::Predecessors | Proof::Unlike | Proof::Foreign(_) => {
            Removal::Leave("it is not the one that this resource created")
        }
        Proof::Undecodable => Removal::Hold(undecodable()),
        Proof::Unmarked => Removal::Hold(Problem::persistent(
            Reason::OwnershipUnverified,
            "The object in Temporal has no owner marker, so nothing shows that this resource \
             created it. If it should go, delete it in Temporal.",
        )),
    }
}

#[cfg(test)]
mod tests;

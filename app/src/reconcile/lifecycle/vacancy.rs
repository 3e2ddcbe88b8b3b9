//! `Delete` removes only what holds nothing. Anything else stays, and loses its owner marker.

use async_trait::async_trait;
use domain::condition::Finding;
use domain::connection::ServiceFacts;
use domain::event::Event;
use domain::lifecycle::{Action, DeletionPolicy, Managed, ObjectId, Occupancy, Survey};
use domain::problem::Reason;
use ports::temporal::{self, Fault};
use tokio::time::Instant;

use super::Driver;
use super::finalize::Ending;
use super::pass::{Pass, Site};
use crate::reconcile::deletions::{Deletions, Seen};
use crate::reconcile::faults;
use crate::reconcile::record::Halt;
use crate::reconcile::sessions::Session;

/// Where an object is, for the reads that come before its deletion.
pub struct Whereabouts<'a> {
    pub session: &'a Session,
    pub service: &'a ServiceFacts,
    pub object: &'a ObjectId,
    pub deletions: &'a Deletions,
}

/// What a kind adds to the deletion of its object.
#[async_trait]
pub trait Removable: Managed {
    /// Reads afresh what the object holds, and who still needs it. Under `Purge` only the second
    /// matters. `None` is a kind that holds nothing, and `Unsupported` a Service that cannot
    /// delete the object at all.
    async fn survey(
        _: &Whereabouts<'_>,
        _: &Self::Live,
        _: DeletionPolicy,
    ) -> temporal::Result<Option<Survey>> {
        Ok(None)
    }

    /// The command that deletes the object, for a kind that `survey` can make stay.
    fn removal_command(_: &Whereabouts<'_>, _: &Self::Live) -> Option<String> {
        None
    }

    /// Says what a marker that stays means for a later resource. `None` is a kind with no marker.
    fn marker_advice(_name: &str, _: &Self::Details) -> Option<String> {
        None
    }

    /// Whether the kind has a marker that `clear_marker` can clear.
    const CLEARS_MARKER: bool = false;

    async fn clear_marker(_: &Session, _: &Self::Live) -> temporal::Result<()> {
        Ok(())
    }
}

impl<K: Driver> Pass<'_, K> {
    /// Returns `None` if the object may be deleted now, and otherwise how the pass ends.
    pub async fn check_vacant(
        &mut self,
        policy: DeletionPolicy,
        site: &Site,
        live: &K::Live,
    ) -> Result<Option<Ending>, Halt> {
        let deletions = &self.lifecycle.context.deletions;
        let at = Whereabouts {
            session: &site.session,
            service: &site.setting.service,
            object: &site.object,
            deletions,
        };
        let (uid, asked_at) = (&self.resource.meta.uid, Instant::now());
        let survey = match K::survey(&at, live, policy).await {
            Ok(Some(survey)) => survey,
            Ok(None) => return Ok(None),
            Err(error) if error.fault == Fault::Unsupported => {
                return self.keep(site, live, &error.message).await.map(Some);
            }
            Err(error) => {
                let subject = format!("what {} holds", site.subject::<K>());
                return Err(faults::problem(Action::Describe, subject, &error).into());
            }
        };
        // The first read counts from its answer, and the second from its question.
        let until_confirmed = |seen| {
            let since = deletions.seen_since(uid, seen);
            let rest = deletions.between_reads.saturating_sub(since.elapsed());
            (asked_at - since < deletions.between_reads).then_some(Ending::LookAgain(rest))
        };
        let unconfirmed = match survey.occupancy() {
            Occupancy::Waiting(problem) => {
                deletions.forget(uid);
                return Err(problem.into());
            }
            Occupancy::SeemsEmpty if policy == DeletionPolicy::Purge => return Ok(None),
            Occupancy::SeemsEmpty => return Ok(until_confirmed(Seen::Empty)),
            Occupancy::SeemsOccupied => until_confirmed(Seen::Occupied),
            Occupancy::Occupied => None,
        };
        if unconfirmed.is_some() {
            return Ok(unconfirmed);
        }
        deletions.forget(uid);
        let mut why = survey.describe();
        if let Some(command) = K::removal_command(&at, live) {
            why += &format!(" To delete it all the same, run `{command}`.");
        }
        self.keep(site, live, &why).await.map(Some)
    }

    /// Stores the verdict first. A later pass then neither deletes the object, should it look
    /// empty by then, nor mistakes the marker that we cleared for someone else's doing.
    pub async fn keep(&mut self, site: &Site, live: &K::Live, why: &str) -> Result<Ending, Halt> {
        let subject = site.subject::<K>();
        let message = format!("Left {subject} in place, where a new resource can adopt it. {why}");
        self.mark(&Finding::failure(Reason::LEFT_IN_PLACE, &message));
        self.status.left_in_place = Some(message.clone());
        self.record.save(&self.status).await?;
        self.disown(site, Some(live), message).await
    }

    /// Ends the deletion of a resource whose object stays. `marked` is the object, if it still
    /// carries this resource's marker.
    pub async fn disown(
        &mut self,
        site: &Site,
        marked: Option<&K::Live>,
        mut message: String,
    ) -> Result<Ending, Halt> {
        if let Some(live) = marked.filter(|_| K::CLEARS_MARKER) {
            self.check_not_held_back(Action::Update, site).await?;
            match K::clear_marker(&site.session, live).await {
                Ok(()) => {}
                Err(error) if error.is_refusal() && error.fault != Fault::NotFound => {
                    let advice = K::marker_advice(&site.object.name, &self.status.details);
                    let advice = advice.unwrap_or_default();
                    message += &format!(" Its owner marker stays. {advice} {error}");
                }
                Err(error) => {
                    let mut problem = self.unfinished(Action::Update, site, &error);
                    problem.message = format!("{message} {}", problem.message);
                    return Err(problem.into());
                }
            }
        }
        // A Kubernetes namespace that is being deleted refuses the Event, and takes the status.
        self.mark(&Finding::failure(Reason::LEFT_IN_PLACE, &message));
        self.record.save(&self.status).await?;
        self.events
            .push(Event::warning(Reason::LEFT_IN_PLACE, message));
        Ok(Ending::Release)
    }
}

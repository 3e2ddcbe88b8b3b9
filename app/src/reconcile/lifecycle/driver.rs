//! The calls to Temporal that a kind adds to its rules.

use async_trait::async_trait;
use domain::connection::{Feature, ServiceId};
use domain::lifecycle::{Managed, Marker, ObjectId, Survey, Verb};
use domain::problem::Problem;
use domain::resource::{Key, Lookup};
use ports::temporal::{Progress, Result, TemporalError};

use crate::reconcile::resync::Round;
use crate::reconcile::runtime::KindHandle;
use crate::reconcile::sessions::Session;
use crate::reconcile::shared::Listed;
use crate::reconcile::stores::Stored;
use crate::reconcile::{Context, faults, hindrances};

pub struct SurveyScope<'a> {
    pub context: &'a Context,
    pub session: &'a Session,
    /// The Kubernetes namespace of the deleted resource.
    pub home: &'a str,
    pub service: &'a ServiceId,
    pub id: &'a ObjectId,
    /// Under `Purge`, only the resources that still need the object matter.
    pub purges: bool,
}

/// A listing is worth its cost for a Connection that uses at least one in this many of its entries.
const ENTRIES_FOR_EACH_USER: usize = 8;

/// One resync of one Connection, whose passes share their listings.
pub struct ListScope<'a> {
    pub context: &'a Context,
    pub session: &'a Session,
    pub connection: &'a Key,
    pub round: Round,
}

impl ListScope<'_> {
    /// Returns how many entries the Connection's resources of this kind justify in a listing. Without
    /// such a bound, each of many Connections to one Service would hold the objects of all.
    pub(crate) fn entries_for<K: Stored>(&self) -> usize {
        let lookup = Lookup::connection(self.connection.clone());
        self.context.stores.of::<K>().find(&lookup).len() * ENTRIES_FOR_EACH_USER
    }
}

/// A kind must implement `find`, `create`, `update` and `delete`.
#[async_trait]
pub trait Driver: Managed + Stored {
    /// Whether `set_marker` and `clear_marker` change the object's owner marker.
    const CAN_CHANGE_MARKER: bool = false;

    /// Whether the kind implements `listed`.
    const IS_LISTED: bool = false;

    /// What the kind needs of the server, if old releases lack it.
    const FEATURE: Option<Feature> = None;

    /// Reads the object. The read starts after this call does, though other passes may share it.
    async fn find(session: &Session, id: &ObjectId) -> Result<Option<Self::Live>>;

    /// Also returns the server's ID for the object, if the kind's `Evidence` has one.
    async fn create(
        session: &Session,
        desired: &Self::Desired,
    ) -> Result<(Option<String>, Progress)>;

    async fn update(
        session: &Session,
        desired: &Self::Desired,
        live: &Self::Live,
    ) -> Result<Progress>;

    async fn delete(session: &Session, id: &ObjectId, live: &Self::Live) -> Result<Progress>;

    /// Installs the triggers that only this kind has.
    fn triggers(_: &Context, _: &KindHandle<Self>) {}

    /// Does what `find` does, in a cheaper way if the resource's status allows one.
    async fn find_for(
        session: &Session,
        id: &ObjectId,
        _: &Self::Status,
    ) -> Result<Option<Self::Live>> {
        Self::find(session, id).await
    }

    /// Adds what costs another call, and so is read only if the spec needs it.
    async fn look_closer(
        _: &Session,
        _: &ObjectId,
        _: &Self::Spec,
        live: Self::Live,
    ) -> Result<Self::Live> {
        Ok(live)
    }

    /// Returns `Pending` while a write runs that may add the object, which `find` does not show.
    async fn running_write(_: &Session, _: &ObjectId) -> Result<Progress> {
        Ok(Progress::Done)
    }

    /// Adds what the spec can tell about the cause of a failed read.
    async fn explain_failed_read(
        _: &Session,
        _: &ObjectId,
        _: &Self::Spec,
        error: TemporalError,
    ) -> TemporalError {
        error
    }

    /// Returns the object from this round's shared listing, if the kind's list has every field.
    /// An object that the listing lacks is read by itself.
    async fn listed(_: &ListScope<'_>, _: &ObjectId) -> Option<Listed<Self::Live>> {
        None
    }

    /// Returns a digest of whatever else in Temporal can make it refuse a write. When the digest
    /// changes, a refused write is tried again at once.
    async fn circumstances(_: &Session, _: &ObjectId) -> Option<String> {
        None
    }

    /// Reads afresh what the object holds, and which resources still need it. A kind that holds
    /// nothing returns `None`. It fails as `Unsupported` if the Service cannot delete the object.
    async fn survey(_: &SurveyScope<'_>, _: &Self::Live) -> Result<Option<Survey>> {
        Ok(None)
    }

    /// Returns the command that deletes the object by hand, if `survey` can make it stay.
    fn removal_command(_: &ObjectId, _: &Self::Live, _address: &str) -> Option<String> {
        None
    }

    async fn set_marker(_: &Session, _: &Self::Live, _: &Marker) -> Result<Progress> {
        Ok(Progress::Done)
    }

    async fn clear_marker(_: &Session, _: &Self::Live) -> Result<Progress> {
        Ok(Progress::Done)
    }
}

/// Reads the object afresh. It returns `None` only if no running write may be adding the object.
pub async fn read<K: Driver>(
    session: &Session,
    id: &ObjectId,
    spec: &K::Spec,
    status: Option<&K::Status>,
) -> std::result::Result<Option<K::Live>, Problem> {
    let subject = id.describe::<K>();
    // If this were asked after the read, it would miss a write that ended between the two.
    let running = K::running_write(session, id).await;
    let found = match (&running, status) {
        (Err(error), _) if error.is_outage() => Err(error.clone()),
        (_, Some(status)) => K::find_for(session, id, status).await,
        (_, None) => K::find(session, id).await,
    };
    let found = match found {
        Ok(Some(live)) => K::look_closer(session, id, spec, live).await.map(Some),
        other => other,
    };
    match (found, running) {
        (Ok(Some(live)), _) => Ok(Some(live)),
        (Ok(None), Ok(progress)) => faults::check_done(&subject, &progress).map(|()| None),
        (Err(error), _) | (Ok(None), Err(error)) => {
            let hindrance = match K::FEATURE {
                Some(feature) => hindrances::explain(session, feature, &id.namespace, &error).await,
                None => None,
            };
            let error = match hindrance {
                Some(hindrance) => hindrance,
                None => K::explain_failed_read(session, id, spec, error).await,
            };
            Err(faults::problem(Verb::Describe, subject, &error))
        }
    }
}

//! Gives a deleted resource's object to its heir, so that a rename deletes nothing.

use std::sync::Arc;
use std::time::Duration;

use domain::event::Event;
use domain::lifecycle::{Heir, Marker, bequeath, can_hand_over};
use domain::reason::Reason;
use domain::resource::Resource;
use ports::kubernetes::KubernetesError;

use super::state::KindState;
use super::{Driver, namesakes};
use crate::reconcile::runtime::StatusWriter;
use crate::reconcile::stores::Stores;

/// Returns how much longer a deleted resource must wait for an heir before it does anything else.
pub(super) fn wait_for_heir<K: Driver>(
    state: &KindState,
    resource: &Arc<Resource<K>>,
) -> Option<Duration> {
    if !can_hand_over(resource) {
        state.heir_waits.forget(&resource.meta.key);
        return None;
    }
    let remaining = state.heir_waits.remaining(&resource.meta)?;
    match namesakes::heir(&state.context.stores, resource) {
        None | Some((Heir::Possible, _)) => Some(remaining),
        Some((Heir::Certain | Heir::Served, _)) => None,
    }
}

/// Returns whether an heir has the object now, so that the deleted resource can go.
pub(super) async fn hand_over<K: Driver>(
    stores: &Stores,
    writer: &mut StatusWriter<K>,
    spec: &K::Spec,
) -> Result<bool, KubernetesError> {
    let resource = writer.resource.clone();
    let Some((certainty, heir)) = namesakes::heir(stores, &resource) else {
        return Ok(false);
    };
    let meta = &resource.meta;
    let mut heirs_writer = writer.for_other(heir.clone());
    if certainty != Heir::Served {
        let connection = (stores.connections).get(&K::common(spec).connection.key(&meta.key));
        let scope = connection.and_then(|found| found.spec.as_ref().ok()?.owner_scope.clone());
        // The cache may not show yet that someone has switched to Orphan.
        writer.check_current().await?;
        heirs_writer.add_finalizer().await?;
        heirs_writer.status = bequeath(&resource, &Marker::of(meta, scope.as_deref()), &heir);
        heirs_writer.save().await?;
    }
    let message = format!(
        "The {} {:?} has passed from {} {:?} to {:?}, and nothing is deleted.",
        K::NOUN,
        K::object_name(meta, spec),
        K::KIND,
        meta.key.name,
        heir.meta.key.name,
    );
    let event = Event::normal(Reason::HandedOver, message);
    heirs_writer.announce(event.clone()).await;
    writer.events.push(event);
    Ok(true)
}

//! Namespaces that someone has made global. Other clusters hold them too, under the same ID.

use super::NamespaceDetails;
use crate::event::Event;
use crate::problem::Problem;
use crate::reason::Reason;

/// A namespace that we registered would be local, and would block replication under that name.
pub(super) fn check_restorable(last_seen: &NamespaceDetails) -> Result<(), Problem> {
    if !last_seen.global {
        return Ok(());
    }
    Err(Problem::persistent(
        Reason::GlobalNamespaceMissing,
        "The namespace was global, and this cluster no longer has it. It is not made again, \
         because it would be local while the other clusters keep the global one. Have it \
         replicated to this cluster again, or point the Connection at a cluster that has it. For \
         a new local namespace, delete this resource and then apply it again.",
    ))
}

pub(super) fn deletion_warning(last_seen: &NamespaceDetails) -> Option<Event> {
    last_seen.global.then(|| {
        Event::warning(
            Reason::LeftInPlace,
            "The namespace was global, and has gone from this cluster only. The other clusters \
             keep it. If it should go there too, delete it on each of them.",
        )
    })
}

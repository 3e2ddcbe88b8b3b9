use async_trait::async_trait;
use domain::lifecycle::{Content, Countable, DeletionPolicy, Survey, remedy, wait_for_departures};
use domain::namespace::{LiveNamespace, Namespace, NamespaceDetails};
use futures::future::join_all;
use ports::temporal::Result;

use super::count;
use crate::reconcile::lifecycle::{Removable, Whereabouts};
use crate::reconcile::sessions::Session;

/// A count of workflows includes none of these.
const BESIDES_WORKFLOWS: [Countable; 3] = [
    Countable::Schedules,
    Countable::Activities,
    Countable::WorkerDeployments,
];

#[async_trait]
impl Removable for Namespace {
    async fn survey(
        at: &Whereabouts<'_>,
        live: &LiveNamespace,
        policy: DeletionPolicy,
    ) -> Result<Option<Survey>> {
        // Asked after the counts, this would miss a dependant that went between the two.
        let departing = at.deletions.departing(&at.service.id, live).await;
        let wait = wait_for_departures(&departing);
        let mut contents = Vec::new();
        if policy == DeletionPolicy::Purge {
            return Ok(Some(Survey { contents, wait }));
        }
        let count = |what| count(at.session, &live.name, what);
        contents.extend(count(Countable::Workflows).await?);
        let stays = contents.iter().any(Content::is_decisive);
        if live.history_archival.enabled || live.visibility_archival.enabled {
            contents.push(Content::Archival);
        }
        if stays || wait.is_none() {
            for counted in join_all(BESIDES_WORKFLOWS.map(count)).await {
                match counted {
                    Ok(content) => contents.extend(content),
                    // It would only have completed the message.
                    Err(_) if stays => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(Some(Survey { contents, wait }))
    }

    fn removal_command(at: &Whereabouts<'_>, live: &LiveNamespace) -> Option<String> {
        Some(remedy::delete_namespace(live, &at.service.id.address))
    }

    fn marker_advice(name: &str, details: &NamespaceDetails) -> Option<String> {
        let on_cloud = details.namespace_id.is_some();
        Some(remedy::clear_namespace_marker(name, on_cloud))
    }

    const CLEARS_MARKER: bool = true;

    async fn clear_marker(session: &Session, live: &LiveNamespace) -> Result<()> {
        session.service.contents().clear_marker(live).await
    }
}

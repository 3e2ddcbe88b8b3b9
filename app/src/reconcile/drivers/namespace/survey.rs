//! Reads what a namespace holds, before its deletion.

use domain::lifecycle::{Content, Countable, Survey, wait_for_departures};
use domain::namespace::LiveNamespace;
use futures::future::join_all;
use ports::temporal::Result;

use super::dependants::departing;
use crate::reconcile::drivers::counts::count;
use crate::reconcile::lifecycle::SurveyScope;

/// A count of workflows does not include these contents, so each is counted separately.
const BESIDES_WORKFLOWS: [Countable; 3] = [
    Countable::Schedules,
    Countable::Activities,
    Countable::WorkerDeployments,
];

pub(super) async fn survey(scope: &SurveyScope<'_>, live: &LiveNamespace) -> Result<Survey> {
    // If this were asked after the counts, it would miss a dependant that went between the two.
    let departing = departing(scope, live).await?;
    let wait = wait_for_departures(&departing);
    let mut contents = Vec::new();
    if scope.purges {
        return Ok(Survey { contents, wait });
    }
    let count = |what| count(scope.session, &live.name, what);
    contents.extend(count(Countable::Workflows).await?);
    let stays = contents.iter().any(Content::is_decisive);
    if live.history_archival.enabled || live.visibility_archival.enabled {
        contents.push(Content::Archival);
    }
    if stays || wait.is_none() {
        for counted in join_all(BESIDES_WORKFLOWS.map(count)).await {
            match counted {
                Ok(content) => contents.extend(content),
                // The count would only have completed the message.
                Err(_) if stays => {}
                Err(error) => return Err(error),
            }
        }
    }
    Ok(Survey { contents, wait })
}

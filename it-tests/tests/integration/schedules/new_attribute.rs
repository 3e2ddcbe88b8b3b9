//! A schedule that is applied together with the search attribute that it uses.

use super::*;

/// A frontend's cache hides a new attribute for a moment. A create that was refused in that moment
/// would be held back for minutes, and here no resync would ever try it again.
#[tokio::test]
async fn it_is_created_as_soon_as_the_frontend_knows_the_attribute() {
    let world = World::start("--resync-period=24h").await;
    world.scope.wait_ready("tns", "default").await;
    let used = json!([{"name": "Tier", "type": "Keyword", "value": "\"gold\""}]);
    let workflow = json!({"type": "Report", "taskQueue": "queue", "searchAttributes": used});
    let tagged = schedule("default", "tagged").with(json!({"action": {"workflow": workflow}}));
    let started = std::time::Instant::now();
    let manifests = [attribute("default", "Tier", "Keyword"), tagged];
    world.scope.apply(&stream(&manifests)).await;
    world.scope.wait_ready("tsc", "tagged").await;
    assert!(started.elapsed().as_secs() < 100, "it was held back");
    assert!(world.exists("tagged").await);
}

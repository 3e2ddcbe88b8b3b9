//! A schedule whose workflow uses a search attribute that someone has removed.

use it_tests::harness::documents;

use super::*;

#[tokio::test]
async fn it_is_explained_costs_export_only_itself_and_mends_as_the_message_says() {
    let world = World::start("--resync-period=1s").await;
    let add = "operator search-attribute create --name Tier --type Keyword";
    world.cli(add).await;
    let used = json!([{"name": "Tier", "type": "Keyword", "value": "\"gold\""}]);
    let workflow = json!({"type": "Report", "taskQueue": "queue", "searchAttributes": used});
    let tagged = schedule("default", "tagged").with(json!({"action": {"workflow": workflow}}));
    world
        .scope
        .apply(&stream(&[tagged.clone(), schedule("default", "other")]))
        .await;
    world.export(2).await;

    world
        .cli("operator search-attribute remove --name Tier --yes")
        .await;
    let lacks = r#"lacks "Tier", of the type Keyword"#;
    world
        .scope
        .wait_message("tsc", "tagged", "DescribeFailed", lacks)
        .await;
    let plan = world.plan(&[tagged]).await.expect(1);
    assert!(plan.stdout.contains("Add that attribute again"), "{plan:?}");
    let export = world.export(1).await;
    assert_eq!(documents(&export.stdout)[2]["spec"]["scheduleId"], "other");
    let warning = export.stderr;
    assert!(
        warning.contains(r#"Left out the schedule "tagged""#)
            && warning.contains("has been removed"),
        "{warning}"
    );

    world.scope.delete("tsc", "tagged").await;
    world
        .scope
        .wait_message("tsc", "tagged", "DescribeFailed", "Orphan")
        .await;
    world.cli(add).await;
    world.scope.wait_gone("tsc", "tagged").await;
    assert!(!world.exists("tagged").await);
}

//! Schedules, `export` and `plan` on the Cloud stand-in, with a dev server as its data plane.

use it_tests::cloud::{API_KEY, REGION, StandIn, namespace_id};
use it_tests::harness::{Gateway, Operator, Scope, Security, Temporal, documents, eventually_ok};
use it_tests::manifests::{attribute, endpoint, namespace, schedule, secret, stream};
use serde_json::json;

use super::command;

#[tokio::test]
async fn an_account_is_exported_planned_and_given_a_schedule() {
    let (cloud, scope, temporal) = tokio::join!(StandIn::start(), Scope::new(), Temporal::start());
    let data_plane = Gateway::start(temporal.address(), Security::Plain).await;
    data_plane.require_key(API_KEY);
    cloud.advertise(data_plane.address());
    cloud.account().add_namespace("orders");
    let id = namespace_id("orders");
    let cli = async |words: &str| temporal.try_line(&format!("{words} -n {id}")).await;
    cli("operator namespace create").await.unwrap();
    eventually_ok("a schedule", async || {
        cli("schedule create -s old --cron @yearly --type T --task-queue q").await
    })
    .await;

    let key = [("TEMPORAL_API_KEY", API_KEY)];
    let pinned = [key[0], ("TEMPORAL_ADDRESS", cloud.address())];
    let export = async |count| {
        let words = format!("export --cloud --address {}", cloud.address());
        eventually_ok("everything is listed", async || {
            let export = command(&words, &key, "").await.expect(0).stdout;
            if documents(&export).len() == count {
                Ok(export)
            } else {
                Err(export)
            }
        })
        .await
    };
    let exported = export(3).await;
    assert_eq!(
        documents(&exported)[1]["spec"]["cloud"]["regions"],
        json!([REGION])
    );
    assert_eq!(
        command("plan -f - -o json", &pinned, &exported)
            .await
            .expect(0)
            .actions(),
        ["orders adopt", "orders.old adopt"]
    );

    let credentials = secret("temporal-credentials", json!({"apiKey": API_KEY}));
    let callers = json!({"allowedCallerNamespaces": ["orders"]});
    let wanted = exported
        + &stream(&[
            credentials,
            attribute("orders", "Tier", "Int"),
            endpoint("orders", "pay").with(callers),
            schedule("orders", "new"),
        ]);
    let with_nowhere = wanted.clone()
        + &stream(&[
            namespace("nowhere"),
            namespace("noted").with(json!({"description": "d", "cloud": {"regions": [REGION]}})),
        ]);
    assert_eq!(
        command("plan -f - -o json", &[], &with_nowhere)
            .await
            .expect(1)
            .actions(),
        [
            "noted refused SelfHostedOnly",
            "nowhere refused RegionsRequired",
            "orders adopt",
            "tier create",
            "pay create",
            "new create",
            "orders.old adopt"
        ]
    );
    assert_eq!(cloud.traffic().writes(), 0);

    let _operator = Operator::start(&[&scope], &[]).await;
    scope.apply(&wanted).await;
    for (kind, name, ownership) in [
        ("tsc", "orders.old", "Adopted"),
        ("tsc", "new", "Created"),
        ("tsa", "tier", "Created"),
        ("tnx", "pay", "Created"),
    ] {
        assert_eq!(
            scope.wait_ready(kind, name).await["status"]["ownership"],
            ownership
        );
    }
    let exported = export(6).await;
    assert_eq!(
        documents(&exported)[5]["spec"]["allowedCallerNamespaces"],
        json!(["orders"])
    );
    command("plan -f -", &pinned, &exported).await.expect(0);

    scope
        .patch("tsc", "new", json!({"spec": {"state": {"paused": true}}}))
        .await;
    scope.wait_ready("tsc", "new").await;
    assert_eq!(
        cli("schedule describe -s new").await.unwrap()["schedule"]["state"]["paused"],
        true
    );
    scope.delete("tsc", "new").await;
    scope.wait_gone("tsc", "new").await;
    let gone = cli("schedule describe -s new").await.unwrap_err();
    assert!(
        gone.contains("not found") || gone.contains("completed"),
        "{gone}"
    );
    assert_eq!(
        ["CreateSchedule", "UpdateSchedule", "DeleteSchedule"].map(|call| data_plane.calls(call)),
        [1; 3]
    );
}

//! What settled resources cost, by the servers' own records.

use std::collections::BTreeMap;

use it_tests::harness::{Gateway, Security, free_port};

use super::*;

async fn temporal_writes(temporal: &Temporal) -> BTreeMap<String, u64> {
    let mut requests = temporal.requests().await;
    let verbs = ["Register", "Update", "Delete", "Create", "Add", "Remove"];
    let objects = ["Namespace", "SearchAttributes", "NexusEndpoint"];
    requests.retain(|call, _| {
        verbs.iter().any(|verb| call.contains(verb))
            && objects.iter().any(|object| call.ends_with(object))
    });
    requests
}

#[tokio::test]
async fn neither_settled_nor_failing_resources_cost_a_write() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    let mut operator = Operator::start(&[&scope], &[QUICK_RESYNC]).await;
    let settled = [
        (
            "tns",
            namespace("orders").with(json!({"retention": "36h", "data": {"a": "b"}})),
        ),
        ("tsa", attribute("orders", "One", "Int")),
        ("tsa", attribute("orders", "Two", "Text")),
        (
            "tnx",
            endpoint("orders", "api").with(json!({"description": "<b>&</b>"})),
        ),
    ];
    let dead = connection(&format!("127.0.0.1:{}", free_port())).named("dead");
    let failing = [
        ("connections", dead, "ConnectionFailed"),
        (
            "tns",
            namespace("waiting").through("dead"),
            "ConnectionNotReady",
        ),
        (
            "tnx",
            endpoint("orders", "api").named("second"),
            "EndpointTaken",
        ),
    ];
    apply(&scope, &[connection(gateway.address())]).await;
    for (resource, manifest) in settled {
        apply(&scope, std::slice::from_ref(&manifest)).await;
        scope
            .wait_reason(resource, manifest.name(), "Reconciled")
            .await;
    }
    for (resource, manifest, reason) in failing {
        apply(&scope, std::slice::from_ref(&manifest)).await;
        scope.wait_reason(resource, manifest.name(), reason).await;
    }
    gateway.wait_calls("ListNamespaces", 2).await;

    let before = (operator.writes().len(), temporal_writes(&temporal).await);
    assert!(
        before.0 > 0 && before.1["RegisterNamespace"] > 0,
        "the records see writes: {before:?}"
    );
    let (logs, describes) = (operator.logs(), gateway.calls("DescribeNamespace"));
    gateway.wait_calls("ListNamespaces", 3).await;
    assert_eq!(operator.logs(), logs, "it is silent at rest");
    operator.restart();
    gateway.wait_calls("ListNamespaces", 3).await;
    assert_eq!(
        (operator.writes().len(), temporal_writes(&temporal).await),
        before
    );
    assert_eq!(
        gateway.calls("DescribeNamespace"),
        describes,
        "drift is looked for by listing"
    );

    apply(&scope, &[attribute("orders", "WorkflowId", "Keyword")]).await;
    scope
        .wait_event("workflowid", "CreateFailed", "reserved")
        .await;
    gateway.wait_calls("ListNamespaces", 1).await;
    let writes = operator.writes().len();
    gateway.wait_calls("ListNamespaces", 3).await;
    assert_eq!(
        operator.writes().len(),
        writes,
        "a refused create does not flap its intent"
    );
}

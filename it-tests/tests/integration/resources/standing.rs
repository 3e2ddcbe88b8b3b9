//! Only a resource that may read an object can claim it.

use it_tests::harness::{Gateway, Security};
use tonic::Code;

use super::*;

fn deny_reads(gateway: &Gateway) {
    let reads = [
        "DescribeNamespace",
        "ListNamespaces",
        "GetNexusEndpoint",
        "ListNexusEndpoints",
    ];
    for method in reads {
        gateway.fail(method, Code::PermissionDenied, "Request unauthorized.");
    }
}

/// The two resources that the teams compete with, and a Connection.
fn manifests(address: &str) -> [Manifest; 3] {
    let to_url = json!({"namespaceRef": null, "taskQueue": null, "url": "https://example.com"});
    [
        connection(address),
        namespace("orders"),
        endpoint("", "api").with(to_url),
    ]
}

const CONTESTED: [(&str, &str, &str); 2] = [
    ("tns", "orders", "OwnershipConflict"),
    ("tnx", "api", "EndpointTaken"),
];

/// The older resources are there when the operator starts, so nothing is known of them yet.
#[tokio::test]
async fn a_pasted_manifest_that_cannot_read_blocks_nobody() {
    let (one, other, temporal) = tokio::join!(Scope::new(), Scope::new(), Temporal::start());
    // Among resources of one age, the first by name is the senior.
    let (pasted, owner) = if one.name() < other.name() {
        (one, other)
    } else {
        (other, one)
    };
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    deny_reads(&gateway);
    apply(&pasted, &manifests(gateway.address())).await;
    apply(&owner, &manifests(temporal.address())).await;
    let _operator = Operator::start(&[&pasted, &owner], &[NO_RESYNC]).await;
    for (kind, name, _) in CONTESTED {
        pasted.wait_reason(kind, name, "DescribeFailed").await;
        assert_eq!(ownership(&owner, kind, name).await, "Created");
    }

    // Now they are known to fail, and the owner's resources are the younger by far.
    for (kind, name, _) in CONTESTED {
        remove(&owner, kind, name).await;
    }
    apply(&owner, &manifests(temporal.address())).await;
    for (kind, name, _) in CONTESTED {
        assert_eq!(ownership(&owner, kind, name).await, "Created");
    }
    let events = owner.events().await;
    assert!(
        events.iter().all(|event| event["type"] == "Normal"),
        "{events:?}"
    );
}

#[tokio::test]
async fn an_established_claim_outlives_an_expired_key_and_a_place_in_line_does_not() {
    let (first, second, third, temporal) =
        tokio::join!(Scope::new(), Scope::new(), Scope::new(), Temporal::start());
    let _operator = Operator::start(&[&first, &second, &third], &[QUICK_RESYNC]).await;
    // What is adopted has no marker, so only the claim protects it.
    operate(&temporal, "namespace create -n orders")
        .await
        .unwrap();
    let by_hand = "nexus endpoint create --name api --target-url https://example.com";
    operate(&temporal, by_hand).await.unwrap();
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    apply(&first, &manifests(gateway.address())).await;
    for (kind, name, _) in CONTESTED {
        assert_eq!(ownership(&first, kind, name).await, "Adopted");
    }
    apply(&second, &manifests(gateway.address())).await;
    for (kind, name, taken) in CONTESTED {
        second.wait_reason(kind, name, taken).await;
    }

    deny_reads(&gateway);
    for (kind, name, _) in CONTESTED {
        first.wait_reason(kind, name, "DescribeFailed").await;
        second.wait_reason(kind, name, "DescribeFailed").await;
    }
    apply(&third, &manifests(temporal.address())).await;
    for (kind, name, taken) in CONTESTED {
        third.wait_message(kind, name, taken, first.name()).await;
        remove(&first, kind, name).await;
        assert_eq!(ownership(&third, kind, name).await, "Adopted");
    }
}

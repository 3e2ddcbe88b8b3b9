//! On Elasticsearch, adds that overlap overwrite each other, in whichever namespaces they are made.

use it_tests::harness::{Gateway, Pki, Security};
use it_tests::self_hosted_stand_in::SelfHostedStandIn;

use super::*;

/// Four namespaces, each with a Connection of its own, gain an attribute at the same moment.
async fn add_at_once(service: &SelfHostedStandIn, connections: [&Manifest; 2]) {
    let scope = Scope::new().await;
    let mut operator = Operator::start(&[&scope], &[NO_RESYNC]).await;
    let teams = ["a", "b", "c", "d"].into_iter().zip(connections.repeat(2));
    let mut attributes = Vec::new();
    for (team, connection) in teams {
        let own = [
            connection.clone().named(team),
            namespace(team).through(team),
        ];
        apply(&scope, &own).await;
        scope.wait_ready("tns", team).await;
        attributes.push(attribute(team, team, "Int").through(team));
    }
    operator.kill();
    apply(&scope, &attributes).await;
    operator.restart();
    for attribute in &attributes {
        scope.wait_ready("tsa", attribute.name()).await;
    }
    let state = service.state();
    assert_eq!((state.attributes.len(), state.overlapping_adds), (4, 0));
}

#[tokio::test]
async fn elasticsearch_gets_one_add_at_a_time_by_whichever_address() {
    let service = SelfHostedStandIn::start().await;
    let gateway = Gateway::start(&service.address, Security::Plain).await;
    let [direct, indirect] = [service.address.as_str(), gateway.address()].map(connection);
    add_at_once(&service, [&direct, &indirect]).await;
}

#[tokio::test]
async fn so_does_a_store_that_the_credentials_cannot_tell() {
    let service = SelfHostedStandIn::start().await;
    let pki = Pki::new();
    let server = pki.server(&["127.0.0.1"]);
    let gateway = Gateway::start(&service.address, Security::Tls(&server)).await;
    let denied = tonic::Code::PermissionDenied;
    gateway.fail("GetClusterInfo", denied, "Request unauthorized.");
    let credentials = json!({"credentials": {"apiKey": "narrow", "caCert": pki.ca()}});
    let narrow = connection(gateway.address()).with(credentials);
    add_at_once(&service, [&narrow, &narrow]).await;
}

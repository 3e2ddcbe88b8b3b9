//! The self-hosted adapter queues for the rate limit that Temporal's namespace writes share.

use adapters::GrpcConnector;
use domain::connection::Settings;
use domain::duration::DAY;
use domain::namespace::DesiredNamespace;
use domain::search_attribute::AttributeType;
use futures::future::try_join_all;
use it_tests::harness::{Gateway, Security, Temporal};
use ports::temporal::Connector;

#[tokio::test]
async fn each_write_under_the_limit_goes_eight_at_a_time() {
    adapters::install_crypto_provider();
    let temporal = Temporal::start().await;
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    let settings = Settings {
        address: gateway.address().into(),
        ..temporal.settings()
    };
    let service = GrpcConnector::default().open(&settings).unwrap();
    let (namespaces, attributes) = (service.namespaces(), service.attributes());
    let fleet = Vec::from_iter((0..32).map(|number| {
        let desired = DesiredNamespace {
            name: format!("burst-{number}"),
            retention: Some(DAY),
            ..Default::default()
        };
        desired.for_registration()
    }));
    let each = || fleet.iter();
    let (added, removed) = ([("A".into(), AttributeType::Int)].into(), ["A".into()]);

    let creations = each().map(|one| namespaces.create(one));
    try_join_all(creations).await.unwrap();
    let lookups = each().map(|one| namespaces.find(&one.name));
    let live = try_join_all(lookups).await.unwrap();
    let additions = each().map(|one| attributes.add(&one.name, &added));
    try_join_all(additions).await.unwrap();
    let pairs = each().zip(live.iter().flatten());
    let updates = pairs.map(|(one, live)| namespaces.update(one, live));
    try_join_all(updates).await.unwrap();
    let removals = each().map(|one| attributes.remove(&one.name, &removed));
    try_join_all(removals).await.unwrap();

    let methods = [
        "RegisterNamespace",
        "AddSearchAttributes",
        "UpdateNamespace",
        "RemoveSearchAttributes",
    ];
    let most = methods.map(|method| (method, gateway.most_at_once(method)));
    assert!(
        most.iter().all(|(_, most)| (2..=8).contains(most)),
        "{most:?}"
    );
}

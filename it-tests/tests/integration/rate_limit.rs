//! The self-hosted adapter keeps to Temporal's rate limits.

use adapters::GrpcConnector;
use domain::connection::Settings;
use domain::duration::DAY;
use domain::lifecycle::Countable;
use domain::namespace::DesiredNamespace;
use domain::search_attribute::AttributeType;
use futures::future::try_join_all;
use futures::{StreamExt, stream};
use it_tests::harness::{Gateway, Security, Temporal};
use ports::temporal::{Connector, Scope};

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

#[tokio::test]
async fn reads_slow_down_to_a_namespaces_limit_and_connections_share_its_visibility_budget() {
    adapters::install_crypto_provider();
    let limit = "frontend.globalNamespaceWorkerDeploymentReadRPS=4";
    let temporal = Temporal::with_config(&[limit]).await;
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    let settings = Settings {
        address: gateway.address().into(),
        ..temporal.settings()
    };
    let connector = GrpcConnector::default();
    let services = [(); 2].map(|()| connector.open(&settings).unwrap());
    let at = Scope {
        namespace: "default",
        name: "orders",
        identity: "",
    };
    let describe = async |number: usize| {
        let workers = services[number % 2].workers().unwrap();
        assert_eq!(workers.describe(at).await, Ok(None));
    };
    let count = async |number: usize| {
        let contents = services[number % 2].contents();
        contents.count("default", &Countable::Workflows).await
    };
    let describes = stream::iter(0..50).for_each_concurrent(4, describe);
    let started = std::time::Instant::now();
    let counts = async {
        try_join_all((0..16).map(count)).await.unwrap();
        started.elapsed()
    };
    let ((), counts_took) = tokio::join!(describes, counts);

    // With retries alone, nearly every call would be refused at least once.
    let refused = gateway.calls("DescribeWorkerDeployment") - 50;
    assert!(refused <= 25, "{refused}");
    assert!(counts_took.as_secs_f64() > 5.9, "{counts_took:?}");
}

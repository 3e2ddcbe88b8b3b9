//! Attributes share an operation, and so its fate.

use std::time::Duration;

use adapters::GrpcConnector;
use app::reconcile::lifecycle::{Driver, read};
use app::reconcile::sessions::Session;
use domain::connection::Settings;
use domain::lifecycle::ObjectId;
use domain::namespace::DesiredNamespace;
use domain::search_attribute::{AttributeType, DesiredAttribute, SearchAttribute};
use it_tests::cloud::StandIn;
use it_tests::harness::eventually;
use it_tests::memory::temporal::MemoryTemporal;
use it_tests::memory::{Chaos, Mishap, Plan, Process};
use ports::temporal::{Fault, Progress};
use serde_json::{from_value, json};

#[tokio::test]
async fn attributes_go_together_and_after_a_failed_operation_alone() {
    let cloud = StandIn::start().await;
    cloud.account().add_namespace("orders");
    let session = Session::open(&GrpcConnector::default(), cloud.settings()).unwrap();
    let operation_of = async |name: &str| {
        let id = ObjectId::of::<SearchAttribute>(name, Some("orders"));
        let desired = DesiredAttribute {
            id,
            kind: AttributeType::Int,
        };
        let (_, progress) = SearchAttribute::create(&session, &desired).await.unwrap();
        assert_ne!(progress, Progress::Done);
        progress.operation().map(str::to_owned)
    };

    cloud.account().fail_next = Some("one of them is bad".into());
    let (first, second) = tokio::join!(operation_of("First"), operation_of("Second"));
    assert_eq!(first, second);
    let shared = first.unwrap();
    let failed = async || {
        session
            .service
            .outcome_of(&shared)
            .await
            .err()
            .filter(|error| error.fault == Fault::Refused)
    };
    eventually("the operation fails", failed).await;

    cloud.account().frozen = true;
    let (first, second) = tokio::join!(operation_of("First"), operation_of("Second"));
    assert_ne!(
        first.is_some(),
        second.is_some(),
        "one starts, and the other waits"
    );
}

#[tokio::test(start_paused = true)]
async fn an_attribute_whose_operation_ends_between_two_reads_is_not_taken_for_absent() {
    for late_read in [1, 2] {
        let chaos = Chaos::new(0, Plan::Calm);
        let memory = MemoryTemporal {
            state: Default::default(),
            process: Process::start(&chaos),
        };
        let orders = DesiredNamespace {
            name: "orders".into(),
            ..Default::default()
        };
        memory.state.lock().cloud = Some(Default::default());
        let registered = orders.for_registration();
        memory.state.lock().create_namespace(&registered).unwrap();
        let session = Session::open(&memory, Settings::default()).unwrap();
        let desired = DesiredAttribute {
            id: ObjectId::of::<SearchAttribute>("Late", Some("orders")),
            kind: AttributeType::Int,
        };
        let started = SearchAttribute::create(&session, &desired).await;
        assert!(started.unwrap().1.operation().is_some());

        // The operation has one second left, and the late answer takes longer.
        tokio::time::sleep(Duration::from_secs(2)).await;
        let call = chaos.state().calls + late_read;
        chaos.state().plan = Plan::Once(call, Mishap::StaleRead);
        let spec = json!({"connectionRef": {}, "namespaceRef": {}, "name": "Late", "type": "Int"});
        let spec = from_value(spec).unwrap();
        let found = read::<SearchAttribute>(&session, &desired.id, &spec, None).await;
        assert!(!matches!(found, Ok(None)), "read {late_read}");
    }
}

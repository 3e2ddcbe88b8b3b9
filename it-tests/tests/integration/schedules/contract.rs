//! The contracts of `Schedules` and `TaskQueues`, against each adapter and the fake.

use adapters::GrpcConnector;
use domain::namespace::DesiredNamespace;
use it_tests::cloud::{StandIn, namespace_id};
use it_tests::contract::{
    check_schedule_without_its_attribute, check_schedules, check_task_queues,
};
use it_tests::harness::Temporal;
use it_tests::memory::temporal::MemoryTemporal;
use it_tests::memory::{Chaos, Plan, Process};
use ports::temporal::Connector;

#[tokio::test]
async fn both_adapters_on_a_dev_server() {
    let (temporal, cloud) = tokio::join!(Temporal::start(), StandIn::start());
    temporal
        .cli(&[
            "operator",
            "namespace",
            "create",
            "-n",
            &namespace_id("orders"),
        ])
        .await;
    cloud.advertise(temporal.address());
    cloud.account().add_namespace("orders");
    for (settings, namespace) in [
        (temporal.settings(), "default"),
        (cloud.settings(), "orders"),
    ] {
        let service = GrpcConnector::default().open(&settings).unwrap();
        check_schedules(&*service, namespace).await;
        check_task_queues(&*service, namespace).await;
    }
    let self_hosted = GrpcConnector::default().open(&temporal.settings()).unwrap();
    check_schedule_without_its_attribute(&*self_hosted, "default").await;
}

#[tokio::test]
async fn the_service_in_memory() {
    let process = Process::start(&Chaos::new(0, Plan::Calm));
    let memory = MemoryTemporal {
        state: Default::default(),
        process,
    };
    let namespace = DesiredNamespace {
        name: "orders".into(),
        ..Default::default()
    };
    memory.state.lock().create_namespace(&namespace).unwrap();
    check_schedules(&memory, &namespace.name).await;
    check_task_queues(&memory, &namespace.name).await;
    check_schedule_without_its_attribute(&memory, &namespace.name).await;
}

//! The Temporal port contract, against each adapter and fake.

use adapters::GrpcConnector;
use domain::connection::cloud::OPS_API_ADDRESS;
use domain::connection::{Sensitive, Settings, Tls};
use it_tests::cloud::{REGION, StandIn};
use it_tests::contract::check_temporal;
use it_tests::harness::Temporal;
use it_tests::memory::temporal::MemoryTemporal;
use it_tests::memory::{Chaos, Plan, Process};
use ports::temporal::Connector;

async fn check(settings: &Settings, region: &str) {
    adapters::install_crypto_provider();
    check_temporal(&*GrpcConnector::default().open(settings).unwrap(), region).await;
}

#[tokio::test]
async fn the_self_hosted_adapter_on_a_dev_server() {
    let temporal = Temporal::start().await;
    check(&temporal.settings(), "").await;
}

#[tokio::test]
async fn the_cloud_adapter_on_the_stand_in() {
    let cloud = StandIn::start().await;
    // They come first in a listing, which then takes several pages.
    for name in ["aa", "ab", "ac"] {
        cloud.account().add_namespace(name);
    }
    check(&cloud.settings(), REGION).await;
}

#[tokio::test(start_paused = true)]
async fn the_service_in_memory_in_both_modes() {
    for cloud in [None, Some(Default::default())] {
        let memory = MemoryTemporal {
            state: Default::default(),
            process: Process::start(&Chaos::new(0, Plan::Calm)),
        };
        memory.state.lock().cloud = cloud;
        check_temporal(&*memory.open(&Settings::default()).unwrap(), REGION).await;
    }
}

#[tokio::test]
#[ignore = "creates a namespace in a real account: set TEMPORAL_CLOUD_API_KEY and TEMPORAL_CLOUD_REGION, then pass --ignored real_account"]
async fn the_cloud_adapter_on_a_real_account() {
    let variable =
        |name| std::env::var(name).unwrap_or_else(|_| panic!("set {name}; see docs/cloud.md"));
    let settings = Settings {
        address: OPS_API_ADDRESS.into(),
        tls: Some(Tls::default()),
        api_key: Some(Sensitive::new(variable("TEMPORAL_CLOUD_API_KEY"))),
        cloud: true,
        ..Settings::default()
    };
    check(&settings, &variable("TEMPORAL_CLOUD_REGION")).await;
}

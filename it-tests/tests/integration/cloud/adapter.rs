//! What the Cloud adapter promises beyond the port contract.

use std::collections::BTreeMap;
use std::sync::Arc;

use adapters::cloud::Cloud;
use adapters::grpc::wire;
use domain::connection::{Sensitive, Settings};
use domain::duration::DAY;
use domain::lifecycle::{Managed, Marker};
use domain::namespace::{CloudNamespaceSpec, DesiredNamespace, LiveNamespace, Mtls, Namespace};
use domain::nexus_endpoint::{DesiredEndpoint, Target};
use domain::search_attribute::AttributeType;
use it_tests::cloud::{StandIn, namespace_id};
use it_tests::harness::{Pki, eventually};
use ports::temporal::{Fault, Progress, Result, Service, TemporalError};
use proto::cloud::namespace::v1::{
    CertificateFilterSpec, MtlsAuthSpec, NamespaceSpec, ReplicaSpec,
};
use proto::cloud::resource::v1::ResourceState;
use tonic::Code;

/// Field 99, holding 7.
const FUTURE: [u8; 3] = [0x98, 0x06, 7];

async fn with_orders() -> (StandIn, Cloud) {
    let stand_in = StandIn::start().await;
    stand_in.account().add_namespace("orders");
    let cloud = Cloud::open(&stand_in.settings(), Arc::default()).unwrap();
    (stand_in, cloud)
}

async fn orders(cloud: &Cloud) -> LiveNamespace {
    cloud.namespaces().find("orders").await.unwrap().unwrap()
}

/// Waits for the operation that a write must have started. A resend may find it ended.
async fn finish(cloud: &Cloud, write: Result<Progress>) {
    let progress = write.unwrap();
    assert!(progress.has_started(), "{progress:?}");
    if let Some(operation) = progress.operation() {
        eventually("the operation succeeds", async || {
            (cloud.outcome_of(operation).await == Ok(Progress::Done)).then_some(())
        })
        .await;
    }
}

fn attribute(name: &str) -> BTreeMap<String, AttributeType> {
    [(name.to_owned(), AttributeType::Int)].into()
}

/// Adds an unknown field to the message that these field numbers lead to.
fn with_future(encoded: &[u8], path: &[u32]) -> Vec<u8> {
    match path {
        [] => [encoded, &FUTURE].concat(),
        [number, rest @ ..] => {
            wire::edit(encoded, *number, |inner| Ok(with_future(inner, rest))).unwrap()
        }
    }
}

fn futures_in(encoded: &[u8]) -> usize {
    encoded
        .windows(FUTURE.len())
        .filter(|window| *window == FUTURE)
        .count()
}

#[tokio::test]
async fn a_namespace_update_keeps_what_is_unmanaged_or_unknown() {
    let (stand_in, cloud) = with_orders().await;
    let filters = vec![CertificateFilterSpec {
        common_name: "worker".into(),
        ..Default::default()
    }];
    {
        let mut account = stand_in.account();
        let held = account.namespace("orders").unwrap();
        held.edit(|spec: &mut NamespaceSpec| {
            *spec = NamespaceSpec {
                name: "orders".into(),
                retention_days: 30,
                replicas: vec![ReplicaSpec {
                    region: "aws-us-west-2".into(),
                }],
                connectivity_rule_ids: vec!["rule".into()],
                search_attributes: [("OfANewType".into(), 42)].into(),
                mtls_auth: Some(MtlsAuthSpec {
                    enabled: true,
                    accepted_client_ca: Pki::new().ca().into(),
                    certificate_filters: filters.clone(),
                    ..Default::default()
                }),
                ..Default::default()
            }
        });
        for path in [&[][..], &[4], &[4, 2], &[9]] {
            held.spec = with_future(&held.spec, path);
        }
    }
    let desired = DesiredNamespace {
        retention: Some(DAY),
        cloud: Some(CloudNamespaceSpec {
            regions: Some(vec!["aws-us-west-2".into()]),
            mtls: Some(Mtls {
                accepted_client_ca: Pki::new().ca(),
                certificate_filters: None,
            }),
            delete_protection: Some(true),
            api_key_auth: None,
        }),
        ..Default::default()
    };
    finish(
        &cloud,
        cloud
            .namespaces()
            .update(&desired, &orders(&cloud).await)
            .await,
    )
    .await;
    finish(
        &cloud,
        cloud.attributes().add("orders", &attribute("Ours")).await,
    )
    .await;

    assert_eq!(
        Namespace::compare(&desired, &orders(&cloud).await),
        Ok(Default::default())
    );
    let attributes = cloud.attributes().list("orders").await.unwrap().unwrap();
    assert_eq!(
        Vec::from_iter(attributes.into_values()),
        [None, Some(AttributeType::Int)]
    );
    let held = stand_in.account().namespace("orders").unwrap().clone();
    assert_eq!(futures_in(&held.spec), 4);
    let spec: NamespaceSpec = held.decoded();
    assert_eq!(spec.connectivity_rule_ids, ["rule"]);
    assert_eq!(spec.mtls_auth.unwrap().certificate_filters, filters);
}

#[tokio::test]
async fn an_endpoint_update_keeps_unknown_fields_and_policies() {
    let (stand_in, cloud) = with_orders().await;
    stand_in.account().add_namespace("billing");
    let endpoint = |task_queue: &str, caller| DesiredEndpoint {
        name: "api".into(),
        target: Target::Worker {
            namespace: "orders".into(),
            task_queue: task_queue.into(),
        },
        description: None,
        allowed_callers: Some([namespace_id(caller)].into()),
    };
    let created = cloud.endpoints().create(&endpoint("old", "orders")).await;
    finish(&cloud, created.map(|(_, progress)| progress)).await;
    {
        let mut account = stand_in.account();
        let held = account.endpoint("api").unwrap();
        for path in [&[][..], &[2], &[2, 1]] {
            held.spec = with_future(&held.spec, path);
        }
        held.spec.extend(with_future(&[], &[3]));
    }
    let find = async || cloud.endpoints().find("api").await.unwrap().unwrap();
    let desired = endpoint("new", "billing");
    finish(
        &cloud,
        cloud.endpoints().update(&desired, &find().await).await,
    )
    .await;

    let live = find().await;
    assert_eq!(futures_in(&live.encoded), 4);
    assert_eq!(
        (live.target, Some(live.allowed_callers)),
        (Some(desired.target), desired.allowed_callers)
    );
}

#[tokio::test]
async fn no_write_undoes_another_or_is_carried_out_twice() {
    let (stand_in, cloud) = with_orders().await;
    let add = async |name| cloud.attributes().add("orders", &attribute(name)).await;

    stand_in.traffic().before("update_namespace", |account| {
        let held = account.namespace("orders").unwrap();
        held.edit(|spec: &mut NamespaceSpec| spec.search_attributes.extend([("Theirs".into(), 1)]));
    });
    finish(&cloud, add("Raced").await).await;

    stand_in.traffic().lose_reply("update_namespace");
    finish(&cloud, add("Lost").await).await;

    stand_in
        .traffic()
        .refuse("update_namespace", Code::ResourceExhausted, 2);
    stand_in.account().frozen = true;
    let limited = add("Limited").await;
    let waiting = add("Waiting").await.unwrap();
    assert!(!waiting.has_started(), "{waiting:?}");
    stand_in.account().frozen = false;
    finish(&cloud, limited).await;

    let attributes = cloud.attributes().list("orders").await.unwrap().unwrap();
    assert_eq!(
        Vec::from_iter(attributes.keys()),
        ["Limited", "Lost", "Raced", "Theirs"]
    );
    assert_eq!(stand_in.account().operations(), 3);
    assert_eq!(stand_in.traffic().calls("update_namespace"), 2 + 2 + 3);
}

#[tokio::test]
async fn a_namespace_that_was_replaced_since_the_read_is_left_alone() {
    let (stand_in, cloud) = with_orders().await;
    let marker = Marker {
        uid: Some("ours".into()),
        scope: None,
    };
    let read = LiveNamespace {
        marker,
        ..orders(&cloud).await
    };
    let desired = DesiredNamespace {
        retention: Some(DAY),
        ..Default::default()
    };
    assert_eq!(
        cloud
            .namespaces()
            .update(&desired, &read)
            .await
            .unwrap_err()
            .fault,
        Fault::Stale
    );
    assert_eq!(
        cloud.namespaces().delete(&read).await.unwrap_err().fault,
        Fault::Stale
    );
    assert_eq!(stand_in.traffic().writes(), 0);
}

#[tokio::test]
async fn a_write_that_cloud_turns_down_is_told_apart_from_one_it_had_no_use_for() {
    let (stand_in, cloud) = with_orders().await;
    let ca = Pki::new().ca();
    let mtls = Some(Mtls {
        accepted_client_ca: ca,
        certificate_filters: None,
    });
    let declare = async |api_key_auth| {
        let settings = CloudNamespaceSpec {
            mtls: mtls.clone(),
            api_key_auth,
            delete_protection: Some(true),
            regions: None,
        };
        let desired = DesiredNamespace {
            cloud: Some(settings),
            ..Default::default()
        };
        cloud
            .namespaces()
            .update(&desired, &orders(&cloud).await)
            .await
    };
    let both = declare(None).await.unwrap_err();
    assert_eq!(
        (both.fault, both.message.contains("one auth method")),
        (Fault::Refused, true)
    );

    finish(&cloud, declare(Some(false)).await).await;
    finish(
        &cloud,
        cloud.attributes().add("orders", &attribute("Last")).await,
    )
    .await;
    let sent = stand_in.traffic().writes();
    assert_eq!(
        declare(Some(false)).await,
        Ok(Progress::Done),
        "nothing to change"
    );
    assert_eq!(
        (stand_in.traffic().writes(), stand_in.account().operations()),
        (sent + 1, 2)
    );

    let protected = cloud
        .namespaces()
        .delete(&orders(&cloud).await)
        .await
        .unwrap_err();
    assert_eq!(
        (protected.fault, protected.message.contains("protection")),
        (Fault::Refused, true)
    );
    let no_certificate = cloud.in_namespace("orders", async |_| Ok(())).await;
    assert_eq!(no_certificate.unwrap_err().fault, Fault::Misconfigured);
}

#[tokio::test]
async fn a_namespaces_address_is_looked_up_again_only_after_a_failure() {
    let (stand_in, cloud) = with_orders().await;
    let located = async || {
        cloud
            .in_namespace("orders", async |plane| {
                Ok((plane.channel.settings().address.clone(), plane.namespace_id))
            })
            .await
    };
    let fail = async || {
        let failed = cloud.in_namespace("orders", async |_| {
            Err::<(), _>(TemporalError::new(Fault::Unreachable, ""))
        });
        failed.await.unwrap_err().fault
    };
    let first = Ok((
        stand_in.data_plane.for_keys.address().to_owned(),
        namespace_id("orders"),
    ));
    assert_eq!(located().await, first);

    let elsewhere = StandIn::start().await;
    stand_in.advertise(elsewhere.address());
    assert_eq!(located().await, first);
    assert_eq!(fail().await, Fault::Unreachable);
    assert_eq!(located().await.unwrap().0, elsewhere.address());

    stand_in.account().namespace("orders").unwrap().state = ResourceState::Deleted;
    assert_eq!(fail().await, Fault::NotFound);
}

#[tokio::test]
async fn a_denial_is_never_absence() {
    let (stand_in, cloud) = with_orders().await;
    stand_in
        .traffic()
        .refuse("get_namespace", Code::PermissionDenied, 2);
    assert_eq!(
        cloud.namespaces().find("orders").await.unwrap_err().fault,
        Fault::PermissionDenied
    );
    assert_eq!(
        cloud.attributes().list("orders").await.unwrap_err().fault,
        Fault::PermissionDenied
    );

    let wrong = Settings {
        api_key: Some(Sensitive::new("wrong")),
        ..stand_in.settings()
    };
    let refused = Cloud::open(&wrong, Arc::default())
        .unwrap()
        .identify()
        .await;
    assert_eq!(refused.unwrap_err().fault, Fault::Unauthenticated);
}

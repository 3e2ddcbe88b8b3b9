//! A connection's verdict is true, and prompt.

use std::time::Duration;

use adapters::GrpcConnector;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use domain::connection::{Settings, Tls};
use it_tests::harness::{Gateway, Pki, Security};
use it_tests::manifests::{idle_worker, temporal_connection};
use jiff::Timestamp;
use ports::temporal::Connector;
use tokio::net::TcpListener;
use tokio::time::{Instant, sleep_until};
use tonic::Code;

use super::*;

fn with_key(address: &str, key: &str) -> Manifest {
    let spec = json!({"credentials": {"apiKey": key}, "allowPlaintextCredentials": true});
    connection(address).with(spec)
}

/// Returns a token that expires in this many seconds, and that date.
fn token(seconds_left: i64) -> (String, String) {
    let end = Timestamp::now().as_second() + seconds_left;
    let claims = URL_SAFE_NO_PAD.encode(json!({"exp": end}).to_string());
    let date = Timestamp::from_second(end).unwrap();
    (format!("e30.{claims}.c2ln"), date.to_string())
}

/// No resync comes, so each change of verdict is a dependant's doing or a timer's.
#[tokio::test]
async fn a_connection_follows_its_dependants_and_the_dates_of_its_credentials() {
    let (scope, temporal, pki) = (Scope::new().await, Temporal::start().await, Pki::new());
    let _operator = Operator::start(&[&scope], &["--resync-period=1000h"]).await;
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    let says = async |name: &str, reason: &str, text: &str| {
        scope.wait_message("connections", name, reason, text).await
    };
    let edit = async |text: &str| {
        set_spec(&scope, "tns", "orders", json!({"description": text})).await;
    };

    let ((soon, soon_date), (brief, brief_date)) = (token(86_400), token(8));
    let (expired, identity) = (pki.expired_client(), pki.server(&["127.0.0.1"]));
    let mutual = Gateway::start(temporal.address(), Security::MutualTls(&identity, &pki)).await;
    let certificate = json!({"tls.crt": expired.cert, "tls.key": expired.key, "ca.crt": pki.ca()});
    let for_workers = json!({"hostPort": mutual.address(), "mutualTLSSecretRef": {"name": "old"}});
    gateway.deny("GetClusterInfo", "no system role");
    let manifests = [
        with_key(gateway.address(), "narrow"),
        with_key(temporal.address(), &soon).named("soon"),
        with_key(temporal.address(), &brief).named("brief"),
        secret("old", certificate),
        temporal_connection("old", for_workers),
        idle_worker("default", "worker", "old"),
    ];
    apply(&scope, &manifests).await;
    says("temporal", "Connected", "nothing shows yet").await;
    apply(&scope, &[namespace("orders")]).await;
    scope.wait_reason("tns", "orders", "Reconciled").await;

    // One dependant keeps failing on a healthy Service, which costs one check.
    let checks = gateway.calls("Check");
    gateway.fail("DescribeNamespace", Code::Internal, "a bad row");
    edit("one").await;
    gateway.wait_calls("DescribeNamespace", 6).await;
    assert_eq!(gateway.calls("Check"), checks + 1);

    gateway.deny("DescribeNamespace", "the role was withdrawn");
    let denied = "The authorizer says: the role was withdrawn.";
    says("temporal", "Unauthenticated", denied).await;
    scope
        .wait_reason("tns", "orders", "ConnectionNotReady")
        .await;
    gateway.heal("DescribeNamespace");
    says("temporal", "Connected", "good for at least one resource").await;
    scope.wait_reason("tns", "orders", "Reconciled").await;

    drop(gateway);
    edit("two").await;
    says("temporal", "ConnectionFailed", "Cannot reach").await;

    let warning = scope
        .wait_event("soon", "CredentialsExpiring", &soon_date)
        .await;
    assert_eq!(warning["type"], "Warning");
    says("soon", "Connected", &soon_date).await;
    says("brief", "CredentialsExpired", &brief_date).await;
    let text = "client certificate expired at 2020-02-03T00:00:00Z";
    scope
        .wait_message("tconn", "old", "CredentialsExpired", text)
        .await;
    scope
        .wait_message("wd", "worker", "TemporalStateFetchFailed", text)
        .await;
}

/// To a client, a socket that nobody accepts from is a frozen process.
#[tokio::test]
async fn a_frozen_server_gives_one_error_whichever_timer_ends_first() {
    adapters::install_crypto_provider();
    let frozen = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let open = |tls| {
        let settings = Settings {
            address: frozen.local_addr().unwrap().to_string(),
            tls,
            ..Settings::default()
        };
        GrpcConnector::default().open(&settings).unwrap()
    };
    let plain = open(None);
    let secure = open(Some(Tls {
        authorities: Some(Pki::new().ca()),
        ..Tls::default()
    }));
    let dialled_at = Instant::now();
    let by_deadline = plain.server().await.unwrap_err();
    assert!(
        by_deadline.message.contains("did not answer in time"),
        "{by_deadline}"
    );
    assert_eq!(secure.server().await.unwrap_err(), by_deadline);

    // The ping fails 45 s after the dial, so this call is cut short, and too late for a second try.
    sleep_until(dialled_at + Duration::from_secs(33)).await;
    assert_eq!(plain.server().await.unwrap_err(), by_deadline);
}

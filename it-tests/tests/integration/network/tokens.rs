//! Bearer tokens: without TLS, and from a token server.

use std::time::Duration;

use it_tests::harness::{Gateway, Pki, Security, TokenServer};

use super::*;

#[tokio::test]
async fn a_key_goes_without_tls_only_when_that_is_allowed() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let _operator = Operator::start(&[&scope], &[]).await;
    let mesh = Gateway::start(temporal.address(), Security::Plain).await;
    mesh.require_key("s3cret");
    let keyed = json!({"credentials": {"apiKey": "s3cret"}, "tls": false});
    let keyed = connection(mesh.address()).with(keyed);
    apply(&scope, std::slice::from_ref(&keyed)).await;
    says(&scope, "temporal", "ConnectionFailed", "not use TLS").await;
    assert_eq!(mesh.all_calls(), [].into());

    let allowed = keyed.with(json!({"allowPlaintextCredentials": true}));
    apply(&scope, &[allowed.clone(), namespace("orders")]).await;
    scope.wait_ready("tns", "orders").await;
    apply(&scope, &[allowed.named("cloud").with(json!({"cloud": {}}))]).await;
    says(
        &scope,
        "cloud",
        "InvalidConfiguration",
        "Cloud takes neither",
    )
    .await;
}

#[tokio::test]
async fn tokens_are_renewed_on_one_channel_and_each_failure_is_named() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let operator = Operator::start(&[&scope], &["--resync-period=1s", "--log-level=debug"]).await;
    let pki = Pki::new();
    let identity = pki.server(&["127.0.0.1"]);
    let issuer = TokenServer::start(Duration::from_secs(12)).await;
    let front = format!(
        "server {{ listen ADDRESS ssl; location / {{ proxy_pass http://{}; }} }}",
        issuer.address()
    );
    let front = Nginx::start(&front, Some(&identity)).await;
    let gateway = Gateway::start(temporal.address(), Security::Tls(&identity)).await;
    gateway.require_token(issuer.verifier());
    let client = |client_secret| {
        let keys =
            json!({"clientID": "operator", "clientSecret": client_secret, "ca.crt": pki.ca()});
        secret("client", keys)
    };
    let oauth2 = json!({
        "tokenURL": format!("https://{}/token", front.address()),
        "scopes": ["read", "write"], "audience": "a&b",
    });
    let spec = json!({"oauth2": oauth2, "credentialsSecretRef": {"name": "client"}});
    let granted = async |count: usize| {
        let has_granted = async || (issuer.ledger().granted.len() >= count).then_some(());
        eventually("a token is granted", has_granted).await;
    };

    let manifests = [
        client("s3cret-wrong"),
        connection(gateway.address()).with(spec),
    ];
    apply(&scope, &manifests).await;
    says(&scope, "temporal", "Unauthenticated", "invalid_client").await;
    apply(&scope, &[client("s3cret\n"), namespace("orders")]).await;
    scope.wait_ready("tns", "orders").await;
    let form = "grant_type=client_credentials&scope=read+write&audience=a%26b";
    assert_eq!(issuer.ledger().granted[0], form);

    issuer.ledger().is_quirky = true;
    granted(3).await;
    assert_eq!((issuer.ledger().denied, gateway.connections()), (0, 1));

    issuer.ledger().is_down = true;
    says(&scope, "temporal", "HealthCheckFailed", "token server").await;
    issuer.ledger().lifetime = Duration::from_hours(1);
    issuer.ledger().is_down = false;
    scope.wait_ready("connections", "temporal").await;

    let so_far = issuer.ledger().granted.len();
    issuer.ledger().tokens.clear();
    granted(so_far + 1).await;
    apply(&scope, &[namespace("after-revocation")]).await;
    scope.wait_ready("tns", "after-revocation").await;
    assert_eq!(gateway.connections(), 1);

    let shown = json!([scope.events().await, scope.list("connections").await]);
    assert!(!format!("{shown}{}", operator.logs()).contains("s3cret"));
}

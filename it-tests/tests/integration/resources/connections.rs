//! TLS, mTLS and API keys over real handshakes, at a gateway in front of the dev server.

use it_tests::harness::{Gateway, Pki, Security, free_port, run, tool};
use tonic::Code;

use super::*;

/// A Connection and its Secret, both of this name.
fn secured(name: &str, gateway: &Gateway, entries: Value) -> [Manifest; 2] {
    let spec = json!({"credentialsSecretRef": {"name": name}});
    [
        secret(name, entries),
        connection(gateway.address()).named(name).with(spec),
    ]
}

/// One new key, as PKCS#8 and in its algorithm's own older form.
async fn key_in_both_forms(algorithm: &str, option: &str) -> (String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let generate = [
        "genpkey",
        "-algorithm",
        algorithm,
        "-pkeyopt",
        option,
        "-out",
    ];
    run(tool("openssl").args(generate).arg(file.path())).await;
    let traditional = run(tool("openssl")
        .args(["pkey", "-traditional", "-in"])
        .arg(file.path()))
    .await;
    assert!(traditional.contains(&format!("BEGIN {algorithm} PRIVATE KEY")));
    (std::fs::read_to_string(file.path()).unwrap(), traditional)
}

#[tokio::test]
async fn certificates_work_as_people_store_them_and_each_mistake_is_named() {
    let world = World::start(NO_RESYNC).await;
    let (scope, upstream, pki) = (&world.scope, world.temporal.address(), Pki::new());
    let (server, elsewhere) = (
        pki.server(&["127.0.0.1"]),
        pki.server(&["temporal.example.com"]),
    );
    let mutual = Gateway::start(upstream, Security::MutualTls(&server, &pki)).await;
    let renamed = Gateway::start(upstream, Security::Tls(&elsewhere)).await;
    let (client, stranger, ca) = (pki.client(), Pki::new().client(), pki.ca());
    let (rsa, pkcs1) = key_in_both_forms("RSA", "rsa_keygen_bits:2048").await;
    let (ec, sec1) = key_in_both_forms("EC", "ec_paramgen_curve:P-256").await;
    let crlf = |pem: &str| {
        format!(
            "{}\r\n\r\n",
            pem.replace("\r\n", "\n").replace('\n', "\r\n")
        )
    };
    let pair = |cert: &str, key: &str| json!({"tls.crt": cert, "tls.key": key, "ca.crt": ca});
    let (failed, invalid) = ("ConnectionFailed", "InvalidConfiguration");

    let by_secret = [
        (
            "ours",
            json!({"clientCert": client.cert, "clientKey": client.key, "caCert": ca}),
            "Connected",
            "",
        ),
        (
            "crlf",
            pair(&crlf(&client.cert), &crlf(&client.key)),
            "Connected",
            "",
        ),
        (
            "pkcs1",
            pair(&pki.client_with_key(&rsa).cert, &pkcs1),
            "Connected",
            "",
        ),
        (
            "sec1",
            pair(&pki.client_with_key(&ec).cert, sec1.trim()),
            "Connected",
            "",
        ),
        (
            "no-ca",
            json!({"tls.crt": client.cert, "tls.key": client.key}),
            failed,
            "not trusted",
        ),
        (
            "no-cert",
            json!({"ca.crt": ca}),
            failed,
            "demand a client certificate",
        ),
        (
            "stranger",
            pair(&stranger.cert, &stranger.key),
            failed,
            "not trust the client certificate",
        ),
        (
            "mismatch",
            pair(&client.cert, &stranger.key),
            invalid,
            "not the certificate's",
        ),
        (
            "bad-key",
            pair(&client.cert, "s3cret"),
            invalid,
            "not a PEM private key",
        ),
        (
            "bad-cert",
            pair("LS0tLS1CRUdJTg==", &client.key),
            invalid,
            "base64 only once",
        ),
        (
            "bad-ca",
            json!({"ca.crt": "text"}),
            invalid,
            "The CA is not",
        ),
        (
            "empty",
            json!({"token": "s3cret"}),
            invalid,
            "none of the keys",
        ),
    ];
    let inline = |name: &str| json!({"credentials": {"caCert": ca}, "tlsServerName": name});
    let by_spec = [
        (
            "server-name",
            connection(renamed.address()).with(inline("temporal.example.com")),
            "Connected",
            "",
        ),
        (
            "wrong-name",
            connection(renamed.address()).with(inline("")),
            failed,
            "Set tlsServerName",
        ),
        (
            "plain-to-tls",
            connection(renamed.address()),
            failed,
            "set tls: true",
        ),
        (
            "tls-to-plain",
            connection(upstream).with(json!({"tls": true})),
            failed,
            "not use TLS",
        ),
        (
            "closed-port",
            connection(&format!("127.0.0.1:{}", free_port())),
            failed,
            "nothing accepts",
        ),
        (
            "url",
            connection("https://127.0.0.1:1"),
            invalid,
            "no scheme",
        ),
        (
            "no-secret",
            connection(upstream).with(json!({"credentialsSecretRef": {"name": "a/b"}})),
            invalid,
            "does not exist",
        ),
    ];
    let mut expected = Vec::new();
    for (name, entries, reason, text) in by_secret {
        apply(scope, &secured(name, &mutual, entries)).await;
        expected.push((name, reason, text));
    }
    for (name, manifest, reason, text) in by_spec {
        apply(scope, &[manifest.named(name)]).await;
        expected.push((name, reason, text));
    }
    for (name, reason, text) in expected {
        scope.wait_message("connections", name, reason, text).await;
    }
    apply(scope, &[namespace("orders").through("pkcs1")]).await;
    scope.wait_ready("tns", "orders").await;
    assert_eq!(mutual.calls("RegisterNamespace"), 1);
}

#[tokio::test]
async fn a_key_is_proved_by_a_call_that_needs_it_and_rotates_at_once() {
    let (scope, temporal, pki) = (Scope::new().await, Temporal::start().await, Pki::new());
    let operator = Operator::start(&[&scope], &[NO_RESYNC, "--log-level=debug"]).await;
    let gateway = Gateway::start(
        temporal.address(),
        Security::Tls(&pki.server(&["127.0.0.1"])),
    )
    .await;
    let with_key = |key: &str| {
        secured(
            "temporal",
            &gateway,
            json!({"apiKey": key, "ca.crt": pki.ca()}),
        )
    };
    let says = async |reason, text| {
        scope
            .wait_message("connections", "temporal", reason, text)
            .await
    };

    gateway.require_key("s3cret-1");
    apply(
        &scope,
        &[&with_key("s3cret-wrong")[..], &[namespace("orders")]].concat(),
    )
    .await;
    says("Unauthenticated", "Check the Connection's credentials").await;
    scope
        .wait_reason("tns", "orders", "ConnectionNotReady")
        .await;
    apply(&scope, &with_key("s3cret-1\n")).await;
    scope.wait_ready("tns", "orders").await;

    // Nothing is due for an hour, so only the watch on the Secret can bring these about.
    gateway.fail(
        "GetClusterInfo",
        Code::PermissionDenied,
        "Request unauthorized.",
    );
    gateway.require_key("s3cret-2");
    apply(&scope, &with_key("s3cret-2")).await;
    says("Connected", "not for Service-wide calls").await;
    let channels = gateway.connections();
    gateway.fail(
        "RegisterNamespace",
        Code::PermissionDenied,
        "Request unauthorized for s3cret-2.",
    );
    apply(
        &scope,
        &[namespace("denied"), attribute("orders", "Scoped", "Int")],
    )
    .await;
    scope
        .wait_message("tns", "denied", "CreateFailed", "Permission is denied")
        .await;
    scope.wait_ready("tsa", "scoped").await;
    remove(&scope, "tsa", "scoped").await;
    scope
        .wait_event("scoped", "LeftInPlace", "visibility store is unknown")
        .await;
    assert_eq!(gateway.calls("RemoveSearchAttributes"), 0);
    assert_eq!(
        gateway.connections(),
        channels,
        "one channel serves every call"
    );

    gateway.heal("RegisterNamespace");
    gateway.require_key("s3cret-3");
    apply(&scope, &with_key("s3cret-3")).await;
    assert_eq!(ownership(&scope, "tns", "denied").await, "Created");

    gateway.fail(
        "GetSystemInfo",
        Code::PermissionDenied,
        "Request unauthorized.",
    );
    gateway.require_key("s3cret-4");
    apply(&scope, &with_key("s3cret-4")).await;
    says("Unauthenticated", "rejects the Connection's credentials").await;
    apply(&scope, &with_key(" ")).await;
    says("Unauthenticated", "Check the Connection's credentials").await;
    for method in ["Check", "GetSystemInfo"] {
        gateway.fail(method, Code::Unavailable, "shutting down");
    }
    says("HealthCheckFailed", "shutting down").await;

    let shown = json!([
        scope.events().await,
        scope.list("connections").await,
        scope.list("tns").await
    ]);
    assert!(!format!("{shown}{}", operator.logs()).contains("s3cret"));
}

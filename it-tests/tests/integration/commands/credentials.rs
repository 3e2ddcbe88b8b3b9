//! Where `plan` sends the credentials that its input does not hold.

use it_tests::harness::{Gateway, Pki, Scope, Security, Temporal};
use it_tests::manifests::{Manifest, connection, namespace, secret, stream};
use serde_json::json;

use super::command;

#[tokio::test]
async fn credentials_from_outside_go_to_no_address_that_only_the_input_names() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let pki = Pki::new();
    let (server, client, ca) = (pki.server(&["temporal.test"]), pki.client(), pki.ca());
    let ours = Gateway::start(temporal.address(), Security::MutualTls(&server, &pki)).await;
    let other = Gateway::start(temporal.address(), Security::MutualTls(&server, &pki)).await;
    ours.require_key("s3cret");
    other.require_key("s3cret");
    let to = |gateway: &Gateway| {
        let secured =
            json!({"tlsServerName": "temporal.test", "credentialsSecretRef": {"name": "keys"}});
        connection(gateway.address()).with(secured)
    };
    let used = |connection: Manifest| {
        let name = connection.name().to_owned();
        stream(&[namespace(&name).through(&name), connection])
    };
    let plan = format!("plan -f - -o json --kube-namespace {}", scope.name());

    let variables = [
        ("TEMPORAL_API_KEY", "s3cret"),
        ("TEMPORAL_TLS_CLIENT_CERT_DATA", &client.cert),
        ("TEMPORAL_TLS_CLIENT_KEY_DATA", &client.key),
        ("TEMPORAL_TLS_SERVER_CA_CERT_DATA", &ca),
    ];
    for given in [&variables[..], &variables[1..]] {
        let refused = command(&plan, given, &used(to(&other))).await.expect(1);
        assert!(refused.stderr.contains("--address"), "{refused:?}");
    }
    let pinned = format!("{plan} --address {}", ours.address());
    command(&pinned, &variables, &used(to(&other)))
        .await
        .expect(2);

    let keys = json!({"apiKey": "s3cret", "clientCert": client.cert, "clientKey": client.key, "caCert": ca});
    scope
        .apply(&stream(&[secret("keys", keys), to(&ours)]))
        .await;
    let cluster = [("KUBECONFIG", scope.cluster().kubeconfig().to_str().unwrap())];
    let moved = command(&plan, &cluster, &used(to(&other))).await.expect(1);
    assert_eq!(moved.actions()[0], "temporal refused InvalidConfiguration");
    let beside = used(to(&ours)) + &used(to(&other).named("second"));
    assert_eq!(
        command(&plan, &cluster, &beside).await.expect(1).actions(),
        [
            "second refused InvalidConfiguration",
            "second refused ConnectionNotReady",
            "temporal create"
        ]
    );
    assert_eq!(other.all_calls(), [].into());

    let trusted = format!("{plan} --address {}", other.address());
    command(&trusted, &cluster, &used(to(&other)))
        .await
        .expect(2);
}

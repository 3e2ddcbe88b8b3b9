//! Real workers trust the server that the operator trusts.

use it_tests::harness::{Pki, Security};

use super::*;

const SERVER_NAME: &str = "temporal.internal";

/// The Secret is as cert-manager writes it, so its `ca.crt` is the client's issuer.
#[tokio::test]
async fn a_worker_connects_whoever_signed_the_server_and_is_not_restarted() {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    let (public, private) = (Pki::new(), Pki::new());
    let roots = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(roots.path(), public.ca()).unwrap();
    let system = [("SSL_CERT_FILE", roots.path().to_str().unwrap())];
    stage.operator.restart_with_env(&system);
    stage.secret("roots", json!({"ca.crt": public.ca()})).await;
    let client = private.client();
    let data = json!({"tls.crt": client.cert, "tls.key": client.key, "ca.crt": private.ca()});
    stage.secret("client", data).await;
    let front = async |signer: &Pki| {
        let server = signer.server(&[SERVER_NAME]);
        Gateway::start(
            stage.temporal.address(),
            Security::MutualTls(&server, &private),
        )
        .await
    };
    let (publicly_signed, privately_signed) = (front(&public).await, front(&private).await);

    let spec = json!({
        "address": publicly_signed.address(),
        "tlsServerName": SERVER_NAME,
        "credentialsSecretRef": {"name": "client"},
    });
    stage
        .apply(
            "temporal.simonemms.com/v1beta1",
            "Connection",
            "public",
            json!({"spec": spec}),
        )
        .await;
    let options =
        |name: &str| json!({"connectionRef": {"name": name}, "temporalNamespace": "default"});
    let mut pods = template("v1");
    pods["spec"]["volumes"] = json!([{"name": "roots", "secret": {"secretName": "roots"}}]);
    let container = &mut pods["spec"]["containers"][0];
    container["volumeMounts"] = json!([{"name": "roots", "mountPath": "/etc/roots"}]);
    container["env"] = json!([{"name": "SSL_CERT_FILE", "value": "/etc/roots/ca.crt"}]);
    stage
        .declare(json!({"workerOptions": options("public"), "template": pods}))
        .await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;

    let before = stage.deployment(&v1).await.unwrap();
    stage.operator.restart();
    stage.passes().await;
    let after = stage.deployment(&v1).await.unwrap();
    assert_eq!(after["spec"], before["spec"]);

    // This kind of connection names no CA, and the one beside the client's certificate is needed.
    stage
        .connect(json!({
            "hostPort": privately_signed.address(),
            "mutualTLSSecretRef": {"name": "client"},
            "tls": {"serverName": SERVER_NAME},
        }))
        .await;
    stage
        .declare(json!({"workerOptions": options("workers"), "template": template("v2")}))
        .await;
    let v2 = stage.target("v2").await;
    stage.becomes_current(&v2).await;
}

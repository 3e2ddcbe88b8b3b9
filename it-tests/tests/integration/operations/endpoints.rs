use std::path::Path;

use it_tests::harness::{
    Operator, Pki, Scope, eventually, eventually_ok, free_port, http_get, tool, try_run,
};

use super::wait_logged;

/// Prints the HTTP status. Without a CA it trusts any certificate.
const FETCH: &str = "
import http.client, ssl, sys
address, token, ca = sys.argv[1:]
context = ssl.create_default_context(cadata=ca) if ca else ssl._create_unverified_context()
context.verify_flags = ssl.VERIFY_DEFAULT
connection = http.client.HTTPSConnection(address, context=context)
connection.request('GET', '/metrics', headers={'Authorization': 'Bearer ' + token} if token else {})
print(connection.getresponse().status, end='')
";

pub async fn https_status(address: &str, token: &str, ca: &str) -> Result<String, String> {
    try_run(tool("python").args(["-c", FETCH, address, token, ca])).await
}

#[tokio::test]
async fn it_is_alive_at_once_and_ready_when_it_has_listed_everything() {
    let scope = Scope::new().await;
    scope.kubectl(&["create", "serviceaccount", "late"]).await;
    let address = format!("127.0.0.1:{}", free_port());
    let args = [
        "--watch-namespaces",
        scope.name(),
        "--health-probe-bind-address",
        &address,
    ];
    let operator = Operator::start_as(&scope, "late", &args).await;
    let status = async |path: &str| Some(http_get(&format!("http://{address}{path}")).await?.0);

    wait_logged(&operator, "forbidden").await;
    assert_eq!(status("/healthz").await, Some(200));
    assert_eq!(status("/readyz").await, Some(503));
    assert_eq!(status("/metrics").await, Some(404));

    let account = format!("--serviceaccount={}:late", scope.name());
    scope
        .kubectl(&[
            "create",
            "rolebinding",
            "late",
            "--clusterrole=cluster-admin",
            &account,
        ])
        .await;
    eventually("it is ready", async || {
        status("/readyz").await.filter(|code| *code == 200)
    })
    .await;

    let mut second = Operator::start(&[&scope], &args).await;
    assert_eq!(second.process().wait_exit().await.code(), Some(1));
    assert!(
        second
            .logs()
            .contains("cannot listen on --health-probe-bind-address")
    );
}

#[tokio::test]
async fn a_renewed_metrics_certificate_is_served_without_a_restart() {
    let (scope, folder) = (Scope::new().await, tempfile::tempdir().unwrap());
    let (old, new) = (Pki::new(), Pki::new());
    mount(folder.path(), &old);
    let address = format!("127.0.0.1:{}", free_port());
    let path = folder.path().to_str().unwrap();
    let args = [
        "--metrics-secure",
        "--metrics-cert-path",
        path,
        "--metrics-bind-address",
        &address,
    ];
    let _operator = Operator::start(&[&scope], &args).await;
    let handshake = async |pki: &Pki| https_status(&address, "", &pki.ca()).await;
    eventually_ok("it serves the certificate", async || handshake(&old).await).await;

    std::fs::write(folder.path().join("tls.key"), "half written").unwrap();
    handshake(&old).await.unwrap();
    mount(folder.path(), &new);
    handshake(&new).await.unwrap();
    handshake(&old).await.unwrap_err();
}

pub fn mount(folder: &Path, pki: &Pki) {
    let identity = pki.server(&["127.0.0.1"]);
    std::fs::write(folder.join("tls.crt"), identity.cert).unwrap();
    std::fs::write(folder.join("tls.key"), identity.key).unwrap();
}

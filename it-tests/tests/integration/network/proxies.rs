//! Forward proxies, between the operator and both of its servers.
//!
//! Loopback is never sent to a proxy. So these tests name `0.0.0.0`, which leads to loopback too.

use std::path::Path;

use it_tests::harness::{documents, free_port};
use serde_json::Value;

use super::*;
use crate::commands::command;

fn not_loopback(address: &str) -> String {
    address.replace("127.0.0.1", "0.0.0.0")
}

#[tokio::test]
async fn only_a_connection_that_asks_for_the_proxy_uses_it() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let proxy = Nginx::tunnel_to(temporal.address()).await;
    let mut operator = Operator::start(&[&scope], &[]).await;
    // Nothing listens at these, so only the proxy makes them work.
    let [behind, exempt] = [(); 2].map(|()| format!("0.0.0.0:{}", free_port()));
    operator.restart_with_env(&[("HTTPS_PROXY", &proxy.proxy_url()), ("NO_PROXY", &exempt)]);
    let proxied = |address| connection(address).with(json!({"useProxy": true}));
    let manifests = [
        proxied(&behind),
        proxied(&exempt).named("exempt"),
        connection(&behind).named("direct"),
        namespace("orders"),
    ];
    apply(&scope, &manifests).await;
    scope.wait_ready("tns", "orders").await;
    for name in ["exempt", "direct"] {
        says(&scope, name, "ConnectionFailed", "nothing accepts").await;
    }

    let closed = format!("127.0.0.1:{}", free_port());
    for (url, reason, text) in [
        (
            proxy.address(),
            "ConnectionFailed",
            "proxy demands credentials",
        ),
        (&closed, "ConnectionFailed", "proxy cannot be reached"),
        (
            "ftp://u:s3cret@127.0.0.1",
            "InvalidConfiguration",
            "HTTPS_PROXY",
        ),
    ] {
        operator.restart_with_env(&[("HTTPS_PROXY", url)]);
        says(&scope, "temporal", reason, text).await;
    }
    assert!(!operator.logs().contains("s3cret"));

    let export = format!("export --address {behind} --use-proxy");
    let exported = command(&export, &[("https_proxy", &proxy.proxy_url())], "").await;
    assert!(exported.expect(0).stdout.contains("useProxy: true"));
}

#[tokio::test]
async fn a_kubeconfig_works_through_a_proxy_around_one_and_with_a_token_file() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    apply(&scope, &[connection(temporal.address())]).await;
    let (home, account) = scope.cluster().almighty_account().await;
    let folder = tempfile::tempdir().unwrap();
    let (token, kubeconfig) = (folder.path().join("token"), folder.path().join("config"));
    std::fs::write(&token, home.token(&account).await + "\n").unwrap();
    let read = |path: &Path| documents(&std::fs::read_to_string(path).unwrap()).remove(0);
    let mut config = read(scope.cluster().kubeconfig());
    config["users"][0]["user"] = json!({"tokenFile": token});
    let server = config["clusters"][0]["cluster"]["server"].clone();
    let server = server.as_str().unwrap();

    let proxy = Nginx::tunnel_to(server.trim_start_matches("https://")).await;
    let (live, dead) = (proxy.proxy_url(), format!("127.0.0.1:{}", free_port()));
    let (direct, behind) = (
        not_loopback(server),
        format!("https://{}", not_loopback(&dead)),
    );
    let cases: [(&str, Value, &str, &str, i32); 5] = [
        (&behind, Value::Null, &live, "", 2),
        (&behind, json!(live), &dead, "*", 2),
        (&direct, Value::Null, &dead, "other, 0.0.0.0/8,", 2),
        (server, Value::Null, &dead, "", 2),
        (&direct, Value::Null, &dead, "", 1),
    ];
    let plan = format!("plan -f - --kube-namespace {}", scope.name());
    for (server, proxy_url, https_proxy, no_proxy, status) in cases {
        let cluster = &mut config["clusters"][0]["cluster"];
        cluster["server"] = json!(server);
        cluster["tls-server-name"] = json!("kubernetes.default.svc");
        cluster["proxy-url"] = proxy_url;
        std::fs::write(&kubeconfig, config.to_string()).unwrap();
        let env = [
            ("KUBECONFIG", kubeconfig.to_str().unwrap()),
            ("HTTPS_PROXY", https_proxy),
            ("NO_PROXY", no_proxy),
        ];
        let input = stream(&[namespace("orders")]);
        command(&plan, &env, &input).await.expect(status);
    }
    assert!(proxy.access_log().contains("CONNECT"));
}

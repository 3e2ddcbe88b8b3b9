//! What stands between the operator and Temporal's frontend.

use adapters::GrpcConnector;
use adapters::kubernetes::{Cluster, KubeconfigChoice};
use domain::connection::{Settings, Tls};
use domain::duration::DAY;
use domain::namespace::DesiredNamespace;
use it_tests::harness::{Gateway, Pki, Relay, Security, free_port};
use ports::kubernetes::KubernetesError;
use ports::temporal::{Connector, Fault};
use tonic::Code;
use tonic::codec::CompressionEncoding;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;

use super::*;

#[tokio::test]
async fn an_ingress_may_route_by_host_and_path_and_its_own_replies_are_named() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let _operator = Operator::start(&[&scope], &[]).await;
    let (pki, upstream, closed) = (Pki::new(), temporal.address(), free_port());
    let identity = pki.server(&["127.0.0.1", "temporal.test", "down.test", "page.test"]);
    let servers = format!(
        "http2 on;
        server {{ listen ADDRESS ssl default_server; return 404; }}
        server {{
            listen ADDRESS; server_name temporal.test;
            location /temporal.api. {{ grpc_pass {upstream}; }}
            location / {{ return 404; }}
        }}
        server {{ listen ADDRESS; server_name down.test; location / {{ grpc_pass 127.0.0.1:{closed}; }} }}
        server {{ listen ADDRESS; server_name page.test; return 200 'Welcome'; }}"
    );
    let ingress = Nginx::start(&servers, Some(&identity)).await;
    let web = Nginx::start("server { listen ADDRESS; return 200; }", None).await;
    let secure_web = "server { listen ADDRESS ssl; return 200; }";
    let secure_web = Nginx::start(secure_web, Some(&identity)).await;
    let to = |server: &Nginx, name: &str| {
        let tls = json!({"credentials": {"caCert": pki.ca()}, "tlsServerName": name});
        connection(server.address()).with(tls)
    };
    let (unhealthy, failed) = ("HealthCheckFailed", "ConnectionFailed");
    let cases = [
        ("temporal", to(&ingress, "temporal.test"), "Connected", ""),
        (
            "no-route",
            to(&ingress, ""),
            unhealthy,
            "plain HTTP status 404",
        ),
        (
            "down",
            to(&ingress, "down.test"),
            unhealthy,
            "plain HTTP status 502",
        ),
        (
            "page",
            to(&ingress, "page.test"),
            unhealthy,
            "plain HTTP status 200",
        ),
        ("web", connection(web.address()), failed, "plain HTTP/1"),
        ("secure-web", to(&secure_web, ""), failed, "plain HTTP/1"),
    ];
    for (name, manifest, reason, text) in cases {
        apply(&scope, &[manifest.named(name)]).await;
        says(&scope, name, reason, text).await;
    }
    apply(&scope, &[namespace("orders")]).await;
    scope.wait_ready("tns", "orders").await;
}

fn at(address: &str) -> Settings {
    adapters::install_crypto_provider();
    Settings {
        address: address.into(),
        ..Settings::default()
    }
}

#[tokio::test]
async fn a_server_may_show_the_very_certificate_that_is_given_as_the_ca() {
    let identity = Pki::lone_server("127.0.0.1");
    let servers = "http2 on; server { listen ADDRESS ssl; return 404; }";
    let server = Nginx::start(servers, Some(&identity)).await;
    let folder = tempfile::tempdir().unwrap();
    let (ca, kubeconfig) = (folder.path().join("ca"), folder.path().join("config"));
    let cluster =
        json!({"server": format!("https://{}", server.address()), "certificate-authority": ca});
    let config = json!({
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": cluster}],
        "users": [{"name": "a", "user": {"token": "any"}}],
    });
    std::fs::write(&kubeconfig, config.to_string()).unwrap();
    let choice = KubeconfigChoice {
        path: Some(kubeconfig),
        context: None,
    };
    let ask_both = async |authority: &str| {
        let mut settings = at(server.address());
        settings.tls = Some(Tls {
            authorities: Some(authority.to_owned()),
            ..Tls::default()
        });
        let service = GrpcConnector::default().open(&settings).unwrap();
        let temporal = service.check_health().await.unwrap_err().message;
        std::fs::write(&ca, authority).unwrap();
        let cluster = Cluster::connect_to(&choice).await.unwrap();
        let client = cluster.client();
        let kubernetes = cluster.send(client.apiserver_version()).await;
        (temporal, kubernetes.unwrap_err())
    };

    let (temporal, kubernetes) = ask_both(&identity.cert).await;
    assert!(temporal.contains("plain HTTP status 404"), "{temporal}");
    assert_eq!(kubernetes, KubernetesError::NotFound);

    let (temporal, kubernetes) = ask_both(&Pki::new().ca()).await;
    assert!(temporal.contains("is not trusted"), "{temporal}");
    assert!(
        kubernetes.to_string().contains("certificate"),
        "{kubernetes}"
    );
}

#[tokio::test]
async fn a_read_is_repeated_once_when_a_mesh_loses_its_connection_to_temporal() {
    let gateway = Gateway::start(&format!("127.0.0.1:{}", free_port()), Security::Plain).await;
    let service = GrpcConnector::default()
        .open(&at(gateway.address()))
        .unwrap();
    let reset = "upstream connect error or disconnect/reset before headers";
    for (message, calls) in [(reset, 2), ("the database is down", 1)] {
        let before = gateway.calls("DescribeNamespace");
        gateway.heal("DescribeNamespace");
        gateway.fail("DescribeNamespace", Code::Unavailable, message);
        service.namespaces().find("any").await.unwrap_err();
        assert_eq!(
            gateway.calls("DescribeNamespace") - before,
            calls,
            "{message}"
        );
    }
}

#[tokio::test]
async fn a_compressed_not_serving_is_believed() {
    let (reporter, health) = tonic_health::server::health_reporter();
    let service = "temporal.api.workflowservice.v1.WorkflowService";
    (reporter.set_service_status(service, ServingStatus::NotServing)).await;
    let socket = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let settings = at(&socket.local_addr().unwrap().to_string());
    let health = health.send_compressed(CompressionEncoding::Gzip);
    tokio::spawn(Server::builder().serve_with_incoming(health, socket));
    let service = GrpcConnector::default().open(&settings).unwrap();
    let error = service.check_health().await.unwrap_err();
    assert!(error.message.contains("NOT_SERVING"), "{error}");
}

#[tokio::test]
async fn a_long_error_is_reported_as_temporals() {
    let gateway = Gateway::start(&format!("127.0.0.1:{}", free_port()), Security::Plain).await;
    let message = format!("bad name {} is too long", "é".repeat(100_000));
    gateway.fail("DescribeNamespace", Code::InvalidArgument, &message);
    let service = GrpcConnector::default()
        .open(&at(gateway.address()))
        .unwrap();
    let error = service.namespaces().find("any").await.unwrap_err();
    assert_eq!(error.fault, Fault::Refused, "{error}");
    assert!(error.message.starts_with("bad name é") && error.message.ends_with("is too long."));
    assert!(error.message.chars().count() < 4000);
}

#[tokio::test]
async fn a_read_outlives_its_connection_a_write_is_not_repeated_and_an_idle_channel_pings() {
    let temporal = Temporal::start().await;
    let relay = Relay::start(temporal.address()).await;
    let service = GrpcConnector::default().open(&at(relay.address())).unwrap();
    let namespaces = service.namespaces();
    let bytes_are_lost =
        async || eventually("bytes are lost", async || relay.has_lost().then_some(())).await;
    let break_in_mid_call = async || {
        bytes_are_lost().await;
        relay.cut().await;
        relay.mend();
    };

    service.check_health().await.unwrap();
    relay.silence().await;
    let (found, ()) = tokio::join!(namespaces.find("default"), break_in_mid_call());
    assert!(found.unwrap().is_some());

    let desired = DesiredNamespace {
        name: "orders".into(),
        retention: Some(DAY),
        ..Default::default()
    }
    .for_registration();
    relay.silence().await;
    let (created, ()) = tokio::join!(namespaces.create(&desired), break_in_mid_call());
    assert_eq!(created.unwrap_err().fault, Fault::Unreachable);
    assert!(namespaces.find("orders").await.unwrap().is_none());

    relay.silence().await;
    bytes_are_lost().await;
}

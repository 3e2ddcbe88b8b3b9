//! Bringing a hand-made Service under Git.

use adapters::GrpcConnector;
use domain::duration::DAY;
use domain::lifecycle::ObjectId;
use domain::namespace::DesiredNamespace;
use domain::schedule::Schedule;
use it_tests::harness::{
    Gateway, Operator, Pki, Scope, Security, Temporal, documents, eventually, eventually_ok,
    is_ready,
};
use it_tests::manifests::{connection, namespace, stream};
use ports::temporal::Connector;
use serde_json::json;

use super::{assert_only_read, command};

/// Texts that YAML would read as something else, or reflow.
const AWKWARD: [&str; 16] = [
    "no",
    "y",
    "~",
    "010",
    "1e3",
    "1_000",
    "12:30",
    "2030-01-01",
    "=",
    "<<",
    " padded ",
    "a: b # c",
    "two\n  lines \n\n",
    "\n lead",
    "bell\u{7}\r\n\u{85}\u{2028}",
    "0x1F",
];

async fn hand_made_service() -> Temporal {
    let temporal = Temporal::start().await;
    let service = GrpcConnector::default().open(&temporal.settings()).unwrap();
    let names = ["Old_One".to_owned(), "old-one".to_owned()]
        .into_iter()
        .chain((3..100).map(|n| format!("team-{n}")));
    for (name, text) in names.zip(AWKWARD.iter().cycle()) {
        let desired = DesiredNamespace {
            retention: Some(if name == "Old_One" {
                DAY * 400
            } else {
                DAY * 3 / 2
            }),
            description: Some(text.to_string()),
            data: [(text.to_string(), "a  long line ".repeat(12))].into(),
            name,
            ..Default::default()
        };
        service.namespaces().create(&desired).await.unwrap();
    }
    let by_hand = [
        "operator search-attribute create -n Old_One --name Tier --type Keyword --name tier --type Int",
        "operator nexus endpoint create --name Pay --target-namespace Old_One --target-task-queue q --description <b>",
        "operator nexus endpoint create --name outside --target-url https://example.com/nexus",
        r#"schedule create -n Old_One -s Nightly/Report --cron @daily --interval 6h/5m --time-zone Asia/Tokyo --type T --task-queue q --input {"a":1} --search-attribute Tier="gold" --schedule-search-attribute tier=1 --paused --remaining-actions 2"#,
        "schedule create -n Old_One -s sealed --cron @yearly --type T --task-queue q --input AAEC --input-base64 --input-meta encoding=binary/encrypted",
    ];
    for words in by_hand {
        eventually_ok(words, async || temporal.try_line(words).await).await;
    }
    // A schedule answers only once its namespace's scheduler runs, which here waits behind 100.
    eventually("both schedules are listed, and answer", async || {
        let names = service.schedules().list("Old_One").await.ok()?;
        for name in &names {
            let id = ObjectId::of::<Schedule>(name, Some("Old_One"));
            service.schedules().find(&id).await.ok()??;
        }
        (names.len() == 2).then_some(())
    })
    .await;
    temporal
}

#[tokio::test]
async fn an_export_of_a_hundred_namespaces_plans_clean_and_is_adopted_without_a_write() {
    let (scope, temporal) = tokio::join!(Scope::new(), hand_made_service());
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    let words = format!("export --address {}", gateway.address());
    let export = command(&words, &[], "").await.expect(0);
    assert_eq!(export.stderr.lines().count(), 3, "{}", export.stderr);
    assert!(export.stderr.contains("cannot list task queues"));
    assert!(export.stderr.contains("does not declare its pause"));
    assert!(export.stderr.contains(
        r#""sealed" in namespace "Old_One" omits what is encrypted or not plain JSON in action.workflow.input"#
    ));
    let manifests = documents(&export.stdout);
    let count = |kind: &str| {
        manifests
            .iter()
            .filter(|manifest| manifest["kind"] == kind)
            .count()
    };
    assert_eq!(
        [
            "Connection",
            "Namespace",
            "SearchAttribute",
            "NexusEndpoint",
            "Schedule"
        ]
        .map(count),
        [1, 100, 2, 2, 2]
    );
    assert_eq!(
        command(&words, &[], "").await.stdout,
        export.stdout,
        "the order is stable"
    );

    let actions = command("plan -f - -o json", &[], &export.stdout)
        .await
        .expect(0)
        .actions();
    assert!(
        actions.len() == 106 && actions.iter().all(|line| line.ends_with(" adopt")),
        "{actions:?}"
    );

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &export.stdout).unwrap();
    scope
        .kubectl(&["create", "-f", file.path().to_str().unwrap()])
        .await;
    let operator = Operator::start(&[&scope], &[]).await;
    for kind in ["tns", "tsa", "tnx", "tsc"] {
        eventually_ok(&format!("every {kind} is adopted"), async || {
            let all = scope.list(kind).await;
            let other = all
                .iter()
                .find(|one| !is_ready(one) || one["status"]["ownership"] != "Adopted");
            other.map_or(Ok(()), |other| Err(other.to_string()))
        })
        .await;
    }
    drop(operator);

    temporal
        .cli(&[
            "operator",
            "namespace",
            "update",
            "-n",
            "team-50",
            "--retention",
            "72h",
        ])
        .await;
    let plan = command("plan -f -", &[], &export.stdout)
        .await
        .expect(2)
        .stdout;
    assert!(plan.contains("~ update    Namespace default/team-50: namespace \"team-50\"\n      retention: 3d -> 1d12h\n"), "{plan}");
    assert!(
        plan.contains("create 0, update 1, adopt 105, unchanged 0, refused 0")
            && plan.contains("Ownership is not known"),
        "{plan}"
    );
    assert_only_read(&gateway);

    let chosen = documents(
        &command(&format!("{words} -n Old_One -n team-7"), &[], "")
            .await
            .expect(0)
            .stdout,
    );
    assert_eq!(chosen.len(), 8, "without the endpoint that leads outside");
    let absent = command(&format!("{words} -n absent"), &[], "")
        .await
        .expect(1);
    assert!(absent.stdout.is_empty() && absent.stderr.contains("no namespace \"absent\""));
    let fewer = format!("{words} -n Old_One --exclude-schedules Night*");
    let fewer = command(&fewer, &[], "").await.expect(0).stdout;
    assert!(fewer.contains("sealed") && !fewer.contains("Nightly"));
    let one = format!("{words} -n Old_One");
    gateway.fail("ListSchedules", tonic::Code::Unauthenticated, "no");
    assert_eq!(
        command(&one, &[], "").await.expect(1).stdout,
        "",
        "a failed read prints no part"
    );
    for (method, noun, left) in [
        ("ListSchedules", "schedules", 5),
        ("ListSearchAttributes", "search attributes", 3),
    ] {
        gateway.fail(method, tonic::Code::PermissionDenied, "no");
        let rest = command(&one, &[], "").await.expect(0);
        let warning = format!(r#"Left out all {noun} of the namespace "Old_One""#);
        assert!(rest.stderr.contains(&warning), "{rest:?}");
        assert_eq!(documents(&rest.stdout).len(), left, "{rest:?}");
    }
    gateway.fail("ListNexusEndpoints", tonic::Code::PermissionDenied, "no");
    let narrow = command(&format!("{words} -n Old_One --no-schedules"), &[], "")
        .await
        .expect(0);
    assert!(
        narrow.stderr.contains("Left out all Nexus endpoints"),
        "{narrow:?}"
    );
    let folder = tempfile::tempdir().unwrap();
    let whole = format!(
        "{words} --no-schedules --output-dir {}",
        folder.path().display()
    );
    assert_eq!(command(&whole, &[], "").await.expect(0).stdout, "");
    assert!(folder.path().join("namespace.team-3.yaml").is_file());
    let again = command(&whole, &[], "").await.expect(1);
    assert!(again.stderr.contains("not empty"), "{again:?}");
}

#[tokio::test]
async fn credentials_come_from_flags_or_variables_and_are_never_printed() {
    let (temporal, pki) = (Temporal::start().await, Pki::new());
    let (server, client) = (pki.server(&["temporal.test"]), pki.client());
    let gateway = Gateway::start(temporal.address(), Security::MutualTls(&server, &pki)).await;
    gateway.require_key("s3cret");
    let key_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&key_file, &client.key).unwrap();
    let ca = pki.ca();
    let env = [
        ("TEMPORAL_API_KEY", "s3cret"),
        ("TEMPORAL_TLS_CLIENT_CERT_DATA", &client.cert),
        ("TEMPORAL_TLS_KEY", key_file.path().to_str().unwrap()),
        ("TEMPORAL_TLS_SERVER_CA_CERT_DATA", &ca),
    ];
    let reach = format!(
        "--address {} --tls-server-name temporal.test",
        gateway.address()
    );

    let export = command(&format!("export {reach}"), &env, "")
        .await
        .expect(0);
    let expected = json!({"address": gateway.address(), "tlsServerName": "temporal.test", "credentialsSecretRef": {"name": "temporal-credentials"}});
    assert_eq!(documents(&export.stdout)[0]["spec"], expected);
    assert!(
        export.stderr.contains("apiKey") && export.stderr.contains("clientKey"),
        "{}",
        export.stderr
    );
    let plan = command(&format!("plan -f - {reach}"), &env, &export.stdout)
        .await
        .expect(0);
    let in_cluster = stream(&[connection("temporal.test:7233"), namespace("new")]);
    let redirected = command(&format!("plan -f - {reach}"), &env, &in_cluster)
        .await
        .expect(2);
    let denied = command(&format!("export {reach} --api-key s3cret-old"), &env, "")
        .await
        .expect(1);
    let help = command("export --help", &env, "").await.expect(0);
    let without = command("plan -f -", &[], &export.stdout).await.expect(1);
    assert!(
        without
            .stderr
            .contains("lacks Secret default/temporal-credentials"),
        "{without:?}"
    );
    for outcome in [export, plan, redirected, denied, help] {
        let printed = format!("{outcome:?}");
        assert!(
            !printed.contains("s3cret") && !printed.contains("-----BEGIN"),
            "{printed}"
        );
    }
}

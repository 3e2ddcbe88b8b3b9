//! Two teams with the built-in `edit` role share a Connection that neither can read.

use it_tests::harness::{Chart, eventually_ok, unique};
use it_tests::manifests::schedule;

use super::*;

/// Runs kubectl as the user who may edit `team`.
async fn as_editor(team: &Scope, args: &[&str]) -> Result<String, String> {
    let user = format!("--as={}", team.name());
    team.try_kubectl(&[&[user.as_str()][..], args].concat())
        .await
}

async fn declare(team: &Scope, manifests: &[Manifest]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), stream(manifests)).unwrap();
    let args = ["apply", "-f", file.path().to_str().unwrap()];
    eventually_ok("the editor applies", async || as_editor(team, &args).await).await;
}

/// Adds the chart's rules to `edit`, under a name that no other test uses.
async fn make_editors(teams: [&Scope; 2]) {
    let rendered = Chart::render(&[]).await.unwrap();
    let label = "rbac.authorization.k8s.io/aggregate-to-edit";
    let mut roles = rendered.into_iter();
    let mut role = (roles.find(|it| it["metadata"]["labels"][label] == "true")).unwrap();
    role["metadata"] = json!({"name": unique("edit"), "labels": {label: "true"}});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), role.to_string()).unwrap();
    let path = file.path().to_str().unwrap();
    teams[0].kubectl(&["create", "-f", path]).await;
    for team in teams {
        let user = format!("--user={}", team.name());
        let args = [
            "create",
            "rolebinding",
            "editor",
            "--clusterrole=edit",
            &user,
        ];
        team.kubectl(&args).await;
    }
}

#[tokio::test]
async fn two_teams_share_a_connection_and_keep_to_their_grants() {
    let (platform, red, blue, temporal) =
        tokio::join!(Scope::new(), Scope::new(), Scope::new(), Temporal::start());
    let mut operator = Operator::start(&[&platform, &red, &blue], &[NO_RESYNC]).await;
    make_editors([&red, &blue]).await;
    let grants = |teams: &[&str]| {
        json!({"grants": [{
            "kubernetesNamespaces": teams,
            "kinds": ["Schedule", "NexusEndpoint"],
            "temporalNamespaces": ["{namespace}"],
            "endpoints": ["{namespace}-api"],
        }]})
    };
    let both = grants(&[red.name(), blue.name()]);
    let key = json!({"credentialsSecretRef": {"name": "admin"}, "allowPlaintextCredentials": true});
    let shared = connection(temporal.address()).with(both.clone()).with(key);
    apply(
        &platform,
        &[secret("admin", json!({"apiKey": "admin-key"})), shared],
    )
    .await;
    let reference = json!({"connectionRef": {"name": "temporal", "namespace": platform.name()}});
    let objects_of = |owner: &Scope, name: &str| {
        let place = json!({"namespaceRef": null, "temporalNamespace": owner.name()});
        let api = endpoint("", &format!("{}-api", owner.name()));
        [schedule("", "close"), api]
            .map(|it| it.named(name).with(reference.clone()).with(place.clone()))
    };

    // Blue asks first, and still wins nothing of red's. Red waits for its namespace.
    declare(&blue, &objects_of(&red, "theirs")).await;
    declare(&blue, &[namespace(blue.name()).with(reference.clone())]).await;
    declare(&red, &objects_of(&red, "own")).await;
    red.wait_reason("tsc", "own", "NamespaceNotFound").await;
    apply(&platform, &[namespace(red.name()), namespace(blue.name())]).await;
    declare(&blue, &objects_of(&blue, "own")).await;
    blue.wait_reason("tns", blue.name(), "NotGranted").await;
    for kind in ["tsc", "tnx"] {
        assert_eq!(ownership(&red, kind, "own").await, "Created");
        assert_eq!(ownership(&blue, kind, "own").await, "Created");
        let refused = blue.wait_reason(kind, "theirs", "NotGranted").await;
        assert_eq!(refused["status"]["ownership"], Value::Null);
        as_editor(&blue, &["delete", kind, "theirs"]).await.unwrap();
    }
    let describe = format!("schedule describe -n {} -s close", red.name());
    temporal.try_line(&describe).await.unwrap();

    // A resource that loses an object to a team is not told whose it is.
    let api = format!("{}-api", red.name());
    apply(&platform, &[endpoint(red.name(), &api)]).await;
    let unnamed = "A resource in another Kubernetes namespace already manages";
    platform
        .wait_message("tnx", &api, "EndpointTaken", unnamed)
        .await;
    remove(&platform, "tnx", &api).await;

    let connections = format!("connections.{}", domain::GROUP);
    for (team, other) in [(&red, &blue), (&blue, &red)] {
        for args in [
            ["get", "secret", "admin", "-n", platform.name()],
            ["get", &connections, "temporal", "-n", platform.name()],
            ["delete", "tsc", "own", "-n", other.name()],
        ] {
            let refusal = as_editor(team, &args).await.unwrap_err();
            assert!(refusal.contains("forbidden"), "{refusal}");
        }
    }

    // A withdrawn grant keeps the record of ownership, and a deletion then leaves the object.
    set_spec(&platform, &connections, "temporal", grants(&[blue.name()])).await;
    red.wait_reason("tnx", "own", "NotGranted").await;
    red.wait_reason("tsc", "own", "NotGranted").await;
    remove(&red, "tsc", "own").await;
    red.wait_event("own", "LeftInPlace", "not granted").await;
    temporal.try_line(&describe).await.unwrap();
    set_spec(&platform, &connections, "temporal", both).await;
    assert_eq!(ownership(&red, "tnx", "own").await, "Created");

    // A Connection that the administrator shuts out blocks nobody, even through a paused resource.
    let to_url = json!({"namespaceRef": null, "taskQueue": null, "url": "https://example.com"});
    let outside = || endpoint("", "outside").with(to_url.clone());
    apply(&blue, &[connection(temporal.address()), outside()]).await;
    assert_eq!(ownership(&blue, "tnx", "outside").await, "Created");
    blue.set_paused("tnx", "outside", true).await;
    operator.kill();
    let limit = format!("--connection-namespaces={}", platform.name());
    let _limited = Operator::start(&[&platform, &red, &blue], &[NO_RESYNC, &limit]).await;
    apply(&platform, &[outside()]).await;
    assert_eq!(ownership(&platform, "tnx", "outside").await, "Adopted");

    platform.delete(&connections, "temporal").await;
    let holder = format!("Schedule in {}", blue.name());
    platform
        .wait_message(&connections, "temporal", "Connected", &holder)
        .await;
}

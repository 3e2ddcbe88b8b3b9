//! What `plan --base` says of a pull request, against what the operator then does.

use it_tests::harness::{Operator, Scope, Temporal, example};
use it_tests::manifests::{Manifest, connection, idle_worker, namespace, schedule, stream};
use serde_json::{Value, json};

use super::{Outcome, command};

async fn plan(flags: &str, env: &[(&str, &str)], base: &str, input: &str) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), base).unwrap();
    let words = format!("plan -f - --base {} {flags}", file.path().display());
    command(&words, env, input).await
}

fn build(outcome: &Outcome) -> Value {
    let plan: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    let mut entries = plan["resources"].as_array().unwrap().iter();
    entries
        .find_map(|entry| entry.get("build"))
        .expect(&outcome.stdout)
        .clone()
}

fn settings(level: &str) -> Manifest {
    Manifest(json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"level": level},
    }))
}

#[tokio::test]
async fn the_operator_does_what_the_plan_of_each_pull_request_said() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let _operator = Operator::start(&[&scope], &[]).await;
    let env = [("KUBECONFIG", scope.cluster().kubeconfig().to_str().unwrap())];
    let flags = format!("-o json --cluster --kube-namespace {}", scope.name());
    let with = |more: &[Manifest]| {
        stream(&[connection(temporal.address()), namespace("default")]) + &stream(more)
    };
    let empty = with(&[]);
    scope.apply(&empty).await;
    scope.wait_ready("tns", "default").await;

    let added = with(&[namespace("orders")]);
    let said = plan(&flags, &env, &empty, &added).await.expect(2);
    assert_eq!(said.actions(), ["default unchanged", "orders create"]);
    scope.apply(&added).await;
    scope.wait_ready("tns", "orders").await;

    let edited = || namespace("orders").with(json!({"name": "orders", "description": "new"}));
    let said = plan(&flags, &env, &added, &with(&[edited()]))
        .await
        .expect(1);
    assert_eq!(said.actions()[1].split(' ').nth(1), Some("refused"));
    assert!(scope.try_apply(&with(&[edited()])).await.is_err());

    let changed = with(&[namespace("orders").with(json!({"description": "new"}))]);
    let said = plan(&flags, &env, &added, &changed).await.expect(2);
    assert_eq!(said.actions()[1], "orders update description");
    scope.apply(&changed).await;
    scope.wait_ready("tns", "orders").await;

    let renamed = with(&[edited().named("sales")]);
    let said = plan(&flags, &env, &changed, &renamed).await.expect(0);
    assert_eq!(said.actions()[1..], ["sales unchanged", "orders handOver"]);
    scope.apply(&renamed).await;
    scope.delete("tns", "orders").await;
    scope.wait_gone("tns", "orders").await;
    scope.wait_ready("tns", "sales").await;

    let said = plan(&flags, &env, &renamed, &empty).await.expect(2);
    assert_eq!(said.actions()[1], "sales delete");
    plan(
        &format!("{flags} --refuse-deletions"),
        &env,
        &renamed,
        &empty,
    )
    .await
    .expect(1);
    scope.delete("tns", "sales").await;
    scope.wait_gone("tns", "sales").await;
    let said = plan(&flags, &env, &empty, &added).await.expect(2);
    assert_eq!(said.actions()[1], "orders create", "the namespace is gone");

    let mut base = empty;
    for level in ["info", "debug"] {
        let worker = idle_worker("default", "billing", "temporal");
        let input = with(&[
            settings(level),
            worker.with(json!({"versionedConfigMaps": ["settings"]})),
        ]);
        let said = build(
            &plan("-o json --offline", &[], &base, &input)
                .await
                .expect(2),
        );
        assert!(said["isNew"] == true && said["id"].is_string(), "{said}");
        scope.apply(&input).await;
        let is_target = |worker: &Value| worker["status"]["targetVersion"]["buildID"] == said["id"];
        scope
            .wait_for("workerdeployments", "billing", is_target)
            .await;
        base = input;
    }
}

#[tokio::test]
async fn the_worker_example_is_one_build_however_it_is_saved() {
    let saved = example("workers", "localhost:7233");
    let windows = saved.replace('\n', "\r\n");
    let forms = [
        format!("\u{feff}{windows}"),
        windows,
        saved.replacen('\n', "\r\n", 9),
        saved.replace('\n', "  \n"),
        saved.replace("\nspec:\n", "\n   \nspec: # a comment\n"),
        saved.trim_end().to_owned(),
        format!("{saved}\n\n"),
    ];
    for text in forms {
        let said = plan("-o json --offline", &[], &saved, &text)
            .await
            .expect(0);
        assert_eq!(build(&said)["isNew"], false);
    }
}

#[tokio::test]
async fn mistakes_are_found_with_no_server() {
    let ramp = |percentage: u32, pause: &str| {
        let steps = json!([{"rampPercentage": percentage, "pauseDuration": pause}]);
        let rollout = json!({"rollout": {"strategy": "Progressive", "steps": steps}});
        idle_worker("default", "billing", "temporal").with(rollout)
    };
    let archived = json!({"archival": {"history": {"enabled": true, "uri": "bucket"}}});
    let never = json!({"schedule": {"cron": ["0 2 31 2 *"]}});
    let cases = [
        (ramp(50, "1m"), 0, "valid 1"),
        (ramp(250, "1m"), 1, "it must be at most 99"),
        (ramp(50, "1s"), 1, "at least 30s"),
        (namespace("a").with(archived), 1, "is not a URI"),
        (namespace("a").through("tempral"), 1, "ConnectionNotFound"),
        (schedule("a", "b").with(never), 0, "can never fire"),
    ];
    for (manifest, status, expected) in cases {
        let input = stream(&[connection("localhost:7233"), manifest]);
        let said = command("plan --offline -f -", &[], &input)
            .await
            .expect(status);
        let text = said.stdout + &said.stderr;
        assert!(text.contains(expected), "{expected}: {text}");
    }
}

#[tokio::test]
async fn rivals_are_refused_with_no_server() {
    let orders = |name: &str| namespace(name).with(json!({"name": "orders"}));
    let base = stream(&[
        connection("localhost:7233"),
        connection("localhost:7233").named("alias"),
        connection("localhost:7234").named("other"),
        namespace("orders"),
    ]);
    let added = stream(&[
        orders("a-twin").through("alias"),
        orders("elsewhere").through("other"),
        schedule("orders", "daily"),
        schedule("orders", "daily").named("second"),
        schedule("undeclared", "daily").named("third"),
    ]);
    let input = base.clone() + &added;
    let said = plan("--offline -o json", &[], &base, &input).await;
    assert_eq!(
        said.expect(1).actions()[..6],
        [
            "a-twin refused OwnershipConflict",
            "elsewhere create",
            "orders unchanged",
            "daily create",
            "second refused ScheduleTaken",
            "third create",
        ]
    );

    let crowd = Vec::from_iter((0..10_000).map(|n| orders(&format!("n{n}"))));
    let said = command("plan --offline -f -", &[], &stream(&crowd)).await;
    assert!(said.stdout.contains("refused 9999"), "{}", said.stderr);
}

#[tokio::test]
async fn users_text_cannot_leave_the_fence_of_a_comment() {
    let edited = namespace("a").with(json!({"description": "\n```\n@all"}));
    let (base, input) = (stream(&[namespace("a")]), stream(&[edited]));
    let said = plan("--offline -o markdown", &[], &base, &input)
        .await
        .expect(2);
    let fences = said.stdout.lines().filter(|line| line.starts_with('`'));
    assert_eq!(Vec::from_iter(fences), ["````diff", "````"]);
}

//! No one object, and no callers of our ports, take the operator far past its usual memory.

use domain::workers::naming::{BUILD_LABEL, NAME_LABEL};
use it_tests::harness::{Pki, Process, free_port, http_get, operator_binary, run, tool};

use super::templates::wrt;
use super::*;

/// We promise 128 MiB. A release build starts from under 28 MiB, and this one from more, so the
/// tests judge the growth.
const MOST_GROWTH: u64 = 100;

fn assert_bounded(operator: &Operator, at_rest: u64, after: &str) {
    let growth = operator.peak_memory() - at_rest;
    println!("{after}: the peak is {growth} MiB above rest");
    assert!(growth < MOST_GROWTH, "{after}: grew by {growth} MiB");
}

/// Sends the object as it is. kubectl would repeat it in an annotation, which has less room.
async fn create(scope: &Scope, object: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, object).unwrap();
    let file = file.path().to_str().unwrap();
    scope
        .kubectl(&["create", "--validate=false", "-f", file])
        .await;
}

/// Parsed, each of these takes a hundred times its seven bytes.
fn dense(count: usize) -> Value {
    json!(vec![json!({"": 0}); count])
}

#[tokio::test]
async fn large_objects_work_or_are_refused_by_name() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let (scope, address) = (&stage.scope, stage.temporal.address());
    stage.connect(json!({"hostPort": address})).await;
    scope.wait_ready("temporalconnections", "workers").await;
    let at_rest = stage.operator.peak_memory();
    let says = async |kind: &str, name: &str, words: &str| {
        let conditions = "-o=jsonpath={.status.conditions}";
        eventually_ok(&format!("{name} says {words}"), async || {
            let said = scope.kubectl(&["get", kind, name, conditions]).await;
            said.contains(words).then_some(()).ok_or(said)
        })
        .await;
        assert_bounded(&stage.operator, at_rest, name);
    };

    // These are just past the limits. A megabyte of them costs the API server 15 s at each write.
    let gate = json!({"workflowType": "SmokeTest", "input": dense(3_100)});
    let rollout = json!({"rollout": {"strategy": "AllAtOnce", "gate": gate}});
    create(scope, &worker(stage.kind, NAME, rollout)).await;
    eventually("the gate starts", async || {
        let runs = stage.temporal.cli(&["workflow", "list"]).await;
        runs.get(0).map(drop)
    })
    .await;
    assert_bounded(&stage.operator, at_rest, "gate input");

    for (name, count, words) in [
        ("most", 2_950, "WaitingForPollers"),
        ("more", 3_100, "3000 objects"),
    ] {
        let mut template = template("v1");
        template["spec"]["volumes"] = (0..count)
            .map(|n| json!({"name": format!("v{n}")}))
            .collect();
        create(
            scope,
            &worker(
                stage.kind,
                name,
                json!({"template": template, "replicas": 0}),
            ),
        )
        .await;
        says("wd", name, words).await;
    }

    let copy = wrt(
        "copy",
        "policy/v1",
        "PodDisruptionBudget",
        json!({"a": dense(3_100)}),
    );
    create(scope, &copy.to_string()).await;
    says("workerresourcetemplates", "copy", "3000 objects").await;

    // The API server stores this compactly. Each container takes 2.5 kB once it is decoded.
    let labels = json!({NAME_LABEL: "stranger", BUILD_LABEL: "1"});
    let containers = (0..4_000).map(|n| json!({"name": format!("c{n}"), "image": "a"}));
    let pod =
        json!({"metadata": {"labels": labels}, "spec": {"containers": Vec::from_iter(containers)}});
    let stranger = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "stranger", "labels": labels},
        "spec": {"replicas": 0, "paused": true, "selector": {"matchLabels": labels}, "template": pod},
    });
    create(scope, &stranger.to_string()).await;
    let is_ignored = async || stage.operator.logs().contains("7000 objects").then_some(());
    eventually("the Deployment is ignored", is_ignored).await;

    let mut schedule = json!({
        "apiVersion": "temporal.simonemms.com/v1beta1", "kind": "Schedule", "metadata": {"name": "report"},
        "spec": {"connectionRef": {"name": "temporal"}, "namespaceRef": {"name": "default"}, "scheduleId": "report",
            "schedule": {"intervals": [{"every": "1h"}]},
            "action": {"workflow": {"type": "Report", "taskQueue": "reports"}}},
    });
    schedule["spec"]["action"]["workflow"]["input"] = json!([dense(100_000).to_string()]);
    let parents = [
        it_tests::manifests::connection(address),
        it_tests::manifests::namespace("default"),
    ];
    scope.apply(&it_tests::manifests::stream(&parents)).await;
    create(scope, &schedule.to_string()).await;
    says("tsc", "report", "Created").await;
}

/// Holds idle connections to the probes, sends the webhook long reviews, and prints its answers.
const CALLERS: &str = r#"
import concurrent.futures, http.client, json, socket, ssl, sys, time
webhook, probes = sys.argv[1:]
context = ssl._create_unverified_context()

def review(**parts):
    request = {"uid": "1", "kind": {"group": "g", "version": "v", "kind": "K"}, "operation": "CREATE",
               "resource": {"group": "g", "version": "v", "resource": "ks"}, "userInfo": {}, **parts}
    body = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}
    return json.dumps(body, separators=(",", ":")).encode()

def send(body):
    connection = http.client.HTTPSConnection(webhook, context=context)
    try:
        connection.request("POST", "/validate", body)
        answer = connection.getresponse()
        return f"{answer.status} {answer.read().decode()}"
    except OSError as error:
        return repr(error)

dense = [{"": 0}] * 970_000
in_spec = review(object={"metadata": {}, "spec": dense})
print(send(in_spec))
print(send(review(options=dense)))
with concurrent.futures.ThreadPoolExecutor(40) as pool:
    list(pool.map(send, [in_spec] * 40))

host, port = probes.split(":")
idle = [socket.create_connection((host, int(port))) for _ in range(600)]
probe = http.client.HTTPConnection(probes)
probe.request("GET", "/healthz")
print("probe", probe.getresponse().status)
print("closed", idle[0].recv(1) == b"")
"#;

/// Sends half a review, tells the operator to stop, and sends the rest once its port has closed.
const LATE_CALLER: &str = r#"
import http.client, os, signal, socket, ssl, sys, time
webhook, pid = sys.argv[1:]
connection = http.client.HTTPSConnection(webhook, context=ssl._create_unverified_context())
connection.putrequest("POST", "/validate")
connection.putheader("Content-Length", "2")
connection.putheader("Expect", "100-continue")
connection.endheaders()
assert b"100" in connection.sock.recv(100)
os.kill(int(pid), signal.SIGTERM)
host, port = webhook.split(":")
while socket.socket().connect_ex((host, int(port))) == 0:
    time.sleep(0.05)
connection.send(b"{}")
print(connection.getresponse().status, end="")
"#;

#[tokio::test]
async fn callers_cost_little_and_one_in_progress_is_answered_before_the_end() {
    let (scope, pki, folder) = (Scope::new().await, Pki::new(), tempfile::tempdir().unwrap());
    crate::operations::mount(folder.path(), &pki);
    let [webhook, probes] = [(); 2].map(|()| format!("127.0.0.1:{}", free_port()));
    let args = [
        format!("--webhook-bind-address={webhook}"),
        format!("--webhook-cert-dir={}", folder.path().display()),
        format!("--health-probe-bind-address={probes}"),
    ];
    let mut operator = Operator::start(&[&scope], &args.each_ref().map(String::as_str)).await;
    eventually("it is ready", async || {
        let answer = http_get(&format!("http://{probes}/readyz")).await?;
        (answer.0 == 200).then_some(())
    })
    .await;
    let at_rest = operator.peak_memory();

    let said = run(tool("python").args(["-c", CALLERS, &webhook, &probes])).await;
    assert!(
        said.starts_with("200") && said.contains("The spec cannot be read"),
        "{said}"
    );
    for expected in ["400 This is no AdmissionReview", "probe 200", "closed True"] {
        assert!(said.contains(expected), "{said}");
    }
    assert_bounded(&operator, at_rest, "callers");

    let pid = operator.pid().to_string();
    let status = run(tool("python").args(["-c", LATE_CALLER, &webhook, &pid])).await;
    assert_eq!(status, "400");
    assert!(operator.process().wait_exit().await.success());
}

#[tokio::test]
async fn a_low_limit_on_open_files_is_raised() {
    let scope = Scope::new().await;
    let probes = format!("127.0.0.1:{}", free_port());
    let script = r#"ulimit -S -n 16 && exec "$0" run "$@""#;
    let mut command = tokio::process::Command::new("sh");
    command.args(["-c", script]).arg(operator_binary());
    command.arg(format!("--watch-namespaces={}", scope.name()));
    command.arg(format!("--health-probe-bind-address={probes}"));
    command.env("KUBECONFIG", scope.cluster().kubeconfig());
    let operator = Process::spawn("the operator", &mut command);
    eventually("it is ready", async || {
        let answer = http_get(&format!("http://{probes}/readyz")).await?;
        (answer.0 == 200).then_some(())
    })
    .await;
    let files = std::fs::read_dir(format!("/proc/{}/fd", operator.pid()));
    assert!(files.unwrap().count() > 16);
}

#[tokio::test]
async fn a_secret_is_dropped_with_its_last_user() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    stage.secret("key", json!({"key": "k"})).await;
    let reads = || {
        let requests = stage.operator.requests().into_iter();
        requests
            .filter(|request| request.verb == "get" && request.resource == "secrets")
            .count()
    };
    for round in 1..=2 {
        let key = json!({"name": "key", "key": "key"});
        stage
            .connect(json!({"hostPort": stage.temporal.address(), "apiKeySecretRef": key}))
            .await;
        eventually("the Secret is fetched", async || {
            (reads() >= round).then_some(())
        })
        .await;
        stage.scope.delete("temporalconnections", "workers").await;
        stage
            .scope
            .wait_gone("temporalconnections", "workers")
            .await;
    }
}

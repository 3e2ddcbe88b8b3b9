//! `plan`'s reading of a manifest, against a real API server's.

use adapters::manifests::{Admission, Manifests};
use domain::connection::{Connection, SecretData, Settings};
use domain::lifecycle::Managed;
use domain::problem::Problem;
use futures::{StreamExt, stream};
use http::Request;
use it_tests::harness::Scope;
use it_tests::manifests::{Manifest, attribute, connection, endpoint, namespace, schedule};
use serde_json::{Value, json};

/// Between them they have every field.
fn samples() -> Vec<Manifest> {
    let range = json!([{"start": 1, "end": 5, "step": 2}]);
    let attributes = json!([{"name": "A", "type": "Int", "value": "1"}]);
    let mut labelled = attribute("n", "A", "Int").with(json!({"deletionPolicy": "Orphan"}));
    labelled.0["metadata"] =
        json!({"name": "a", "labels": {"example.com/a": "b"}, "annotations": {"a": "b"}});
    vec![
        labelled,
        connection("a:1").with(json!({"tls": true, "tlsServerName": "a", "ownerScope": "a", "credentials": {"apiKey": "k"}, "cloud": {}})),
        connection("a:1").with(json!({"credentialsSecretRef": {"name": "s"}})),
        namespace("n").with(json!({
            "name": "N", "retention": "7d", "description": "d", "ownerEmail": "e", "data": {"k": "v"},
            "archival": {"history": {"enabled": true, "uri": "u"}},
            "cloud": {"regions": ["r"], "apiKeyAuth": true, "deleteProtection": true},
        })),
        endpoint("n", "e").with(json!({"description": "d", "allowedCallerNamespaces": ["n"]})),
        endpoint("n", "e").with(json!({"namespaceRef": null, "taskQueue": null, "url": "https://example.com"})),
        schedule("n", "s").with(json!({"schedule": {
            "calendars": [{"hour": range, "dayOfWeek": range, "year": [{"start": 2030}], "comment": "c"}],
            "intervals": [{"every": "1d", "offset": "1h"}],
            "startAt": "2030-01-01T00:00:00Z", "endAt": "2031-01-01T00:00:00Z", "jitter": "1s", "timeZone": "UTC",
        }})),
        schedule("n", "s").with(json!({
            "action": {"workflow": {
                "type": "T", "taskQueue": "q", "workflowId": "w", "input": ["1"], "memo": {"k": "1"},
                "searchAttributes": attributes, "timeouts": {"run": "1m"}, "staticSummary": "s",
                "priority": {"key": 1, "fairnessKey": "k", "fairnessWeight": "1"},
            }},
            "policies": {"overlap": "AllowAll", "catchupWindow": "1m", "pauseOnFailure": true},
            "state": {"paused": true, "notes": "n"},
        })),
    ]
}

fn replacements(value: &Value) -> Vec<Value> {
    let mut all = vec![Value::Null, json!(7.5), json!([]), json!({})];
    match value {
        Value::String(text) => {
            all.extend([
                json!(""),
                json!("Not ok!"),
                json!("é".repeat(40)),
                json!("a".repeat(1001)),
            ]);
            let more: &[&str] = if text.starts_with("203") {
                &[
                    "2030-01-01T01:00:00+01:00",
                    "2030-06-01 00:00:00Z",
                    "2030-06-01T00:00Z",
                    "2030-06-01",
                    "2030-02-30T00:00:00Z",
                ]
            } else if text.starts_with(|c: char| c.is_ascii_digit()) {
                &[
                    "0", "-1s", "999ms", "9s", "24h", "+1d1.5h", "1.5d", "91d", "100000d",
                    "0.0009", "1000.0", "1e2",
                ]
            } else {
                &[]
            };
            all.extend(more.iter().map(|text| json!(text)));
        }
        Value::Number(_) => all.extend([-1_i64, 0, 6, 7, 24, 2101, 1 << 31].map(Value::from)),
        Value::Array(items) => all.push(json!([items[0], items[0]])),
        Value::Object(fields) => {
            let additions = [
                ("surplus", json!("1")),
                ("temporal.simonemms.com/x", json!("1")),
                ("credentials", json!({})),
            ];
            all.extend(additions.map(|(name, added)| {
                fields
                    .clone()
                    .into_iter()
                    .chain([(name.to_owned(), added)])
                    .collect()
            }));
        }
        _ => all.push(json!("true")),
    }
    all
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let fields = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, inner)| (name.replace('/', "~1"), inner));
    let items = value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(index, inner)| (index.to_string(), inner));
    let below = fields
        .chain(items)
        .flat_map(|(step, inner)| pointers(inner, format!("{at}/{step}")));
    below.chain([at.clone()]).collect()
}

/// The spec with its defaults, and whether the operator could use it.
fn read_by_plan(
    admission: &Admission,
    manifest: &Value,
) -> Result<(Value, Result<(), Problem>), String> {
    fn only<K: Managed>(input: &Manifests) -> Option<(Value, Result<(), Problem>)> {
        let (_, declared) = input.of::<K>().pop_first()?;
        Some((
            json!(declared.spec),
            domain::lifecycle::validate::<K>(&declared.spec),
        ))
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, manifest.to_string()).unwrap();
    let input = Manifests::read(&[file.path().into()], "default", admission)
        .map_err(|mistakes| format!("{mistakes:?}"))?;
    let secret = SecretData([("apiKey".to_owned(), b"k".to_vec())].into());
    let mut found = input.of::<Connection>().pop_first().map(|(_, declared)| {
        (
            json!(declared.spec),
            Settings::resolve(&declared.spec, Some(&secret)).map(drop),
        )
    });
    domain::for_each_kind!(K in objects => found = found.or(only::<K>(&input)));
    Ok(found.unwrap())
}

async fn read_by_server(scope: &Scope, kind: &str, manifest: &Value) -> Result<Value, String> {
    let path = format!(
        "/apis/{}/{}/namespaces/{}/{}s?dryRun=All&fieldValidation=Strict",
        domain::GROUP,
        domain::VERSION,
        scope.name(),
        kind.to_lowercase()
    );
    let request = Request::post(path)
        .header("content-type", "application/json")
        .body(manifest.to_string().into_bytes());
    match scope.client().request::<Value>(request.unwrap()).await {
        Err(kube::Error::Api(status)) if [400, 422].contains(&status.code) => Err(status.message),
        other => Ok(other.unwrap()["spec"].clone()),
    }
}

/// Null and empty say the same as omitted, once a spec has been admitted.
fn tidy(value: Value) -> Value {
    let fields = match value {
        Value::Object(fields) => fields,
        Value::Array(items) => return items.into_iter().map(tidy).collect(),
        other => return other,
    };
    let tidied = fields.into_iter().map(|(name, value)| (name, tidy(value)));
    tidied
        .filter(|(_, value)| ![Value::Null, json!([]), json!({})].contains(value))
        .collect()
}

#[tokio::test]
async fn plan_has_the_api_servers_defaults_and_refusals() {
    let (scope, admission) = (Scope::new().await, Admission::default());
    let mut cases = Vec::new();
    for Manifest(sample) in samples() {
        assert_eq!(read_by_plan(&admission, &sample).unwrap().1, Ok(()));
        for pointer in ["metadata", "spec"]
            .into_iter()
            .flat_map(|part| pointers(&sample[part], format!("/{part}")))
        {
            for replacement in replacements(sample.pointer(&pointer).unwrap()) {
                let mut changed = sample.clone();
                *changed.pointer_mut(&pointer).unwrap() = replacement.clone();
                cases.push((
                    format!("{} {pointer} = {replacement:.60}", sample["kind"]),
                    changed,
                ));
            }
        }
    }
    let judge = async |(case, manifest): &(String, Value)| {
        let theirs = read_by_server(&scope, manifest["kind"].as_str().unwrap(), manifest).await;
        let ours = read_by_plan(&admission, manifest);
        let agreed = match (&theirs, &ours) {
            // Past the schema, the operator has reasons of its own, such as a bad cron string.
            (Ok(stored), Ok((spec, _))) => tidy(stored.clone()) == tidy(spec.clone()),
            (Err(_), Err(_) | Ok((_, Err(_)))) => true,
            _ => false,
        };
        (
            theirs.is_ok(),
            (!agreed).then(|| format!("{case}\n  server: {theirs:?}\n  plan: {ours:?}\n")),
        )
    };
    let verdicts: Vec<_> = stream::iter(&cases).map(judge).buffered(4).collect().await;
    let accepted = verdicts.iter().filter(|(accepted, _)| *accepted).count();
    println!("{} manifests, {accepted} accepted", cases.len());
    assert!(accepted > 100 && cases.len() - accepted > 100);
    let differences: String = verdicts
        .into_iter()
        .filter_map(|(_, difference)| difference)
        .collect();
    assert!(differences.is_empty(), "{differences}");
}

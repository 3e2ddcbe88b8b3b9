//! What users write their manifests, commands, values and queries against, all as JSON schemas.
//!
//! One keyword is our own: `offers` lists names that must stay, such as a metric's labels.

use std::collections::{BTreeMap, BTreeSet};

use it_tests::harness::{
    Chart, Operator, Scope, Temporal, documents, eventually_ok, free_port, http_get,
    operator_binary, repository, run,
};
use it_tests::manifests::{connection, namespace, stream};
use serde_json::{Map, Value, json};
use tokio::process::Command;

pub const METRIC_PREFIX: &str = "temporal_operator_";

/// All but the CRDs.
pub async fn observe() -> Value {
    let printed = binary(&["--version"]).await;
    json!({
        "version": printed.split_whitespace().last(),
        "commands": commands().await,
        "chart": chart(),
        "metrics": metrics().await,
    })
}

pub async fn crds() -> Vec<Value> {
    documents(&binary(&["crds", "--all"]).await)
}

/// The help shows the value of a flag's variable, so none is set.
async fn binary(args: &[&str]) -> String {
    run(Command::new(operator_binary()).env_clear().args(args)).await
}

async fn commands() -> Value {
    let help = binary(&["-h"]).await;
    let mut commands = Map::new();
    for name in subcommands(&help) {
        let help = binary(&[name, "-h"]).await;
        if !help.contains("\nCommands:") {
            commands.insert(name.into(), flags(&help));
        }
        for below in subcommands(&help) {
            let help = binary(&[name, below, "-h"]).await;
            commands.insert(format!("{name} {below}"), flags(&help));
        }
    }
    commands.into()
}

fn subcommands(help: &str) -> Vec<&str> {
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").collect()
}

fn flags(help: &str) -> Value {
    let mut entries: Vec<String> = Vec::new();
    for line in help.lines().filter(|line| line.starts_with(' ')) {
        match entries.last_mut() {
            Some(entry) if !line.trim_start().starts_with('-') => entry.push_str(line),
            _ => entries.push(line.trim_start().into()),
        }
    }
    let usage = help.lines().find(|line| line.starts_with("Usage:"));
    let required = usage.unwrap().split(' ').filter(|w| w.starts_with("--"));
    let properties = Map::from_iter(entries.iter().map(|entry| flag(entry)));
    json!({"properties": properties, "required": Vec::from_iter(required)})
}

/// From an entry such as `-o, --output <OUTPUT>  How to print [default: text]`.
fn flag(entry: &str) -> (String, Value) {
    let spelling = entry.split("  ").next().unwrap();
    let (short, long) = spelling.split_once(", ").unwrap_or(("", spelling));
    let name = long.split([' ', '[']).next().unwrap();
    let note = |label: &str| {
        entry
            .split_once(&format!("[{label}: "))?
            .1
            .split(']')
            .next()
    };
    let variable = note("env").unwrap_or_default().trim_end_matches('=');
    let forms: &[&str] = match long[name.len()..].chars().next() {
        None => &["switch"],
        Some('[') => &["switch", "value"],
        Some(_) => &["value"],
    };
    let spellings = [short, variable].into_iter().filter(|s| !s.is_empty());
    let mut schema = json!({"type": forms, "offers": Vec::from_iter(spellings)});
    if let Some(default) = note("default") {
        schema["default"] = default.into();
    }
    if let Some(values) = note("possible values") {
        schema["enum"] = values.split(", ").collect();
    }
    (name.into(), schema)
}

fn chart() -> Value {
    let read = |file| documents(&std::fs::read_to_string(Chart::path().join(file)).unwrap());
    let root = read("values.schema.json").remove(0);
    let mut schema = root.clone();
    resolve(&mut schema, &root);
    schema.as_object_mut().unwrap().remove("definitions");
    add_defaults(&mut schema, &read("values.yaml")[0]);
    schema
}

fn resolve(schema: &mut Value, root: &Value) {
    if let Some(target) = schema["$ref"].as_str() {
        *schema = root.pointer(&target[1..]).unwrap().clone();
    }
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(|field| resolve(field, root)),
        Value::Array(items) => items.iter_mut().for_each(|item| resolve(item, root)),
        _ => {}
    }
}

fn add_defaults(schema: &mut Value, values: &Value) {
    match schema.get_mut("properties").and_then(Value::as_object_mut) {
        Some(fields) => fields
            .iter_mut()
            .for_each(|(name, field)| add_defaults(field, &values[name])),
        None if values.is_null() => {}
        None => schema["default"] = values.clone(),
    }
}

/// A metric shows only once it has counted something, so the operator gets a success, a failure
/// and a drift.
async fn metrics() -> Value {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let address = format!("127.0.0.1:{}", free_port());
    let flags = [
        "--resync-period=1s",
        &format!("--metrics-bind-address={address}"),
    ];
    let _operator = Operator::start(&[&scope], &flags).await;
    let manifests = [
        connection(temporal.address()),
        namespace("orders").with(json!({"retention": "7d"})),
        connection(temporal.address())
            .named("keyless")
            .with(json!({"credentialsSecretRef": {"name": "absent"}})),
    ];
    scope.apply(&stream(&manifests)).await;
    scope.wait_ready("tns", "orders").await;
    let drift = "operator namespace update -n orders --retention 48h";
    eventually_ok(drift, async || temporal.try_line(drift).await).await;
    scope.wait_event("orders", "Updated", "retention").await;
    eventually_ok("each metric in the manual shows", async || {
        let scraped = http_get(&format!("http://{address}/metrics")).await;
        let found = families(&scraped.unwrap_or_default().1);
        let mut documented = documented_metrics().into_iter();
        match documented.find(|name| found["properties"][name].is_null()) {
            Some(name) => Err(format!("{name} does not")),
            None => Ok(found),
        }
    })
    .await
}

fn documented_metrics() -> Vec<String> {
    let manual = std::fs::read_to_string(repository().join("docs/operations.md")).unwrap();
    let (_, table) = manual.split_once("| Metric |").unwrap();
    let rows = table.lines().skip(2).map_while(|row| row.split('`').nth(1));
    rows.map(|name| format!("{METRIC_PREFIX}{name}")).collect()
}

fn families(scraped: &str) -> Value {
    let mut found: BTreeMap<String, (&str, BTreeSet<&str>)> = BTreeMap::new();
    let mut family = String::new();
    for line in scraped.lines() {
        if let Some(declared) = line.strip_prefix("# TYPE ") {
            let (name, kind) = declared.split_once(' ').unwrap();
            let suffix = if kind == "counter" { "_total" } else { "" };
            family = format!("{name}{suffix}");
            found.insert(family.clone(), (kind, BTreeSet::new()));
        } else if let Some((_, labels)) = line.split_once('{').filter(|_| !line.starts_with('#')) {
            let names = labels.split(',').filter_map(|label| label.split_once('='));
            let (_, known) = found.get_mut(&family).unwrap();
            known.extend(names.map(|(name, _)| name));
        }
    }
    let schema = |(name, (kind, labels))| (name, json!({"type": kind, "offers": labels}));
    json!({"properties": Map::from_iter(found.into_iter().map(schema))})
}

/// A CRD's fields in one version, with the other names by which users reach it.
pub fn of_crd(crd: &Value, version: &Value) -> Option<Value> {
    let spec = &crd["spec"];
    let mut versions = spec["versions"].as_array()?.iter();
    let served = versions.find(|one| one["name"] == *version && one["served"] == true)?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let subresources = served["subresources"].as_object().into_iter().flatten();
    let mut offers = [
        list(&spec["names"]["shortNames"]),
        list(&spec["names"]["categories"]),
        subresources.map(|(name, _)| json!(name)).collect(),
    ]
    .concat();
    offers.push(spec["scope"].clone());
    let mut schema = served["schema"]["openAPIV3Schema"].clone();
    schema["offers"] = offers.into();
    Some(schema)
}

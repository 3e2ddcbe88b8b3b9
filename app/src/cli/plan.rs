//! The `plan` command.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use adapters::GrpcConnector;
use adapters::kubernetes::Cluster;
use anyhow::{Context, Result, ensure};
use domain::connection::cloud::{CloudSpec, OPS_API_ADDRESS};
use domain::connection::{Connection, ConnectionSpec};

use domain::resource::{Kind, Resource};

use super::service::ServiceFlags;
use crate::manifests;
use crate::plan::{Declared, Input, Resources, may_send_secret, plan};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 for no change, 2 for changes, 1 for a refusal or any error."
)]
pub struct Options {
    /// A YAML or JSON file, a folder of them, or - for standard input; repeat it for more
    #[arg(short, long = "filename", value_name = "FILE|DIR|-", required = true, num_args = 1..)]
    files: Vec<PathBuf>,
    /// Read the folders below a folder too
    #[arg(short = 'R', long)]
    recursive: bool,
    /// How to print the plan
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    output: Format,
    /// Ask the cluster in KUBECONFIG who owns what, even if the input needs nothing from it
    #[arg(long)]
    cluster: bool,
    /// The Kubernetes namespace of manifests that name none
    #[arg(long, value_name = "NAME", default_value = "default")]
    kube_namespace: String,
    #[command(flatten)]
    service: ServiceFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub async fn run(options: Options) -> Result<ExitCode> {
    let (mut files, mut passed_over) = (Vec::new(), Vec::new());
    for path in &options.files {
        files.extend(manifests::expand(
            path,
            options.recursive,
            &mut passed_over,
        )?);
    }
    for folder in passed_over {
        eprintln!("warning: {} is not read without -R", folder.display());
    }
    let mut input = match manifests::read(&files, &options.kube_namespace, &Default::default()) {
        Ok(input) => input,
        Err(mistakes) => {
            mistakes
                .iter()
                .for_each(|mistake| eprintln!("error: {mistake}"));
            return Ok(ExitCode::FAILURE);
        }
    };
    // A step that failed earlier in a pipe must not pass as "no change".
    ensure!(
        !(input.connections.is_empty() && input.connections_in_use().is_empty()),
        "the input holds no resource of {}",
        domain::GROUP
    );
    if options.cluster {
        // First, so that the flags amend a stored Connection instead of standing in for it.
        add_stored_connections(&mut input)
            .await
            .context("the cluster cannot be asked")?;
    }
    let flags = options.service.to_spec()?;
    apply_flags(&mut input, &flags)?;
    let lacking = first_lacking(&input);
    if options.cluster || lacking.is_some() {
        ask_cluster(&mut input, &flags.address).await.with_context(|| match lacking {
            Some(what) => format!("the input lacks {what}; add it, or give the credential flags and --address, the only address that they go to, as the cluster cannot be asked"),
            None => "the cluster cannot be asked".to_owned(),
        })?;
    }
    let report = plan(&input, &GrpcConnector::default()).await;
    let coloured = std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    super::print(&match options.output {
        Format::Text => report.to_text(coloured),
        Format::Json => format!("{:#}\n", report.to_json()),
    })?;
    Ok(report.exit_status().into())
}

/// The flags describe one Service. They stand in for the Connections that lead to it, so that
/// its credentials go to no other. Without an address they go nowhere, as the input may be a
/// stranger's pull request.
fn apply_flags(input: &mut Input, flags: &ConnectionSpec) -> Result<()> {
    let (in_use, has_address) = (input.connections_in_use(), !flags.address.is_empty());
    let has_key = flags.credentials.as_ref().is_some_and(|given| {
        given.api_key.is_some() || given.client_cert.is_some() || given.client_key.is_some()
    });
    if has_key && !has_address {
        return Ok(());
    }
    let declared = in_use.iter().filter_map(|key| input.connections.get(key));
    let addresses: BTreeSet<String> = declared
        .map(|declared| declared.spec.address.clone())
        .collect();
    ensure!(
        !has_address || addresses.len() < 2 || addresses.contains(&flags.address),
        "the input's Connections lead to several addresses, and {} is none of them; plan one Service at a time",
        flags.address
    );
    for key in in_use {
        let Some(mut spec) = input
            .connections
            .get(&key)
            .map(|declared| declared.spec.clone())
        else {
            if has_address {
                let cloud = (flags.address == OPS_API_ADDRESS).then_some(CloudSpec {});
                let spec = ConnectionSpec {
                    cloud,
                    ..flags.clone()
                };
                input
                    .connections
                    .insert(key, Declared::from_elsewhere("the flags", spec));
            }
            continue;
        };
        let meant = addresses.len() == 1 || spec.address == flags.address;
        let contradictory = spec.credentials.is_some() && spec.credentials_secret_ref.is_some();
        if !meant || contradictory || !(has_address || input.missing_secret(&key, &spec).is_some())
        {
            continue;
        }
        if has_address {
            spec.address = flags.address.clone();
        }
        if flags.credentials.is_some() {
            (spec.credentials, spec.credentials_secret_ref) = (flags.credentials.clone(), None);
        }
        spec.tls = flags.tls.or(spec.tls);
        spec.tls_server_name = flags.tls_server_name.clone().or(spec.tls_server_name);
        input
            .connections
            .entry(key)
            .and_modify(|declared| declared.spec = spec);
    }
    Ok(())
}

fn first_lacking(input: &Input) -> Option<String> {
    input
        .connections_in_use()
        .iter()
        .find_map(|key| match input.connections.get(key) {
            None => Some(format!("Connection {key}")),
            Some(declared) => input
                .missing_secret(key, &declared.spec)
                .map(|secret| format!("Secret {secret}")),
        })
}

/// Also returns every Connection that the cluster holds beside those in use.
async fn add_stored_connections(input: &mut Input) -> Result<(Cluster, Vec<Resource<Connection>>)> {
    let in_use = input.connections_in_use();
    let scopes: BTreeSet<String> = in_use.iter().map(|key| key.namespace.to_string()).collect();
    let cluster = Cluster::connect(&Vec::from_iter(scopes))
        .await
        .ok()
        .context("KUBECONFIG leads to none")?;
    let live = cluster.read_all::<Connection>().await?;
    for stored in live.iter().cloned() {
        if let (true, Ok(spec)) = (in_use.contains(&stored.meta.key), stored.spec) {
            input
                .connections
                .entry(stored.meta.key)
                .or_insert(Declared::from_elsewhere("the cluster", spec));
        }
    }
    Ok((cluster, live))
}

/// Reads what the input refers to and lacks, and the ownership of what it holds.
async fn ask_cluster(input: &mut Input, given_address: &str) -> Result<()> {
    let (cluster, live) = add_stored_connections(input).await?;
    // Each Connection is judged before any Secret is added, as two may name the same one.
    let mut wanted = BTreeSet::new();
    for key in input.connections_in_use() {
        let Some(Declared { spec, .. }) = input.connections.get(&key) else {
            continue;
        };
        let Some(secret) = input.missing_secret(&key, spec) else {
            continue;
        };
        if may_send_secret(&key, spec, given_address, &live) {
            wanted.insert(secret);
        } else {
            input.denied_secrets.insert(key);
        }
    }
    for secret in wanted {
        if let Some((data, _)) = cluster.read_secret(&secret).await? {
            input.secrets.insert(secret, data);
        }
    }
    input.asked_cluster = true;
    add_stored(&cluster, &mut input.namespaces).await?;
    add_stored(&cluster, &mut input.attributes).await?;
    add_stored(&cluster, &mut input.endpoints).await?;
    add_stored(&cluster, &mut input.schedules).await
}

async fn add_stored<K: Kind>(cluster: &Cluster, resources: &mut Resources<K>) -> Result<()> {
    for stored in cluster.read_all::<K>().await? {
        if let Some(declared) = resources.get_mut(&stored.meta.key) {
            declared.stored = Some(stored);
        } else if let Ok(spec) = stored.spec.clone() {
            let key = stored.meta.key.clone();
            let bystander = Declared {
                stored: Some(stored),
                is_applied: false,
                ..Declared::from_elsewhere("the cluster", spec)
            };
            resources.insert(key, bystander);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use domain::resource::Key;
    use serde_json::{Value, json};

    use super::*;

    /// Each Connection is used by one Namespace. Gives them as the flags leave them.
    fn after_flags(connections: &[Value], flags: Value) -> Result<Value> {
        let mut input = Input::default();
        for (index, spec) in connections.iter().enumerate() {
            let key = Key::new("ns", &index.to_string());
            let user = serde_json::from_value(json!({"connectionRef": {"name": *key.name}}))?;
            input
                .namespaces
                .insert(key.clone(), Declared::from_elsewhere("f", user));
            if !spec.is_null() {
                input.connections.insert(
                    key,
                    Declared::from_elsewhere("f", serde_json::from_value(spec.clone())?),
                );
            }
        }
        apply_flags(&mut input, &serde_json::from_value(flags)?)?;
        Ok(input
            .connections
            .values()
            .map(|declared| json!(declared.spec))
            .collect())
    }

    #[test]
    fn credentials_from_flags_go_to_one_service_only() {
        let plain = |address| json!({"address": address});
        let secret = |address| json!({"address": address, "credentialsSecretRef": {"name": "s"}});
        let keyed = |address| json!({"address": address, "credentials": {"apiKey": "k"}});
        let cases = [
            (
                "an address replaces the only one",
                vec![secret("a:1")],
                keyed("b:1"),
                json!([keyed("b:1")]),
            ),
            (
                "it stands in for a missing Connection",
                vec![Value::Null],
                keyed("b:1"),
                json!([keyed("b:1")]),
            ),
            (
                "it picks one of several",
                vec![secret("a:1"), secret("b:1")],
                keyed("b:1"),
                json!([secret("a:1"), keyed("b:1")]),
            ),
            (
                "a key goes to no address that only the input names",
                vec![secret("a:1")],
                keyed(""),
                json!([secret("a:1")]),
            ),
            (
                "nor does a client certificate",
                vec![secret("a:1")],
                json!({"address": "", "credentials": {"clientCert": "c", "clientKey": "k"}}),
                json!([secret("a:1")]),
            ),
            (
                "a CA is no credential, and stands in for a missing Secret",
                vec![secret("a:1")],
                json!({"address": "", "credentials": {"caCert": "c"}}),
                json!([{"address": "a:1", "credentials": {"caCert": "c"}}]),
            ),
            (
                "a key is not sent unasked",
                vec![plain("a:1")],
                keyed(""),
                json!([plain("a:1")]),
            ),
            (
                "nor to a guess",
                vec![secret("a:1"), secret("b:1")],
                keyed(""),
                json!([secret("a:1"), secret("b:1")]),
            ),
        ];
        for (rule, connections, flags, expected) in cases {
            assert_eq!(
                after_flags(&connections, flags).unwrap(),
                expected,
                "{rule}"
            );
        }
        assert!(after_flags(&[plain("a:1"), plain("b:1")], plain("c:1")).is_err());
    }
}

//! The `takeover` commands.

use std::process::ExitCode;

use adapters::GrpcConnector;
use adapters::kubernetes::Cluster;
use anyhow::{Context, Result, ensure};
use domain::connection::{ConnectionSpec, Settings};
use ports::kubernetes::{ClusterReader, KubernetesError};

use crate::takeover::{Check, Fleet, Undo, check_unwatched};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show what the operator would do to the worker controller's workers, and change nothing
    #[command(after_help = "Exit status: 0 for no change, 2 for changes, 1 for any error.")]
    Check(Selection),
    /// Give workers back to the worker controller, once the operator no longer watches them
    Undo(UndoOptions),
}

#[derive(clap::Args)]
pub(super) struct Selection {
    /// The Kubernetes namespace of the workers [default: the current context's]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = super::namespace)]
    namespace: Option<String>,
    /// Take the workers of every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
}

#[derive(clap::Args)]
pub(super) struct UndoOptions {
    #[command(flatten)]
    selection: Selection,
    /// Reach Temporal here, such as at a forwarded port, with each worker's own credentials
    /// [default: the address of the worker's connection]
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    address: Option<String>,
    /// Do not ask before making the changes
    #[arg(short, long)]
    yes: bool,
}

fn address(text: &str) -> Result<String, String> {
    let spec = ConnectionSpec {
        address: text.into(),
        ..ConnectionSpec::default()
    };
    let settings = Settings::resolve(&spec, None).map_err(|problem| problem.message)?;
    Ok(settings.address)
}

impl Selection {
    async fn read(self) -> Result<(Cluster, Fleet)> {
        let cluster = Cluster::connect(&[]).await;
        let cluster = cluster.context("no cluster to ask; set KUBECONFIG")?;
        let mut namespace = self.namespace;
        if !self.all_namespaces {
            let name = namespace.get_or_insert_with(|| cluster.default_namespace());
            // A misspelt namespace must not pass as one in which nothing would change.
            let is_absent = cluster.namespace_uid(name).await == Err(KubernetesError::NotFound);
            ensure!(!is_absent, "the cluster has no namespace {name}");
        }
        let fleet = Fleet::read(&cluster, namespace.as_deref()).await?;
        if let Some(namespace) = namespace
            && fleet.namespaces().is_empty()
        {
            eprintln!("warning: namespace {namespace} has no worker; -n or -A selects others");
        }
        Ok((cluster, fleet))
    }
}

pub(super) async fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Check(selection) => {
            let (cluster, fleet) = selection.read().await?;
            let check = Check::run(&cluster, &fleet).await;
            super::print(&check.to_text())?;
            Ok(check.exit_status().into())
        }
        Command::Undo(options) => undo(options).await,
    }
}

async fn undo(options: UndoOptions) -> Result<ExitCode> {
    let (cluster, fleet) = options.selection.read().await?;
    if let Some(warning) = check_unwatched(&cluster, &fleet).await? {
        eprintln!("warning: {warning}");
    }
    let (connector, address) = (GrpcConnector::default(), options.address.as_deref());
    let undo = Undo::plan(&cluster, &fleet, &connector, address).await;
    super::print(&undo.to_text())?;
    if undo.has_steps() && !options.yes {
        ensure!(
            is_confirmed()?,
            "nothing was changed; answer y, or give --yes"
        );
    }
    let failures = undo.carry_out().await;
    for failure in &failures {
        eprintln!("error: {failure:#}");
    }
    ensure!(
        failures.is_empty(),
        "not everything was given back; run the command again once that is put right"
    );
    super::print(match undo.has_steps() {
        true => "Done. The worker controller can now serve these workers.\n",
        false => "There is nothing to undo.\n",
    })?;
    Ok(ExitCode::SUCCESS)
}

fn is_confirmed() -> std::io::Result<bool> {
    eprint!("Make these changes? [y/N] ");
    let mut answer = String::new();
    if std::io::stdin().read_line(&mut answer)? == 0 {
        eprintln!();
    }
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

//! The command line.

mod completions;
mod crds;
mod export;
mod plan;
mod rollout;
mod service;
mod takeover;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use domain::names::is_dns_label;

use crate::run;

const PROGRAM: &str = "temporal-resource-operator";

/// Keeps what lives in a Temporal Service as Kubernetes manifests declare it.
#[derive(Parser)]
#[command(name = PROGRAM, version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the operator, in a cluster or from KUBECONFIG
    Run(run::Options),
    /// Print the CustomResourceDefinitions
    Crds(crds::Options),
    /// Show what applying manifests would change in Temporal
    Plan(plan::Options),
    /// Print manifests for what a Temporal Service holds
    Export(export::Options),
    /// Follow or steer the rollout of a worker
    Rollout(rollout::Options),
    /// Move workers from Temporal's worker controller, or back to it
    #[command(subcommand)]
    Takeover(takeover::Command),
    /// Print a script that completes these commands in a shell
    #[command(alias = "completion")]
    Completions(completions::Options),
}

pub fn main() -> ExitCode {
    adapters::install_crypto_provider();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // Every error is status 1, where clap's own would be 2.
        Err(error) => {
            return ExitCode::from(u8::from(error.print().is_err() || error.use_stderr()));
        }
    };
    let result = match cli.command {
        Command::Run(options) => block_on(run::run(options)),
        Command::Crds(options) => crds::print(&options),
        Command::Plan(options) => block_on(plan::run(options)),
        Command::Export(options) => block_on(export::run(options)),
        Command::Rollout(options) => block_on(rollout::run(options)),
        Command::Takeover(command) => block_on(takeover::run(command)),
        Command::Completions(options) => completions::print(&options),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn namespace(text: &str) -> Result<String, &'static str> {
    if !is_dns_label(text) {
        return Err("it must be the name of one Kubernetes namespace");
    }
    Ok(text.into())
}

/// A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> std::io::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

fn block_on(command: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    // The work is all waiting on servers. More threads would cost memory, and time to wake them.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let result = runtime.block_on(command);
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    result
}

//! The `rollout` commands.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use adapters::kubernetes::{Cluster, KubeconfigChoice};
use anyhow::{Context, Result, anyhow, bail};
use clap::ValueHint;
use domain::duration;
use domain::names::{is_dns_subdomain, on_one_line};
use domain::resource::Key;
use domain::workers::console::Request;
use domain::workers::verb::Verb;

use crate::rollout::RemoteWorker;

const EXAMPLES: &str = "\
Examples:
  temporal-resource-operator rollout status orders --watch --timeout 30m
  temporal-resource-operator rollout abort orders -n shop
  kubectl temporal rollout promote orders --context production

The commands need only the rights to get and to patch the worker.
Linked as kubectl-temporal on your PATH, this program is a kubectl plugin.";

const STATUS_EXAMPLES: &str = "\
Examples:
  temporal-resource-operator rollout status orders
  temporal-resource-operator rollout status orders --watch --timeout 30m

Exit status with --watch: 0 once the rollout completes, 1 if it fails or the time is up.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// The Kubernetes namespace of the worker [default: the context's]
    #[arg(short, long, global = true, value_name = "NAMESPACE", value_parser = super::namespace)]
    namespace: Option<String>,
    /// The kubeconfig's context to use, in place of its current one
    #[arg(long, global = true, value_name = "NAME")]
    context: Option<String>,
    /// The kubeconfig to use, in place of KUBECONFIG and ~/.kube/config
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    kubeconfig: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show each build with its share, pods, checks and pinned workflows
    #[command(after_help = STATUS_EXAMPLES)]
    Status(StatusOptions),
    /// End the present step, or promote a build under Manual
    #[command(after_help = examples(&["promote orders", "promote orders --full"]))]
    Promote {
        #[command(flatten)]
        options: VerbOptions,
        /// End all of the steps
        #[arg(long)]
        full: bool,
    },
    /// Stop a ramp, or go back to the previous build if the target is current
    #[command(after_help = examples(&["abort orders -n shop"]))]
    Abort(VerbOptions),
    /// Try an aborted build or a failed gate again
    #[command(after_help = examples(&["retry orders"]))]
    Retry(VerbOptions),
    /// Hold the ramp where it is, while judging and all else goes on
    #[command(after_help = examples(&["pause orders"]))]
    Pause(VerbOptions),
    /// Let a paused ramp go on
    #[command(after_help = examples(&["resume orders"]))]
    Resume(VerbOptions),
    /// Let a worker that is being deleted go now, and leave its versions for a new one
    #[command(after_help = examples(&["leave-running orders"]))]
    LeaveRunning(VerbOptions),
}

#[derive(clap::Args)]
struct StatusOptions {
    /// The name of a WorkerDeployment or a TemporalWorkerDeployment
    #[arg(value_parser = name)]
    name: String,
    /// Follow the rollout until it completes or fails
    #[arg(short, long)]
    watch: bool,
    /// How long to follow it, such as 30m. Without it, or with 0s, there is no limit
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, requires = "watch")]
    timeout: Option<Duration>,
}

#[derive(clap::Args)]
struct VerbOptions {
    /// The name of a WorkerDeployment or a TemporalWorkerDeployment
    #[arg(value_parser = name)]
    name: String,
    /// How long to wait for the operator
    #[arg(long, value_name = "DURATION", value_parser = crate::run::period, default_value = "30s")]
    timeout: Duration,
}

fn examples(lines: &[&str]) -> String {
    let mut text = String::from("Examples:\n");
    for line in lines {
        text += &format!("  {} rollout {line}\n", super::PROGRAM);
    }
    text + "\nExit status: 0 if the operator accepts it, 1 if it refuses or does not answer."
}

fn name(text: &str) -> Result<String, &'static str> {
    if !is_dns_subdomain(text) {
        return Err("it must be the name of one worker, as `kubectl get wd` shows it");
    }
    Ok(text.into())
}

/// An error may quote the status, which holds text from users' workflows.
pub(super) async fn run(options: Options) -> Result<ExitCode> {
    let done = carry_out(options).await;
    done.map_err(|error| anyhow!(on_one_line(&format!("{error:#}"))))?;
    Ok(ExitCode::SUCCESS)
}

async fn carry_out(options: Options) -> Result<()> {
    let choice = KubeconfigChoice {
        path: options.kubeconfig,
        context: options.context.filter(|context| !context.is_empty()),
    };
    let cluster = Cluster::connect_to(&choice).await;
    let cluster =
        cluster.context("no cluster to ask; check KUBECONFIG, --kubeconfig and --context")?;
    let namespace = (options.namespace).unwrap_or_else(|| cluster.default_namespace());
    let (request, verb) = match options.command {
        Command::Status(status) => {
            let key = Key::new(&namespace, &status.name);
            return show(RemoteWorker::find(cluster, &key).await?, &status).await;
        }
        Command::Promote {
            options,
            full: true,
        } => (Request::Once(Verb::PromoteFull), options),
        Command::Promote { options, .. } => (Request::Once(Verb::Promote), options),
        Command::Abort(options) => (Request::Once(Verb::Abort), options),
        Command::Retry(options) => (Request::Once(Verb::Retry), options),
        Command::Pause(options) => (Request::Pause, options),
        Command::Resume(options) => (Request::Resume, options),
        Command::LeaveRunning(options) => (Request::LeaveRunning, options),
    };
    let mut worker = RemoteWorker::find(cluster, &Key::new(&namespace, &verb.name)).await?;
    let answer = worker.ask(request, verb.timeout).await?;
    if request == Request::LeaveRunning {
        return Ok(super::print(&format!("{answer}\n"))?);
    }
    let (answer, state) = (on_one_line(&answer), on_one_line(&worker.state()));
    Ok(super::print(&format!("{answer}\n{state}\n"))?)
}

async fn show(mut worker: RemoteWorker, options: &StatusOptions) -> Result<()> {
    if !options.watch {
        return Ok(super::print(&worker.summary().await?)?);
    }
    match options.timeout.filter(|limit| !limit.is_zero()) {
        None => worker.watch(super::print).await?,
        Some(limit) => {
            let ended = tokio::time::timeout(limit, worker.watch(super::print)).await;
            let Ok(result) = ended else {
                let (limit, state) = (duration::format(limit), worker.state());
                bail!("the rollout did not complete within {limit}. {state}");
            };
            result?;
        }
    }
    Ok(super::print("The rollout is complete.\n")?)
}

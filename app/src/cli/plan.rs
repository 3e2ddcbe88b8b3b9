//! The `plan` command.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use adapters::GrpcConnector;
use adapters::kubernetes::Cluster;
use adapters::manifests::{self, Admission, Manifests};
use anyhow::{Context, Result, ensure};
use domain::for_each_kind;
use domain::plan::Connections;

use super::service::ServiceFlags;
use crate::plan::{Planner, Report};

const NO_CLUSTER: &str = "the cluster cannot be asked";

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 for no change, 2 for changes, 1 for a refusal or any error."
)]
pub(super) struct Options {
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

pub(super) async fn run(options: Options) -> Result<ExitCode> {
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
    let input = match Manifests::read(&files, &options.kube_namespace, &Admission::default()) {
        Ok(input) => input,
        Err(mistakes) => {
            for mistake in mistakes {
                eprintln!("error: {mistake}");
            }
            return Ok(ExitCode::FAILURE);
        }
    };
    // A command that failed earlier in a pipe must not pass as "no change".
    ensure!(
        !input.is_empty(),
        "the input holds no resource of {}",
        domain::GROUP
    );
    let report = plan(&input, &options).await?;
    let coloured = std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    super::print(&match options.output {
        Format::Text => report.to_text(coloured),
        Format::Json => format!("{:#}\n", report.to_json()),
    })?;
    Ok(report.exit_status().into())
}

async fn plan(input: &Manifests, options: &Options) -> Result<Report> {
    let mut connections = Connections::new(input.of(), input.secrets.clone());
    for_each_kind!(K in objects => connections.add_users(&input.of::<K>()));

    // The cluster comes first, so that the flags amend a stored Connection and do not replace it.
    let mut cluster = None;
    if options.cluster {
        cluster = Some(open_cluster(&mut connections).await.context(NO_CLUSTER)?);
    }
    let flags = options.service.to_spec()?;
    connections
        .apply_flags(&flags)
        .map_err(anyhow::Error::msg)?;
    let lacking = connections.first_lacking();
    let failure = || match &lacking {
        Some(what) => format!(
            "the input lacks {what}; add it, or give the credential flags and --address, the only \
             address that they go to, as {NO_CLUSTER}"
        ),
        None => NO_CLUSTER.to_owned(),
    };
    if cluster.is_none() && lacking.is_some() {
        cluster = Some(open_cluster(&mut connections).await.with_context(failure)?);
    }
    if let Some(cluster) = &cluster {
        for key in connections.request_secrets(&flags.address) {
            let secret = cluster.read_secret(&key).await.with_context(failure)?;
            connections
                .secrets
                .extend(secret.map(|(data, _)| (key, data)));
        }
    }

    let connector = GrpcConnector::default();
    let mut planner = Planner::connect(&connections, &connector, cluster.is_some()).await;
    for_each_kind!(K in objects => {
        let stored = match &cluster {
            Some(cluster) => cluster.read_all::<K>().await.with_context(failure)?,
            None => Vec::new(),
        };
        planner.add(&input.of::<K>(), stored).await;
    });
    Ok(Report {
        ignored: input.ignored,
        ..planner.report
    })
}

async fn open_cluster(connections: &mut Connections) -> Result<Cluster> {
    let cluster = Cluster::connect(&connections.namespaces()).await;
    let cluster = match cluster {
        Err(error) if adapters::kubernetes::is_unconfigured(&error) => {
            anyhow::bail!("KUBECONFIG leads to none")
        }
        cluster => cluster.context("KUBECONFIG cannot be used")?,
    };
    connections.add_stored(cluster.read_all().await?);
    Ok(cluster)
}

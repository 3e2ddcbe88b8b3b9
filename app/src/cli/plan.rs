//! The `plan` command.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use adapters::GrpcConnector;
use adapters::kubernetes::Cluster;
use adapters::manifests::{self, Admission, Manifests};
use anyhow::{Context, Result, ensure};
use domain::connection::Connection;
use domain::for_each_kind;
use domain::namespace::Namespace;
use domain::plan::Connections;
use domain::resource::Kind;
use domain::schedule::Schedule;
use domain::workers::configuration::Content;

use super::service::ServiceFlags;
use crate::plan::{Fleet, Planner, Report, Sides};

const NO_CLUSTER: &str = "the cluster cannot be asked";

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 for no change, 2 for changes, 1 for a refusal or any error."
)]
pub(super) struct Options {
    /// A YAML or JSON file, a folder of them, or - for standard input; repeat it for more
    #[arg(short, long = "filename", value_name = "FILE|DIR|-", required = true, num_args = 1..)]
    files: Vec<PathBuf>,
    /// The manifests as they were, so that removals and new builds show; repeat it for more
    #[arg(long, value_name = "FILE|DIR")]
    base: Vec<PathBuf>,
    /// Exit with status 1 if anything would be deleted
    #[arg(long, requires = "base")]
    refuse_deletions: bool,
    /// Check the manifests without Temporal or a cluster
    #[arg(long, conflicts_with = "cluster")]
    offline: bool,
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
    Markdown,
}

/// The manifests of a plan, and the schemas that they were read by.
struct Input {
    now: Manifests,
    base: Option<Manifests>,
    admission: Admission,
}

impl Input {
    fn sides<K: Kind>(&self) -> Sides<'_, K> {
        Sides {
            input: self.now.of(),
            base: self.base.as_ref().map(Manifests::of::<K>),
            stored: None,
            admission: &self.admission,
        }
    }

    async fn sides_in<K: Kind>(&self, cluster: Option<&Cluster>) -> Result<Sides<'_, K>> {
        let mut sides = self.sides::<K>();
        if let Some(cluster) = cluster {
            let stored = cluster.read_all::<K>().await?.into_iter();
            sides.stored = Some(stored.map(|it| (it.meta.key.clone(), it)).collect());
        }
        Ok(sides)
    }

    fn has<K: Kind>(&self) -> bool {
        let mut both = self.base.iter().chain([&self.now]);
        both.any(|manifests| !manifests.of::<K>().is_empty())
    }
}

/// Returns `None` once it has printed the mistakes in the files.
fn read(
    paths: &[PathBuf],
    later: &Manifests,
    options: &Options,
    admission: &Admission,
) -> Result<Option<Manifests>> {
    let (mut files, mut passed_over) = (Vec::new(), Vec::new());
    for path in paths {
        files.extend(manifests::expand(
            path,
            options.recursive,
            &mut passed_over,
        )?);
    }
    for folder in passed_over {
        eprintln!("warning: {} is not read without -R", folder.display());
    }
    let read = Manifests::read_before(later, &files, &options.kube_namespace, admission);
    for mistake in read.as_ref().err().into_iter().flatten() {
        eprintln!("error: {mistake}");
    }
    Ok(read.ok())
}

pub(super) async fn run(options: Options) -> Result<ExitCode> {
    let admission = Admission::default();
    let Some(now) = read(&options.files, &Manifests::default(), &options, &admission)? else {
        return Ok(ExitCode::FAILURE);
    };
    let Some(base) = read(&options.base, &now, &options, &admission)? else {
        return Ok(ExitCode::FAILURE);
    };
    // A command that failed earlier in a pipe must not pass as "no change". A hook, though, may be
    // given files that hold only other kinds.
    ensure!(
        !now.is_empty() || !base.is_empty() || (options.offline && now.ignored > 0),
        "the input holds no resource of {} or temporal.io",
        domain::GROUP
    );
    let base = (!options.base.is_empty()).then_some(base);
    let report = plan(
        &Input {
            now,
            base,
            admission,
        },
        &options,
    )
    .await?;
    let coloured = std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    super::print(&match options.output {
        Format::Text => report.to_text(coloured),
        Format::Json => format!("{:#}\n", report.to_json()),
        Format::Markdown => report.to_markdown(),
    })?;
    Ok(report.exit_status().into())
}

async fn plan(input: &Input, options: &Options) -> Result<Report> {
    let mut connections = Connections::new(input.now.of(), input.now.secrets.clone());
    let (mut planner, cluster) = if options.offline {
        let planner = Planner::offline(&connections);
        for_each_kind!(K in objects => connections.add_users(&input.now.of::<K>()));
        let earlier = input.sides::<Connection>().base.unwrap_or_default();
        connections
            .check_references(&earlier)
            .map_err(anyhow::Error::msg)?;
        (planner, None)
    } else {
        let cluster = resolve(&mut connections, input, options).await?;
        let connector = GrpcConnector::default();
        (
            Planner::connect(&connections, &connector, cluster.is_some()).await,
            cluster,
        )
    };
    let cluster = cluster.as_ref();
    planner.has_base = input.base.is_some();
    planner.name_namespaces(&input.sides::<Namespace>());
    if planner.has_base {
        let schedules = input
            .sides_in::<Schedule>(cluster)
            .await
            .context(NO_CLUSTER)?;
        planner.note_departing_schedules(&schedules);
        for_each_kind!(K in workers => planner.note_departing_workers(&input.sides::<K>()));
    }

    // The shared Connection has an entry only if it is refused, as it may hold a credential.
    let mut planned = BTreeSet::from([(Connection::GROUP, Connection::KIND)]);
    for_each_kind!(K in objects => {
        planned.insert((K::GROUP, K::KIND));
        planner.add_objects(input.sides_in::<K>(cluster).await.context(NO_CLUSTER)?).await;
    });
    let fleet = fleet(input, cluster).await.context(NO_CLUSTER)?;
    for_each_kind!(K in workers => if input.has::<K>() {
        planned.insert((K::GROUP, K::KIND));
        planner.add_workers(&input.sides_in::<K>(cluster).await.context(NO_CLUSTER)?, &fleet);
    });
    for_each_kind!(K => if !planned.contains(&(K::GROUP, K::KIND)) && input.has::<K>() {
        // The cluster is read namespace by namespace.
        let cluster = if K::CLUSTER_SCOPED { None } else { cluster };
        planner.add_plain(&input.sides_in::<K>(cluster).await.context(NO_CLUSTER)?);
    });
    Ok(Report {
        ignored: input.now.ignored,
        refuses_deletions: options.refuse_deletions,
        ..planner.report
    })
}

/// The cluster's ConfigMaps are the earlier ones, and stand in for those that the input lacks.
async fn fleet(input: &Input, cluster: Option<&Cluster>) -> Result<Fleet> {
    let mut fleet = Fleet {
        config_maps: input.now.config_maps.clone(),
        earlier_config_maps: input
            .base
            .iter()
            .flat_map(|base| base.config_maps.clone())
            .collect(),
        workers: BTreeSet::new(),
    };
    let mut versioned = BTreeSet::new();
    for_each_kind!(K in workers => for (key, worker) in input.now.of::<K>() {
        versioned.extend(worker.spec.versioned_config_maps.iter().map(|name| key.sibling(name)));
        fleet.workers.insert(key);
    });
    let Some(cluster) = cluster else {
        return Ok(fleet);
    };
    for key in versioned {
        if let Some(found) = cluster.read_config_map(&key).await? {
            let content = Arc::new(Content::of(found));
            fleet
                .earlier_config_maps
                .insert(key.clone(), content.clone());
            fleet.config_maps.entry(key).or_insert(content);
        }
    }
    Ok(fleet)
}

/// Completes the Connections from the base, the flags and the cluster, which it returns if it was
/// needed.
async fn resolve(
    connections: &mut Connections,
    input: &Input,
    options: &Options,
) -> Result<Option<Cluster>> {
    for_each_kind!(K in objects => connections.add_users(&input.now.of::<K>()));
    let flags = options.service.to_spec()?;
    let shared = input.sides::<Connection>();
    if let Some(base) = &shared.base {
        connections.add_base(base);
    }
    let mut removed = shared.removed();
    let uses_removed = removed.keys().any(|key| connections.is_in_use(key));
    if uses_removed || (!flags.address.is_empty() && !options.cluster) {
        connections
            .check_references(&shared.base.unwrap_or_default())
            .map_err(anyhow::Error::msg)?;
    }
    for_each_kind!(K in objects => connections.add_users(&input.sides::<K>().removed()));
    removed.retain(|key, _| connections.is_in_use(key));
    connections.declared.extend(removed);

    // The cluster comes first, so that the flags amend a stored Connection and do not replace it.
    let mut cluster = None;
    if options.cluster {
        cluster = Some(open_cluster(connections, input).await.context(NO_CLUSTER)?);
        if !flags.address.is_empty() {
            connections
                .check_references(&Default::default())
                .map_err(anyhow::Error::msg)?;
        }
    }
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
        cluster = Some(
            open_cluster(connections, input)
                .await
                .with_context(failure)?,
        );
    }
    if let Some(cluster) = &cluster {
        for key in connections.request_secrets(&flags.address) {
            let secret = cluster.read_secret(&key).await.with_context(failure)?;
            connections
                .secrets
                .extend(secret.map(|(data, _)| (key, data)));
        }
    }
    Ok(cluster)
}

async fn open_cluster(connections: &mut Connections, input: &Input) -> Result<Cluster> {
    let both = input.base.iter().chain([&input.now]);
    let mut namespaces = BTreeSet::from_iter(both.flat_map(Manifests::namespaces));
    // A shared Connection may be in a Kubernetes namespace that no manifest is in.
    namespaces.extend(connections.namespaces());
    let cluster = Cluster::connect(&Vec::from_iter(namespaces)).await;
    let cluster = match cluster {
        Err(error) if adapters::kubernetes::is_unconfigured(&error) => {
            anyhow::bail!("KUBECONFIG leads to none")
        }
        cluster => cluster.context("KUBECONFIG cannot be used")?,
    };
    connections.add_stored(cluster.read_all().await?);
    Ok(cluster)
}

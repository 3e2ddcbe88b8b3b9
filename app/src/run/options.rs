//! The flags of `run`.

use std::path::PathBuf;
use std::time::Duration;

use adapters::budget::VISIBILITY_CALLS_PER_SECOND;
use adapters::http::BindAddress;
use clap::ValueEnum;
use domain::connection::Limits;
use tracing::level_filters::LevelFilter;

use super::templates::TemplateOptions;
use super::webhook::WebhookOptions;
use crate::reconcile;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How often to look for drift in Temporal
    #[arg(long, default_value = "5m", value_parser = period, value_name = "DURATION")]
    pub resync_period: Duration,

    /// How often to ask Temporal about each versioned worker
    #[arg(long, default_value = "10s", value_parser = period, value_name = "DURATION")]
    pub worker_poll_period: Duration,

    /// How often to check that a settled worker still polls, and to count the workflows of its old
    /// builds; its pollers must also be missing for this long before it counts as down
    #[arg(long, default_value = "1m", value_parser = period, value_name = "DURATION")]
    pub worker_check_period: Duration,

    /// How far apart the two reads are that must find a namespace or a search attribute empty
    /// before it is deleted; raise it if the visibility store lags by more
    #[arg(long, default_value = "5s", value_parser = period, value_name = "DURATION")]
    pub between_empty_reads: Duration,

    /// How long a deleted TemporalWorkerDeployment waits for a WorkerDeployment of its name to take
    /// its versions, before it drains them
    #[arg(long, default_value = "60s", value_parser = period, value_name = "DURATION")]
    pub heir_wait: Duration,

    /// Replaces every worker's autoscaling.idleAfter, and may be under its limit of 2m. For test
    /// clusters, whose workers send heartbeats more often
    #[arg(long, value_parser = period, value_name = "DURATION")]
    pub idle_after: Option<Duration>,

    /// How long nobody else must have written a contested worker's status before the operator acts
    /// on that worker again
    #[arg(long, default_value = "5m", value_parser = period, value_name = "DURATION")]
    pub contest_quiet_period: Duration,

    /// How many visibility calls to make in a second to one Temporal namespace, whose application
    /// shares Temporal's limit on them
    #[arg(long, default_value_t = VISIBILITY_CALLS_PER_SECOND, value_parser = clap::value_parser!(u16).range(1..), value_name = "CALLS")]
    pub visibility_calls_per_second: u16,

    /// Whether to serve the kinds of temporal.io; turn it off beside Temporal's worker controller
    #[arg(long, default_value_t = true, action = clap::ArgAction::Set, value_name = "BOOL")]
    pub workers: bool,

    /// Kubernetes namespaces to serve, separated by commas [default: all]
    #[arg(long, value_delimiter = ',', value_name = "NAMESPACES")]
    pub watch_namespaces: Vec<String>,

    /// Kubernetes namespaces whose Connections may manage Temporal objects, separated by commas;
    /// `*` stands for any text [default: all]
    #[arg(long, value_delimiter = ',', value_name = "PATTERNS")]
    pub connection_namespaces: Vec<String>,

    /// Each host or host:port that may be dialled for a resource, separated by commas; `*` stands
    /// for any text [default: all]
    #[arg(long, value_delimiter = ',', value_name = "PATTERNS")]
    pub allowed_addresses: Vec<String>,

    /// Refuse a Connection that holds a key in its spec
    #[arg(long)]
    pub forbid_inline_credentials: bool,

    /// Where to serve /metrics, such as :8080; 0 turns it off
    #[arg(long, default_value = "0", value_name = "ADDRESS")]
    pub metrics_bind_address: BindAddress,

    /// How many resources may have series that name them, up to seven each; 0 turns those off
    #[arg(long, default_value_t = 1000, value_name = "COUNT")]
    pub metrics_named_resources: usize,

    /// Serve /metrics over HTTPS, and only to callers whom Kubernetes allows to get it
    #[arg(long)]
    pub metrics_secure: bool,

    /// A folder with tls.crt and tls.key for /metrics [default: a self-signed certificate]
    #[arg(long, requires = "metrics_secure", value_name = "FOLDER")]
    pub metrics_cert_path: Option<PathBuf>,

    /// Where to serve /healthz and /readyz, such as :8081; 0 turns them off
    #[arg(long, default_value = "0", value_name = "ADDRESS")]
    pub health_probe_bind_address: BindAddress,

    /// Act only while holding a Lease, so that several replicas can run
    #[arg(long)]
    pub leader_elect: bool,

    /// The Kubernetes namespace of the Lease [default: the pod's, or the current context's]
    #[arg(long, requires = "leader_elect", value_name = "NAMESPACE")]
    pub leader_election_namespace: Option<String>,

    /// The name of the Lease
    #[arg(
        long,
        default_value = "temporal-resource-operator",
        value_name = "NAME"
    )]
    pub leader_election_id: String,

    /// How long a standby waits for a silent leader, which itself stops after two thirds of it
    #[arg(long, default_value = "15s", value_parser = lease_duration, value_name = "DURATION")]
    pub leader_election_lease_duration: Duration,

    /// How to write logs, on standard error
    #[arg(long, value_enum, default_value_t = LogFormat::Text)]
    pub log_format: LogFormat,

    /// The least severe logs to write: error, warn, info or debug
    #[arg(long, default_value = "info", value_name = "LEVEL")]
    pub log_level: LevelFilter,

    #[command(flatten)]
    pub templates: TemplateOptions,

    #[command(flatten)]
    pub webhook: WebhookOptions,
}

impl Options {
    pub(super) fn for_controllers(&self) -> reconcile::Options {
        reconcile::Options {
            resync_period: self.resync_period,
            worker_poll_period: self.worker_poll_period,
            worker_check_period: self.worker_check_period,
            between_empty_reads: self.between_empty_reads,
            heir_wait: self.heir_wait,
            idle_after: self.idle_after,
            contest_quiet_period: self.contest_quiet_period,
            template_policy: self.templates.policy(),
            is_scoped: !self.watch_namespaces.is_empty(),
            limits: Limits {
                connection_namespaces: self.connection_namespaces.clone(),
                addresses: self.allowed_addresses.clone(),
                forbids_inline_credentials: self.forbid_inline_credentials,
            },
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

fn lease_duration(text: &str) -> Result<Duration, String> {
    let duration = domain::duration::parse(text)?;
    if !(3..=3600).contains(&duration.as_secs()) {
        return Err("it must be from 3s to 1h".into());
    }
    Ok(duration)
}

pub(crate) fn period(text: &str) -> Result<Duration, String> {
    let period = domain::duration::parse(text)?;
    if period.is_zero() {
        return Err("it must be longer than zero, such as 30s or 5m".into());
    }
    Ok(period)
}

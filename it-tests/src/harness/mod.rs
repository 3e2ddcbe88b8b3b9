//! Real servers for tests. Everything here panics with a message instead of returning an error,
//! and ends with the test process, even when that is killed.

mod argocd;
mod audit;
mod chart;
mod cluster;
mod container;
mod discovery;
mod gateway;
mod kubelet;
mod metrics;
mod nginx;
mod operator;
mod pki;
mod process;
mod relay;
mod scaled;
mod scope;
mod temporal;
mod token_server;
mod tools;
mod trial;
mod wait;

pub use argocd::ArgoCd;
pub use audit::AuditedRequest;
pub use chart::Chart;
pub use cluster::Cluster;
pub use gateway::{Gateway, Security};
pub use kubelet::Kubelet;
pub use metrics::{Samples, http_get};
pub use nginx::Nginx;
pub use operator::Operator;
pub use pki::{Identity, Pki};
pub use process::{Process, free_port, run, try_run};
pub use relay::Relay;
pub use scaled::{QUICK_SCALING, ScaledWorkers, quick_autoscaling};
pub use scope::{Scope, commands_in, condition, documents, is_ready};
pub use temporal::{FAST_VERSIONING, Temporal};
pub use token_server::{TokenLedger, TokenServer};
pub use tools::{example, operator_binary, repository, script, tool, tool_path};
pub use trial::{Fault, Timers, Trial, Trials, half_ramp};
pub use wait::{eventually, eventually_ok};

/// A name that no other test uses, valid in Kubernetes and in Temporal.
pub fn unique(prefix: &str) -> String {
    let id = uuid::Uuid::new_v4().simple().to_string();
    format!("{prefix}-{}", &id[..8])
}

//! The `run` command.

mod endpoints;
mod logging;
mod options;
mod templates;
mod webhook;
mod wiring;

use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;

use adapters::budget::Budgets;
use adapters::kubernetes::Cluster;
use adapters::kubernetes::leader::Election;
use adapters::metrics::Metrics;
use anyhow::{Context, anyhow};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

pub(crate) use self::options::{Options, period};
use self::wiring::Wiring;
use crate::reconcile::operator::Operator;

/// Running passes get this long to finish after a signal. Abandoning a pass is safe.
const GRACE: Duration = Duration::from_secs(5);

/// The API server waits this long for the chart's webhook. With `GRACE`, it fits into a pod's 30 s.
const WEBHOOK_GRACE: Duration = Duration::from_secs(20);

pub(crate) async fn run(options: Options) -> anyhow::Result<ExitCode> {
    logging::start(options.log_format, options.log_level);
    raise_open_file_limit();
    let stop = stop_on_signal()?;
    let cluster = (Cluster::connect(&options.watch_namespaces).await)
        .context("no cluster to run against; set KUBECONFIG, or run in a pod")?;
    let mut wiring = Wiring {
        cluster,
        metrics: Metrics::naming(options.metrics_named_resources).into(),
        watches: Default::default(),
        budgets: Budgets::new(options.visibility_calls_per_second).into(),
        serves_workers: options.workers,
    };
    let ready = endpoints::start(&options, &wiring).await?;
    let ports = wiring.ports();
    let started = async {
        wiring.watches.can_serve(&wiring.cluster).await;
        webhook::start(
            &options.webhook,
            options.templates.policy(),
            &wiring.cluster,
        )
        .await
    };
    let Some(webhook) = stop.run_until_cancelled(started).await.transpose()? else {
        return Ok(ExitCode::SUCCESS);
    };
    // A standby is ready too, or a rolling update would wait for ever.
    ready.store(true, Ordering::Relaxed);

    let mut election = options.leader_elect.then(|| {
        Election::new(
            wiring.cluster.client(),
            options.leader_election_namespace.as_deref(),
            &options.leader_election_id,
            options.leader_election_lease_duration,
        )
    });
    let fresh_lists = options.leader_elect.then(|| wiring.watches.list_again());
    let work = async {
        // While we stood by, etcd may have been restored behind watches that still look healthy.
        if let Some(fresh_lists) = fresh_lists
            && stop.run_until_cancelled(fresh_lists).await.is_none()
        {
            return Ok(());
        }
        wiring.metrics.started_leading();
        if options.workers {
            tokio::spawn(wiring.cluster.clone().migrate_list_owners());
        }
        work(Operator::new(ports, options.for_controllers()), &stop).await
    };
    let result = tokio::select! {
        result = while_leading(election.as_mut(), &stop, work) => result,
        () = wiring.watches.ended() => Err(anyhow!("a watch has ended, so the caches cannot be trusted")),
    };
    if let Some(election) = election {
        election.release().await;
    }
    let _too_slow = tokio::time::timeout(WEBHOOK_GRACE, webhook.finish()).await;
    result.map(|()| ExitCode::SUCCESS)
}

/// Starts `work` once the election is won, and abandons it as soon as that is in doubt.
async fn while_leading(
    election: Option<&mut Election>,
    stop: &CancellationToken,
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    let Some(election) = election else {
        return work.await;
    };
    if stop.run_until_cancelled(election.win()).await.is_none() {
        return Ok(());
    }
    tokio::select! {
        biased;
        lost = election.hold() => Err(lost).context("no longer the leader"),
        result = work => result,
    }
}

async fn work(operator: Operator, stop: &CancellationToken) -> anyhow::Result<()> {
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");
    let out_of_time = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        result = operator.run(stop.clone()) => result,
        () = out_of_time => Ok(()),
    }
}

/// Each watch holds a connection, and a container runtime's soft limit can be as low as 1,024.
fn raise_open_file_limit() {
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
}

fn stop_on_signal() -> anyhow::Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signals, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signals.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}

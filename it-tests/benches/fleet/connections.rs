//! Memory with many Connections to one Service, each with one Namespace.

use it_tests::harness::{Cluster, Temporal};
use it_tests::manifests::{connection, namespace};

use crate::fleet::apply_all;
use crate::probe::Probe;
use crate::report;

const STEP: usize = 250;

pub async fn measure() {
    let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::start());
    let scope = cluster.scope().await;
    let mut probe = Probe::start(&cluster, &[]).await;
    probe.wait("leader", &[], 1).await;
    let mut peaks = vec![probe.peak_mib()];
    for total in [STEP, 2 * STEP] {
        let teams = (total - STEP..total).flat_map(|number| {
            let name = format!("team-{number}");
            let own = connection(temporal.address()).named(&name);
            [own, namespace(&name).through(&name)]
        });
        apply_all(&scope, teams).await;
        let settled = [("kind", "Namespace"), ("reason", "Reconciled")];
        probe.wait("resources", &settled, total).await;
        let while_creating = probe.peak_mib();
        // A start resyncs every Connection at once, which is the worst case for their listings.
        probe.operator.restart();
        probe.wait("reconciles_total", &[], 2 * total).await;
        eprintln!(
            "{total} Connections: {while_creating:.1} MiB at most while creating, {:.1} in a resync",
            probe.peak_mib()
        );
        peaks.push(while_creating.max(probe.peak_mib()));
    }
    report(
        "Peak memory with 0, 250 and 500 Connections to one Service",
        format!("{:.1}, {:.1} and {:.1} MiB", peaks[0], peaks[1], peaks[2]),
        "64 MiB, and linear",
    );
}

//! What a resync of Schedules costs, since each is read by itself.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use it_tests::harness::{Cluster, Gateway, Security, Temporal};
use it_tests::manifests::{connection, namespace, schedule};
use jiff::Timestamp;

use crate::fleet::apply_all;
use crate::probe::Probe;
use crate::report;

const SCHEDULES: usize = 1_000;
const PERIOD: Duration = Duration::from_secs(30);

pub async fn measure() {
    let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::start());
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    let scope = cluster.scope().await;
    let schedules = (0..SCHEDULES).map(|number| schedule("default", &format!("job-{number}")));
    let dependencies = [connection(gateway.address()), namespace("default")];
    apply_all(&scope, schedules.chain(dependencies)).await;
    let (started, creator) = (Instant::now(), Probe::start(&cluster, &[]).await);
    let settled = [("kind", "Schedule"), ("reason", "Reconciled")];
    creator.wait("resources", &settled, SCHEDULES).await;
    eprintln!("{SCHEDULES} Schedules settled in {:.1?}", started.elapsed());
    drop(creator);

    // A start checks every Schedule at once, and the resyncs after that are spread.
    let period = format!("--resync-period={}s", PERIOD.as_secs());
    let (started, probe) = (Instant::now(), Probe::start(&cluster, &[&period]).await);
    let passes = [("kind", "Schedule")];
    probe.wait("reconciles_total", &passes, SCHEDULES).await;
    eprintln!(
        "  and were checked in {:.1?} after a start",
        started.elapsed()
    );
    tokio::time::sleep(PERIOD / 3).await;

    let (from, calls_before) = (Timestamp::now(), probe.calls(&[]).await);
    tokio::time::sleep(PERIOD).await;
    let calls = probe.calls(&[]).await - calls_before;
    let mut each_second = BTreeMap::<i64, usize>::new();
    let reads = gateway.arrivals("DescribeSchedule").into_iter();
    for at in reads.filter(|at| *at >= from) {
        *each_second.entry(at.as_second()).or_default() += 1;
    }
    let busiest = each_second.values().max().unwrap();
    let mean = SCHEDULES as u64 / PERIOD.as_secs();
    let refused = probe.calls(&[("code", "ResourceExhausted")]).await;
    report(
        "A resync of 1,000 Schedules in 30 s: calls, reads in the busiest second, refused calls",
        format!("{calls}, {busiest} (the mean is {mean}), {refused}"),
        "spread, with none refused",
    );
}

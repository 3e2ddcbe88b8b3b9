//! Converging a fleet, and what it costs once it has settled.

use std::time::Duration;

use crate::cpu::Usage;
use crate::fleet::Fleet;
use crate::probe::Probe;
use crate::{floor, report};

/// At 500 objects a run takes seconds, so one would be mostly noise. Floor and operator take
/// turns, so that both meet a machine whose speed drifts.
const REPEATS: u32 = 9;

struct Converged {
    took: Duration,
    probe: Probe,
    _fleet: Fleet,
}

async fn converge(objects: usize) -> Converged {
    let fleet = Fleet::declare(objects).await;
    let probe = Probe::start(fleet.scope.cluster(), &[]).await;
    let usage = Usage::now();
    let samples = probe
        .wait("events_total", &[("reason", "Created")], objects)
        .await;
    let spent = usage.since();
    let warnings = samples.sum("temporal_operator_events_total", &[]) as usize - objects;
    let took = probe.time_to_event(objects + warnings).await;
    eprintln!("{objects} objects, operator: {took:.1?}; CPU seconds: {spent}");
    let calls = samples.count_by("temporal_operator_temporal_calls_total", "method");
    let writes = probe.operator.writes().len();
    eprintln!("  {writes} Kubernetes writes, and these calls: {calls:?}");
    probe
        .wait("resources", &[("reason", "Reconciled")], objects)
        .await;
    Converged {
        took,
        probe,
        _fleet: fleet,
    }
}

async fn floor_time(objects: usize) -> Duration {
    let fleet = Fleet::declare(objects).await;
    let (took, spent) = floor::time(&fleet).await;
    eprintln!("{objects} objects, floor: {took:.1?}; CPU seconds: {spent}");
    took
}

fn against_floor(took: Duration, floor: Duration) -> String {
    format!(
        "{:.2} times the floor ({took:.1?} against {floor:.1?})",
        took.div_duration_f64(floor)
    )
}

/// Returns the ratio to the floor.
pub async fn small() -> f64 {
    let (mut times, mut floors, mut last) = (Vec::new(), Vec::new(), None);
    for _ in 0..REPEATS {
        drop(last.take());
        floors.push(floor_time(500).await);
        times.push(last.insert(converge(500).await).took);
    }
    let [took, floor] = [times, floors].map(|all| all.iter().sum::<Duration>() / REPEATS);
    report(
        "Time to converge 500 objects",
        against_floor(took, floor),
        "1.2 times",
    );
    at_rest(last.unwrap(), 500, "30 MiB", "35").await;
    let script = floor::script_time_per_object().await * 500;
    let result = format!(
        "{:.1} times ours ({script:.1?})",
        script.div_duration_f64(took)
    );
    report("The same by a script that calls the CLI", result, "");
    took.div_duration_f64(floor)
}

pub async fn large(small_ratio: f64) {
    let floor = floor_time(5_000).await;
    let converged = converge(5_000).await;
    report(
        "Time to converge 5,000 objects",
        against_floor(converged.took, floor),
        "",
    );
    let growth = converged.took.div_duration_f64(floor) / small_ratio;
    report(
        "That ratio against the one at 500",
        format!("{growth:.2}"),
        "1.2",
    );
    at_rest(converged, 5_000, "", "").await;
}

pub async fn largest() {
    at_rest(converge(10_000).await, 10_000, "100 MiB", "").await;
}

/// A start is one whole resync, so a restart shows what a resync costs.
async fn at_rest(
    mut converged: Converged,
    objects: usize,
    memory_target: &str,
    calls_target: &str,
) {
    let probe = &mut converged.probe;
    let (resident, writes) = (probe.resident_mib(), probe.operator.writes().len());
    probe.operator.restart();
    let samples = probe.wait("reconciles_total", &[], objects + 1).await;
    report(
        &format!("Memory after converging {objects} objects, and after a restart"),
        format!("{resident:.1} and {:.1} MiB", probe.resident_mib()),
        memory_target,
    );
    let calls = samples.count_by("temporal_operator_temporal_calls_total", "method");
    let is_read = |method: &str| {
        ["Check", "Get", "List", "Describe"]
            .iter()
            .any(|verb| method.starts_with(verb))
    };
    let temporal_writes: u64 = calls
        .iter()
        .filter(|(method, _)| !is_read(method))
        .map(|(_, count)| count)
        .sum();
    let total: u64 = calls.values().sum();
    report(
        &format!("Temporal calls for a resync of {objects}"),
        total.to_string(),
        calls_target,
    );
    let writes = (probe.operator.writes().len() - writes) as u64 + temporal_writes;
    report(
        &format!("Writes for a restart and a resync of {objects}"),
        writes.to_string(),
        "0",
    );
}

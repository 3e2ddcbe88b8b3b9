//! Measures the operator on real servers, against a bare client in the same run.
//! docs/performance.md gives the method. Name parts on the command line to run only those.

mod analysis;
mod connections;
mod converge;
mod cpu;
mod fairness;
mod fleet;
mod floor;
mod idle;
mod probe;
mod release;
mod scaling;
mod schedules;
mod wake;
mod workers;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    adapters::install_crypto_provider();
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let wanted = |part: &str| named.is_empty() || named.iter().any(|name| name == part);
    println!("| Measure | Result | Target |\n|---|---|---|");
    if wanted("idle") {
        idle::measure().await;
    }
    if wanted("wake") {
        wake::measure().await;
    }
    if wanted("workers") {
        workers::measure().await;
    }
    if wanted("queue") {
        fairness::behind_creates().await;
    }
    if wanted("hung") {
        fairness::beside_a_hung_namespace().await;
    }
    if wanted("limit") {
        fairness::under_a_read_limit().await;
    }
    if wanted("release") {
        release::measure().await;
    }
    if wanted("faults") {
        analysis::faults().await;
    }
    if wanted("good") {
        analysis::good().await;
    }
    if wanted("zero") {
        scaling::from_zero().await;
    }
    if wanted("burst") {
        scaling::burst().await;
    }
    if wanted("autoscaled") {
        scaling::at_rest().await;
    }
    if wanted("schedules") {
        schedules::measure().await;
    }
    if wanted("connections") {
        connections::measure().await;
    }
    if wanted("500") || wanted("5000") {
        let ratio = converge::small().await;
        if wanted("5000") {
            converge::large(ratio).await;
        }
    }
    if wanted("10000") {
        converge::largest().await;
    }
}

fn report(measure: &str, result: String, target: &str) {
    println!("| {measure} | {result} | {target} |");
}

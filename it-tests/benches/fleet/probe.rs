//! An operator under observation.

use std::time::Duration;

use it_tests::harness::{Cluster, Operator, Samples, eventually, free_port, http_get};
use jiff::Timestamp;

const PATIENCE: Duration = Duration::from_secs(30 * 60);

pub struct Probe {
    pub operator: Operator,
    started: Timestamp,
    url: String,
}

impl Probe {
    pub async fn start(cluster: &Cluster, flags: &[&str]) -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        let metrics = format!("--metrics-bind-address={address}");
        let mut args = [&[metrics.as_str()], flags].concat();
        if !flags.iter().any(|flag| flag.starts_with("--resync-period")) {
            args.push("--resync-period=24h");
        }
        let operator = Operator::start_on(cluster, &args).await;
        Self {
            operator,
            started: Timestamp::now(),
            url: format!("http://{address}/metrics"),
        }
    }

    /// Waits until the series of this name and these labels add up to `count`.
    pub async fn wait(&self, name: &str, labels: &[(&str, &str)], count: usize) -> Samples {
        loop {
            let samples = Samples(
                http_get(&self.url)
                    .await
                    .map(|(_, body)| body)
                    .unwrap_or_default(),
            );
            if !samples.0.is_empty()
                && samples.sum(&format!("temporal_operator_{name}"), labels) >= count as f64
            {
                return samples;
            }
            assert!(
                self.until(Timestamp::now()) < PATIENCE,
                "{name} {labels:?} never reached {count}"
            );
            // A scrape costs the operator time, so they are few.
            tokio::time::sleep(Duration::from_millis(500).max(self.until(Timestamp::now()) / 50))
                .await;
        }
    }

    /// From its start until the API server received its Event of that number.
    pub async fn time_to_event(&self, number: usize) -> Duration {
        let last = eventually("its Events are in the audit log", async || {
            let mut events = self.operator.writes();
            events.retain(|write| write.resource == "events");
            Some(events.get(number - 1)?.received)
        });
        self.until(last.await)
    }

    fn until(&self, moment: Timestamp) -> Duration {
        moment.duration_since(self.started).unsigned_abs()
    }

    /// Counts the calls to Temporal so far that have these labels.
    pub async fn calls(&self, labels: &[(&str, &str)]) -> f64 {
        let samples = self.wait("resources", &[], 0).await;
        // An empty sum is a negative zero.
        (samples.sum("temporal_operator_temporal_calls_total", labels)).abs()
    }

    pub fn resident_mib(&self) -> f64 {
        self.mib("VmRSS:")
    }

    pub fn peak_mib(&self) -> f64 {
        self.mib("VmHWM:")
    }

    fn mib(&self, field: &str) -> f64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.operator.pid())).unwrap();
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix(field))
            .unwrap();
        line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    }
}

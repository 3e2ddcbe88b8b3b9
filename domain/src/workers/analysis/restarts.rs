//! Compares how often the builds' pods restart.

use std::collections::BTreeMap;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;

use super::DesiredAnalysis;
use super::signal::{Finding, Signal};

/// The restarts of one build's pods since the first look. A pod that has gone keeps its part.
#[derive(Clone, Debug, Default)]
pub(super) struct Restarts {
    first_look: Option<Timestamp>,
    by_pod: BTreeMap<String, i64>,
    count: i64,
    most_pods: usize,
}

impl Restarts {
    pub(super) fn note(&mut self, at: Timestamp, pods: &[Pod]) {
        for pod in pods {
            let id = pod.metadata.uid.as_ref().or(pod.metadata.name.as_ref());
            let count = restart_count(pod);
            // Only some of a large build's pods are listed, so an old one can turn up late.
            let created = pod.metadata.creation_timestamp.as_ref().map(|it| it.0);
            let is_new = self.first_look.is_some() && created >= self.first_look;
            let before = self.by_pod.insert(id.cloned().unwrap_or_default(), count);
            self.count += (count - before.unwrap_or(if is_new { 0 } else { count })).max(0);
        }
        self.first_look.get_or_insert(at);
        self.most_pods = self.most_pods.max(pods.len());
    }

    pub(super) fn judge(&self, rules: &DesiredAnalysis, baseline: &Self) -> Finding {
        let pods = self.most_pods as f64;
        let predicted = pods * baseline.count as f64 / baseline.most_pods.max(1) as f64;
        let excess = self.count as f64 - predicted;
        // Pods that crash for one reason do not do so in step, so some are a restart ahead.
        Finding::of(Signal::PodRestarts, excess, rules.max_pod_restarts, || {
            baseline.count == 0 || excess > predicted.max(pods)
        })
    }
}

fn restart_count(pod: &Pod) -> i64 {
    let containers = pod.status.iter().flat_map(|status| {
        let init = status.init_container_statuses.iter();
        init.chain(&status.container_statuses).flatten()
    });
    containers.map(|it| i64::from(it.restart_count)).sum()
}

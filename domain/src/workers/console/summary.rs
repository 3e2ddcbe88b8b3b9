//! The text of `rollout status`. It has no clock in it, so it changes only when the worker does.

use std::collections::BTreeSet;

use super::Snapshot;
use crate::names::on_one_line;
use crate::workers::analysis::AnalysisReport;
use crate::workers::status::{VersionReport, VersionStatus, WorkerDeploymentStatus};
use crate::workers::verb::{HOLD, build_of};

const UNKNOWN: &str = "-";

impl Snapshot {
    pub fn summary(&self) -> String {
        let mut lines = vec![format!("{} {}", self.kind, self.meta.key), self.state()];
        if let Some(target) = self.target().filter(|_| self.is_observed()) {
            if let Some(what) = self.status.waiting_for {
                lines.push(format!("Waiting for: {what:?}"));
            }
            let held = self.meta.annotations.get(HOLD);
            let is_held = held.is_some_and(|value| build_of(value) == target.build_id);
            if is_held && target.status != VersionStatus::Current {
                lines.push(format!("Paused by the annotation {HOLD}."));
            }
            lines.extend(builds(&self.status, target));
            lines.extend(groups(&self.status));
            lines.extend(gate_runs(target));
            lines.extend(target.analysis.iter().flat_map(analysis));
        }
        lines.iter().map(|line| on_one_line(line) + "\n").collect()
    }
}

fn builds(status: &WorkerDeploymentStatus, target: &VersionReport) -> Vec<String> {
    let ramp = status.versions().find_map(|it| it.ramp_percentage);
    let row = |version: &VersionReport| {
        let mut state = format!("{:?}", version.status);
        if version.build_id == target.build_id {
            state += if target.abort().is_some() {
                " (aborted)"
            } else {
                " (target)"
            };
        }
        let share = match version.status {
            VersionStatus::Current => 100.0 - ramp.unwrap_or_default(),
            _ => version.ramp_percentage.unwrap_or_default(),
        };
        let pods = version.available_replicas.zip(version.replicas);
        let pinned = version.pinned_workflows;
        [
            version.build_id.clone(),
            state,
            format!("{}%", (share * 100.0).round() / 100.0),
            pods.map_or(UNKNOWN.into(), |(available, all)| {
                format!("{available}/{all}")
            }),
            pinned.map_or(UNKNOWN.into(), |count| count.to_string()),
        ]
    };
    // A target that is current is in the status twice.
    let mut listed = BTreeSet::new();
    let versions = status
        .versions()
        .filter(|it| listed.insert(it.build_id.clone()));
    table(
        ["BUILD", "STATUS", "SHARE", "PODS", "PINNED"],
        versions.map(row),
    )
}

fn groups(status: &WorkerDeploymentStatus) -> Vec<String> {
    let (mut listed, mut rows) = (BTreeSet::new(), Vec::new());
    for version in status.versions() {
        if !listed.insert(&version.build_id) {
            continue;
        }
        for group in &version.worker_groups {
            let pods = group.available_replicas.zip(group.replicas);
            let pods = pods.map_or(UNKNOWN.into(), |(ready, all)| format!("{ready}/{all}"));
            rows.push([version.build_id.clone(), group.name.clone(), pods]);
        }
    }
    table(["BUILD", "GROUP", "PODS"], rows.into_iter())
}

fn gate_runs(target: &VersionReport) -> Vec<String> {
    let rows = target.test_workflows.iter().map(|run| {
        let error = run.error.clone().unwrap_or_default();
        [run.workflow_id.clone(), format!("{:?}", run.status), error]
    });
    table(["GATE", "STATUS", "ERROR"], rows)
}

fn analysis(report: &AnalysisReport) -> Vec<String> {
    let verdict = format!("Analysis: {:?}. {}", report.verdict, report.message);
    let mut lines = vec![String::new(), verdict.trim_end().to_owned()];
    if !report.missing_signals.is_empty() {
        lines.push(format!("Left out: {}", report.missing_signals.join(", ")));
    }
    let checks = report.checks.iter().map(|check| {
        [
            check.name.clone(),
            check.value.to_string(),
            check.limit.to_string(),
            format!("{:?}", check.verdict),
        ]
    });
    lines.extend(table(["CHECK", "VALUE", "LIMIT", "VERDICT"], checks));
    let examples = report.examples.iter();
    let examples = examples.map(|it| [it.workflow_id.clone(), it.error.clone()]);
    lines.extend(table(["FAILING WORKFLOW", "ERROR"], examples));
    lines
}

/// Returns an empty line and then the table, or nothing if there are no rows.
fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    let mut all = vec![head.map(String::from)];
    all.extend(rows.map(|row| row.map(|cell| on_one_line(&cell))));
    if all.len() == 1 {
        return Vec::new();
    }
    let mut widths = [0; N];
    for row in &all {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let mut lines = vec![String::new()];
    for row in &all {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths) {
            line += cell;
            line += &" ".repeat(width - cell.chars().count() + 2);
        }
        lines.push(line.trim_end().to_owned());
    }
    lines
}

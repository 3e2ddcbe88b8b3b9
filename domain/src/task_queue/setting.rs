//! One setting of a task queue, and its name in a spec.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::TaskQueueSpec;
use crate::problem::Problem;
use crate::reason::Reason;

const LONGEST_KEY: usize = 64;

/// Temporal keeps separate settings for each type of task under one queue name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TaskType {
    Workflow,
    Activity,
    Nexus,
}

impl TaskType {
    pub const ALL: [Self; 3] = [Self::Workflow, Self::Activity, Self::Nexus];
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Control {
    RateLimit,
    FairnessKeyRateLimit,
    Weight(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting(pub TaskType, pub Control);

/// Temporal stores 32 bits of each value, so only those are compared.
pub type Settings = BTreeMap<Setting, f32>;

/// The value to give each setting. `None` unsets it.
pub type Edits = BTreeMap<Setting, Option<f32>>;

/// The status stores this path.
impl Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let block = match self.0 {
            TaskType::Workflow => "workflow",
            TaskType::Activity => "activity",
            TaskType::Nexus => "nexus",
        };
        match &self.1 {
            Control::RateLimit => write!(f, "{block}.rateLimit"),
            Control::FairnessKeyRateLimit => write!(f, "{block}.fairnessKeyRateLimit"),
            Control::Weight(key) => write!(f, "{block}.fairnessWeights.{key}"),
        }
    }
}

pub(super) fn declared(spec: &TaskQueueSpec) -> Result<Settings, Problem> {
    let mut all = Vec::new();
    let mut weights = Vec::new();
    if let Some(block) = &spec.workflow {
        weights.push((TaskType::Workflow, &block.fairness_weights));
    }
    for (tasks, block) in [
        (TaskType::Activity, &spec.activity),
        (TaskType::Nexus, &spec.nexus),
    ] {
        let Some(block) = block else { continue };
        all.push((Setting(tasks, Control::RateLimit), block.rate_limit));
        all.push((
            Setting(tasks, Control::FairnessKeyRateLimit),
            block.fairness_key_rate_limit,
        ));
        weights.push((tasks, &block.fairness_weights));
    }
    for (tasks, weights) in weights {
        for (key, weight) in weights {
            all.push((Setting(tasks, Control::Weight(key.clone())), Some(*weight)));
        }
    }
    let set = all
        .into_iter()
        .filter_map(|(setting, value)| Some((setting, value?)));
    set.map(|(setting, value)| checked(setting, value))
        .collect()
}

fn checked(setting: Setting, declared: f64) -> Result<(Setting, f32), Problem> {
    let value = declared as f32;
    let flaw = match &setting.1 {
        Control::Weight(key) if key.is_empty() || key.len() > LONGEST_KEY => {
            "a key must have 1 to 64 bytes"
        }
        Control::Weight(_) if declared <= 0.0 => "a weight must be above 0",
        _ if declared < 0.0 => "a rate must be 0 or more",
        _ if declared != 0.0 && !value.is_normal() => "it is too large or too small for Temporal",
        _ => return Ok((setting, value.abs())),
    };
    let message = format!("spec.{setting}: {flaw}");
    Err(Problem::until_changed(Reason::InvalidSpec, message))
}

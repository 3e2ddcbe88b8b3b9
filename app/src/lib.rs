//! The operator: its use cases, and the command line and wiring around them.

pub mod cli;
mod export;
mod plan;
pub mod reconcile;
mod rollout;
mod run;
mod takeover;

//! Versioned workers: observe both systems, plan in `domain`, carry the plan out, report.

mod absence;
mod act;
mod alterations;
mod backups;
mod configuration;
mod controller;
mod copies;
mod counts;
mod deployments;
mod failure;
mod hindrance;
pub mod imports;
mod judge;
mod leaving;
pub(crate) mod likeness;
mod look;
mod observe;
mod ownership;
mod parked;
mod pass;
mod pods;
mod records;
mod repeats;
mod rotation;
mod scaler;
mod survey;
mod target;
mod worker;

pub(crate) use self::controller::WorkerController;
pub(super) use self::counts::Counts;
pub(super) use self::parked::Parked;

//! The real use cases over the in-memory ports, with faults, on a virtual clock.
//!
//! `SIMULATION_SEEDS=N` runs N seeds for each scenario, and `SIMULATION_SEED=N` only that one.

mod base;
mod engine;
mod fairness;
mod objects;
mod workers;

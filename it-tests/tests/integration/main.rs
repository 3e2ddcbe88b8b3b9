//! The operator against a real API server and a real Temporal, one module for each area.

mod api_outage;
mod cloud;
mod commands;
mod contract;
mod harness;
mod network;
mod operations;
mod pools;
mod rate_limit;
mod repository;
mod resources;
mod restore;
mod schedules;
mod store_contract;
mod uninstall;
mod upgrade;
mod workers;

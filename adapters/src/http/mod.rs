//! The operator's own HTTP endpoints, over axum.

mod authorization;
mod connections;
mod endpoints;
mod server;
pub mod tls;
mod unread;
mod webhook;

pub use self::authorization::Authorizer;
pub use self::endpoints::{metrics, probes};
pub use self::server::{BindAddress, Server, serve};
pub use self::webhook::webhook;

//! Every kind of connection: how one is found and opened, checked, and kept while in use.

pub(crate) mod cluster;
mod controller;
mod resolver;
mod rights;
pub mod triggers;

pub(crate) use self::controller::ConnectionController;
pub(crate) use self::resolver::{ConnectionResolver, FoundConnection, OpenConnection};

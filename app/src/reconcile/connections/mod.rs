//! The three kinds of connection: how one is found and opened, checked, and kept while in use.

mod controller;
mod resolver;
pub mod triggers;

pub use self::controller::ConnectionController;
pub use self::resolver::{ConnectionResolver, FoundConnection, OpenConnection};

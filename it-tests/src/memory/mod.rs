//! The ports in memory, with a fault available at every call. They pass the same contract tests
//! as the real adapters.

mod chaos;
mod children;
mod config_maps;
mod kubernetes;
mod process;
pub mod temporal;
pub mod workers;

pub use self::chaos::{Chaos, Effect, Injected, Mishap, Plan};
pub use self::children::{CLAIM, Objects};
pub use self::config_maps::MemoryConfigMaps;
pub use self::kubernetes::{MemorySecrets, Stored, Table};
pub use self::process::Process;

//! The worker ports in memory.

mod deployments;
mod results;
mod temporal;
mod versioning;

pub use self::deployments::{Deployments, Write};
pub use self::versioning::{TASK_QUEUE, Trouble, Versioning, Workflow};

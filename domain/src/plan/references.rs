//! Finds a `connectionRef` that the input itself shows to be wrong.

use super::{Connections, Declarations};
use crate::connection::Connection;

impl Connections {
    /// The flags stand in for a missing Connection only where neither the input nor its base
    /// declares one. Anywhere else, the name is more likely a slip.
    pub fn check_references(&self, base: &Declarations<Connection>) -> Result<(), String> {
        for key in self
            .in_use
            .iter()
            .filter(|key| !self.declared.contains_key(*key))
        {
            let mut known = self.declared.keys().chain(base.keys());
            if let Some(other) = known.find(|other| other.namespace == key.namespace) {
                let cause = if base.contains_key(key) {
                    "which the input removes".to_owned()
                } else {
                    format!("but the manifests declare {other}")
                };
                return Err(format!(
                    "ConnectionNotFound: a connectionRef names Connection {key}, {cause}; correct the name, or add that Connection to the input"
                ));
            }
        }
        Ok(())
    }
}

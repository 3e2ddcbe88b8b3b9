//! Whether a pool may follow its connection to an edited address.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::connection::ACCEPT_ADDRESS;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::workers::destination::Presence;

/// Where the pods were last sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PoolService {
    /// The name of the connection.
    pub connection: String,
    /// Its address.
    pub address: String,
    /// The name of the Temporal namespace.
    pub temporal_namespace: String,
    /// That namespace's ID, if the operator could read it.
    #[serde(
        rename = "temporalNamespaceID",
        skip_serializing_if = "Option::is_none"
    )]
    pub namespace_id: Option<String>,
}

impl PoolService {
    pub fn is_same_place(&self, other: &Self) -> bool {
        self.address.eq_ignore_ascii_case(&other.address)
            && self.temporal_namespace == other.temporal_namespace
    }

    /// Whether only the connection's address has changed. Any other change is one that the pool's
    /// own manifest asks for.
    pub fn is_readdressed_to(&self, now: &Self) -> bool {
        self.connection == now.connection
            && self.temporal_namespace == now.temporal_namespace
            && !self.is_same_place(now)
    }

    /// Succeeds unless what was `found` at the new address shows another Service. It is `None` if
    /// that Service gave no answer.
    pub fn check_move(&self, address: &str, found: Option<&Presence>) -> Result<(), Problem> {
        let evidence = match (found, &self.namespace_id) {
            (None, _) => "cannot be read",
            (Some(Presence::Missing), _) => "is missing",
            (Some(Presence::Id(here)), Some(recorded)) if here != recorded => "has another ID",
            _ => return Ok(()),
        };
        let message = format!(
            "The connection's address has changed from {} to {address}, where the namespace {:?} \
             {evidence}. So the pods stay as they are. Put the old address back, or annotate the \
             connection with {ACCEPT_ADDRESS}={address} to move them.",
            self.address, self.temporal_namespace
        );
        Err(Problem::transient(Reason::ServiceChanged, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pool_moves_only_to_where_its_namespace_may_be() {
        let id = |id: &str| Some(Presence::Id(id.into()));
        for (recorded, found, moves) in [
            (Some("a"), id("a"), true),
            (Some("a"), id("b"), false),
            (Some("a"), Some(Presence::Unidentified), true),
            (None, id("b"), true),
            (None, Some(Presence::Missing), false),
            (Some("a"), None, false),
        ] {
            let before = PoolService {
                namespace_id: recorded.map(String::from),
                ..PoolService::default()
            };
            let verdict = before.check_move("new:1", found.as_ref());
            assert_eq!(verdict.is_ok(), moves, "{recorded:?} {found:?}");
        }
    }
}

//! What a Service says about itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cloud::Account;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServiceFacts {
    pub id: ServiceId,
    /// The credentials may not read Service-wide information, and perhaps nothing else either.
    pub narrow_credentials: bool,
    /// The account is set only if the Service is Temporal Cloud.
    pub cloud: Option<Account>,
}

/// Tells one Temporal Service from another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ServiceId {
    /// The cluster ID, or the Cloud account. Absent if the credentials may not read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Where it was reached. It counts only where an ID is absent.
    pub address: String,
}

impl ServiceId {
    pub fn is_same_as(&self, other: &ServiceId) -> bool {
        match (&self.id, &other.id) {
            (Some(own), Some(others)) => own == others,
            _ => self.address.eq_ignore_ascii_case(&other.address),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_decides_where_both_have_one() {
        let at = |id: Option<&str>, address: &str| ServiceId {
            id: id.map(str::to_owned),
            address: address.to_owned(),
        };
        let cases = [
            (
                "two ways to one Service",
                at(Some("1"), "a:1"),
                at(Some("1"), "b:1"),
                true,
            ),
            (
                "a new Service at the address",
                at(Some("1"), "a:1"),
                at(Some("2"), "a:1"),
                false,
            ),
            (
                "narrower credentials",
                at(Some("1"), "a:1"),
                at(None, "A:1"),
                true,
            ),
            ("nothing in common", at(None, "a:1"), at(None, "b:1"), false),
        ];
        for (rule, one, other, same) in cases {
            assert_eq!(one.is_same_as(&other), same, "{rule}");
        }
    }
}

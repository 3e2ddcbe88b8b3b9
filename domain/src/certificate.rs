//! When the webhook's own certificates are issued, trusted, served and dropped. All replicas share
//! one list, and each comes to the same answer from it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::connection::Sensitive;

const DAY: i64 = 24;
pub const LIFETIME: SignedDuration = SignedDuration::from_hours(365 * DAY);
const RENEW_AFTER: SignedDuration = SignedDuration::from_hours(240 * DAY);
/// How long every API server gets to learn of a certificate before it is served.
const WARM_UP: SignedDuration = SignedDuration::from_mins(5);

/// The webhook's certificate. It is self-signed, so it is also its own authority.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Certificate {
    pub issued: Timestamp,
    pub host: String,
    /// The certificate is encoded as PEM.
    pub certificate: String,
    /// The private key is encoded as PEM.
    pub key: Sensitive,
}

/// The webhook's certificates, kept in order from the oldest to the newest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Certificates(pub Vec<Certificate>);

impl Certificates {
    /// Drops the certificates that are of no use, and returns whether a new one must be added.
    pub fn prune(&mut self, host: &str, now: Timestamp) -> bool {
        self.0
            .retain(|held| held.host == host && now.duration_since(held.issued) < LIFETIME);
        self.0
            .last()
            .is_none_or(|newest| now.duration_since(newest.issued) >= RENEW_AFTER)
    }

    /// Returns the CA bundle that the API server must trust.
    pub fn bundle(&self) -> String {
        self.0
            .iter()
            .map(|held| held.certificate.as_str())
            .collect()
    }

    pub fn serving(&self, now: Timestamp) -> Option<&Certificate> {
        self.0
            .iter()
            .rfind(|held| now.duration_since(held.issued) >= WARM_UP)
            .or(self.0.first())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_served_is_always_valid_and_was_trusted_before() {
        let (mut held, mut trusted) = (Certificates::default(), String::new());
        let mut served = std::collections::BTreeSet::new();
        for hour in 0..3 * 365 * DAY {
            let now = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hour);
            if held.prune("a", now) {
                let (certificate, key) = (format!("<{hour}>"), Sensitive::new(String::new()));
                held.0.push(Certificate {
                    issued: now,
                    host: "a".into(),
                    certificate,
                    key,
                });
            }
            let serving = held.serving(now).unwrap();
            assert!(
                hour == 0 || trusted.contains(&serving.certificate),
                "hour {hour}"
            );
            assert!(now.duration_since(serving.issued) < LIFETIME && held.0.len() <= 2);
            served.insert(serving.issued);
            trusted = held.bundle();
        }
        assert_eq!(served.len(), 5);
        assert!(held.prune("another host", Timestamp::UNIX_EPOCH) && held.0.is_empty());
    }
}

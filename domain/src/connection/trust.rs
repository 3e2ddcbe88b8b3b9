//! Which CA pods are told to trust.
//!
//! The operator trusts a connection's CAs besides the system's roots, but an SDK trusts the CA that
//! it is given in place of them. So pods get only a CA that the server's certificate needs.

use super::pods::{PodConnection, SecretKey};

/// Who vouched for the server at the operator's last handshake.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Signer {
    /// There has been no handshake.
    #[default]
    Unknown,
    /// Only the system's roots did.
    System,
    /// The certificate at this position among the connection's authorities did.
    Given(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PodTrust {
    /// Each CA that the operator trusts, in its order, with the number of its certificates.
    offered: Vec<(SecretKey, usize)>,
    /// Pods get this while the signer is unknown. Earlier releases always gave it.
    declared: Option<SecretKey>,
    is_known: bool,
}

impl PodConnection {
    /// Records a CA that the operator trusts. `ca` must already be set.
    pub(crate) fn offer(&mut self, from: SecretKey, pem: &str) {
        let certificates = pem.matches("-----BEGIN CERTIFICATE-----").count();
        self.trust.offered.push((from, certificates));
        self.trust.declared.clone_from(&self.ca);
    }

    /// Whether the pods' CA depends on who signed the server's certificate.
    pub fn depends_on_signer(&self) -> bool {
        !self.trust.offered.is_empty()
    }

    /// Gives pods the CA that this signer calls for.
    pub fn follow_signer(&mut self, signer: Signer) {
        self.ca = match signer {
            Signer::Unknown => return,
            Signer::System => None,
            Signer::Given(position) => {
                let mut end = 0;
                let holder = self.trust.offered.iter().find(|(_, certificates)| {
                    end += certificates;
                    position < end
                });
                holder.map(|(from, _)| from.clone()).or(self.ca.take())
            }
        };
        self.trust.is_known = true;
    }

    /// Returns this connection with each other CA that running pods may keep. Pods that connect
    /// with the declared CA have their own way to trust the server. While the signer is unknown,
    /// nothing shows that any pods are wrong.
    pub(crate) fn tolerated(&self, pods_connect: bool) -> Vec<Self> {
        let mut choices = Vec::new();
        if self.depends_on_signer() && !self.trust.is_known {
            choices.push(None);
            choices.extend(
                self.trust
                    .offered
                    .iter()
                    .map(|(from, _)| Some(from.clone())),
            );
        } else if self.depends_on_signer() && pods_connect {
            choices.push(self.trust.declared.clone());
        }
        choices.retain(|ca| *ca != self.ca);
        let with = |ca| Self { ca, ..self.clone() };
        choices.into_iter().map(with).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PEM: &str = "-----BEGIN CERTIFICATE-----\n";

    fn from(secret: &str) -> SecretKey {
        SecretKey {
            secret: secret.into(),
            key: "ca.crt".into(),
        }
    }

    /// The declared CA has two certificates, and one more lies beside the client's.
    fn signed_by(signer: Signer) -> PodConnection {
        let mut pods = PodConnection {
            ca: Some(from("declared")),
            ..PodConnection::default()
        };
        pods.offer(from("declared"), &PEM.repeat(2));
        pods.offer(from("client"), PEM);
        pods.follow_signer(signer);
        pods
    }

    #[test]
    fn pods_get_only_the_ca_that_signed() {
        for (signer, expected) in [
            (Signer::Unknown, Some("declared")),
            (Signer::System, None),
            (Signer::Given(1), Some("declared")),
            (Signer::Given(2), Some("client")),
        ] {
            assert_eq!(signed_by(signer).ca, expected.map(from), "{signer:?}");
        }
    }

    #[test]
    fn running_pods_keep_their_ca_if_they_connect_or_the_signer_is_unknown() {
        for (signer, connects, expected) in [
            (Signer::System, true, vec![Some(from("declared"))]),
            (Signer::System, false, vec![]),
            (Signer::Given(0), true, vec![]),
            (Signer::Given(2), true, vec![Some(from("declared"))]),
            (Signer::Unknown, false, vec![None, Some(from("client"))]),
        ] {
            let tolerated = signed_by(signer).tolerated(connects);
            let found = Vec::from_iter(tolerated.into_iter().map(|pods| pods.ca));
            assert_eq!(found, expected, "{signer:?}");
        }
    }
}

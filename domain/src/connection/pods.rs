//! What pods get of a connection.

use serde::Serialize;

use super::trust::PodTrust;
use crate::workers::pod::rotation::CredentialDigests;

/// How a pod reaches Temporal. It names Secrets, and never holds what is in them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PodConnection {
    pub address: String,
    pub tls: bool,
    pub server_name: Option<String>,
    pub api_key: Option<SecretKey>,
    pub client_certificate: Option<ClientCertificate>,
    pub ca: Option<SecretKey>,
    /// These tell when a value in the Secrets has changed.
    #[serde(skip)]
    pub digests: CredentialDigests,
    #[serde(skip)]
    pub trust: PodTrust,
}

impl PodConnection {
    pub fn has_credentials(&self) -> bool {
        self.api_key.is_some() || self.client_certificate.is_some()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SecretKey {
    pub secret: String,
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClientCertificate {
    pub secret: String,
    /// The keys of the certificate and of its private key. With `None` the Secret is mounted
    /// whole, and has `tls.crt` and `tls.key`.
    pub keys: Option<(String, String)>,
}

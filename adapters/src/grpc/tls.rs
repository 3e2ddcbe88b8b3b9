//! TLS for a channel, with errors that say which part is wrong and never quote it.

use std::sync::Arc;
use std::time::Duration;

use domain::connection::{ClientIdentity, Tls};
use ports::temporal::Result;
use rustls::RootCertStore;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::sign::CertifiedKey;
use tonic::transport::{ClientTlsConfig, Endpoint, Identity};

use super::diagnosis::misconfigured;
use crate::net::{Trust, certificates};

const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(5);

pub(super) fn secure(endpoint: Endpoint, tls: &Tls, trust: Option<Arc<Trust>>) -> Result<Endpoint> {
    let host = endpoint
        .uri()
        .host()
        .unwrap_or_default()
        .trim_matches(['[', ']']);
    let name = tls.server_name.as_deref().unwrap_or(host);
    if ServerName::try_from(name).is_err() {
        return Err(misconfigured(format!(
            "{name:?} is not a host name. Correct the server name, or the address if there is none."
        )));
    }
    let mut config = ClientTlsConfig::new()
        .domain_name(name)
        .timeout(HANDSHAKE_DEADLINE);
    if let Some(pem) = &tls.authorities {
        let (usable, _) = RootCertStore::empty().add_parsable_certificates(certificates(pem));
        if usable == 0 {
            return Err(misconfigured(format!("The CA {NOT_A_CERTIFICATE}")));
        }
        if CertificateDer::pem_slice_iter(pem.as_bytes()).any(|read| read.is_err()) {
            return Err(misconfigured(DAMAGED));
        }
    }
    if let Some(identity) = &tls.identity {
        check(identity)?;
        config = config.identity(Identity::from_pem(
            &identity.certificate,
            identity.key.expose(),
        ));
    }
    // An ingress routes by `:authority`, which Temporal's CLI also sets to the server name.
    let origin = tls
        .server_name
        .as_ref()
        .map(|name| match name.contains(':') {
            true => format!("https://[{name}]"),
            false => format!("https://{name}"),
        });
    let endpoint = match origin.and_then(|origin| origin.parse().ok()) {
        Some(origin) => endpoint.origin(origin),
        None => endpoint,
    };
    let secured = match trust {
        Some(trust) => endpoint.tls_config_with_verifier(config, trust),
        None => endpoint.tls_config(config),
    };
    secured.map_err(|_| misconfigured(DAMAGED))
}

const DAMAGED: &str = "A certificate or the CA holds damaged PEM. Store it again.";

const NOT_A_CERTIFICATE: &str = "is not a PEM certificate. It must start with \
    -----BEGIN CERTIFICATE-----, and be encoded in base64 only once, by the Secret.";

fn check(identity: &ClientIdentity) -> Result<()> {
    let chain = certificates(&identity.certificate);
    if chain.is_empty() {
        return Err(misconfigured(format!(
            "The client certificate {NOT_A_CERTIFICATE}"
        )));
    }
    let key = PrivateKeyDer::from_pem_slice(identity.key.expose().as_bytes()).map_err(|_| {
        misconfigured("The client key is not a PEM private key. Store it with no passphrase.")
    })?;
    match CertifiedKey::from_der(chain, key, &crate::crypto_provider()) {
        Ok(_) => Ok(()),
        Err(rustls::Error::InconsistentKeys(_)) => Err(misconfigured(
            "The client key is not the certificate's. Store the two as a pair.",
        )),
        Err(rustls::Error::InvalidCertificate(_)) => Err(misconfigured(
            "The client certificate cannot be used. Issue one in X.509 version 3.",
        )),
        Err(_) => Err(misconfigured(
            "The client key cannot be used. Use RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519.",
        )),
    }
}

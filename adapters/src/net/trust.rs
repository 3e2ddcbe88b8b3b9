//! Decides which servers to believe.
//!
//! Go, and so `kubectl` and `temporal`, accept a server whose own certificate is among those that
//! they were given. rustls does not if it is marked as a CA, as `openssl req -x509` marks it.

use std::sync::Arc;

use domain::connection::trust::Signer;
use parking_lot::Mutex;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use super::crypto_provider;

type Certificates = Vec<CertificateDer<'static>>;

/// Returns the certificates in `pem`, up to the first that is damaged.
pub(crate) fn certificates(pem: &str) -> Certificates {
    CertificateDer::pem_slice_iter(pem.as_bytes())
        .map_while(Result::ok)
        .collect()
}

#[derive(Debug)]
pub(crate) struct Trust {
    chains: Arc<WebPkiServerVerifier>,
    given: Certificates,
    signer: Mutex<Signer>,
}

impl Trust {
    /// Returns `None` if there is no usable certificate, as an image may have no system roots.
    pub(crate) fn in_system_and(pem: Option<&str>) -> Option<Arc<Self>> {
        let system = rustls_native_certs::load_native_certs().certs;
        Self::new(certificates(pem.unwrap_or_default()), system)
    }

    /// Returns `None` if there is no usable certificate.
    pub(crate) fn only_in(given: Certificates) -> Option<Arc<Self>> {
        Self::new(given, Vec::new())
    }

    fn new(given: Certificates, system: Certificates) -> Option<Arc<Self>> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(system.into_iter().chain(given.iter().cloned()));
        let provider = Arc::new(crypto_provider());
        let chains = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider);
        let chains = chains.build().ok()?;
        let signer = Mutex::default();
        Some(Arc::new(Self {
            chains,
            given,
            signer,
        }))
    }

    /// Says who vouched for the last server that was believed.
    pub(crate) fn signer(&self) -> Signer {
        *self.signer.lock()
    }

    fn verify(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let is_given = self.given.iter().any(|given| given[..] == own[..]);
        match (self.chains).verify_server_cert(own, intermediates, name, ocsp, now) {
            Err(Error::InvalidCertificate(error)) if is_given && lacks_only_an_issuer(&error) => {
                verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }
}

/// A certificate's dates are checked before either of these is found, so they are known to be good.
fn lacks_only_an_issuer(error: &CertificateError) -> bool {
    match error {
        CertificateError::UnknownIssuer => true,
        CertificateError::Other(cause) => cause.to_string() == "CaUsedAsEndEntity",
        _ => false,
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let verified = self.verify(own, intermediates, name, ocsp, now)?;
        let position = self.given.iter().position(|given| {
            Self::only_in(vec![given.clone()])
                .is_some_and(|alone| alone.verify(own, intermediates, name, ocsp, now).is_ok())
        });
        *self.signer.lock() = position.map_or(Signer::System, Signer::Given);
        Ok(verified)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls12_signature(message, own, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls13_signature(message, own, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};

    use super::*;

    fn params(subject: &str, last_year: i32) -> CertificateParams {
        let mut params = CertificateParams::new(vec!["a.test".to_owned()]).unwrap();
        params.distinguished_name.push(DnType::CommonName, subject);
        params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        params
    }

    fn marked_as_ca(last_year: i32) -> CertificateDer<'static> {
        let mut params = params("server", last_year);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let key = KeyPair::generate().unwrap();
        params.self_signed(&key).unwrap().der().clone()
    }

    fn issued_by_a_stranger(last_year: i32) -> CertificateDer<'static> {
        let issuer = Issuer::new(params("stranger", 4000), KeyPair::generate().unwrap());
        let key = KeyPair::generate().unwrap();
        let issued = params("server", last_year).signed_by(&key, &issuer);
        issued.unwrap().der().clone()
    }

    fn accepts(given: &CertificateDer<'static>, shown: &CertificateDer<'_>, name: &str) -> bool {
        let trust = Trust::only_in(vec![given.clone()]).unwrap();
        let name = ServerName::try_from(name).unwrap();
        let verdict = trust.verify_server_cert(shown, &[], &name, &[], UnixTime::now());
        verdict.is_ok()
    }

    #[test]
    fn a_handshake_shows_who_vouched_for_the_server() {
        let mut root = params("root", 4000);
        root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let root_key = KeyPair::generate().unwrap();
        let ca = root.self_signed(&root_key).unwrap().der().clone();
        let (issuer, key) = (Issuer::new(root, root_key), KeyPair::generate().unwrap());
        let shown = params("server", 4000).signed_by(&key, &issuer).unwrap();
        let (other, name) = (marked_as_ca(4000), ServerName::try_from("a.test").unwrap());
        for (given, system, expected) in [
            (vec![other.clone()], vec![ca.clone()], Signer::System),
            (vec![other.clone(), ca.clone()], vec![ca], Signer::Given(1)),
            (vec![other], vec![], Signer::Unknown),
        ] {
            let trust = Trust::new(given, system).unwrap();
            let verdict = trust.verify_server_cert(shown.der(), &[], &name, &[], UnixTime::now());
            assert_eq!(verdict.is_ok(), expected != Signer::Unknown);
            assert_eq!(trust.signer(), expected);
        }
    }

    #[test]
    fn a_given_certificate_is_believed_for_its_own_names_until_it_expires() {
        for make in [marked_as_ca, issued_by_a_stranger] {
            let (given, other, expired) = (make(4000), make(4000), make(2020));
            assert!(accepts(&given, &given, "a.test"));
            assert!(!accepts(&given, &given, "b.test"));
            assert!(!accepts(&given, &other, "a.test"));
            assert!(!accepts(&expired, &expired, "a.test"));
        }
    }
}

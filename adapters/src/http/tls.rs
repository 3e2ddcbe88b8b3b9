//! Certificates for our own servers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use domain::certificate::Certificate;
use parking_lot::{Mutex, RwLock};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::{CertifiedKey, SingleCertAndKey};

use crate::crypto_provider;

#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    #[error("cannot read {0} as PEM: {1}")]
    Unreadable(PathBuf, rustls::pki_types::pem::Error),
    #[error("the certificate and its key cannot be used: {0}")]
    Unusable(#[from] rustls::Error),
    #[error("cannot make a certificate: {0}")]
    Generation(#[from] rcgen::Error),
}

/// Serves whichever certificate `resolver` gives at each handshake.
pub fn server_config(resolver: Arc<dyn ResolvesServerCert>) -> Result<Arc<ServerConfig>, TlsError> {
    let config = ServerConfig::builder_with_provider(Arc::new(crypto_provider()))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(resolver);
    Ok(Arc::new(config))
}

/// Makes a certificate in memory, which encrypts traffic but proves nothing to the caller.
pub fn self_signed() -> Result<Arc<dyn ResolvesServerCert>, TlsError> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    let pair = CertifiedKey::from_der(vec![made.cert.into()], key, &crypto_provider())?;
    Ok(Arc::new(SingleCertAndKey::from(pair)))
}

/// `tls.crt` and `tls.key` in a folder, read again at each handshake so that a renewal needs no
/// restart. While they are unusable, the last good pair is served.
pub fn from_folder(folder: &Path) -> Result<Arc<dyn ResolvesServerCert>, TlsError> {
    Ok(Arc::new(Mounted {
        last_good: Mutex::new(read_pair(folder)?),
        folder: folder.to_owned(),
    }))
}

#[derive(Debug)]
struct Mounted {
    folder: PathBuf,
    last_good: Mutex<Arc<CertifiedKey>>,
}

impl ResolvesServerCert for Mounted {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        match read_pair(&self.folder) {
            Ok(pair) => *self.last_good.lock() = pair,
            Err(error) => tracing::warn!(%error, "serving the earlier certificate"),
        }
        Some(self.last_good.lock().clone())
    }
}

fn read_pair(folder: &Path) -> Result<Arc<CertifiedKey>, TlsError> {
    let (cert_file, key_file) = (folder.join("tls.crt"), folder.join("tls.key"));
    let chain = CertificateDer::pem_file_iter(&cert_file)
        .and_then(Iterator::collect)
        .map_err(|error| TlsError::Unreadable(cert_file, error))?;
    let key = PrivateKeyDer::from_pem_file(&key_file)
        .map_err(|error| TlsError::Unreadable(key_file, error))?;
    Ok(Arc::new(CertifiedKey::from_der(
        chain,
        key,
        &crypto_provider(),
    )?))
}

/// The certificate that the operator issued for itself. Until one is set, every handshake fails.
#[derive(Debug, Default)]
pub(crate) struct Issued(RwLock<Option<Arc<CertifiedKey>>>);

impl Issued {
    pub(crate) fn set(&self, issued: &Certificate) -> Result<(), rustls::Error> {
        let unreadable = |_| rustls::Error::General("it is not PEM; delete its Secret".into());
        let (certificate, key) = (
            issued.certificate.as_bytes(),
            issued.key.expose().as_bytes(),
        );
        let certificate = CertificateDer::from_pem_slice(certificate).map_err(unreadable)?;
        let key = PrivateKeyDer::from_pem_slice(key).map_err(unreadable)?;
        let pair = CertifiedKey::from_der(vec![certificate], key, &crypto_provider())?;
        *self.0.write() = Some(Arc::new(pair));
        Ok(())
    }
}

impl ResolvesServerCert for Issued {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.read().clone()
    }
}

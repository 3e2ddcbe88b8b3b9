//! A private certificate authority.

use std::sync::Arc;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair,
};
use rustls::RootCertStore;

use super::unique;

pub struct Pki(CertifiedIssuer<'static, KeyPair>);

/// A certificate and its PKCS#8 key (P-256), both as PEM.
#[derive(Clone)]
pub struct Identity {
    pub cert: String,
    pub key: String,
}

impl Default for Pki {
    fn default() -> Self {
        Self::new()
    }
}

impl Pki {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params
            .distinguished_name
            .push(DnType::CommonName, unique("ca"));
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, new_key()).expect("a CA certificate"))
    }

    /// The CA's certificate, as PEM.
    pub fn ca(&self) -> String {
        self.0.pem()
    }

    pub fn roots(&self) -> Arc<RootCertStore> {
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone()).expect("a valid CA");
        Arc::new(roots)
    }

    /// A server certificate for these DNS names and IP addresses.
    pub fn server(&self, names: &[&str]) -> Identity {
        self.issue(names, ExtendedKeyUsagePurpose::ServerAuth, &new_key())
    }

    /// A server certificate that is its own CA, as `openssl req -x509` makes it.
    pub fn lone_server(name: &str) -> Identity {
        let mut params = CertificateParams::new(vec![name.to_owned()]).expect("a valid name");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let key = new_key();
        Identity {
            cert: params.self_signed(&key).expect("a certificate").pem(),
            key: key.serialize_pem(),
        }
    }

    pub fn client(&self) -> Identity {
        self.issue(&["client"], ExtendedKeyUsagePurpose::ClientAuth, &new_key())
    }

    /// A client certificate for a PKCS#8 key made elsewhere, such as an RSA key from `openssl`.
    pub fn client_with_key(&self, key: &str) -> Identity {
        let key = KeyPair::from_pem(key).expect("a PKCS#8 key");
        self.issue(&["client"], ExtendedKeyUsagePurpose::ClientAuth, &key)
    }

    /// A client certificate that expired at 2020-02-03T00:00:00Z.
    pub fn expired_client(&self) -> Identity {
        let mut params = CertificateParams::default();
        params.not_after = rcgen::date_time_ymd(2020, 2, 3);
        self.sign(params, &new_key())
    }

    fn issue(&self, names: &[&str], usage: ExtendedKeyUsagePurpose, key: &KeyPair) -> Identity {
        let names: Vec<String> = names.iter().map(ToString::to_string).collect();
        let mut params = CertificateParams::new(names).expect("valid names");
        params.extended_key_usages = vec![usage];
        self.sign(params, key)
    }

    fn sign(&self, params: CertificateParams, key: &KeyPair) -> Identity {
        Identity {
            cert: params.signed_by(key, &self.0).expect("a certificate").pem(),
            key: key.serialize_pem(),
        }
    }
}

fn new_key() -> KeyPair {
    KeyPair::generate().expect("a key")
}

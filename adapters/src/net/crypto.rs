//! The cryptography behind every TLS connection.

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but is small and builds with cc alone"
)]
pub fn crypto_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Must run before any TLS is used. Calling it again does nothing.
pub fn install_crypto_provider() {
    let _already_installed = crypto_provider().install_default();
}

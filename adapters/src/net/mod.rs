//! How the clients of Kubernetes, Temporal and a token server make their connections.

mod crypto;
mod dialer;
mod proxy;

use std::error::Error;
use std::io;

pub use self::crypto::{crypto_provider, install_crypto_provider};
pub(crate) use self::dialer::{Dialer, ProxyFailure, dialer, with_tls};
pub(crate) use self::proxy::Proxy;

/// Returns the error and each of its causes in turn.
pub(crate) fn causes<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |cause| {
        // An I/O error's `source` skips the error that it wraps.
        match cause
            .downcast_ref::<io::Error>()
            .and_then(io::Error::get_ref)
        {
            Some(wrapped) => Some(wrapped),
            None => (*cause).source(),
        }
    })
}

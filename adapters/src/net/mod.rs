//! How the clients of Kubernetes, Temporal and a token server make their connections.

mod crypto;
mod dialer;
mod proxy;
mod trust;

use std::error::Error;
use std::io;

pub use self::crypto::{crypto_provider, install_crypto_provider};
pub(crate) use self::dialer::{Dialer, ProxyFailure, dialer, with_tls};
pub(crate) use self::proxy::Proxy;
pub(crate) use self::trust::{Trust, certificates};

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

/// An HTTP client says only that it cannot connect, so this adds the first cause of that.
pub(crate) fn with_root_cause(error: &(dyn Error + 'static)) -> String {
    let said = error.to_string();
    match causes(error).last().map(ToString::to_string) {
        Some(cause) if !said.contains(&cause) => format!("{said}: {cause}"),
        _ => said,
    }
}

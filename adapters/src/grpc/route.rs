//! The way from the operator to a Service or its token server.

use http::Uri;
use ports::temporal::Result;

use super::diagnosis::misconfigured;
use crate::net::{Dialer, Proxy, dialer};

pub(super) fn dialer_for(destination: &Uri, use_proxy: bool) -> Result<Dialer> {
    let proxy = match use_proxy {
        true => Proxy::from_environment(destination)
            .map_err(|error| misconfigured(format!("In the operator's HTTPS_PROXY, {error}.")))?,
        false => None,
    };
    dialer(proxy)
        .map_err(|error| misconfigured(format!("The proxy's TLS cannot be set up: {error}.")))
}

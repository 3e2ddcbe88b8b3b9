//! Which proxy leads to an address. The rules are Go's, which `kubectl` and `temporal` follow.

use std::net::IpAddr;

use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};

#[derive(Clone)]
pub(crate) struct Proxy(pub(super) Intercept);

/// The message does not quote the URL, which can hold a password.
#[derive(Debug, thiserror::Error)]
#[error("the proxy's URL cannot be used; write it as http://, https:// or socks5:// and host:port")]
pub(crate) struct BadProxyUrl;

impl Proxy {
    pub(crate) fn at(url: &str) -> Result<Self, BadProxyUrl> {
        let matcher = Matcher::builder().https(url.trim()).build();
        let proxy = matcher.intercept(&Uri::from_static("https://any"));
        let is_supported = |proxy: &Intercept| {
            let scheme = proxy.uri().scheme_str();
            matches!(scheme, Some("http" | "https" | "socks5" | "socks5h"))
        };
        proxy.filter(is_supported).map(Self).ok_or(BadProxyUrl)
    }

    /// Returns the proxy that `HTTPS_PROXY` and `NO_PROXY` choose for `destination`.
    pub(crate) fn from_environment(destination: &Uri) -> Result<Option<Self>, BadProxyUrl> {
        let exempt = variable("NO_PROXY").unwrap_or_default();
        let url = variable("HTTPS_PROXY").filter(|_| !is_exempt(destination, &exempt));
        url.as_deref().map(Self::at).transpose()
    }
}

fn variable(name: &str) -> Option<String> {
    [name.to_owned(), name.to_lowercase()]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

/// Loopback is always exempt, since a proxy would reach its own machine instead of ours.
fn is_exempt(destination: &Uri, no_proxy: &str) -> bool {
    let host = destination.host().unwrap_or_default();
    let ip = host.trim_matches(['[', ']']).parse::<IpAddr>();
    if host == "localhost" || ip.is_ok_and(|ip| ip.is_loopback()) {
        return true;
    }
    // The matcher knows neither ports nor wildcards, so they are settled here.
    let port = format!(":{}", destination.port_u16().unwrap_or(443));
    let mut hosts = Vec::new();
    for entry in no_proxy.split(',').map(str::trim) {
        if entry == "*" {
            return true;
        }
        let entry = match entry.parse::<IpAddr>() {
            Ok(_) => entry,
            Err(_) => entry.strip_suffix(&port).unwrap_or(entry),
        };
        hosts.push(entry.trim_start_matches('*').trim_matches(['[', ']']));
    }
    let matcher = Matcher::builder().all("any").no(hosts.join(",")).build();
    matcher.intercept(destination).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_means_what_it_means_to_go() {
        for (destination, no_proxy, exempt) in [
            ("https://a.example.com:7233", "", false),
            ("http://a.example.com:7233", " ,other, ", false),
            ("https://a.example.com:7233", "other, EXAMPLE.com,", true),
            ("https://a.example.com:7233", "*.example.com", true),
            ("https://a.example.com:7233", "ample.com", false),
            ("https://a.example.com:7233", ".example.com:7233", true),
            ("https://a.example.com:7233", "a.example.com:443", false),
            ("https://a.example.com", "a.example.com:443", true),
            ("https://10.1.2.3:6443", "10.0.0.0/8", true),
            ("https://10.1.2.3:6443", "*", true),
            ("https://[fd00::1]:6443", "[fd00::1]:6443", true),
            ("https://127.0.0.1:6443", "", true),
            ("http://localhost:7233", "", true),
        ] {
            let found = is_exempt(&Uri::from_static(destination), no_proxy);
            assert_eq!(found, exempt, "{destination} with {no_proxy:?}");
        }
    }

    #[test]
    fn a_proxy_needs_no_scheme_and_an_unknown_one_is_refused() {
        for good in ["proxy:3128", "http://u:p%40@proxy/", "socks5://proxy:1080"] {
            assert!(Proxy::at(good).is_ok(), "{good}");
        }
        for bad in ["ftp://proxy", "socks4://proxy:1", "not a url"] {
            assert!(Proxy::at(bad).is_err(), "{bad}");
        }
    }
}

//! Starts the probes and the metrics, which every replica serves.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use adapters::http::{self, Authorizer, tls};
use anyhow::Context;

use super::Options;
use super::wiring::Wiring;

/// Returns the flag that makes `/readyz` succeed.
pub(super) async fn start(options: &Options, wiring: &Wiring) -> anyhow::Result<Arc<AtomicBool>> {
    let ready = Arc::new(AtomicBool::new(false));
    let address = options.health_probe_bind_address;
    (http::serve(address, http::probes(ready.clone()), None).await)
        .with_context(|| format!("cannot listen on --health-probe-bind-address {address}"))?;

    let (mut config, mut authorizer) = (None, None);
    if options.metrics_secure {
        let certificate = match &options.metrics_cert_path {
            Some(folder) => tls::from_folder(folder).context("--metrics-cert-path")?,
            None => tls::self_signed()?,
        };
        config = Some(tls::server_config(certificate)?);
        authorizer = Some(Authorizer::new(wiring.cluster.client()));
    }
    let address = options.metrics_bind_address;
    let metrics = http::metrics(wiring.metrics.clone(), authorizer);
    (http::serve(address, metrics, config).await)
        .with_context(|| format!("cannot listen on --metrics-bind-address {address}"))?;
    Ok(ready)
}

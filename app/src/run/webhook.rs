//! Serves the admission webhook, on every replica.

use std::path::PathBuf;
use std::sync::Arc;

use adapters::http::{self, BindAddress, Server, tls};
use adapters::kubernetes::{Cluster, KubeAccess, KubeChildren, keep_certificate_issued};
use anyhow::{Context, bail};
use domain::workers::template::rules::Policy;

use crate::reconcile::templates::admission::Admission;

#[derive(clap::Args)]
#[command(next_help_heading = "Admission webhook")]
pub(crate) struct WebhookOptions {
    /// Where to serve the webhook for WorkerResourceTemplates; 0 turns it off
    #[arg(long, default_value = "0", value_name = "ADDRESS")]
    webhook_bind_address: BindAddress,

    /// The ValidatingWebhookConfiguration for which to issue a certificate, kept in a Secret of that name
    #[arg(long, value_name = "NAME")]
    webhook_configuration: Option<String>,

    /// A folder with tls.crt and tls.key, to serve instead
    #[arg(long, conflicts_with = "webhook_configuration", value_name = "FOLDER")]
    webhook_cert_dir: Option<PathBuf>,
}

/// Starts the webhook, and returns once the API server can call it.
pub(super) async fn start(
    options: &WebhookOptions,
    policy: Policy,
    cluster: &Cluster,
) -> anyhow::Result<Server> {
    let WebhookOptions {
        webhook_bind_address: address,
        webhook_configuration,
        webhook_cert_dir,
    } = options;
    let cluster_wide = cluster.scopes() == [None];
    // With a bound of its own, so that busy reconcilers cannot hold up an answer.
    let cluster = &Cluster::new(cluster.client(), &[]);
    let certificate = match (address, webhook_configuration, webhook_cert_dir) {
        (BindAddress::Off, ..) => return Ok(Server::default()),
        (_, Some(name), _) => keep_certificate_issued(cluster, name).await,
        (.., Some(folder)) => tls::from_folder(folder)?,
        _ => bail!(
            "the webhook needs a certificate; give --webhook-configuration or --webhook-cert-dir"
        ),
    };
    let admission = Admission {
        policy,
        access: Arc::new(KubeAccess::new(cluster)),
        children: KubeChildren::new(cluster),
        cluster_wide,
    };
    let config = tls::server_config(certificate)?;
    http::serve(*address, http::webhook(Arc::new(admission)), Some(config))
        .await
        .with_context(|| format!("cannot serve the webhook at {address}"))
}

//! The flags that say how to reach a Service. Most, and their variables, are the `temporal` CLI's.

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use domain::connection::{CodecSpec, ConnectionSpec, Credentials, Sensitive};

#[derive(clap::Args)]
#[command(next_help_heading = "Reaching the Service")]
pub(super) struct ServiceFlags {
    /// The Service's gRPC endpoint
    #[arg(long, value_name = "HOST:PORT", env = "TEMPORAL_ADDRESS")]
    address: Option<String>,
    /// An API key, which turns TLS on
    #[arg(
        long,
        value_name = "KEY",
        env = "TEMPORAL_API_KEY",
        hide_env_values = true
    )]
    api_key: Option<String>,
    /// Use TLS
    #[arg(long, env = "TEMPORAL_TLS", value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_parser = BoolishValueParser::new())]
    tls: Option<bool>,
    /// The name to verify on the server's certificate
    #[arg(long, value_name = "NAME", env = "TEMPORAL_TLS_SERVER_NAME")]
    tls_server_name: Option<String>,
    /// Send the API key without TLS, for a service mesh or a port-forward
    #[arg(long)]
    allow_plaintext_credentials: bool,
    /// Follow HTTPS_PROXY and NO_PROXY
    #[arg(long)]
    use_proxy: bool,
    /// A file with the client certificate
    #[arg(long, value_name = "FILE", env = "TEMPORAL_TLS_CLIENT_CERT_PATH")]
    tls_cert_path: Option<String>,
    /// The client certificate itself
    #[arg(
        long,
        value_name = "PEM",
        env = "TEMPORAL_TLS_CLIENT_CERT_DATA",
        hide_env_values = true,
        allow_hyphen_values = true
    )]
    tls_cert_data: Option<String>,
    /// A file with the client certificate's key
    #[arg(long, value_name = "FILE", env = "TEMPORAL_TLS_CLIENT_KEY_PATH")]
    tls_key_path: Option<String>,
    /// The client certificate's key itself
    #[arg(
        long,
        value_name = "PEM",
        env = "TEMPORAL_TLS_CLIENT_KEY_DATA",
        hide_env_values = true,
        allow_hyphen_values = true
    )]
    tls_key_data: Option<String>,
    /// A file with the authorities to trust, besides the system's
    #[arg(long, value_name = "FILE", env = "TEMPORAL_TLS_SERVER_CA_CERT_PATH")]
    tls_ca_path: Option<String>,
    /// The authorities themselves
    #[arg(
        long,
        value_name = "PEM",
        env = "TEMPORAL_TLS_SERVER_CA_CERT_DATA",
        hide_env_values = true,
        allow_hyphen_values = true
    )]
    tls_ca_data: Option<String>,
    /// The codec server that decodes the payloads of schedules
    #[arg(
        long,
        value_name = "URL",
        env = "TEMPORAL_CODEC_ENDPOINT",
        hide_env_values = true
    )]
    codec_endpoint: Option<String>,
    /// The Authorization header for --codec-endpoint
    #[arg(
        long,
        value_name = "HEADER",
        env = "TEMPORAL_CODEC_AUTH",
        hide_env_values = true
    )]
    codec_auth: Option<String>,
}

impl ServiceFlags {
    /// Returns the flags as a Connection with inline credentials, and an empty address if unset.
    pub(super) fn to_spec(&self) -> Result<ConnectionSpec> {
        let credentials = Credentials {
            api_key: given(&self.api_key).map(Sensitive::new),
            client_cert: pem("cert", &self.tls_cert_path, &self.tls_cert_data)?,
            client_key: pem("key", &self.tls_key_path, &self.tls_key_data)?.map(Sensitive::new),
            ca_cert: pem("ca", &self.tls_ca_path, &self.tls_ca_data)?,
        };
        Ok(ConnectionSpec {
            address: given(&self.address).unwrap_or_default(),
            tls: self.tls,
            allow_plaintext_credentials: self.allow_plaintext_credentials.then_some(true),
            use_proxy: self.use_proxy.then_some(true),
            tls_server_name: given(&self.tls_server_name),
            credentials: Some(credentials)
                .filter(|credentials| *credentials != Credentials::default()),
            codec: given(&self.codec_endpoint).map(|endpoint| CodecSpec {
                endpoint,
                auth_secret_ref: None,
                authorization: given(&self.codec_auth).map(Sensitive::new),
            }),
            ..ConnectionSpec::default()
        })
    }
}

/// Treats an empty value as unset, because a CI system leaves a missing secret's variable empty.
fn given(value: &Option<String>) -> Option<String> {
    value.clone().filter(|value| !value.is_empty())
}

/// Falls back on the variables that older releases of the `temporal` CLI read.
fn pem(part: &str, path: &Option<String>, data: &Option<String>) -> Result<Option<String>> {
    let older = |ending| {
        given(&std::env::var(format!("TEMPORAL_TLS_{}{ending}", part.to_uppercase())).ok())
    };
    let (path, data) = match (given(path), given(data)) {
        (None, None) => (older(""), older("_DATA")),
        given => given,
    };
    anyhow::ensure!(
        path.is_none() || data.is_none(),
        "give --tls-{part}-path or --tls-{part}-data, not both"
    );
    // The path is not shown, as it may be a key that was given to the wrong flag.
    let read = |path| {
        std::fs::read_to_string(path)
            .with_context(|| format!("cannot read the file of --tls-{part}-path"))
    };
    Ok(path.map(read).transpose()?.or(data))
}

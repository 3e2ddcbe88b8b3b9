//! Builds the client from a kubeconfig or a service account.
//!
//! kube's own stack keeps idle connections for 90 s, sends a token file's newline, and applies
//! `NO_PROXY` otherwise than `kubectl` does. So its layers are put together here.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use http::header::AUTHORIZATION;
use http::{HeaderValue, Request};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::retry::RetryPolicy;
use kube::client::{Body, ConfigExt};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config, Error};
use parking_lot::Mutex;
use rustls::pki_types::{CertificateDer, ServerName};
use tokio::time::Instant;
use tower::{BoxError, ServiceBuilder};

use crate::net::{Dialer, Proxy, Trust, dialer};

/// Connections go silent together. With this limit the idle ones are gone by the time that a busy
/// one is given up, so the next try dials anew, in time to renew the Lease.
const LONGEST_IDLE: Duration = Duration::from_secs(4);

const REREAD_TOKEN_AFTER: Duration = Duration::from_secs(30);

/// What `kubectl`'s flags `--kubeconfig` and `--context` say.
#[derive(Default)]
pub struct KubeconfigChoice {
    pub path: Option<PathBuf>,
    pub context: Option<String>,
}

impl KubeconfigChoice {
    /// A choice that cannot be met is an error, and never leads to the pod's own cluster instead.
    async fn load(&self) -> Result<(Config, Option<Kubeconfig>), Error> {
        if self.path.is_none() && self.context.is_none() {
            let config = Config::infer().await.map_err(Error::InferConfig)?;
            return Ok((config, Kubeconfig::read().ok()));
        }
        let mut file = match &self.path {
            Some(path) => Kubeconfig::read_from(path)?,
            None => Kubeconfig::read()?,
        };
        if self.context.is_some() {
            file.current_context.clone_from(&self.context);
        }
        let options = KubeConfigOptions::default();
        let config = Config::from_custom_kubeconfig(file.clone(), &options).await?;
        Ok((config, Some(file)))
    }
}

pub(super) async fn connect(choice: &KubeconfigChoice) -> Result<Client, Error> {
    let (mut config, file) = choice.load().await?;
    let token_file = TokenFile::take_from(&mut config).map_err(Error::Service)?;
    let proxy = proxy_for(&config, file).map_err(Error::Service)?;
    let dialer = dialer(proxy).map_err(|error| Error::Service(error.into()))?;
    let connections = legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(LONGEST_IDLE)
        .build::<_, Body>(secure(dialer, &config)?);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .retry(RetryPolicy::server_retry())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_request(move |mut request: Request<Body>| {
            if let Some(file) = &token_file {
                request.headers_mut().insert(AUTHORIZATION, file.bearer());
            }
            request
        })
        .map_err(BoxError::from)
        .service(connections);
    Ok(Client::new(service, config.default_namespace))
}

fn secure(dialer: Dialer, config: &Config) -> Result<HttpsConnector<Dialer>, Error> {
    let mut tls = config.rustls_client_config()?;
    // kube keeps the check of a pod's CA, since it reads that file again when it is rotated.
    if config.root_cert_file.is_none() && !config.accept_invalid_certs {
        let given = config.root_cert.iter().flatten().cloned();
        if let Some(trust) = Trust::only_in(given.map(CertificateDer::from).collect()) {
            tls.dangerous().set_certificate_verifier(trust);
        }
    }
    let mut builder = HttpsConnectorBuilder::new()
        .with_tls_config(tls)
        .https_or_http();
    if let Some(name) = config
        .tls_server_name
        .clone()
        .filter(|name| !name.is_empty())
    {
        let name = ServerName::try_from(name).map_err(|_| {
            Error::Service("the kubeconfig's tls-server-name is not a host name".into())
        })?;
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    Ok(builder.enable_http1().wrap_connector(dialer))
}

/// A pod's service account uses no proxy, as some clusters put `HTTPS_PROXY` into every pod.
fn proxy_for(config: &Config, file: Option<Kubeconfig>) -> Result<Option<Proxy>, BoxError> {
    let Some(cluster) = file.and_then(current_cluster) else {
        return Ok(None);
    };
    Ok(match cluster.proxy_url.filter(|url| !url.is_empty()) {
        Some(url) => Some(Proxy::at(&url)?),
        None if config.cluster_url.scheme_str() == Some("http") => None,
        None => Proxy::from_environment(&config.cluster_url)?,
    })
}

fn current_cluster(file: Kubeconfig) -> Option<kube::config::Cluster> {
    let current = file.current_context?;
    let mut contexts = file.contexts.into_iter();
    let context = contexts.find(|named| named.name == current)?.context?;
    let mut clusters = file.clusters.into_iter();
    clusters
        .find(|named| named.name == context.cluster)?
        .cluster
}

struct TokenFile {
    path: PathBuf,
    last_read: Mutex<(HeaderValue, Instant)>,
}

impl TokenFile {
    /// As with `kubectl`, the file wins over a token beside it, unless it cannot be read.
    fn take_from(config: &mut Config) -> Result<Option<Arc<Self>>, BoxError> {
        let user = &mut config.auth_info;
        let Some(path) = user.token_file.take().filter(|path| !path.is_empty()) else {
            return Ok(None);
        };
        let bearer = match read_bearer(path.as_ref()) {
            Ok(bearer) => bearer,
            Err(_) if user.token.is_some() => return Ok(None),
            Err(error) => return Err(format!("cannot read a token from {path}: {error}").into()),
        };
        (user.token, user.exec) = (None, None);
        Ok(Some(Arc::new(Self {
            path: path.into(),
            last_read: Mutex::new((bearer, Instant::now())),
        })))
    }

    /// The last token stays in use while the file cannot be read.
    fn bearer(&self) -> HeaderValue {
        let (bearer, read_at) = &mut *self.last_read.lock();
        if read_at.elapsed() > REREAD_TOKEN_AFTER {
            *read_at = Instant::now();
            match read_bearer(&self.path) {
                Ok(new) => *bearer = new,
                Err(error) => tracing::warn!(%error, "cannot read the token file again"),
            }
        }
        bearer.clone()
    }
}

fn read_bearer(path: &std::path::Path) -> Result<HeaderValue, BoxError> {
    let token = std::fs::read_to_string(path)?;
    if token.trim().is_empty() {
        return Err("the file is empty".into());
    }
    let mut bearer = HeaderValue::try_from(format!("Bearer {}", token.trim()))?;
    bearer.set_sensitive(true);
    Ok(bearer)
}

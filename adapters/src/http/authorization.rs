//! Asks Kubernetes who a bearer token belongs to, and whether they may read `/metrics`.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use http::{HeaderMap, StatusCode, header};
use parking_lot::Mutex;
use ports::kubernetes::KubernetesError;
use serde_json::json;

use crate::kubernetes::Cluster;

/// An allowed token is trusted this long, which bounds how late a revocation takes effect.
const REMEMBERED_FOR: Duration = Duration::from_secs(60);

enum Access {
    Allowed,
    UnknownCaller,
    Denied,
}

pub struct Authorizer {
    cluster: Cluster,
    /// Only allowed tokens are remembered, so that strangers cannot fill this map.
    allowed: Mutex<HashMap<String, Instant>>,
}

impl Authorizer {
    pub fn new(client: kube::Client) -> Self {
        Self {
            // With a bound of its own, so that callers cannot hold up the reconcilers.
            cluster: Cluster::new(client, &[]),
            allowed: Mutex::default(),
        }
    }

    /// The error is the response for a caller who may not read.
    pub(super) async fn check(
        &self,
        headers: &HeaderMap,
    ) -> Result<(), (StatusCode, &'static str)> {
        let access = match bearer_token(headers) {
            Some(token) => self.review(token).await,
            None => Ok(Access::UnknownCaller),
        };
        Err(match access {
            Ok(Access::Allowed) => return Ok(()),
            Ok(Access::UnknownCaller) => (
                StatusCode::UNAUTHORIZED,
                "send a bearer token that Kubernetes knows\n",
            ),
            Ok(Access::Denied) => (
                StatusCode::FORBIDDEN,
                "the caller needs a ClusterRole that allows get on the non-resource URL /metrics\n",
            ),
            Err(error) => {
                tracing::warn!(%error, "cannot review a caller of /metrics");
                let why = "the caller cannot be reviewed; the operator's log says why\n";
                (StatusCode::SERVICE_UNAVAILABLE, why)
            }
        })
    }

    async fn review(&self, token: &str) -> Result<Access, KubernetesError> {
        if self.remembers(token) {
            return Ok(Access::Allowed);
        }
        let identity = self
            .cluster
            .review(
                "authentication.k8s.io",
                "TokenReview",
                json!({"token": token}),
            )
            .await?;
        if identity["authenticated"] != true {
            return Ok(Access::UnknownCaller);
        }
        let question = json!({"nonResourceAttributes": {"verb": "get", "path": "/metrics"}});
        if !self.cluster.allows(&identity["user"], question).await? {
            return Ok(Access::Denied);
        }
        self.allowed.lock().insert(token.to_owned(), Instant::now());
        Ok(Access::Allowed)
    }

    fn remembers(&self, token: &str) -> bool {
        let mut allowed = self.allowed.lock();
        allowed.retain(|_, since| since.elapsed() < REMEMBERED_FOR);
        allowed.contains_key(token)
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let value = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = value.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

//! `/healthz`, `/readyz` and `/metrics`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::get;
use http::{HeaderMap, StatusCode, header};

use super::authorization::Authorizer;
use super::unread::Unread;
use crate::metrics::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// The process is alive as long as it answers, because a watch or a queue that dies ends it.
pub fn probes(ready: Arc<AtomicBool>) -> Router {
    async fn readiness(State(ready): State<Arc<AtomicBool>>) -> (StatusCode, &'static str) {
        if ready.load(Ordering::Relaxed) {
            return (StatusCode::OK, "ok\n");
        }
        let why = "the resources are not listed yet; the log says why\n";
        (StatusCode::SERVICE_UNAVAILABLE, why)
    }
    Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(readiness))
        .fallback((StatusCode::NOT_FOUND, "try /healthz or /readyz\n"))
        .with_state(ready)
}

struct Scrapes {
    metrics: Arc<Metrics>,
    authorizer: Option<Authorizer>,
    unread: Unread,
}

/// Without an authorizer, anybody may read the metrics.
pub fn metrics(metrics: Arc<Metrics>, authorizer: Option<Authorizer>) -> Router {
    async fn scrape(
        State(state): State<Arc<Scrapes>>,
        headers: HeaderMap,
    ) -> Result<impl IntoResponse, (StatusCode, &'static str)> {
        if let Some(authorizer) = &state.authorizer {
            authorizer.check(&headers).await?;
        }
        let text = state.metrics.encode();
        let headers = [
            (header::CONTENT_TYPE, OPEN_METRICS.to_owned()),
            (header::CONTENT_LENGTH, text.len().to_string()),
        ];
        Ok((headers, state.unread.body(text)))
    }
    Router::new()
        .route("/metrics", get(scrape))
        .fallback((StatusCode::NOT_FOUND, "try /metrics\n"))
        .with_state(Arc::new(Scrapes {
            metrics,
            authorizer,
            unread: Unread::default(),
        }))
}

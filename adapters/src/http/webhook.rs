//! The admission webhook's endpoint.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::post;
use domain::json::Shape;
use domain::workers::template::admission::Request;
use futures::TryStreamExt;
use http::{StatusCode, header};
use kube::core::admission::{AdmissionResponse, AdmissionReview};
use ports::admission::Reviewer;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::server::READ_DEADLINE;
use crate::kubernetes::decode::{field, managed_fields};
use crate::kubernetes::object::Object;

/// The review of an update holds the object twice, and the API server allows 3 MiB for each.
const LONGEST_BODY: usize = 7 << 20;

/// A review past this length waits its turn before more of it is read.
const SHORT_BODY: usize = 32 << 10;

/// A decoded review can take a hundred times its length, so only this many are in progress.
const REVIEWS_AT_ONCE: usize = 4;

struct Webhook {
    reviewer: Arc<dyn Reviewer>,
    long_body: Semaphore,
    reviews: Semaphore,
}

impl Webhook {
    fn new(reviewer: Arc<dyn Reviewer>) -> Arc<Self> {
        Arc::new(Self {
            reviewer,
            long_body: Semaphore::new(1),
            reviews: Semaphore::new(REVIEWS_AT_ONCE),
        })
    }

    /// Returns the body and, for a long one, its turn. Returns `None` if it is too long or broken.
    async fn read(&self, body: Body) -> Option<(String, Option<SemaphorePermit<'_>>)> {
        let (mut chunks, mut bytes, mut turn) = (body.into_data_stream(), Vec::new(), None);
        while let Some(chunk) = chunks.try_next().await.ok()? {
            let length = Some(bytes.len() + chunk.len()).filter(|all| *all <= LONGEST_BODY)?;
            if length > SHORT_BODY && turn.is_none() {
                turn = self.long_body.acquire().await.ok();
            }
            bytes.extend(chunk);
        }
        Some((String::from_utf8(bytes).unwrap_or_default(), turn))
    }
}

pub fn webhook(reviewer: Arc<dyn Reviewer>) -> Router {
    Router::new()
        .route("/validate", post(validate))
        .fallback((StatusCode::NOT_FOUND, "try /validate\n"))
        .with_state(Webhook::new(reviewer))
}

/// Decodes all but the specs and the field managers, which are the only parts that may be large.
fn decode(body: &str) -> Result<AdmissionReview<Object>, String> {
    let request = field(body, "request").map_or("", RawValue::get);
    let objects =
        ["object", "oldObject"].map(|name| field(request, name).map_or("", RawValue::get));
    let rest = objects.iter().fold(Shape::of(body), |shape, object| {
        shape
            .without(field(object, "spec"))
            .without(managed_fields(object))
    });
    Shape { depth: 0, ..rest }.check(Shape::SPEC)?;
    serde_json::from_str(body).map_err(|error| error.to_string())
}

fn parse(spec: &RawValue) -> Result<Value, String> {
    Shape::of(spec.get()).check(Shape::WORKER_SPEC)?;
    serde_json::from_str(spec.get()).map_err(|error| error.to_string())
}

/// Returns the part of a spec that its deletion is judged by. A spec that is past the limits has it
/// too, and may have copies from before it grew.
fn only_kind(spec: &RawValue) -> Value {
    let template = field(spec.get(), "template").map_or("", RawValue::get);
    let text = |name| serde_json::from_str::<String>(field(template, name)?.get()).ok();
    json!({"template": {"apiVersion": text("apiVersion"), "kind": text("kind")}})
}

async fn validate(
    State(webhook): State<Arc<Webhook>>,
    body: Body,
) -> Result<impl IntoResponse, (StatusCode, String)> {
    let too_slow = |_| {
        (
            StatusCode::REQUEST_TIMEOUT,
            "the body did not arrive\n".to_owned(),
        )
    };
    let too_long = || {
        (
            StatusCode::PAYLOAD_TOO_LARGE,
            "the body is too long\n".to_owned(),
        )
    };
    let read = timeout(READ_DEADLINE, webhook.read(body)).await;
    let (body, _long_body) = read.map_err(too_slow)?.ok_or_else(too_long)?;
    let _turn = webhook.reviews.acquire().await;
    let no_review = |why: String| {
        (
            StatusCode::BAD_REQUEST,
            format!("This is no AdmissionReview: {why}.\n"),
        )
    };
    let review = decode(&body).map_err(no_review)?;
    drop(body);
    let request = review.request;
    let request = request.ok_or_else(|| no_review("it holds no request".to_owned()))?;

    let mut response = AdmissionResponse::from(&request);
    response.types = review.types;
    let spec = request.object.and_then(|object| object.spec);
    let old_spec = request.old_object.and_then(|object| object.spec);
    let is_kept =
        (spec.as_deref().zip(old_spec.as_deref())).is_some_and(|(a, b)| a.get() == b.get());
    let verdict = match spec.as_deref().map(parse).transpose() {
        Ok(spec) => {
            let request = Request {
                namespace: request.namespace.unwrap_or_default(),
                user_info: request.user_info,
                // A new spec is within the limits, so it differs from a stored one that is past
                // them, and is reviewed in full.
                old_spec: old_spec.and_then(|old| match spec {
                    Some(_) => parse(&old).ok(),
                    None => Some(only_kind(&old)),
                }),
                spec,
            };
            webhook.reviewer.review(&request).await
        }
        Err(_) if is_kept => Ok(Vec::new()),
        Err(cause) => Err(format!("The spec cannot be read: {cause}.")),
    };
    match verdict {
        Ok(warnings) => response.warnings = Some(warnings),
        Err(message) => {
            response = response.deny(message);
            response.result.code = StatusCode::FORBIDDEN.as_u16();
        }
    }
    let answer = json!(response.into_review()).to_string();
    Ok(([(header::CONTENT_TYPE, "application/json")], answer))
}

#[cfg(test)]
mod tests {
    use axum::body::to_bytes;

    use super::*;

    struct RefusesAll;

    #[async_trait::async_trait]
    impl Reviewer for RefusesAll {
        async fn review(&self, request: &Request) -> Result<Vec<String>, String> {
            Err(json!(request.spec).to_string())
        }
    }

    async fn answer(body: impl Into<Body>) -> (StatusCode, Option<Value>) {
        let response = validate(State(Webhook::new(Arc::new(RefusesAll))), body.into()).await;
        let (head, body) = response.into_response().into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap();
        (head.status, serde_json::from_slice(&body).ok())
    }

    #[tokio::test]
    async fn a_review_gets_a_verdict_and_any_other_body_an_error() {
        let review =
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
                "uid": "1",
                "kind": {"group": "g", "version": "v", "kind": "K"},
                "resource": {"group": "g", "version": "v", "resource": "ks"},
                "operation": "CREATE",
                "userInfo": {},
                "object": {"metadata": {}, "spec": 7},
            }})
            .to_string();
        let verdict = answer(review.clone()).await.1.unwrap();
        assert_eq!(verdict["kind"], "AdmissionReview");
        let response = &verdict["response"];
        let said = json!([
            response["uid"],
            response["allowed"],
            response["status"]["code"],
            response["status"]["message"]
        ]);
        assert_eq!(said, json!(["1", false, 403, "7"]));

        for cut in 0..review.len() {
            let status = answer(review[..cut].to_owned()).await.0;
            assert_eq!(status, StatusCode::BAD_REQUEST, "{cut}");
        }
        let too_long = answer(vec![b' '; LONGEST_BODY + 1]).await.0;
        assert_eq!(too_long, StatusCode::PAYLOAD_TOO_LARGE);
    }

    struct NamesDeletedKind;

    #[async_trait::async_trait]
    impl Reviewer for NamesDeletedKind {
        async fn review(&self, request: &Request) -> Result<Vec<String>, String> {
            match request.deleted_spec() {
                Some(spec) => Err(format!("{} {}", spec.api_version(), spec.kind())),
                None => Ok(Vec::new()),
            }
        }
    }

    #[tokio::test]
    async fn the_deletion_of_a_template_that_cannot_be_read_is_still_reviewed() {
        let template = |spec| json!({"apiVersion": "policy/v1", "kind": "Budget", "spec": spec});
        let too_large = json!({"template": template(json!(vec![json!({"a": 1}); 20_000]))});
        assert!(
            Shape::of(too_large.to_string())
                .check(Shape::WORKER_SPEC)
                .is_err()
        );
        let undecodable = json!({"template": template(json!({})), "versionStatuses": ["Other"]});
        for spec in [too_large, undecodable] {
            let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
                "uid": "1",
                "kind": {"group": "g", "version": "v", "kind": "K"},
                "resource": {"group": "g", "version": "v", "resource": "ks"},
                "operation": "DELETE",
                "userInfo": {},
                "oldObject": {"metadata": {}, "spec": spec},
            }});
            let webhook = State(Webhook::new(Arc::new(NamesDeletedKind)));
            let response = validate(webhook, review.to_string().into()).await;
            let body = to_bytes(response.into_response().into_body(), usize::MAX).await;
            let verdict: Value = serde_json::from_slice(&body.unwrap()).unwrap();
            assert_eq!(verdict["response"]["status"]["message"], "policy/v1 Budget");
        }
    }
}

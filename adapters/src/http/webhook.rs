//! The admission webhook's endpoint.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::post;
use domain::workers::template::admission::Request;
use http::{StatusCode, header};
use kube::api::DynamicObject;
use kube::core::admission::{AdmissionResponse, AdmissionReview};
use ports::admission::Reviewer;
use serde_json::json;
use tokio::time::timeout;

use super::server::READ_DEADLINE;

/// The review of an update holds the object twice, and the API server allows 3 MiB for each.
const LONGEST_BODY: usize = 7 << 20;

pub fn webhook(reviewer: Arc<dyn Reviewer>) -> Router {
    Router::new()
        .route("/validate", post(validate))
        .fallback((StatusCode::NOT_FOUND, "try /validate\n"))
        .with_state(reviewer)
}

async fn validate(
    State(reviewer): State<Arc<dyn Reviewer>>,
    body: Body,
) -> Result<impl IntoResponse, (StatusCode, String)> {
    let body = timeout(READ_DEADLINE, to_bytes(body, LONGEST_BODY)).await;
    let body = body
        .map_err(|_| {
            (
                StatusCode::REQUEST_TIMEOUT,
                "the body did not arrive\n".to_owned(),
            )
        })?
        .map_err(|_| {
            (
                StatusCode::PAYLOAD_TOO_LARGE,
                "the body is too long\n".to_owned(),
            )
        })?;
    let no_review = |why: String| {
        (
            StatusCode::BAD_REQUEST,
            format!("This is no AdmissionReview: {why}.\n"),
        )
    };
    let review: AdmissionReview<DynamicObject> =
        serde_json::from_slice(&body).map_err(|error| no_review(error.to_string()))?;
    let request = review.request;
    let request = request.ok_or_else(|| no_review("it holds no request".to_owned()))?;

    let mut response = AdmissionResponse::from(&request);
    response.types = review.types;
    let spec_of = |object: DynamicObject| object.data["spec"].clone();
    let request = Request {
        namespace: request.namespace.unwrap_or_default(),
        user_info: request.user_info,
        spec: request.object.map(spec_of),
        old_spec: request.old_object.map(spec_of),
    };
    match reviewer.review(&request).await {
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
    use serde_json::Value;

    use super::*;

    struct RefusesAll;

    #[async_trait::async_trait]
    impl Reviewer for RefusesAll {
        async fn review(&self, request: &Request) -> Result<Vec<String>, String> {
            Err(json!(request.spec).to_string())
        }
    }

    async fn answer(body: impl Into<Body>) -> (StatusCode, Option<Value>) {
        let response = validate(State(Arc::new(RefusesAll)), body.into()).await;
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
}

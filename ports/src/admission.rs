//! What the webhook needs from Kubernetes, and what its server calls.

use async_trait::async_trait;
use domain::workers::template::admission::{Request, Right};
use k8s_openapi::api::authentication::v1::UserInfo;

use crate::kubernetes::KubernetesError;

#[async_trait]
pub trait Access: Send + Sync {
    /// Returns the user that the API server takes the operator for.
    async fn operator(&self) -> Result<UserInfo, KubernetesError>;

    /// Asks the API server each time, so a right that was just granted or revoked counts.
    async fn allows(&self, user: &UserInfo, right: &Right<'_>) -> Result<bool, KubernetesError>;
}

#[async_trait]
pub trait Reviewer: Send + Sync {
    /// Admits the request with these warnings, or denies it with this message.
    async fn review(&self, request: &Request) -> Result<Vec<String>, String>;
}

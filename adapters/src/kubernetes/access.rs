//! The `Access` port, over Kubernetes' access reviews.

use async_trait::async_trait;
use domain::workers::template::admission::Right;
use k8s_openapi::api::authentication::v1::UserInfo;
use ports::admission::Access;
use ports::kubernetes::KubernetesError;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::Cluster;

type Result<T> = std::result::Result<T, KubernetesError>;

pub struct KubeAccess {
    cluster: Cluster,
    operator: OnceCell<UserInfo>,
}

impl KubeAccess {
    pub fn new(cluster: &Cluster) -> Self {
        Self {
            cluster: cluster.clone(),
            operator: OnceCell::new(),
        }
    }
}

#[async_trait]
impl Access for KubeAccess {
    async fn operator(&self) -> Result<UserInfo> {
        let ask = async || {
            let review = self
                .cluster
                .review("authentication.k8s.io", "SelfSubjectReview", Value::Null)
                .await?;
            UserInfo::deserialize(&review["userInfo"])
                .map_err(|error| KubernetesError::Failed(error.to_string()))
        };
        self.operator.get_or_try_init(ask).await.cloned()
    }

    async fn allows(&self, user: &UserInfo, right: &Right<'_>) -> Result<bool> {
        let Right {
            verb,
            kind,
            namespace,
            ..
        } = right;
        let attributes = json!({"verb": verb, "group": kind.group(), "resource": kind.plural, "namespace": namespace});
        let question = json!({"resourceAttributes": attributes});
        self.cluster.allows(&json!(user), question).await
    }
}

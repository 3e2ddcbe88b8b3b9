//! What a namespace on Temporal Cloud holds, which only its own address can tell.

use async_trait::async_trait;
use domain::lifecycle::{Countable, Marker};
use domain::namespace::LiveNamespace;
use ports::temporal::{Contents, Fault, Progress, Result, TemporalError};

use super::Cloud;
use crate::temporal::SelfHosted;

#[async_trait]
impl Contents for Cloud {
    async fn count(&self, namespace: &str, what: &Countable) -> Result<u64> {
        let counted = self.in_namespace(namespace, async |plane| {
            let there = SelfHosted::new(plane.channel);
            there.count_once(&plane.namespace_id, what).await
        });
        counted.await
    }

    async fn check_attributes_removable(&self) -> Result<()> {
        Err(TemporalError::new(
            Fault::Unsupported,
            "Temporal Cloud's API cannot remove a search attribute. Only Temporal's support can.",
        ))
    }

    async fn clear_marker(&self, live: &LiveNamespace) -> Result<Progress> {
        self.tag(live, &Marker::default(), &live.marker).await
    }
}

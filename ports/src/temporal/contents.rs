//! What a deletion must know about a namespace, and what it does to one that stays.

use async_trait::async_trait;
use domain::lifecycle::Countable;
use domain::namespace::LiveNamespace;

use super::{Progress, Result};

#[async_trait]
pub trait Contents: Send + Sync {
    /// The count comes from the visibility store, so it may trail a creation or a deletion. It
    /// fails as `NotFound` if the namespace is absent, and is never zero for lack of an answer.
    async fn count(&self, namespace: &str, what: &Countable) -> Result<u64>;

    /// Fails as `Unsupported` unless an attribute is known to be removable from one namespace alone.
    async fn check_attributes_removable(&self) -> Result<()>;

    /// Removes the owner marker that `live` shows, and changes nothing else.
    async fn clear_marker(&self, live: &LiveNamespace) -> Result<Progress>;
}

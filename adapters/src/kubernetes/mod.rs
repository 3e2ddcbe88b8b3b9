//! The Kubernetes ports, over kube.

mod access;
pub mod cache;
mod certificates;
mod children;
mod client;
mod config_maps;
pub mod crds;
pub mod decode;
mod denials;
mod deployments;
mod documents;
mod events;
mod fetched;
mod field_managers;
mod follower;
pub mod leader;
mod lenient;
mod list_owners;
pub(crate) mod object;
mod reader;
mod secrets;
mod snapshot;
mod store;
pub mod summaries;
mod transport;
mod uninstall;
pub mod watch;

pub use self::access::KubeAccess;
pub use self::certificates::keep_certificate_issued;
pub use self::children::KubeChildren;
pub use self::client::{Cluster, is_unconfigured, resource_of};
pub use self::config_maps::KubeConfigMaps;
pub use self::deployments::KubeDeployments;
pub use self::events::KubeEvents;
pub use self::field_managers::hand_back;
pub use self::secrets::KubeSecrets;
pub use self::store::KubeStore;
pub use self::transport::KubeconfigChoice;

/// The one name under which the operator writes. It is stored in `managedFields`.
pub(crate) const FIELD_MANAGER: &str = "temporal-resource-operator";

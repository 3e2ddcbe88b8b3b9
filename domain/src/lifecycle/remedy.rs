//! The commands that finish by hand what a deletion has left undone.

use super::{ObjectId, UID_KEY};
use crate::names::shell_word;
use crate::namespace::LiveNamespace;

/// `address` is the Service's. Without it the command would act on whichever Service the reader's
/// own settings name.
pub fn delete_namespace(live: &LiveNamespace, address: &str) -> String {
    match &live.cloud {
        Some(cloud) => format!(
            "tcld namespace delete --namespace {}",
            shell_word(&cloud.id)
        ),
        None => format!(
            "temporal operator namespace delete --namespace {} --address {}",
            shell_word(&live.name),
            shell_word(address)
        ),
    }
}

pub fn remove_attribute(attribute: &ObjectId, address: &str) -> String {
    format!(
        "temporal operator search-attribute remove --namespace {} --name {} --address {}",
        shell_word(&attribute.namespace),
        shell_word(&attribute.name),
        shell_word(address)
    )
}

/// Says what a namespace's remaining marker costs, and how to clear it.
pub fn clear_namespace_marker(name: &str, address: Option<&str>, on_cloud: bool) -> String {
    let how = if on_cloud {
        format!("remove its tag {}.", UID_KEY.replace('/', "."))
    } else {
        let name = shell_word(name);
        let address = address.map(|address| format!(" --address {}", shell_word(address)));
        format!(
            "run `temporal operator namespace update --namespace {name} --data {UID_KEY}={}`.",
            address.unwrap_or_default()
        )
    };
    format!("For another resource to adopt it, {how}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::namespace::LiveCloudNamespace;

    #[test]
    fn a_name_stays_one_word() {
        let attribute = ObjectId {
            namespace: "orders".into(),
            name: "it's $(x); y".into(),
        };
        assert_eq!(
            remove_attribute(&attribute, "[::1]:7233"),
            r"temporal operator search-attribute remove --namespace orders --name 'it'\''s $(x); y' --address '[::1]:7233'"
        );
    }

    #[test]
    fn cloud_knows_a_namespace_by_its_id() {
        let live = LiveNamespace {
            name: "orders".into(),
            cloud: Some(LiveCloudNamespace {
                id: "orders.a1b2c".into(),
                ..Default::default()
            }),
            ..Default::default()
        };
        assert_eq!(
            delete_namespace(&live, "saas-api.tmprl.cloud:443"),
            "tcld namespace delete --namespace orders.a1b2c"
        );
    }
}

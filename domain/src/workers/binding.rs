//! Which connection a version uses, and which Temporal namespace that led to. It is recorded in
//! the Deployment's own annotations, which restart no pod and outlive a status.

use k8s_openapi::api::apps::v1::Deployment;

use super::pod::dialled_address;

const CONNECTION: &str = "temporal.io/connection";
const ADDRESS: &str = "temporal.io/address";
const NAMESPACE_ID: &str = "temporal.io/namespace-id";
pub(crate) const RECORDS: [&str; 3] = [CONNECTION, ADDRESS, NAMESPACE_ID];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Binding {
    /// The connection's name. A version with none recorded uses the resource's present one.
    pub connection: Option<String>,
    /// The connection's address when it last led to this version's Service.
    pub address: Option<String>,
    /// The ID of the Temporal namespace there. It is `None` if the credentials may not read it, or
    /// while nothing shows that the version polls that namespace.
    pub namespace_id: Option<String>,
}

impl Binding {
    /// Where no address is recorded, it is the one that the pods dial.
    pub(super) fn of(deployment: &Deployment, worker: &str, build_id: &str) -> Self {
        let note = |key: &str| deployment.metadata.annotations.as_ref()?.get(key).cloned();
        let dialled = || dialled_address(deployment, worker, build_id).map(str::to_owned);
        Self {
            connection: note(CONNECTION),
            address: note(ADDRESS).or_else(dialled),
            namespace_id: note(NAMESPACE_ID),
        }
    }

    pub fn record(&self, deployment: &mut Deployment) {
        let notes = deployment.metadata.annotations.get_or_insert_default();
        for (key, value) in [
            (CONNECTION, &self.connection),
            (ADDRESS, &self.address),
            (NAMESPACE_ID, &self.namespace_id),
        ] {
            match value {
                Some(value) => notes.insert(key.into(), value.clone()),
                None => notes.remove(key),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_binding_is_a_stored_format_outside_the_pod_template() {
        let binding = Binding {
            connection: Some("production".into()),
            address: Some("temporal:7233".into()),
            namespace_id: Some("n1".into()),
        };
        let mut deployment = Deployment::default();
        binding.record(&mut deployment);
        let notes = json!({
            "temporal.io/connection": "production",
            "temporal.io/address": "temporal:7233",
            "temporal.io/namespace-id": "n1",
        });
        assert_eq!(json!(deployment.metadata.annotations), notes);
        assert_eq!(deployment.spec, Deployment::default().spec);
        assert_eq!(Binding::of(&deployment, "app", "v1"), binding);

        Binding::default().record(&mut deployment);
        assert_eq!(Binding::of(&deployment, "app", "v1"), Binding::default());
    }
}

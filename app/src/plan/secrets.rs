//! Where a Secret from the cluster may be sent. The input may be a stranger's pull request, so an
//! address that only the input names gets none.

use domain::connection::{Connection, ConnectionSpec};
use domain::problem::{Problem, Reason};
use domain::resource::{Key, Resource};

/// Whether the Connection `key`, as planned, may be dialled with its Secret from the cluster.
/// `given` is the address in the flags, or empty. `live` holds the cluster's own Connections.
pub fn may_send_secret(
    key: &Key,
    planned: &ConnectionSpec,
    given: &str,
    live: &[Resource<Connection>],
) -> bool {
    // A proxy may choose its backend by the server name, so that is part of the address.
    let sends_it_there = |live: &Resource<Connection>| {
        live.meta.key.namespace == key.namespace
            && live.spec.as_ref().is_ok_and(|live| {
                live.credentials_secret_ref == planned.credentials_secret_ref
                    && live.address == planned.address
                    && live.tls_server_name == planned.tls_server_name
            })
    };
    (!given.is_empty() && planned.address == given) || live.iter().any(sends_it_there)
}

pub(super) fn withheld(spec: &ConnectionSpec) -> Problem {
    let secret = spec.credentials_secret_ref.clone().unwrap_or_default().name;
    let message = format!(
        "The input lacks Secret {secret:?}, and no Connection in the cluster uses it with this \
         address and server name, so it is not sent there. If you trust the address, give it as \
         --address."
    );
    Problem::lasting(Reason::INVALID_CONFIGURATION, message)
}

#[cfg(test)]
mod tests {
    use domain::resource::Meta;
    use serde_json::{Value, from_value, json};

    use super::*;

    #[test]
    fn a_secret_goes_only_where_the_flags_or_the_cluster_send_it() {
        let spec = |address: &str, secret: &str| json!({"address": address, "credentialsSecretRef": {"name": secret}});
        let live = [Resource {
            meta: Meta {
                key: Key::new("ns", "live"),
                ..Meta::default()
            },
            spec: Ok(from_value(spec("a:1", "s")).unwrap()),
            status: Default::default(),
        }];
        let mut renamed = spec("a:1", "s");
        renamed["tlsServerName"] = json!("other");
        let cases: [(&str, &str, Value, &str, bool); 7] = [
            ("where it goes today", "ns", spec("a:1", "s"), "", true),
            ("another address", "ns", spec("b:1", "s"), "", false),
            (
                "that address in the flags",
                "ns",
                spec("b:1", "s"),
                "b:1",
                true,
            ),
            ("a third in the flags", "ns", spec("b:1", "s"), "c:1", false),
            ("another Secret", "ns", spec("a:1", "t"), "", false),
            (
                "another team's Secret",
                "other",
                spec("a:1", "s"),
                "",
                false,
            ),
            ("another server name", "ns", renamed, "", false),
        ];
        for (rule, namespace, planned, given, expected) in cases {
            let (key, planned) = (Key::new(namespace, "new"), from_value(planned).unwrap());
            assert_eq!(
                may_send_secret(&key, &planned, given, &live),
                expected,
                "{rule}"
            );
        }
    }
}

//! What a Connection lets the resources of other Kubernetes namespaces do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pattern::{matches, matches_url};
use crate::lifecycle::{Claim, Managed, NAMESPACE_KIND};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Key, Meta};

const OWN_NAMESPACE: &str = "{namespace}";
const SYSTEM_NAMESPACE: &str = "temporal-system";

/// Lets resources in other Kubernetes namespaces use the Connection. In a pattern, `*` stands for
/// any text and `{namespace}` for the resource's Kubernetes namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// Patterns of the Kubernetes namespaces that get the grant.
    #[schemars(length(min = 1))]
    pub kubernetes_namespaces: Vec<String>,
    /// The kinds that they may declare, such as `Schedule`.
    #[schemars(length(min = 1))]
    pub kinds: Vec<String>,
    /// Patterns of the Temporal namespaces that those may be, live in or lead to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub temporal_namespaces: Vec<String>,
    /// Patterns of the names that a NexusEndpoint may have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub endpoints: Vec<String>,
    /// Patterns of the URLs that a NexusEndpoint may lead to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub urls: Vec<String>,
}

/// A Connection, which may be in another Kubernetes namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SharedRef {
    /// The name of the resource.
    #[serde(default)]
    #[schemars(length(max = 253))]
    pub name: String,
    /// Its Kubernetes namespace, if that is another. One of its `grants` must cover this resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63))]
    pub namespace: Option<String>,
}

impl SharedRef {
    /// Returns the key of the Connection that the resource with the key `user` means.
    pub fn key(&self, user: &Key) -> Key {
        match &self.namespace {
            Some(namespace) => Key::new(namespace, &self.name),
            None => user.sibling(&self.name),
        }
    }

    /// Returns the reference as a claim records it.
    pub fn label(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{namespace}/{}", self.name),
            None => self.name.clone(),
        }
    }
}

/// The things in Temporal that a resource touches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach<'a> {
    pub temporal_namespace: Option<&'a str>,
    pub endpoint: Option<&'a str>,
    pub url: Option<&'a str>,
    /// The object leads somewhere that this release cannot read, so no grant covers it.
    pub is_unknown: bool,
}

impl Grant {
    /// Stands in for the grants of a Connection that cannot be read.
    pub(crate) fn unlimited() -> Self {
        let any = || vec!["*".to_owned()];
        Self {
            kubernetes_namespaces: any(),
            kinds: any(),
            temporal_namespaces: any(),
            endpoints: any(),
            urls: any(),
        }
    }

    fn covers(&self, team: &str, kind: &str, reach: Reach<'_>) -> bool {
        let any = |patterns: &[String], text: Option<&str>, test: fn(&str, &str) -> bool| {
            text.is_none_or(|text| {
                let mut patterns = patterns.iter();
                patterns.any(|pattern| test(&pattern.replace(OWN_NAMESPACE, team), text))
            })
        };
        let in_namespace = match reach.temporal_namespace {
            // Some of Temporal's databases compare names without regard to case.
            Some(name) if name.trim().eq_ignore_ascii_case(SYSTEM_NAMESPACE) => {
                self.temporal_namespaces.iter().any(|exact| exact == name)
            }
            name => any(&self.temporal_namespaces, name, matches),
        };
        in_namespace
            && !reach.is_unknown
            && any(&self.kubernetes_namespaces, Some(team), matches)
            && any(&self.kinds, Some(kind), matches)
            && any(&self.endpoints, reach.endpoint, matches)
            && any(&self.urls, reach.url, matches_url)
    }
}

fn is_covered<K: Managed>(
    grants: &[Grant],
    user: &Key,
    connection: &Key,
    reach: Reach<'_>,
) -> bool {
    user.namespace == connection.namespace
        || (grants.iter()).any(|grant| grant.covers(&user.namespace, K::KIND, reach))
}

/// Fails unless the Connection is the resource's neighbour, or one of its grants covers all that
/// the spec declares. `temporal_namespace` is where the spec leads, if that is known. The message
/// is the same whether or not the Connection exists.
pub fn check<K: Managed>(
    grants: &[Grant],
    meta: &Meta,
    spec: &K::Spec,
    temporal_namespace: Option<&str>,
) -> Result<(), Problem> {
    let own = (K::KIND == NAMESPACE_KIND).then(|| K::object_name(meta, spec));
    let reach = Reach {
        temporal_namespace: own.or(temporal_namespace),
        ..K::reach(spec)
    };
    let connection = K::common(spec).connection.key(&meta.key);
    if is_covered::<K>(grants, &meta.key, &connection, reach) {
        return Ok(());
    }
    let parts = [
        ("the Temporal namespace", reach.temporal_namespace),
        ("the endpoint name", reach.endpoint),
        ("the URL", reach.url),
    ];
    let mut wanted = format!("the kind {}", K::KIND);
    for (what, value) in parts {
        wanted.extend(value.map(|value| format!(" and {what} {value:?}")));
    }
    let message = format!(
        "Connection {connection} does not exist, or has no grant that gives the Kubernetes \
         namespace {:?} {wanted}. Nothing is read or changed. Ask its owner to add that to \
         spec.grants.",
        meta.key.namespace
    );
    Err(Problem::persistent(Reason::NotGranted, message))
}

/// Returns the Connection through which a claim was won, if the spec gave its Kubernetes namespace.
pub fn recorded_connection(claim: &Claim) -> Option<Key> {
    let (namespace, name) = claim.connection.as_deref()?.split_once('/')?;
    claim.ownership.map(|_| Key::new(namespace, name))
}

/// Whether the grants of the recorded Connection still cover a claim. An edit of the spec's
/// references leaves the claim as it was, so the spec alone cannot tell.
pub fn covers_claim<K: Managed>(
    grants: &[Grant],
    meta: &Meta,
    spec: &K::Spec,
    claim: &Claim,
) -> bool {
    let own = (K::KIND == NAMESPACE_KIND).then(|| K::object_name(meta, spec));
    let reach = Reach {
        temporal_namespace: own.or(claim.temporal_namespace.as_deref()),
        ..K::reach(spec)
    };
    recorded_connection(claim).is_none_or(|used| is_covered::<K>(grants, &meta.key, &used, reach))
}

/// Fails if the object now leads outside the grants. The message does not say where it leads.
pub fn check_live<K: Managed>(
    grants: &[Grant],
    meta: &Meta,
    spec: &K::Spec,
    live: &K::Live,
) -> Result<(), Problem> {
    let connection = K::common(spec).connection.key(&meta.key);
    let reach = K::live_reach(live);
    if reach.is_none_or(|reach| is_covered::<K>(grants, &meta.key, &connection, reach)) {
        return Ok(());
    }
    let message = format!(
        "The grants of Connection {connection} do not cover the present target of the {} {:?}. \
         Nothing is changed. Choose another name, or ask the Connection's owner.",
        K::NOUN,
        K::object_name(meta, spec)
    );
    Err(Problem::persistent(Reason::NotGranted, message))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::connection::{ConnectionSpec, Sensitive, Settings};
    use crate::lifecycle::Ownership;
    use crate::namespace::Namespace;
    use crate::nexus_endpoint::{LiveEndpoint, NexusEndpoint, Target};
    use crate::search_attribute::SearchAttribute;
    use crate::task_queue::TaskQueue;

    fn grants() -> Vec<Grant> {
        let grant = json!([{
            "kubernetesNamespaces": ["team-*", "temporal-system"],
            "kinds": ["Namespace", "NexusEndpoint", "TaskQueue"],
            "temporalNamespaces": ["{namespace}", "{namespace}.*", "temp*"],
            "endpoints": ["{namespace}-api"],
            "urls": ["https://{namespace}.example.com/*"],
        }]);
        from_value(grant).unwrap()
    }

    fn declared<K: Managed>(team: &str, mut spec: Value) -> (Meta, K::Spec) {
        spec["connectionRef"] = json!({"name": "production", "namespace": "platform"});
        let meta = Meta {
            key: Key::new(team, "resource"),
            ..Meta::default()
        };
        (meta, from_value(spec).unwrap())
    }

    fn allows<K: Managed>(team: &str, spec: Value) -> bool {
        let (meta, spec) = declared::<K>(team, spec);
        check::<K>(&grants(), &meta, &spec, K::common(&spec).temporal_namespace).is_ok()
    }

    #[test]
    fn a_grant_covers_only_its_teams_kinds_and_namespaces() {
        let cases = [
            ("team-a", "team-a", true),
            ("team-a", "team-a.test", true),
            ("team-a", "team-b", false),
            ("other", "other", false),
            ("team-a", "temporal-system", false),
            ("temporal-system", "temporal-system", false),
            ("platform", "anything", true),
        ];
        for (team, name, expected) in cases {
            let found = allows::<Namespace>(team, json!({"name": name}));
            assert_eq!(found, expected, "{team} {name}");
        }
        let attribute = json!({"temporalNamespace": "team-a", "name": "A", "type": "Int"});
        assert!(!allows::<SearchAttribute>("team-a", attribute));
        let queue = |namespace| json!({"temporalNamespace": namespace, "taskQueue": "q"});
        assert!(allows::<TaskQueue>("team-a", queue("team-a")));
        assert!(!allows::<TaskQueue>("team-a", queue("team-b")));
    }

    #[test]
    fn an_endpoint_needs_its_name_its_target_and_its_present_target() {
        let to = |name: &str, host: &str| json!({"name": name, "url": format!("https://{host}.example.com/x")});
        assert!(allows::<NexusEndpoint>(
            "team-a",
            to("team-a-api", "team-a")
        ));
        assert!(!allows::<NexusEndpoint>(
            "team-a",
            to("team-b-api", "team-a")
        ));
        assert!(!allows::<NexusEndpoint>(
            "team-a",
            to("team-a-api", "team-b")
        ));

        let (meta, spec) = declared::<NexusEndpoint>("team-a", to("team-a-api", "team-a"));
        let present = |namespace: Option<&str>| {
            let live = LiveEndpoint {
                name: "team-a-api".into(),
                target: namespace.map(|namespace| Target::Worker {
                    namespace: namespace.into(),
                    task_queue: "q".into(),
                }),
                ..LiveEndpoint::default()
            };
            check_live::<NexusEndpoint>(&grants(), &meta, &spec, &live)
        };
        assert_eq!(present(Some("team-a")), Ok(()));
        assert!(present(None).is_err());
        let refusal = present(Some("team-b")).unwrap_err();
        assert!(!refusal.message.contains("team-b"), "{}", refusal.message);
    }

    #[test]
    fn a_claim_is_judged_where_it_was_won_whatever_the_spec_says_now() {
        let queue = json!({"temporalNamespace": "team-a", "taskQueue": "q"});
        let (meta, mut spec) = declared::<TaskQueue>("team-a", queue);
        spec.connection_ref.namespace = None;
        for (connection, namespace, expected) in [
            ("platform/production", "team-a", true),
            ("platform/production", "team-b", false),
            ("production", "team-b", true),
        ] {
            let claim = Claim {
                ownership: Some(Ownership::Created),
                connection: Some(connection.into()),
                temporal_namespace: Some(namespace.into()),
                ..Claim::default()
            };
            let found = covers_claim::<TaskQueue>(&grants(), &meta, &spec, &claim);
            assert_eq!(found, expected, "{connection} {namespace}");
        }
    }

    #[test]
    fn no_team_chooses_the_host_that_gets_a_shared_authorization() {
        for (endpoint, grants, expected) in [
            ("https://codec.test/{namespace}", grants(), true),
            ("https://codec.{namespace}.svc", grants(), false),
            ("https://codec.{namespace}.svc", Vec::new(), true),
        ] {
            let spec = json!({"address": "a:1", "codec": {"endpoint": endpoint}});
            let mut spec: ConnectionSpec = from_value(spec).unwrap();
            spec.grants = grants;
            spec.codec.as_mut().unwrap().authorization = Some(Sensitive::new("Bearer k"));
            let resolved = Settings::resolve(&spec, None);
            assert_eq!(resolved.is_ok(), expected, "{endpoint}");
        }
    }
}

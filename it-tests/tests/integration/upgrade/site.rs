//! The servers on which a release's state is captured, and later loaded.

use it_tests::harness::{Gateway, Pki, Scope, Security, Temporal, repository, run, tool};
use it_tests::manifests::secret;
use serde_json::{Value, json};

/// A connection's address is in its pods and in stored digests, so it must be the same each time.
/// These ports are below the ones that other tests take.
pub const PLAIN: &str = "127.0.0.1:17233";
const SECURE: &str = "127.0.0.1:17234";

/// Each kind that the operator stores or keeps, and its place in etcd. Owners come before their
/// children, which the garbage collector would otherwise take.
pub const STORED: [(&str, &str); 17] = [
    (
        "connections.temporal.simonemms.com",
        "temporal.simonemms.com/connections",
    ),
    ("tns", "temporal.simonemms.com/namespaces"),
    ("tsa", "temporal.simonemms.com/searchattributes"),
    ("tnx", "temporal.simonemms.com/nexusendpoints"),
    ("tsc", "temporal.simonemms.com/schedules"),
    ("connections.temporal.io", "temporal.io/connections"),
    ("tconn", "temporal.io/temporalconnections"),
    ("wd", "temporal.io/workerdeployments"),
    ("twd", "temporal.io/temporalworkerdeployments"),
    ("wrt", "temporal.io/workerresourcetemplates"),
    ("workerpools", "temporal.io/workerpools"),
    ("deployments", "deployments"),
    ("horizontalpodautoscalers", "horizontalpodautoscalers"),
    ("poddisruptionbudgets", "poddisruptionbudgets"),
    ("services", "services/specs"),
    ("persistentvolumeclaims", "persistentvolumeclaims"),
    ("statefulsets", "statefulsets"),
];

pub struct Site {
    pub temporal: Temporal,
    pub plain: Gateway,
    pub secure: Gateway,
    pki: Pki,
}

impl Site {
    pub async fn start() -> Self {
        let (temporal, pki) = (Temporal::start().await, Pki::new());
        let identity = pki.server(&["127.0.0.1"]);
        let plain = Gateway::start_at(PLAIN, temporal.address(), Security::Plain).await;
        let secure = Gateway::start_at(SECURE, temporal.address(), Security::Tls(&identity)).await;
        Self {
            temporal,
            plain,
            secure,
            pki,
        }
    }

    /// The operator stores nothing of a Secret's content, so none is in the fixtures.
    pub async fn add_secrets(&self, scope: &Scope) {
        let entries = json!({"apiKey": "shared", "narrow": "own", "caCert": self.pki.ca()});
        scope.apply(&secret("keys", entries).0.to_string()).await;
    }

    /// Runs a verb of `temporal_state.py`, straight against the server.
    pub async fn script(&self, verb: &str, state: &Value) -> Value {
        let mut python = tool("python");
        python.arg(repository().join("it-tests/tests/integration/upgrade/temporal_state.py"));
        python.args([verb, self.temporal.address(), &state.to_string()]);
        serde_json::from_str(&run(&mut python).await).unwrap()
    }

    pub async fn temporal_state(&self) -> Value {
        self.script("dump", &Value::Null).await
    }
}

/// By their keys in etcd. The items of a built-in kind's list lack their type, so each is read.
pub async fn stored_objects(scope: &Scope) -> Vec<(String, Value)> {
    let mut objects = Vec::new();
    for (resource, place) in STORED {
        for listed in scope.list(resource).await {
            let name = listed["metadata"]["name"].as_str().unwrap();
            let object = scope.get(resource, name).await.unwrap();
            objects.push((format!("/registry/{place}/{}/{name}", scope.name()), object));
        }
    }
    objects
}

pub fn is_of_our_kinds(object: &Value) -> bool {
    object["apiVersion"]
        .as_str()
        .unwrap()
        .starts_with("temporal.")
}

//! The API server's own record of requests.

use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct AuditedRequest {
    pub user: String,
    /// `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`.
    pub verb: String,
    /// The resource is a name such as `secrets` or `namespaces/status`, or empty for discovery.
    pub resource: String,
    pub group: String,
    pub namespace: String,
    pub name: String,
    pub code: u16,
    pub received: Timestamp,
}

impl AuditedRequest {
    pub fn is_write(&self) -> bool {
        !matches!(self.verb.as_str(), "get" | "list" | "watch")
    }

    /// The requests whose line in an audit log holds `mentions`. A watch counts when it starts.
    pub fn read_all(log: &Path, mentions: &str) -> Vec<Self> {
        std::fs::read_to_string(log)
            .unwrap_or_else(|error| panic!("cannot read {}: {error}", log.display()))
            .lines()
            // Parsing every other test's requests would take most of the time.
            .filter(|line| line.contains(mentions))
            // The last line may be half written.
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|event| {
                let was_open = event["verb"] == "watch" && event["responseStatus"]["code"] == 200;
                event["stage"]
                    == if was_open {
                        "ResponseStarted"
                    } else {
                        "ResponseComplete"
                    }
            })
            .map(|event| Self::from_event(&event))
            .collect()
    }

    fn from_event(event: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let object = &event["objectRef"];
        let mut resource = text(&object["resource"]);
        if let Some(subresource) = object["subresource"].as_str() {
            resource = format!("{resource}/{subresource}");
        }
        Self {
            user: text(&event["user"]["username"]),
            verb: text(&event["verb"]),
            resource,
            group: text(&object["apiGroup"]),
            namespace: text(&object["namespace"]),
            name: text(&object["name"]),
            code: event["responseStatus"]["code"].as_u64().unwrap_or_default() as u16,
            received: (text(&event["requestReceivedTimestamp"]).parse()).expect("a time"),
        }
    }
}

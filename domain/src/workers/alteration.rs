//! Where the API server stored an object otherwise than we sent it, as a mutating webhook makes it.
//!
//! We keep a digest of each such place. While we want the same there and the object holds the
//! same, a later write repeats what is stored. An edit on either side ends that.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::pool::subset::is_within;
use crate::digest::fingerprint;
use crate::event::Event;
use crate::names::cut;
use crate::reason::Reason;

/// On a version's Deployment, this annotation holds the record of its pod template.
pub const ALTERATIONS: &str = "temporal.io/alterations";

/// A record is kept in a status, so its size needs a bound.
const MOST_RECORDED: usize = 200;
const MOST_NAMED: usize = 5;

/// An apply replaces these maps whole.
const ATOMIC_MAPS: [&str; 3] = ["nodeSelector", "selector", "labelSelector"];

/// A StatefulSet refuses any change to this list, so what was added to it must always be repeated.
const CLAIMS: &str = "volumeClaimTemplates";

/// Returns the field that identifies an item, for the lists that an apply merges item by item.
fn item_key(list: &str) -> Option<&'static str> {
    match list {
        "containers" | "initContainers" | "env" | "volumes" | "imagePullSecrets"
        | "resourceClaims" | "schedulingGates" => Some("name"),
        "volumeMounts" => Some("mountPath"),
        "volumeDevices" => Some("devicePath"),
        "hostAliases" => Some("ip"),
        "ports" => Some("containerPort"),
        _ => None,
    }
}

/// One place at which the two objects differ.
struct Place<'a> {
    path: &'a str,
    sent: &'a Value,
    stored: &'a Value,
}

impl Place<'_> {
    fn digest(&self) -> String {
        cut(&fingerprint(&(self.path, self.sent, self.stored)), 8).into()
    }

    /// Whether all that we sent is there, beside any additions, however a quantity is spelled.
    fn is_faithful(&self) -> bool {
        match (self.sent, self.stored) {
            (Value::Array(sent), Value::Array(stored)) => sent
                .iter()
                .all(|item| stored.iter().any(|held| is_within(item, held, true))),
            (sent, stored) => is_within(sent, stored, true),
        }
    }

    fn is_always_kept(&self) -> bool {
        self.path.ends_with(CLAIMS) && is_within(self.sent, self.stored, true)
    }
}

/// Returns `sent`, with the stored value at each place that `keeps` chooses. Null leaves it out.
fn merge(path: &str, sent: &Value, stored: &Value, keeps: &mut dyn FnMut(Place) -> bool) -> Value {
    let field = path.rsplit('.').next().unwrap_or_default();
    let key = item_key(field).filter(|key| is_keyed_by(sent, key));
    match (sent, stored, key) {
        // Kubernetes takes an empty value as a request for its default.
        _ if sent == stored || sent.is_null() || *sent == "" => sent.clone(),
        (Value::Object(fields), Value::Object(_), _) if !ATOMIC_MAPS.contains(&field) => {
            let mut merged = Map::new();
            for (name, value) in fields {
                let kept = merge(&format!("{path}.{name}"), value, &stored[name], keeps);
                if value.is_null() || !kept.is_null() {
                    merged.insert(name.clone(), kept);
                }
            }
            Value::Object(merged)
        }
        (Value::Array(items), Value::Array(held), Some(key)) => {
            let merged = items.iter().map(|item| {
                let namesake = held.iter().find(|other| other[key] == item[key]);
                let path = format!("{path}[{}]", item[key]);
                merge(&path, item, namesake.unwrap_or(&Value::Null), keeps)
            });
            merged.filter(|item| !item.is_null()).collect()
        }
        _ => {
            let place = Place { path, sent, stored };
            let can_have_gained = stored.is_array() || stored.is_object();
            let is_spelling = !can_have_gained && place.is_faithful();
            if !is_spelling && keeps(place) {
                stored.clone()
            } else {
                sent.clone()
            }
        }
    }
}

/// Whether `key` tells all the items of a list apart.
fn is_keyed_by(list: &Value, key: &str) -> bool {
    let mut seen = BTreeSet::new();
    let mut items = list.as_array().into_iter().flatten();
    items.all(|item| !item[key].is_null() && seen.insert(item[key].to_string()))
}

fn is_in(record: &str, digest: &str) -> bool {
    record.split('.').any(|known| known == digest)
}

/// Returns the digests of the places that were altered, each after a dot.
pub fn record(sent: &Value, stored: &Value) -> String {
    let mut digests = Vec::new();
    merge("", sent, stored, &mut |place| {
        if !place.is_always_kept() && digests.len() < MOST_RECORDED {
            digests.push(format!(".{}", place.digest()));
        }
        false
    });
    digests.concat()
}

/// Returns what to send in place of `wanted`, so that no alteration on record is undone.
pub fn preserve(wanted: &Value, stored: &Value, record: &str) -> Value {
    merge("", wanted, stored, &mut |place| {
        place.is_always_kept() || is_in(record, &place.digest())
    })
}

/// Returns a Warning of the alterations that the `earlier` record lacks. It shows no value, as one
/// may be a secret.
pub fn warning(object: &str, sent: &Value, stored: &Value, earlier: &str) -> Option<Event> {
    let mut paths = Vec::new();
    merge("", sent, stored, &mut |place| {
        if !place.is_faithful() && !is_in(earlier, &place.digest()) {
            paths.push(place.path.trim_start_matches('.').to_owned());
        }
        false
    });
    if paths.is_empty() {
        return None;
    }
    if paths.len() > MOST_NAMED {
        paths.truncate(MOST_NAMED);
        paths.push("and more".into());
    }
    let message = format!(
        "Kubernetes stored {object} otherwise than it was sent, at {}. An admission webhook or a \
         feature gate did that, and the operator leaves it so.",
        paths.join(", ")
    );
    Some(Event::warning(Reason::StoredDifferently, message))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn set(replicas: i32, image: &str) -> Value {
        json!({
            "replicas": replicas,
            "containers": [{"name": "worker", "image": image, "cpu": "0.5", "stdin": false}],
            "tolerations": [{"key": "ours"}],
            "nodeSelector": {"ours": "a"},
            "hostNetwork": true,
            CLAIMS: [{"spec": {"size": "1024Mi"}}],
        })
    }

    fn admitted() -> Value {
        json!({
            "replicas": 1,
            "containers": [
                {"name": "sidecar", "image": "mesh"},
                {"name": "worker", "image": "mirror/app:1", "cpu": "500m", "default": 1},
            ],
            "tolerations": [{"key": "ours"}, {"key": "theirs"}],
            "nodeSelector": {"ours": "a", "theirs": "b"},
            CLAIMS: [{"spec": {"size": "1Gi", "storageClassName": "fast"}}],
        })
    }

    #[test]
    fn a_write_changes_only_what_we_mean_to_change() {
        let (stored, record) = (admitted(), record(&set(1, "app:1"), &admitted()));
        let mut expected = set(2, "mirror/app:1");
        for whole in ["tolerations", "nodeSelector", CLAIMS] {
            expected[whole] = stored[whole].clone();
        }
        expected.as_object_mut().unwrap().remove("hostNetwork");
        assert_eq!(preserve(&set(2, "app:1"), &stored, &record), expected);

        expected["containers"][0]["image"] = "app:2".into();
        assert_eq!(preserve(&set(2, "app:2"), &stored, &record), expected);
    }

    #[test]
    fn an_edit_by_hand_is_still_undone() {
        let (mut stored, record) = (admitted(), record(&set(1, "app:1"), &admitted()));
        stored["containers"][1]["image"] = "debug".into();
        let sent = preserve(&set(1, "app:1"), &stored, &record);
        assert_eq!(sent["containers"][0]["image"], "app:1");
    }

    #[test]
    fn what_was_added_to_the_claims_needs_no_record() {
        let sent = preserve(&set(1, "app:2"), &admitted(), "");
        assert_eq!(sent[CLAIMS], admitted()[CLAIMS]);
    }

    #[test]
    fn only_a_new_change_to_a_value_of_ours_is_reported() {
        let (sent, stored) = (set(1, "app:1"), admitted());
        let message = warning("it", &sent, &stored, "").unwrap().message;
        let places = r#"at containers["worker"].image, hostNetwork. "#;
        assert!(message.contains(places), "{message}");
        assert_eq!(warning("it", &sent, &stored, &record(&sent, &stored)), None);
    }
}

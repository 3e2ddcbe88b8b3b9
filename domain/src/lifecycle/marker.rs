//! The owner marker, which a create leaves on the objects that can carry one.

use crate::digest;
use crate::resource::Meta;

pub const UID_KEY: &str = "temporal.simonemms.com/owner-uid";
pub const SCOPE_KEY: &str = "temporal.simonemms.com/owner-scope";

/// Stands in for the UID in a marker that we cannot decode, so that nobody takes that object.
pub const ENCODED_OWNER: &str = "unknown without the codec that encoded it";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marker {
    /// The UID of the resource that created the object.
    pub uid: Option<String>,
    /// A digest of the owner scope and the resource's namespace and name, which outlive the UID.
    /// It is a digest because a Cloud tag holds only 63 characters, of a small alphabet.
    pub scope: Option<String>,
}

impl Marker {
    pub fn of(meta: &Meta, owner_scope: Option<&str>) -> Self {
        let digest = |scope| digest::of_parts(&[scope, &meta.key.namespace, &meta.key.name]);
        Self {
            uid: Some(meta.uid.clone()),
            scope: owner_scope.map(digest),
        }
    }

    /// Reads a marker by its keys. An empty value counts as none.
    pub fn read(get: impl Fn(&str) -> Option<String>) -> Self {
        let value = |key| get(key).filter(|value| !value.is_empty());
        Self {
            uid: value(UID_KEY),
            scope: value(SCOPE_KEY),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (String, String)> {
        let entries = [(UID_KEY, self.uid.clone()), (SCOPE_KEY, self.scope.clone())];
        entries
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::Key;

    #[test]
    fn the_stored_format_is_pinned() {
        let meta = Meta {
            key: Key::new("team", "orders"),
            uid: "u1".into(),
            ..Meta::default()
        };
        let entries: Vec<_> = Marker::of(&meta, Some("prod")).entries().collect();
        let expected = [
            ("temporal.simonemms.com/owner-uid", "u1"),
            (
                "temporal.simonemms.com/owner-scope",
                "7406267775ebe1c0c28ff94af0f52b22",
            ),
        ];
        assert_eq!(
            entries,
            expected.map(|(key, value)| (key.to_owned(), value.to_owned()))
        );
    }

    #[test]
    fn what_is_written_is_read_back() {
        let marker = Marker::of(
            &Meta {
                uid: "u1".into(),
                ..Meta::default()
            },
            Some("prod"),
        );
        let get = |key: &str| Some(marker.entries().find(|(held, _)| held == key)?.1);
        assert_eq!(Marker::read(get), marker);
    }

    #[test]
    fn an_empty_value_is_no_marker() {
        assert_eq!(Marker::read(|_| Some(String::new())), Marker::default());
    }
}

//! The names that Kubernetes accepts, and how a Temporal name becomes one.

use std::collections::BTreeMap;

use crate::digest;

const LONGEST_LABEL: usize = 63;
const LONGEST_NAME: usize = 253;

/// A slug is cut to this length, so that two slugs and their digests fit in one name.
const LONGEST_SLUG: usize = 100;

fn is_label_of_any_length(text: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty() && text.bytes().all(allowed) && text.trim_matches('-') == text
}

pub fn is_dns_label(text: &str) -> bool {
    text.len() <= LONGEST_LABEL && is_label_of_any_length(text)
}

pub fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= LONGEST_NAME && text.split('.').all(is_label_of_any_length)
}

/// `CustomerId` and `customer_id` both give `customer-id`.
fn slug(name: &str) -> String {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = spaced
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    cut(&joined, LONGEST_SLUG).trim_end_matches('-').to_owned()
}

/// Returns the name if it is valid, or else its slug with a digest. The result depends on no other
/// name, so separate exports of one Service agree.
pub fn resource_name(name: &str) -> String {
    if name.len() <= LONGEST_SLUG && is_dns_subdomain(name) {
        return name.to_owned();
    }
    with_digest(name)
}

fn with_digest(name: &str) -> String {
    let named = format!("{}-{}", slug(name), cut(&digest::of_parts(&[name]), 10));
    named.trim_start_matches('-').to_owned()
}

/// Names all of a namespace's objects of one kind `parent.slug`, with a digest where slugs collide.
pub(crate) fn child_names<'a>(
    parent: &str,
    names: impl IntoIterator<Item = &'a String>,
) -> BTreeMap<&'a str, String> {
    let mut by_slug: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for name in names {
        by_slug.entry(slug(name)).or_default().push(name);
    }
    let mut named = BTreeMap::new();
    for (slug, names) in &by_slug {
        for name in names {
            let plain = !slug.is_empty() && (names.len() == 1 || name == slug);
            let own = if plain {
                slug.clone()
            } else {
                with_digest(name)
            };
            named.insert(*name, format!("{parent}.{own}"));
        }
    }
    named
}

/// Quotes the text, where needed, so that a shell reads it as one word.
pub(crate) fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-:/".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    // A line break or an escape sequence must not reach a terminal or a log as it is.
    if text.contains(char::is_control) {
        let spelled = text.chars().map(|c| match c {
            '\'' | '\\' => format!("\\{c}"),
            c if c.is_control() => {
                let bytes = c.to_string().into_bytes();
                String::from_iter(bytes.iter().map(|byte| format!("\\{byte:03o}")))
            }
            c => c.to_string(),
        });
        return format!("$'{}'", String::from_iter(spelled));
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn cut(text: &str, characters: usize) -> &str {
    text.char_indices()
        .nth(characters)
        .map_or(text, |(end, _)| &text[..end])
}

/// Escapes control characters, so that a value cannot forge a line of output or steer the terminal.
pub fn on_one_line(text: &str) -> String {
    let shown = |c: char| {
        if c.is_control() {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.chars().map(shown).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_name_stays_as_readable_as_it_can() {
        assert_eq!(resource_name("orders.eu-1"), "orders.eu-1");
        assert!(resource_name("Old_One").starts_with("old-one-"));
        let names = ["CustomerId", "Tier", "tier"].map(String::from);
        let named = child_names("orders", &names);
        assert_eq!(named["CustomerId"], "orders.customer-id");
        assert_eq!(named["tier"], "orders.tier");
        assert!(named["Tier"].starts_with("orders.tier-"));
    }

    #[test]
    fn a_quoted_word_holds_no_control_character() {
        assert_eq!(shell_word("a\n'\\\u{1b}1"), r"$'a\012\'\\\0331'");
    }

    #[test]
    fn a_label_is_short_and_has_no_dot() {
        assert!(is_dns_label(&"a".repeat(63)));
        assert!(!is_dns_label(&"a".repeat(64)) && !is_dns_label("a.b"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn names_are_valid_and_distinct(names in prop::collection::btree_set("(a{99}|a{300})?[aAb._é -]{1,3}", 1..12)) {
            let parents: BTreeSet<_> = names.iter().map(|name| resource_name(name)).collect();
            let children: BTreeSet<_> = parents.iter().flat_map(|parent| child_names(parent, &names).into_values()).collect();
            prop_assert_eq!((parents.len(), children.len()), (names.len(), names.len().pow(2)));
            prop_assert!(parents.iter().chain(&children).all(|name| is_dns_subdomain(name)));
        }
    }
}

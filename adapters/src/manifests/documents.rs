//! Parses text into objects, within limits that keep a hostile file cheap.

use serde::de::IgnoredAny;
use serde_json::Value;
use serde_saphyr::UserMessageFormatter;

use super::files::{Mistake, Source};
use super::metered::{Metered, ROOM};

pub(super) const DEEPEST: usize = 64;
const MOST_ALIASES: usize = 10_000;

/// The input may take about this much memory once its aliases are expanded.
pub(super) const LARGEST_EXPANSION: usize = 256 << 20;
/// A document that is dropped still costs this fraction of its size, which bounds the time taken.
const SHARE_OF_DROPPED: usize = 16;

pub(super) struct Document {
    /// Names the file and the document in it, for messages.
    pub place: String,
    pub value: Value,
}

/// Gives each document, and each item of a `List`, to `keep`, which says whether it holds on to it.
/// `room` is what is left of `LARGEST_EXPANSION`.
pub(super) fn parse(
    source: &Source,
    room: &mut usize,
    mut keep: impl FnMut(Document) -> bool,
) -> Result<(), Mistake> {
    // Files that were joined keep their byte order marks.
    let text = source.text.replace("\n\u{feff}", "\n");
    let mut bytes = text.as_bytes();
    let values: Box<dyn Iterator<Item = Result<Metered, String>>> = if is_json_stream(&text) {
        let values = serde_json::Deserializer::from_str(&text).into_iter::<Metered>();
        Box::new(values.map(|value| value.map_err(|error| error.to_string())))
    } else {
        let values = serde_saphyr::read_with_options(&mut bytes, yaml_options());
        Box::new(values.map(|value: Result<Metered, serde_saphyr::Error>| {
            value.map_err(|error| error.render_with_formatter(&UserMessageFormatter))
        }))
    };
    ROOM.set(*room);
    for (value, number) in values.zip(1..) {
        let place = format!("{}, document {number}", source.name);
        let Metered(value) = value.map_err(|cause| Mistake::new(&place, cause))?;
        let size = room.saturating_sub(ROOM.get());
        let is_kept = flatten(Document { place, value }, &mut keep);
        *room -= if is_kept {
            size
        } else {
            size / SHARE_OF_DROPPED
        };
        ROOM.set(*room);
    }
    Ok(())
}

/// YAML does not cover JSON objects that follow each other, as `jq` prints them.
fn is_json_stream(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.all(|value| value.is_ok())
}

fn yaml_options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_aliases: MOST_ALIASES,
            max_documents: usize::MAX,
            max_nodes: 1_000_000,
            max_events: 2_000_000,
            enforce_alias_anchor_ratio: false,
        },
        // kubectl reads YAML 1.1.
        legacy_octal_numbers: true,
        emit_comments: false,
        // The lines around a mistake may hold a credential.
        with_snippet: false,
    }
}

fn flatten(mut document: Document, keep: &mut impl FnMut(Document) -> bool) -> bool {
    let is_list = document.value["kind"]
        .as_str()
        .is_some_and(|kind| kind.ends_with("List"));
    match document.value.get_mut("items") {
        Some(Value::Array(items)) if is_list => {
            let mut is_kept = false;
            for (value, number) in items.drain(..).zip(1..) {
                let place = format!("{}, item {number}", document.place);
                is_kept |= flatten(Document { place, value }, keep);
            }
            is_kept
        }
        _ => keep(document),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<Vec<Value>, String> {
        let source = Source {
            name: "f".into(),
            text: text.into(),
        };
        let mut values = Vec::new();
        let keep = |document: Document| {
            values.push(document.value);
            true
        };
        parse(&source, &mut { LARGEST_EXPANSION }, keep).map_err(|mistake| mistake.to_string())?;
        Ok(values)
    }

    #[test]
    fn every_usual_form_gives_the_same_objects() {
        let forms = [
            "a: 1\n---\na: 2\n",
            "---\n# Source: chart\n---\n\n---\na: 1 # one\n...\n---\nnull\n--- # two\na: 2\n---\n",
            "\u{feff}a: 1\r\n---\r\n\u{feff}a: 2\r\n",
            "{\n\t\"a\": 1\n}\n{\"a\": 2}",
            "{\"a\": 1}\n---\n{a: 2}",
            r#"{"kind": "List", "items": [{"a": 1}, {"kind": "ThingList", "items": [{"a": 2}]}]}"#,
            "kind: List\nitems:\n- &first {a: 1}\n- <<: *first\n  a: 2\n",
        ];
        for form in forms {
            assert_eq!(
                read(form),
                Ok(vec![json!({"a": 1}), json!({"a": 2})]),
                "{form:?}"
            );
        }
        assert_eq!(read(&"a: 1\n---\n".repeat(2_000)).unwrap().len(), 2_000);
    }

    #[test]
    fn a_syntax_error_says_where_and_shows_no_text() {
        let error = read("a: 1\n---\napiKey: s3cret\n b: [\n").unwrap_err();
        assert!(
            error.starts_with("f, document 2: ") && error.contains("line 4"),
            "{error}"
        );
        assert!(!error.contains("s3cret"), "{error}");
        assert!(read("a: 1\na: 2").unwrap_err().contains("duplicate"));
    }

    #[test]
    fn input_past_a_limit_is_refused() {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
        let doubling = format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>());
        let long = format!(
            "a: &a {}\nb: [{}]",
            "x".repeat(100_000),
            "*a,".repeat(5_000)
        );
        let aliases = format!("a: &a x\nb: [{}]", "*a,".repeat(MOST_ALIASES + 1));
        let deep = format!("{}{}", "[".repeat(DEEPEST + 2), "]".repeat(DEEPEST + 2));
        for text in [doubling, long, aliases, deep, "[".repeat(100_000)] {
            assert!(read(&text).is_err(), "{}", &text[..20]);
        }
        let source = Source {
            name: "f".into(),
            text: "a: 1\n---\n".repeat(100),
        };
        assert!(
            parse(&source, &mut 20_000, |_| true).is_err(),
            "documents share one allowance"
        );
        assert!(
            parse(&source, &mut 20_000, |_| false).is_ok(),
            "what is dropped gives its room back"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_is_read_or_placed(text in "(a: |- |\n|  |---\n|&a |\\*a|<<: |[]\\[{},\"'|>#!?%]|kind: List\n|items:|\\PC){0,30}") {
            if let Err(error) = read(&text) {
                prop_assert!(error.starts_with("f, document "), "{}", error);
            }
        }
    }
}

//! Parses text into objects, within limits that keep a hostile file cheap.

use serde_json::Value;
use serde_saphyr::UserMessageFormatter;

use super::files::{Mistake, Source};

const DEEPEST: usize = 64;
const MOST_ALIASES: usize = 10_000;

/// The input may take about this much memory once its aliases are expanded.
pub(super) const LARGEST_EXPANSION: usize = 256 << 20;
const SIZE_OF_A_VALUE: usize = 64;

pub(super) struct Document {
    /// Names the file and the document in it, for messages.
    pub place: String,
    pub value: Value,
}

/// Each item of a `List` becomes a document. `room` is what is left of `LARGEST_EXPANSION`.
pub(super) fn parse(source: &Source, room: &mut usize) -> Result<Vec<Document>, Mistake> {
    // Files that were joined keep their byte order marks.
    let text = source.text.replace("\n\u{feff}", "\n");
    let mut bytes = text.as_bytes();
    let values: Box<dyn Iterator<Item = Result<Value, serde_saphyr::Error>>> =
        match json_stream(&text) {
            Some(values) => Box::new(values.into_iter().map(Ok)),
            None => Box::new(serde_saphyr::read_with_options(&mut bytes, yaml_options())),
        };
    let mut documents = Vec::new();
    for (value, number) in values.zip(1..) {
        let place = format!("{}, document {number}", source.name);
        let value = value.map_err(|error| error.render_with_formatter(&UserMessageFormatter));
        let value = value.map_err(|cause| Mistake::new(&place, cause))?;
        spend(&value, 0, room).map_err(|cause| Mistake::new(&place, cause))?;
        flatten(Document { place, value }, &mut documents);
    }
    Ok(documents)
}

/// YAML does not cover JSON objects that follow each other, as `jq` prints them.
fn json_stream(text: &str) -> Option<Vec<Value>> {
    let values = serde_json::Deserializer::from_str(text).into_iter();
    values.collect::<Result<_, _>>().ok()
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

fn spend(value: &Value, depth: usize, room: &mut usize) -> Result<(), String> {
    if depth > DEEPEST {
        return Err(format!("it is nested more than {DEEPEST} deep"));
    }
    let text = match value {
        Value::String(text) => text.len(),
        Value::Object(fields) => fields.keys().map(String::len).sum(),
        _ => 0,
    };
    *room = room.checked_sub(SIZE_OF_A_VALUE + text).ok_or_else(|| {
        format!(
            "the input expands to more than {} MiB; plan it in parts",
            LARGEST_EXPANSION >> 20
        )
    })?;
    let mut spend = |inner| spend(inner, depth + 1, room);
    match value {
        Value::Array(items) => items.iter().try_for_each(&mut spend),
        Value::Object(fields) => fields.values().try_for_each(&mut spend),
        _ => Ok(()),
    }
}

fn flatten(mut document: Document, documents: &mut Vec<Document>) {
    let is_list = document.value["kind"]
        .as_str()
        .is_some_and(|kind| kind.ends_with("List"));
    match document.value.get_mut("items") {
        Some(Value::Array(items)) if is_list => {
            for (value, number) in items.drain(..).zip(1..) {
                let place = format!("{}, item {number}", document.place);
                flatten(Document { place, value }, documents);
            }
        }
        _ => documents.push(document),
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
        let documents =
            parse(&source, &mut { LARGEST_EXPANSION }).map_err(|mistake| mistake.to_string())?;
        Ok(documents
            .into_iter()
            .map(|document| document.value)
            .collect())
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
            parse(&source, &mut 1_000).is_err(),
            "documents share one allowance"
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

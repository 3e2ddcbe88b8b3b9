//! Finds where a JSON schema no longer takes, or no longer means, what an older one did.

use serde_json::{Value, json};

#[derive(Debug, PartialEq)]
pub struct Narrowing {
    /// Such as `spec.rollout.steps.pauseDuration`. A list's items have the list's path.
    pub path: String,
    pub how: String,
}

pub fn narrowings(old: &Value, new: &Value) -> Vec<Narrowing> {
    let mut found = Vec::new();
    compare(old, new, "", &mut found);
    found
}

fn compare(old: &Value, new: &Value, path: &str, found: &mut Vec<Narrowing>) {
    let below = |name: &str| format!("{path}.{name}").trim_start_matches('.').to_owned();
    let keywords = [old, new]
        .into_iter()
        .flat_map(|schema| schema.as_object())
        .flatten();
    let keywords = std::collections::BTreeSet::from_iter(keywords.map(|(name, _)| name.as_str()));
    for keyword in keywords {
        let (was, is) = (&old[keyword], &new[keyword]);
        match keyword {
            _ if was == is => {}
            "properties" => {
                for (name, field) in was.as_object().into_iter().flatten() {
                    match is.get(name) {
                        Some(now) => compare(field, now, &below(name), found),
                        None => found.push(Narrowing {
                            path: below(name),
                            how: "it has gone".into(),
                        }),
                    }
                }
            }
            "required" => found.extend(missing(is, was).iter().map(|name| Narrowing {
                path: below(name.as_str().unwrap()),
                how: "it is now required".into(),
            })),
            "items" | "additionalProperties" if is.is_object() => compare(was, is, path, found),
            _ if narrows(keyword, was, is) => found.push(Narrowing {
                path: path.into(),
                how: format!("{keyword} was {was}, and is {is}"),
            }),
            _ => {}
        }
    }
}

/// The two differ, and null stands for an absent keyword.
fn narrows(keyword: &str, was: &Value, is: &Value) -> bool {
    match keyword {
        "description" | "title" | "$schema" => false,
        "default" => true,
        "offers" => !missing(was, is).is_empty(),
        "nullable" | "x-kubernetes-preserve-unknown-fields" => *was == true,
        // A list that stops merging is replaced whole, and one that starts refuses a repeated key.
        "x-kubernetes-list-type" => [was, is].iter().any(|t| t.is_string() && **t != "atomic"),
        "additionalProperties" => *is == false || (is.is_null() && was.is_object()),
        _ if is.is_null() => false,
        _ if was.is_null() => true,
        "type" | "enum" => !missing(was, is).is_empty(),
        "x-kubernetes-validations" => !missing(&rules(is), &rules(was)).is_empty(),
        _ if keyword.starts_with("min") => is.as_f64() > was.as_f64(),
        _ if keyword.starts_with("max") => is.as_f64() < was.as_f64(),
        // Nothing shows that another pattern or format takes all that the old one did.
        _ => true,
    }
}

/// The items of `these` that `those` lacks. A single value counts as a list of one.
fn missing(these: &Value, those: &Value) -> Vec<Value> {
    let list = |value: &Value| match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.clone(),
        single => vec![single.clone()],
    };
    let (mut these, those) = (list(these), list(those));
    these.retain(|item| !those.contains(item));
    these
}

/// A rule's message may change freely.
fn rules(validations: &Value) -> Value {
    let all = validations.as_array().into_iter().flatten();
    all.map(|one| json!([one["rule"], one["optionalOldSelf"]]))
        .collect()
}

#[test]
fn each_way_to_narrow_is_found_and_no_widening() {
    let rule = |text: &str| json!([{"rule": text, "message": "no"}]);
    // Each keyword with a looser value, then a stricter one.
    let cases = [
        ("type", json!(["integer", "string"]), json!("string")),
        ("enum", json!(["A", "B"]), json!(["A"])),
        ("enum", json!(null), json!(["A"])),
        ("required", json!(["a"]), json!(["a", "b"])),
        ("minimum", json!(0), json!(1)),
        ("maxLength", json!(64), json!(63)),
        ("maxItems", json!(null), json!(20)),
        ("pattern", json!(null), json!("^a")),
        ("nullable", json!(true), json!(null)),
        ("uniqueItems", json!(null), json!(true)),
        ("additionalProperties", json!(null), json!(false)),
        ("items", json!({}), json!({"minLength": 1})),
        ("properties", json!({"a": {}, "b": {}}), json!({"a": {}})),
        ("offers", json!(["kind", "reason"]), json!(["kind"])),
        ("x-kubernetes-validations", json!([]), rule("self > 0")),
    ];
    let count = |keyword: &str, was: &Value, is: &Value| {
        narrowings(&json!({keyword: was}), &json!({keyword: is})).len()
    };
    for (keyword, loose, strict) in cases {
        assert_eq!(count(keyword, &loose, &strict), 1, "{keyword} narrows");
        assert_eq!(count(keyword, &strict, &loose), 0, "{keyword} widens");
    }
    let either_way = [
        ("default", json!("1h"), json!("2h")),
        ("default", json!(null), json!("TCP")),
        ("pattern", json!("^a"), json!("^b")),
        ("x-kubernetes-list-type", json!(null), json!("map")),
        ("x-kubernetes-validations", rule("a"), rule("b")),
    ];
    for (keyword, one, other) in either_way {
        let counts = [count(keyword, &one, &other), count(keyword, &other, &one)];
        assert_eq!(counts, [1, 1], "{keyword}");
    }
}

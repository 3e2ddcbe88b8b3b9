//! Prints manifests in a part of YAML that every parser reads alike. kubectl reads YAML 1.1, and
//! refuses some block text, so all but the plainest text is quoted.

use serde::Serialize;
use serde_json::{Value, json};

/// A longer key must be marked as one.
const LONGEST_IMPLICIT_KEY: usize = 1000;

const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

pub fn print_manifest(manifest: &impl Serialize) -> String {
    let mut text = String::from("---\n");
    for line in lines(&json!(manifest)) {
        text += &line;
        text.push('\n');
    }
    text
}

fn is_block(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => false,
    }
}

fn lines(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) if is_block(value) => {
            items.iter().flat_map(|item| indented("- ", item)).collect()
        }
        Value::Object(fields) if is_block(value) => fields
            .iter()
            .flat_map(|(key, value)| field(key, value))
            .collect(),
        Value::String(text) => vec![scalar(text)],
        other => vec![other.to_string()],
    }
}

fn indented(first: &str, value: &Value) -> Vec<String> {
    let indent =
        |(index, line): (usize, String)| format!("{}{line}", if index == 0 { first } else { "  " });
    lines(value).into_iter().enumerate().map(indent).collect()
}

fn field(key: &str, value: &Value) -> Vec<String> {
    let key = scalar(key);
    if key.len() > LONGEST_IMPLICIT_KEY {
        [vec![format!("? {key}")], indented(": ", value)].concat()
    } else if is_block(value) {
        [vec![format!("{key}:")], indented("  ", value)].concat()
    } else {
        indented(&format!("{key}: "), value)
    }
}

fn is_plain(text: &str) -> bool {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_duration = text.ends_with(['d', 'h', 'm', 's'])
        && text
            .chars()
            .all(|c| c.is_ascii_digit() || "dhms".contains(c));
    is_word || is_duration
}

fn scalar(text: &str) -> String {
    if is_plain(text) {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            '\t' => quoted += "\\t",
            ' '..='~' => quoted.push(c),
            _ if c.is_alphanumeric() => quoted.push(c),
            _ => quoted += &format!("\\U{:08X}", u32::from(c)),
        }
    }
    quoted + "\""
}

//! What the API server does to a value by a CRD's schema: drop nulls, fill in defaults, check.
//!
//! CEL is too heavy to carry. The rule on references is checked here, and each kind's own
//! `validate` covers its others.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use domain::schema::name_required;
use regex::Regex;
use serde_json::{Map, Value};

const RFC_3339: &str =
    "^[0-9-]{10}[Tt][0-9]{2}:[0-9]{2}:[0-5][0-9]([.][0-9]+)?([Zz]|[+-][0-9]{2}:[0-9]{2})$";

/// More would help nobody, and each takes memory.
pub(super) const MOST_FLAWS: usize = 200;

/// A schema bounds a value's size with these pairs of keywords.
const LENGTH: [&str; 2] = ["minLength", "maxLength"];
const ITEMS: [&str; 2] = ["minItems", "maxItems"];
const KEYS: [&str; 2] = ["minProperties", "maxProperties"];

/// Checks values against schemas. It compiles each pattern once.
#[derive(Default)]
pub(super) struct Checker {
    patterns: RefCell<BTreeMap<String, Option<Regex>>>,
}

impl Checker {
    /// Adds each flaw as `path: cause`. No flaw quotes a value, which may be a credential.
    pub(super) fn check(
        &self,
        schema: &Value,
        value: &mut Value,
        path: &str,
        flaws: &mut Vec<String>,
    ) {
        // Below a field that takes any JSON there is no schema.
        if !schema.is_object() || flaws.len() >= MOST_FLAWS {
            return;
        }
        if let Some(cause) = wrong_type(schema, value) {
            return flaws.push(format!("{path}: {cause}"));
        }
        match value {
            Value::Object(fields) => self.check_fields(schema, fields, path, flaws),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.check(&schema["items"], item, &format!("{path}[{index}]"), flaws);
                }
            }
            _ => {}
        }
        let causes = [
            out_of_bounds(schema, value),
            not_listed(schema, value),
            repeated(schema, value),
            unnamed(schema, value, path),
            value.as_str().and_then(|text| self.malformed(schema, text)),
        ];
        for cause in causes.into_iter().flatten() {
            flaws.push(format!("{path}: {cause}"));
        }
    }

    fn check_fields(
        &self,
        schema: &Value,
        fields: &mut Map<String, Value>,
        path: &str,
        flaws: &mut Vec<String>,
    ) {
        let below = |name: &str| {
            if path.is_empty() {
                name.to_owned()
            } else {
                format!("{path}.{name}")
            }
        };
        let schema_of = |name: &str| {
            schema["properties"]
                .get(name)
                .or(schema.get("additionalProperties"))
        };
        let declared = || schema["properties"].as_object().into_iter().flatten();
        fields.retain(|name, value| !value.is_null() || schema_of(name).is_none());
        for (name, default) in
            declared().filter_map(|(name, field)| Some((name, field.get("default")?)))
        {
            fields.entry(name).or_insert_with(|| default.clone());
        }
        let required = schema["required"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let missing = required.filter(|name| !fields.contains_key(*name));
        flaws.extend(missing.map(|name| format!("{}: it is required", below(name))));
        for (name, value) in fields {
            match schema_of(name) {
                Some(field) => self.check(field, value, &below(name), flaws),
                None if schema["x-kubernetes-preserve-unknown-fields"] == true => {}
                None if flaws.len() >= MOST_FLAWS => {}
                None => {
                    let known: Vec<_> = declared().map(|(name, _)| name.as_str()).collect();
                    flaws.push(format!(
                        "{}: unknown field; the fields here are {}",
                        below(name),
                        known.join(", ")
                    ));
                }
            }
        }
    }

    fn malformed(&self, schema: &Value, text: &str) -> Option<String> {
        if schema["format"] == "date-time"
            && !(self.matches(RFC_3339, text) && domain::time::since_epoch(text).is_some())
        {
            return Some("it must be an RFC 3339 time, such as 2030-01-31T09:00:00Z".into());
        }
        let pattern = schema["pattern"]
            .as_str()
            .filter(|pattern| !self.matches(pattern, text))?;
        Some(match pattern {
            domain::schedule::spec::DURATION => {
                "it must be a duration, such as 30s, 1h30m or 7d".into()
            }
            _ => format!("it must match {pattern}"),
        })
    }

    pub(super) fn matches(&self, pattern: &str, text: &str) -> bool {
        let mut patterns = self.patterns.borrow_mut();
        let compiled = patterns
            .entry(pattern.to_owned())
            .or_insert_with(|| Regex::new(pattern).ok());
        compiled
            .as_ref()
            .is_some_and(|compiled| compiled.is_match(text))
    }
}

fn wrong_type(schema: &Value, value: &mut Value) -> Option<&'static str> {
    // kubectl sends 1.0 as 1.
    if let Some(whole) = value
        .as_f64()
        .filter(|number| value.is_f64() && number.fract() == 0.0)
    {
        *value = (whole as i64).into();
    }
    if schema["x-kubernetes-int-or-string"] == true && !value.is_i64() && !value.is_string() {
        return Some("it must be a whole number or a string; put it in quotes");
    }
    let (fits, cause) = match schema["type"].as_str()? {
        "object" => (value.is_object(), "it must be a mapping"),
        "array" => (value.is_array(), "it must be a list"),
        "string" => (value.is_string(), "it must be a string; put it in quotes"),
        "boolean" => (
            value.is_boolean(),
            "it must be true or false, without quotes",
        ),
        "integer" => (value.is_i64(), "it must be a whole number, without quotes"),
        _ => (value.is_number(), "it must be a number, without quotes"),
    };
    (!fits).then_some(cause)
}

fn out_of_bounds(schema: &Value, value: &Value) -> Option<String> {
    let (what, size, [least, most]) = match value {
        Value::Number(number) => ("it", number.as_f64()?, ["minimum", "maximum"]),
        Value::String(text) => ("its length", text.chars().count() as f64, LENGTH),
        Value::Array(items) => ("its number of items", items.len() as f64, ITEMS),
        Value::Object(fields) => ("its number of keys", fields.len() as f64, KEYS),
        Value::Null | Value::Bool(_) => return None,
    };
    let under = schema[least].as_f64().filter(|least| size < *least);
    let over = schema[most].as_f64().filter(|most| size > *most);
    (under.map(|least| format!("{what} must be at least {least}")))
        .or(over.map(|most| format!("{what} must be at most {most}")))
}

fn not_listed(schema: &Value, value: &Value) -> Option<String> {
    let allowed = schema["enum"]
        .as_array()
        .filter(|allowed| !allowed.contains(value))?;
    let names: Vec<_> = allowed.iter().filter_map(Value::as_str).collect();
    Some(format!("it must be one of {}", names.join(", ")))
}

fn repeated(schema: &Value, value: &Value) -> Option<String> {
    schema["x-kubernetes-list-type"]
        .as_str()
        .filter(|kind| *kind != "atomic")?;
    let identity = |item: &Value| match schema["x-kubernetes-list-map-keys"].as_array() {
        Some(keys) => keys
            .iter()
            .filter_map(|key| item.get(key.as_str()?))
            .map(Value::to_string)
            .collect(),
        None => item.to_string(),
    };
    let mut seen = BTreeSet::new();
    let index = value
        .as_array()?
        .iter()
        .position(|item| !seen.insert(identity(item)))?;
    Some(format!("item [{index}] repeats an earlier one"))
}

fn unnamed(schema: &Value, value: &Value, path: &str) -> Option<String> {
    let rules = schema["x-kubernetes-validations"].as_array()?;
    let needs_name = rules.contains(&name_required(path.rsplit('.').next()?));
    (needs_name && value["name"].as_str().is_none_or(str::is_empty))
        .then(|| "its name is required".into())
}

//! Compares a pod template with what the API server made of it, with no request.

use serde_json::Value;

/// Whether `live` has all that `wanted` asks for. The API server adds defaults, so a field that only
/// `live` has is no difference.
pub(crate) fn is_within(wanted: &Value, live: &Value, is_quantity: bool) -> bool {
    match (wanted, live) {
        (Value::Object(wanted), Value::Object(_) | Value::Null) => {
            wanted.iter().all(|(key, value)| {
                let is_quantity =
                    is_quantity || matches!(key.as_str(), "resources" | "sizeLimit" | "divisor");
                is_within(value, &live[key], is_quantity)
            })
        }
        (Value::Array(wanted), Value::Array(live)) => {
            wanted.len() == live.len()
                && wanted
                    .iter()
                    .zip(live)
                    .all(|(w, l)| is_within(w, l, is_quantity))
        }
        // Go leaves out an empty value.
        (Value::Array(wanted), Value::Null) => wanted.is_empty(),
        (wanted, Value::Null) => *wanted == false || *wanted == 0 || *wanted == "",
        (Value::String(wanted), Value::String(live)) if is_quantity && wanted != live => {
            amount(wanted)
                .zip(amount(live))
                .is_some_and(|(w, l)| (w - l).abs() <= w.abs() * 1e-12)
        }
        _ => wanted == live,
    }
}

/// The value of a Kubernetes quantity, which the API server rewrites, as `0.5` to `500m`.
fn amount(quantity: &str) -> Option<f64> {
    let number = quantity.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let suffix = &quantity[number.len()..];
    let power = |units: &[&str]| {
        units
            .iter()
            .zip(0..)
            .find(|(unit, _)| **unit == suffix)
            .map(|(_, n)| n)
    };
    let decimal =
        power(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]).map(|n| 1000_f64.powi(n - 3));
    let binary = power(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|n| 1024_f64.powi(n + 1));
    Some(number.parse::<f64>().ok()? * decimal.or(binary)?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn defaults_and_other_units_are_no_difference() {
        let live =
            json!({"image": "a", "value": "1", "resources": {"cpu": "500m", "memory": "1Gi"}});
        let cases = [
            (
                json!({"resources": {"cpu": "0.5", "memory": "1024Mi"}}),
                true,
            ),
            (
                json!({"args": [], "stdin": false, "workingDir": "", "probe": {"delay": 0}}),
                true,
            ),
            (json!({"resources": {"cpu": "1"}}), false),
            (json!({"value": "1.0"}), false),
            (json!({"image": "b"}), false),
            (json!({"stdin": true}), false),
            (json!({"args": ["--fast"]}), false),
        ];
        for (wanted, expected) in cases {
            assert_eq!(is_within(&wanted, &live, false), expected, "{wanted}");
        }
    }

    #[test]
    fn a_quantity_is_read_in_its_unit() {
        for (quantity, expected) in [("2", 2.0), ("500m", 0.5), ("2k", 2000.0), ("2Ki", 2048.0)] {
            assert_eq!(amount(quantity), Some(expected), "{quantity}");
        }
    }
}

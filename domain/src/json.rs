//! Bounds on JSON from outside. Parsed, an object of a few bytes takes a hundred times its text,
//! and a pod's container a thousand times, so the text is measured before it is parsed.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// How much a JSON text holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shape {
    pub objects: usize,
    /// The fields of all objects and the items of all lists. An empty one counts as one.
    pub values: usize,
    pub depth: usize,
}

impl Shape {
    /// The most that a spec may hold. serde_json reads 127 levels, and part of a spec comes back
    /// deeper, in a list of child objects.
    pub const SPEC: Self = Self {
        objects: 10_000,
        values: 50_000,
        depth: 100,
    };

    /// The most that a spec of the workers' API group may hold. A pass over a worker takes about
    /// 20 kB for each volume or container in its pod template.
    pub const WORKER_SPEC: Self = Self {
        objects: 3_000,
        ..Self::SPEC
    };

    /// The most that an object of another API may hold. It leaves room for a worker's largest pod
    /// template, to which Kubernetes' defaults add as many objects again.
    pub const OTHER_KIND: Self = Self {
        objects: 7_000,
        values: 100_000,
        depth: 127,
    };

    pub fn of(text: impl AsRef<[u8]>) -> Self {
        let mut shape = Self::default();
        let (mut level, mut in_string) = (0_usize, false);
        let mut bytes = text.as_ref().iter();
        while let Some(byte) = bytes.next() {
            match byte {
                b'"' => in_string = !in_string,
                b'\\' => drop(bytes.next()),
                _ if in_string => {}
                b'{' | b'[' => {
                    level += 1;
                    shape.depth = shape.depth.max(level);
                    shape.objects += usize::from(*byte == b'{');
                    shape.values += 1;
                }
                b'}' | b']' => level = level.saturating_sub(1),
                b',' => shape.values += 1,
                _ => {}
            }
        }
        shape
    }

    /// Leaves out a part of the text that is never parsed.
    pub fn without(self, part: Option<&RawValue>) -> Self {
        let part = Self::of(part.map_or("", RawValue::get));
        Self {
            objects: self.objects.saturating_sub(part.objects),
            values: self.values.saturating_sub(part.values),
            depth: self.depth,
        }
    }

    /// The error names the limit that the text is past.
    pub fn check(self, most: Self) -> Result<(), String> {
        if self.depth > most.depth {
            return Err(format!(
                "it is nested more than {} levels deep; flatten it",
                most.depth
            ));
        }
        if self.objects > most.objects || self.values > most.values {
            return Err(format!(
                "it holds more than {} objects or {} values; shorten it",
                most.objects, most.values
            ));
        }
        Ok(())
    }
}

/// JSON that we pass on as text, so that it costs only its length.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct JsonText(Box<RawValue>);

impl JsonText {
    pub fn as_str(&self) -> &str {
        self.0.get()
    }
}

impl PartialEq for JsonText {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_outside_strings_counts() {
        let shape = Shape::of(r#"{"a": [1, {"b": "{[,\"{"}], "c\\": {}}"#);
        assert_eq!((shape.objects, shape.values, shape.depth), (3, 6, 3));
    }

    #[test]
    fn each_limit_is_named() {
        let list = |item: &str, count| format!("[{}]", vec![item; count].join(","));
        let verdict = |text: String| Shape::of(text).check(Shape::SPEC);
        assert_eq!(verdict(list("{}", 10_000)), Ok(()));
        assert!(
            verdict(list("{}", 10_001))
                .unwrap_err()
                .contains("10000 objects")
        );
        assert_eq!(verdict(list("0", 50_000)), Ok(()));
        assert!(
            verdict(list("0", 50_001))
                .unwrap_err()
                .contains("50000 values")
        );
    }
}

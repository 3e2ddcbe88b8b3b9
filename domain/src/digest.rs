//! Digests that are stored in statuses and in Temporal, so they must never change.

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Returns a 128-bit digest in hex. Each part's length is hashed, so parts cannot run together.
pub(crate) fn of_parts(parts: &[&str]) -> String {
    let framed: String = parts
        .iter()
        .map(|part| format!("{}:{part}", part.len()))
        .collect();
    sha256_hex(framed).chars().take(32).collect()
}

/// Hashes a value's JSON with SHA-256. Keys are sorted, so that field order does not matter.
pub fn fingerprint(value: &impl Serialize) -> String {
    let mut json = serde_json::to_value(value).unwrap_or(Value::Null);
    json.sort_all_objects();
    sha256_hex(json.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_format_is_pinned() {
        assert_eq!(of_parts(&["a", "bc"]), "5310a58788781ab25d5ad7c3f8503582");
        assert_ne!(of_parts(&["a", "bc"]), of_parts(&["ab", "c"]));
    }
}

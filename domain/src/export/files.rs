//! Which file holds each manifest.

/// File systems take names of up to 255 bytes.
const LONGEST_STEM: usize = 240;

/// A long name loses its middle, since its end holds the digest that tells it from others.
pub fn file_name(kind: &str, resource: &str) -> String {
    let mut stem: Vec<char> = format!("{}.{resource}", kind.to_lowercase())
        .chars()
        .collect();
    if let Some(excess) = stem.len().checked_sub(LONGEST_STEM) {
        stem.drain(LONGEST_STEM / 2..LONGEST_STEM / 2 + excess);
    }
    String::from_iter(stem) + ".yaml"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_fits_and_keeps_its_end() {
        assert_eq!(file_name("Schedule", "a.b"), "schedule.a.b.yaml");
        let long = file_name("SearchAttribute", &format!("{}-end", "a".repeat(249)));
        assert!(long.len() <= 255 && long.ends_with("-end.yaml"));
    }
}

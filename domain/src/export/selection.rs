//! Which schedules an export leaves out, and which file holds each manifest.

/// File systems take names of up to 255 bytes.
const LONGEST_STEM: usize = 240;

/// In the pattern, `*` stands for any text, and all else for itself.
pub fn matches_pattern(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name
        .strip_prefix(start)
        .and_then(|name| name.strip_suffix(end));
    let left = between.and_then(|between| {
        (middle.split('*')).try_fold(between, |left, part| Some(left.split_once(part)?.1))
    });
    left.is_some()
}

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
    fn a_pattern_covers_the_whole_name() {
        for (pattern, name, matches) in [
            ("user-*", "user-1/a", true),
            ("user", "user-1", false),
            ("*", "", true),
            ("a*a", "a", false),
            ("*-b*c*", "a-b-c", true),
            ("*c*b*", "a-b-c", false),
            ("a.c", "abc", false),
        ] {
            assert_eq!(matches_pattern(pattern, name), matches, "{pattern}");
        }
    }

    #[test]
    fn a_file_name_fits_and_keeps_its_end() {
        assert_eq!(file_name("Schedule", "a.b"), "schedule.a.b.yaml");
        let long = file_name("SearchAttribute", &format!("{}-end", "a".repeat(249)));
        assert!(long.len() <= 255 && long.ends_with("-end.yaml"));
    }
}

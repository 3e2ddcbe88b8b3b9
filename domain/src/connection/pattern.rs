//! The patterns of grants, limits and exports, in which `*` stands for any text.

use std::net::Ipv4Addr;

use super::address::host;

/// Whether `pattern` matches all of `text`.
pub fn matches(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = text.strip_prefix(head);
    let mut rest = inner.and_then(|rest| rest.strip_suffix(last));
    for part in middle.split('*') {
        rest = rest.and_then(|rest| Some(rest.split_once(part)?.1));
    }
    rest.is_some()
}

/// Splits a URL into its scheme, its authority and the rest.
pub(super) fn split_url(url: &str) -> Option<(&str, &str, &str)> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    Some((scheme, authority, path))
}

/// Only a plain host and port can match, since a client reads `allowed:1@other` as `other`.
pub(super) fn matches_authority(pattern: &str, authority: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || ".-_:[]*".contains(letter);
    authority.chars().all(is_plain)
        && matches(&pattern.to_lowercase(), &authority.to_lowercase())
        && (!is_ip_range(host(pattern)) || host(authority).parse::<Ipv4Addr>().is_ok())
}

/// A pattern such as `10.0.*` must match no name, since anyone can register `10.0.example.com`.
fn is_ip_range(pattern: &str) -> bool {
    let is_numeric = |letter: char| letter.is_ascii_digit() || ".*".contains(letter);
    pattern.starts_with(|first: char| first.is_ascii_digit()) && pattern.chars().all(is_numeric)
}

/// Matches each part by itself, so that a `*` in the host cannot be satisfied by the path.
pub(super) fn matches_url(pattern: &str, url: &str) -> bool {
    let (Some((schemes, hosts, paths)), Some((scheme, authority, path))) =
        (split_url(pattern), split_url(url))
    else {
        return pattern == "*";
    };
    let climbs = path.to_lowercase().replace("%2e", ".").contains("..");
    let is_open = paths.is_empty() && hosts.ends_with('*');
    matches(schemes, scheme)
        && matches_authority(hosts, authority)
        && !climbs
        && (is_open || matches(paths, path) || (path.is_empty() && matches(paths, "/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_star_is_special() {
        let cases = [
            ("team-*", "team-a", true),
            ("team-*", "my-team-a", false),
            ("a*a", "a", false),
            ("*a*b*", "xaxbx", true),
            ("*a*b*", "xbxax", false),
            ("a.?", "ab", false),
            ("a", "ab", false),
            ("*", "", true),
            ("user-*", "user-1/a", true),
        ];
        for (pattern, text, expected) in cases {
            assert_eq!(matches(pattern, text), expected, "{pattern} {text}");
        }
    }

    #[test]
    fn a_range_of_addresses_matches_no_name() {
        let cases = [
            ("10.0.*", "10.0.3.4:7233", true),
            ("10.0.*:7233", "10.0.3.4:7233", true),
            ("10.0.*", "10.0.example.com:7233", false),
            ("10.0.*:*", "10.0.3.4.example.com:7233", false),
            ("10.*.example.com", "10.0.example.com", true),
            ("*", "example.com:7233", true),
        ];
        for (pattern, authority, expected) in cases {
            let found = matches_authority(pattern, authority);
            assert_eq!(found, expected, "{pattern} {authority}");
        }
    }

    #[test]
    fn a_url_matches_part_by_part() {
        let cases = [
            ("https://a.example.com/team/x", true),
            ("http://a.example.com/team/x", false),
            ("https://other.test/.example.com/team/x", false),
            ("https://other.test\\.example.com/team/x", false),
            ("https://a.example.com@other.test/team/x", false),
            ("https://a.example.com/team/%2E./x", false),
        ];
        for (url, expected) in cases {
            let found = matches_url("https://*.example.com/team/*", url);
            assert_eq!(found, expected, "{url}");
        }
    }
}

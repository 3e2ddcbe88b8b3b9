//! Recognises the worker controller by its manager identity.

/// The worker controller signs as `<release>/<namespace>/<that namespace's UID>`; early releases
/// left out the UID, or all but its name.
pub fn is_worker_controller(identity: &str) -> bool {
    let is_uid =
        |text: &str| text.len() == 36 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    match identity.split('/').collect::<Vec<_>>()[..] {
        [_, _, uid] => is_uid(uid),
        [release, ..] => release.contains("worker-controller") && !release.contains('@'),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_person_is_not_taken_for_the_worker_controller() {
        let cases = [
            (
                "workers/temporal-system/0b9e2f0c-3a52-4c0b-9d0e-5a1f6c7d8e9f",
                true,
            ),
            ("temporal-worker-controller/temporal-system", true),
            ("temporal-cli:root@worker-controller-debug", false),
            (
                "temporal-resource-operator:shop:0b9e2f0c-3a52-4c0b-9d0e-5a1f6c7d8e9f",
                false,
            ),
            ("team/on-call/ada", false),
            ("on-call", false),
            ("", false),
        ];
        for (identity, expected) in cases {
            assert_eq!(is_worker_controller(identity), expected, "{identity}");
        }
    }
}

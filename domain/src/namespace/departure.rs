//! Whether a deleted worker that names a self-hosted namespace holds up that namespace's deletion.

use crate::connection::ServiceId;

/// What is known of a deleted worker whose spec has the namespace's name.
#[derive(Clone, Debug)]
pub struct DepartingWorker {
    /// Whether the worker is in the Kubernetes namespace of the Namespace resource.
    pub is_neighbour: bool,
    /// Where the worker's connection leads, if it answers.
    pub service: Option<ServiceId>,
    /// Whether the namespace holds the worker's Worker Deployment, if that was read.
    pub is_in_namespace: Option<bool>,
}

impl DepartingWorker {
    /// A team's own worker counts unless it is shown to be elsewhere. Another team's counts only if
    /// it is shown to be here, since any Service can have a namespace of this name.
    pub fn holds_up(&self, ours: &ServiceId) -> bool {
        let theirs = self.service.as_ref();
        // One Service can have many addresses, so only another cluster ID proves that it is another.
        let ids = theirs.and_then(|it| it.id.as_ref()).zip(ours.id.as_ref());
        if ids.is_some_and(|(one, other)| one != other) {
            return false;
        }
        let is_on_our_service = theirs.is_some_and(|it| it.is_same_as(ours));
        self.is_neighbour || self.is_in_namespace.unwrap_or(is_on_our_service)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_teams_worker_counts_only_if_it_is_shown_to_be_here() {
        let at = |id: Option<&str>, address: &str| ServiceId {
            id: id.map(str::to_owned),
            address: address.to_owned(),
        };
        let (ours, another) = (at(Some("1"), "a:1"), at(Some("2"), "b:1"));
        let unidentified = at(None, "b:1");
        let cases = [
            ("own, silent", true, None, None, true),
            ("own, unidentified", true, Some(&unidentified), None, true),
            ("own, elsewhere", true, Some(&another), None, false),
            ("silent, absent", false, None, Some(false), false),
            ("silent, present", false, None, Some(true), true),
            ("silent, unread", false, None, None, false),
            ("unidentified", false, Some(&unidentified), None, false),
            ("a namesake", false, Some(&another), Some(true), false),
            ("here, absent", false, Some(&ours), Some(false), false),
            ("here, unread", false, Some(&ours), None, true),
        ];
        for (rule, is_neighbour, service, is_in_namespace, expected) in cases {
            let worker = DepartingWorker {
                is_neighbour,
                service: service.cloned(),
                is_in_namespace,
            };
            assert_eq!(worker.holds_up(&ours), expected, "{rule}");
        }
    }
}

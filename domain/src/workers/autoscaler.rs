//! Something other than the operator that sets a version's size.

/// An autoscaler that is attached to a Deployment, or that a template is about to attach.
#[derive(Clone, Debug, PartialEq)]
pub struct Autoscaler {
    /// `Kind/name`, as the status shows it.
    pub name: String,
    /// A template made it, and removes it when the version's stage takes no autoscaler.
    /// Any other is the user's, and stays.
    pub from_template: bool,
}

impl Autoscaler {
    /// Returns the autoscaler that counts for a Deployment. A template's autoscaler comes first,
    /// because a sunset waits for its removal.
    pub fn of(attached: &[Self]) -> Option<Self> {
        attached
            .iter()
            .min_by_key(|autoscaler| (!autoscaler.from_template, &autoscaler.name))
            .cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_templates_autoscaler_counts_before_the_users() {
        let attached = [("a", false), ("b", true)].map(|(name, from_template)| Autoscaler {
            name: name.into(),
            from_template,
        });
        assert_eq!(Autoscaler::of(&attached).unwrap().name, "b");
    }
}

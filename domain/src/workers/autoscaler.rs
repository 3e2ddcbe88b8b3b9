//! Something other than the operator that sets a version's size.

/// An autoscaler that is attached to a Deployment, or that a template is about to attach.
#[derive(Clone, Debug, PartialEq)]
pub struct Autoscaler {
    /// `Kind/name`, as the status shows it.
    pub name: String,
    /// A template made it, and removes it when the version's stage takes no autoscaler.
    /// Any other is the user's, and stays.
    pub from_template: bool,
    /// Whether it scales a Deployment up from zero. KEDA does, and a plain HPA does not.
    pub lifts_from_zero: bool,
}

impl Autoscaler {
    /// Returns the autoscaler that counts for a Deployment. A template's autoscaler comes first,
    /// because a sunset waits for its removal.
    pub fn of(attached: &[Self]) -> Option<Self> {
        let first = attached
            .iter()
            .min_by_key(|autoscaler| (!autoscaler.from_template, &autoscaler.name))?;
        Some(Self {
            lifts_from_zero: attached.iter().any(|it| it.lifts_from_zero),
            ..first.clone()
        })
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
            lifts_from_zero: false,
        });
        assert_eq!(Autoscaler::of(&attached).unwrap().name, "b");
    }
}

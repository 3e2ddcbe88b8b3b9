//! What a change takes out of a namespace that it removes.

use crate::lifecycle::{Content, Countable};

/// A deleted Namespace waits for the resources that are deleted with it, so these do not keep it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Departures {
    pub schedules: u64,
    pub workers: u64,
}

impl Departures {
    /// Returns what is left of a count once these have gone, if anything is.
    pub fn remainder(self, what: Countable, count: u64) -> Option<Content> {
        let left = count.saturating_sub(match what {
            Countable::Schedules => self.schedules,
            Countable::WorkerDeployments => self.workers,
            _ => 0,
        });
        (left > 0).then_some(Content::Counted(what, left))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_change_does_not_delete_keeps_a_namespace() {
        let departures = Departures {
            schedules: 2,
            workers: 1,
        };
        for (what, count, left) in [
            (Countable::Schedules, 1, None),
            (Countable::Schedules, 2, None),
            (Countable::Schedules, 3, Some(1)),
            (Countable::WorkerDeployments, 1, None),
            (Countable::WorkerDeployments, 2, Some(1)),
            (Countable::Activities, 0, None),
            (Countable::Activities, 1, Some(1)),
        ] {
            let expected = left.map(|left| Content::Counted(what.clone(), left));
            assert_eq!(departures.remainder(what, count), expected);
        }
    }
}

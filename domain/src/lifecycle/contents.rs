//! What an object holds, and what that means for its deletion.

use std::fmt::{self, Display};

use crate::names::cut;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Key;

/// How many names a message gives before it only counts the rest.
const NAMES_SHOWN: usize = 3;

/// A cause is cut to this many characters, so that the remedy after it still fits in an Event.
const LONGEST_CAUSE: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Countable {
    /// This counts both open and closed workflows.
    Workflows,
    /// This counts the workflows in any status that is not final, such as running or paused.
    OpenWorkflows,
    /// This counts the workflows that have a value for the search attribute of this name.
    WorkflowsWith(String),
    Schedules,
    /// This counts standalone activities, both open and closed.
    Activities,
    /// A versioned worker creates a Worker Deployment at its first poll.
    WorkerDeployments,
}

impl Countable {
    pub(crate) fn noun(&self, count: u64) -> &'static str {
        let (one, many) = match self {
            Self::Workflows => ("workflow", "workflows"),
            Self::OpenWorkflows => (
                "open workflow that may set it",
                "open workflows that may set it",
            ),
            Self::WorkflowsWith(_) => (
                "workflow with a value for it",
                "workflows with a value for it",
            ),
            Self::Schedules => ("schedule", "schedules"),
            Self::Activities => ("standalone activity", "standalone activities"),
            Self::WorkerDeployments => (
                "versioned worker's Worker Deployment",
                "versioned workers' Worker Deployments",
            ),
        };
        if count == 1 { one } else { many }
    }
}

/// One reason why an object is not empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Counted(Countable, u64),
    /// The archive is reached through the namespace, and no count covers it.
    Archival,
    /// The IDs of the schedules that use an attribute, and that no resource manages.
    UnmanagedSchedules(Vec<String>),
    /// The Service denies the read, or cannot answer it at all.
    Unreadable {
        what: Countable,
        cause: String,
    },
}

impl Content {
    /// Whether the object stays whatever becomes of its dependants.
    pub fn is_decisive(&self) -> bool {
        use Countable::{OpenWorkflows, Workflows, WorkflowsWith};
        matches!(
            self,
            Self::Counted(Workflows | OpenWorkflows | WorkflowsWith(_), _)
                | Self::UnmanagedSchedules(_)
        )
    }

    /// Whether this may be the trace of a dependant that has just been deleted. Counts come from
    /// the visibility store, which trails a deletion as it trails a creation.
    fn may_be_a_trace(&self) -> bool {
        matches!(
            self,
            Self::Counted(Countable::Schedules | Countable::WorkerDeployments, _)
        )
    }
}

impl Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Counted(what, count) => write!(f, "{count} {}", what.noun(*count)),
            Self::Archival => f.write_str("archival turned on"),
            Self::UnmanagedSchedules(ids) => {
                let quoted = Vec::from_iter(ids.iter().map(|id| format!("{:?}", cut(id, 60))));
                let names = some_of(&quoted);
                write!(f, "a use in schedules that no resource manages ({names})")
            }
            Self::Unreadable { what, .. } => write!(f, "perhaps {}", what.noun(0)),
        }
    }
}

/// What one fresh read of an object and of its dependants found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Survey {
    pub contents: Vec<Content>,
    /// This is set while other resources must go, or change, before the object can be deleted.
    pub wait: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Occupancy {
    Occupied,
    Waiting(Problem),
    /// One read is no proof of either of these. Each needs a second read that agrees.
    SeemsOccupied,
    SeemsEmpty,
}

impl Survey {
    pub fn occupancy(&self) -> Occupancy {
        if self.contents.iter().any(Content::is_decisive) {
            Occupancy::Occupied
        } else if let Some(problem) = &self.wait {
            Occupancy::Waiting(problem.clone())
        } else if self.contents.is_empty() {
            Occupancy::SeemsEmpty
        } else if self.contents.iter().all(Content::may_be_a_trace) {
            Occupancy::SeemsOccupied
        } else {
            Occupancy::Occupied
        }
    }

    /// Returns the sentences that say why the object stays.
    pub fn describe(&self) -> String {
        let all = Vec::from_iter(self.contents.iter().map(Content::to_string));
        let cause = self.contents.iter().find_map(|content| match content {
            Content::Unreadable { cause, .. } => Some(cut(cause, LONGEST_CAUSE)),
            _ => None,
        });
        let mut text = format!("It has {}.", all.join(", "));
        if let Some(cause) = cause {
            text += &format!(" What cannot be read counts as not empty: {cause}");
        }
        text
    }
}

/// Names a dependant as the team of the Kubernetes namespace `home` may know of it.
pub fn name_dependant(kind: &str, key: &Key, home: &str) -> String {
    if *key.namespace == *home {
        format!("{kind} {key}")
    } else {
        format!("a {kind} in another Kubernetes namespace (see the operator's log)")
    }
}

/// Returns the problem of a Namespace that waits for its deleted dependants to go, if any remain.
pub fn wait_for_departures(dependants: &[String]) -> Option<Problem> {
    (!dependants.is_empty()).then(|| {
        let message = format!(
            "The deletion waits for resources on this namespace that are being deleted too: {}. \
             Their own statuses say what holds them.",
            some_of(dependants)
        );
        Problem::transient(Reason::WaitingForDependants, message)
    })
}

/// Returns the problem of a SearchAttribute that waits for the Schedules that use it, if any do.
pub(crate) fn wait_for_users(schedules: &[String]) -> Option<Problem> {
    (!schedules.is_empty()).then(|| {
        let message = format!(
            "The deletion waits, because Temporal cannot read a schedule whose attribute has \
             gone. Delete these, or take the attribute out of them: {}.",
            some_of(schedules)
        );
        Problem::transient(Reason::WaitingForDependants, message)
    })
}

fn some_of(names: &[String]) -> String {
    let (shown, rest) = names.split_at(names.len().min(NAMES_SHOWN));
    match rest.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::Content::*;
    use super::Countable::*;
    use super::*;

    fn denied(what: Countable) -> Content {
        Unreadable {
            what,
            cause: "Request unauthorized.".into(),
        }
    }

    #[test]
    fn only_workflows_and_foreign_schedules_end_the_wait_for_dependants() {
        use Occupancy::{Occupied, SeemsEmpty, SeemsOccupied};
        let wait = wait_for_departures(&["Schedule team/nightly".into()]).unwrap();
        let cases = [
            (vec![], SeemsEmpty, true),
            (vec![Counted(Workflows, 1)], Occupied, false),
            (vec![Counted(OpenWorkflows, 1)], Occupied, false),
            (vec![Counted(WorkflowsWith("A".into()), 1)], Occupied, false),
            (vec![UnmanagedSchedules(vec!["s".into()])], Occupied, false),
            (vec![Counted(Activities, 1)], Occupied, true),
            (vec![Archival], Occupied, true),
            (vec![denied(Workflows)], Occupied, true),
            (vec![Counted(Schedules, 1)], SeemsOccupied, true),
            (vec![Counted(WorkerDeployments, 1)], SeemsOccupied, true),
            (vec![Counted(Schedules, 1), Archival], Occupied, true),
        ];
        for (contents, alone, waits) in cases {
            let mut survey = Survey {
                contents,
                wait: None,
            };
            assert_eq!(survey.occupancy(), alone, "{survey:?}");
            survey.wait = Some(wait.clone());
            let with_dependants = if waits {
                Occupancy::Waiting(wait.clone())
            } else {
                Occupied
            };
            assert_eq!(survey.occupancy(), with_dependants, "{survey:?}");
        }
    }

    #[test]
    fn a_description_names_each_content_and_one_cause() {
        let survey = Survey {
            contents: vec![
                Counted(Workflows, 2),
                Counted(Schedules, 1),
                denied(Activities),
                denied(WorkerDeployments),
            ],
            wait: None,
        };
        assert_eq!(
            survey.describe(),
            "It has 2 workflows, 1 schedule, perhaps standalone activities, perhaps versioned \
             workers' Worker Deployments. What cannot be read counts as not empty: Request \
             unauthorized."
        );
    }

    #[test]
    fn a_wait_needs_someone_to_wait_for_and_names_only_a_few() {
        assert_eq!(
            (wait_for_departures(&[]), wait_for_users(&[])),
            (None, None)
        );
        let many = ["a", "b", "c", "d", "e"].map(String::from);
        let message = wait_for_users(&many).unwrap().message;
        assert!(message.ends_with("a, b, c and 2 more."), "{message}");
    }
}

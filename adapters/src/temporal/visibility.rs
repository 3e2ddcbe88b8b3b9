//! Parts of the queries that Temporal's visibility store answers.

/// Every open workflow, a paused one too. It names the closed statuses, because a server refuses a
/// query that names a status it does not know.
pub(super) const OPEN: &str = "ExecutionStatus NOT IN \
    ('Completed', 'Failed', 'Canceled', 'Terminated', 'ContinuedAsNew', 'TimedOut')";

/// A string literal.
pub(super) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

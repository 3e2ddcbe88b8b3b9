//! Parts of the queries that Temporal's visibility store answers.

/// This query matches every open workflow, paused ones included. It names the closed statuses,
/// because a server refuses a query that names a status it does not know.
pub(super) const OPEN: &str = "ExecutionStatus NOT IN \
    ('Completed', 'Failed', 'Canceled', 'Terminated', 'ContinuedAsNew', 'TimedOut')";

/// Quotes the text as a string literal of a visibility query.
pub(super) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

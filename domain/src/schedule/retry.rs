//! The retry policy of a schedule's workflow.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::time::Duration;

use super::field::{Flaw, at, span, unless_default};
use super::spec::RetryPolicySpec;
use crate::duration;

const FIELD: &str = "action.workflow.retryPolicy";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RetryPolicy {
    pub initial_interval: Duration,
    pub backoff_coefficient: f64,
    pub maximum_interval: Duration,
    pub maximum_attempts: i32,
    pub non_retryable_error_types: BTreeSet<String>,
}

impl RetryPolicy {
    /// Temporal reads a zero as its default, and may store either.
    pub fn with_defaults(mut self) -> Self {
        if self.initial_interval.is_zero() {
            self.initial_interval = Duration::from_secs(1);
        }
        if self.backoff_coefficient == 0.0 {
            self.backoff_coefficient = 2.0;
        }
        if self.maximum_interval.is_zero() {
            self.maximum_interval = self.initial_interval.saturating_mul(100);
        }
        self
    }

    /// An empty spec declares that there is no policy.
    pub(super) fn from_spec(spec: &RetryPolicySpec) -> Result<Option<Self>, Flaw> {
        if *spec == RetryPolicySpec::default() {
            return Ok(None);
        }
        let field = |name: &str| format!("{FIELD}.{name}");
        let interval = |name: &str, text: &Option<String>| {
            span(&field(name), text, Duration::ZERO).map(Option::unwrap_or_default)
        };
        if spec.backoff_coefficient.is_some_and(|factor| factor < 1.0) {
            return Err(at(&field("backoffCoefficient"), "it must be 1 or more"));
        }
        let types = spec.non_retryable_error_types.iter().flatten();
        let policy = Self {
            initial_interval: interval("initialInterval", &spec.initial_interval)?,
            backoff_coefficient: spec.backoff_coefficient.unwrap_or_default(),
            maximum_interval: interval("maximumInterval", &spec.maximum_interval)?,
            maximum_attempts: spec.maximum_attempts.unwrap_or_default(),
            non_retryable_error_types: types.cloned().collect(),
        }
        .with_defaults();
        if policy.maximum_interval < policy.initial_interval {
            let cause = "it must be at least initialInterval";
            return Err(at(&field("maximumInterval"), cause));
        }
        Ok(Some(policy))
    }

    pub(super) fn to_spec(&self) -> RetryPolicySpec {
        let types = Vec::from_iter(self.non_retryable_error_types.iter().cloned());
        RetryPolicySpec {
            initial_interval: Some(duration::format(self.initial_interval)),
            backoff_coefficient: Some(self.backoff_coefficient),
            maximum_interval: Some(duration::format(self.maximum_interval)),
            maximum_attempts: unless_default(self.maximum_attempts),
            non_retryable_error_types: unless_default(types),
        }
    }

    pub(super) fn describe(policy: Option<&Self>) -> String {
        policy.map(Self::to_string).unwrap_or_default()
    }
}

impl Display for RetryPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", serde_json::json!(self.to_spec()))
    }
}

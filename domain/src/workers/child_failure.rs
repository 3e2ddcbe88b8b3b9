//! What a child's own conditions say against it, as when KEDA cannot make a ScaledObject work.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

/// An autoscaler has no metrics until its pods have run for a while, which is no failure.
const METRICS_TAKE: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Debug, PartialEq)]
pub struct ChildFailure {
    /// The failing condition, in words.
    pub text: String,
    /// The failure is normal until this time.
    excused_until: Option<Timestamp>,
}

impl ChildFailure {
    /// Reads an object's `status`. A condition that describes an earlier `generation` is ignored.
    pub fn of(status: &Value, generation: Option<i64>) -> Option<Self> {
        let is_current = |condition: &&Value| {
            let seen = condition["observedGeneration"].as_i64();
            seen.is_none() || seen >= generation
        };
        let conditions = status["conditions"].as_array()?.iter();
        conditions.filter(is_current).find_map(Self::in_condition)
    }

    fn in_condition(condition: &Value) -> Option<Self> {
        let field = |name: &str| condition[name].as_str().unwrap_or_default();
        let (kind, status, reason) = (field("type"), field("status"), field("reason"));
        let mut text = format!("{kind}={status}");
        if !reason.is_empty() {
            text += &format!(" ({reason})");
        }
        let excused_until = match (kind, status) {
            ("Ready", "False") | ("Stalled", "True") => {
                if !field("message").is_empty() {
                    text += &format!(": {}", field("message").trim_end_matches(['.', '\n']));
                }
                None
            }
            // These are a HorizontalPodAutoscaler's. Their messages name pods, and so keep changing.
            ("AbleToScale" | "ScalingActive", "False") if reason != "ScalingDisabled" => {
                let since: Timestamp = field("lastTransitionTime").parse().ok()?;
                Some(since.checked_add(METRICS_TAKE).ok()?)
            }
            _ => return None,
        };
        Some(Self {
            text,
            excused_until,
        })
    }

    /// Returns how much longer the failure is normal, or `None` if it counts.
    pub fn excused_for(&self, now: Timestamp) -> Option<Duration> {
        let left = Duration::try_from(self.excused_until?.duration_since(now)).ok()?;
        (!left.is_zero()).then_some(left)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn failure(kind: &str, status: &str, reason: &str, seen: Option<i64>) -> Option<ChildFailure> {
        let condition = json!({
            "type": kind, "status": status, "reason": reason, "message": "why.",
            "observedGeneration": seen, "lastTransitionTime": "1970-01-01T00:00:00Z",
        });
        ChildFailure::of(&json!({"conditions": [condition]}), Some(2))
    }

    #[test]
    fn only_a_current_condition_that_means_failure_counts() {
        let cases = [
            ("Ready", "False", "R", None, Some("Ready=False (R): why")),
            ("Ready", "False", "", Some(2), Some("Ready=False: why")),
            ("Stalled", "True", "R", None, Some("Stalled=True (R): why")),
            (
                "AbleToScale",
                "False",
                "R",
                None,
                Some("AbleToScale=False (R)"),
            ),
            ("Ready", "False", "R", Some(1), None),
            ("Ready", "Unknown", "R", None, None),
            ("Active", "False", "ScalerNotActive", None, None),
            ("DisruptionAllowed", "False", "InsufficientPods", None, None),
            ("ScalingActive", "False", "ScalingDisabled", None, None),
        ];
        for (kind, status, reason, seen, expected) in cases {
            let text = failure(kind, status, reason, seen).map(|failure| failure.text);
            assert_eq!(text.as_deref(), expected, "{kind}={status}");
        }
    }

    #[test]
    fn only_an_autoscaler_is_given_time() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let blind = failure("ScalingActive", "False", "FailedGetResourceMetric", None).unwrap();
        assert_eq!(blind.excused_for(at(240)), Some(Duration::from_secs(60)));
        assert_eq!(blind.excused_for(at(300)), None);
        assert_eq!(blind.excused_for(at(301)), None);
        let unready = failure("Ready", "False", "", None).unwrap();
        assert_eq!(unready.excused_for(at(0)), None);
    }
}

//! What a plan asks of its caller. Parts of it add up with `+`.

use std::ops::Add;

use jiff::Timestamp;

use super::{Action, Question};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    /// An action runs only if those before it in its sequence succeeded. Sequences are independent.
    pub sequences: Vec<Vec<Action>>,
    pub questions: Vec<Question>,
    /// When the first of the running delays ends.
    pub wake_at: Option<Timestamp>,
}

impl Work {
    pub(super) fn act(action: Action) -> Self {
        Self::in_order(vec![action])
    }

    pub(super) fn in_order(actions: Vec<Action>) -> Self {
        Self {
            sequences: Vec::from_iter((!actions.is_empty()).then_some(actions)),
            ..Self::default()
        }
    }

    pub(super) fn ask(questions: impl IntoIterator<Item = Question>) -> Self {
        Self {
            questions: questions.into_iter().collect(),
            ..Self::default()
        }
    }

    pub(super) fn wake(at: impl Into<Option<Timestamp>>) -> Self {
        Self {
            wake_at: at.into(),
            ..Self::default()
        }
    }
}

impl Add for Work {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.sequences.extend(other.sequences);
        self.questions.extend(other.questions);
        self.wake_at = self.wake_at.into_iter().chain(other.wake_at).min();
        self
    }
}

impl FromIterator<Self> for Work {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(Self::default(), Self::add)
    }
}

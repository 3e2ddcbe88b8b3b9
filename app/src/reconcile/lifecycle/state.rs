//! What the passes over one kind share.

use std::sync::Arc;

use super::namesakes::ClaimLocks;
use super::refusals::Refusals;
use super::waits::{HeirWaits, Streaks};
use crate::reconcile::Context;

/// The memory of one kind's passes. A restart loses it, which only repeats a write or a wait.
pub(super) struct KindState {
    pub context: Arc<Context>,
    pub refusals: Refusals,
    pub claim_locks: ClaimLocks,
    pub heir_waits: HeirWaits,
    pub streaks: Streaks,
}

impl KindState {
    pub(super) fn new(context: Arc<Context>) -> Self {
        Self {
            streaks: Streaks::new(context.options.between_empty_reads),
            context,
            refusals: Refusals::default(),
            claim_locks: ClaimLocks::default(),
            heir_waits: HeirWaits::default(),
        }
    }
}

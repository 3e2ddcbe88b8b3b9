//! Reads the target's rollout record. Only we write it, so it is read once, and after each write.

use domain::problem::Problem;
use domain::workers::live::LiveDeployment;
use domain::workers::plan::{Action, Facts, Work};
use domain::workers::rollout_record::RolloutRecord;

use super::observe::Observer;

#[derive(Default)]
pub(super) struct Records {
    known: Option<(String, RolloutRecord)>,
}

impl Records {
    /// What a read brings is added to `facts`, so that the plan need not ask again.
    pub(super) async fn stored(
        &mut self,
        observer: &Observer<'_>,
        live: Option<&LiveDeployment>,
        target: &str,
        facts: &mut Facts,
    ) -> Result<RolloutRecord, Problem> {
        let is_registered = live.is_some_and(|live| live.version(target).is_some());
        self.known.take_if(|(id, _)| id != target || !is_registered);
        if self.known.is_none()
            && is_registered
            && let Some(version) = observer.version(target).await?
        {
            self.known = Some((target.into(), version.rollout_record.clone()));
            facts.versions.insert(target.into(), version);
        }
        let known = self.known.as_ref().map(|(_, record)| record.clone());
        Ok(known.unwrap_or_default())
    }

    /// Whether the plan has read another record than the one that it went by, as when a write of an
    /// earlier process has landed late.
    pub(super) fn is_outdated(
        &mut self,
        target: &str,
        used: &RolloutRecord,
        facts: &Facts,
    ) -> bool {
        let Some(fresh) = facts.versions.get(target).map(|it| &it.rollout_record) else {
            return false;
        };
        self.known = Some((target.into(), fresh.clone()));
        fresh != used
    }

    pub(super) fn forget_if_written(&mut self, work: &Work) {
        let mut actions = work.sequences.iter().flatten();
        if actions.any(|action| matches!(action, Action::Record(..))) {
            self.known = None;
        }
    }
}

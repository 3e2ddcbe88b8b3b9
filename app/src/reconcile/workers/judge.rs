//! Gathers the evidence for an analysis.

use domain::resource::Key;
use domain::workers::analysis::{Comparison, DesiredAnalysis, Judgement};
use ports::temporal::Scope;

use crate::reconcile::Context;
use crate::reconcile::connections::OpenConnection;

#[derive(Default)]
pub(super) struct Judge {}

impl Judge {
    pub(super) fn judgement(
        &mut self,
        _context: &Context,
        _connection: &OpenConnection,
        _at: Scope<'_>,
        _worker: &Key,
        _subject: Option<(DesiredAnalysis, Comparison)>,
    ) -> Judgement {
        Judgement::default()
    }
}

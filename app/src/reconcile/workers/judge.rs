//! Keeps the analysis of one worker going. No pass waits for Temporal here: it takes what the last
//! look found, and the next is made in the background.

use std::time::Duration;

use domain::resource::Key;
use domain::workers::analysis::{Analyst, Comparison, DesiredAnalysis, Judgement};
use jiff::{SignedDuration, Timestamp};
use ports::temporal::Scope;
use ports::work::WorkClass;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::look::{Case, Lookout};
use crate::reconcile::Context;
use crate::reconcile::connections::OpenConnection;

/// A look that takes longer is a failed read.
const PATIENCE: Duration = Duration::from_secs(50);

/// A pass comes back for a look that is under way after half its age, within these bounds.
const SOONEST_RETURN: SignedDuration = SignedDuration::from_secs(1);
const LATEST_RETURN: SignedDuration = SignedDuration::from_secs(5);

#[derive(Default)]
pub(super) struct Judge(Option<Hearing>);

/// Dropping it ends its look.
struct Hearing {
    /// The Temporal namespace, and the name of the Worker Deployment.
    place: (String, String),
    case: Case,
    task: JoinSet<Result<Case, String>>,
    /// When the look that is under way began, and what it compares.
    underway: Option<(Timestamp, Comparison)>,
}

impl Judge {
    pub(super) fn judgement(
        &mut self,
        context: &Context,
        connection: &OpenConnection,
        at: Scope<'_>,
        worker: &Key,
        subject: Option<(DesiredAnalysis, Comparison)>,
    ) -> Judgement {
        let Some((rules, comparison)) = subject else {
            self.0 = None;
            return Judgement::default();
        };
        let place = (at.namespace.to_owned(), at.name.to_owned());
        self.0
            .take_if(|it| it.place != place || !it.case.analyst.follows(&comparison));
        let hearing = self.0.get_or_insert_with(|| Hearing {
            place,
            case: Case::new(Analyst::new(&comparison)),
            task: JoinSet::new(),
            underway: None,
        });
        hearing.collect();

        let now = context.clock.now();
        let mut judgement = hearing.case.analyst.judgement(&rules, &comparison, now);
        let is_due = judgement.next_at.is_some_and(|due| due <= now);
        if is_due && hearing.underway.is_none() {
            hearing.underway = Some((now, comparison.clone()));
            let lookout = Lookout {
                session: connection.session.clone(),
                cluster: context.cluster.clone(),
                clock: context.clock.clone(),
                namespace: at.namespace.into(),
                deployment: at.name.into(),
                worker: worker.clone(),
                versions: context.deployments.versions(worker),
                rules,
                comparison,
            };
            let case = hearing.case.clone();
            hearing.task.spawn(WorkClass::Deadline.scope(async move {
                let looked = timeout(PATIENCE, lookout.look(case, now)).await;
                looked.unwrap_or_else(|_| Err("No answer came in time.".into()))
            }));
        }
        if let Some((began, _)) = &hearing.underway {
            let wait = (now.duration_since(*began) / 2).clamp(SOONEST_RETURN, LATEST_RETURN);
            judgement.next_at = now.checked_add(wait).ok();
        }
        judgement
    }
}

impl Hearing {
    /// Takes in the look that was under way, if it has ended.
    fn collect(&mut self) {
        let Some(ended) = self.task.try_join_next() else {
            return;
        };
        let Some((began, comparison)) = self.underway.take() else {
            return;
        };
        match ended.unwrap_or_else(|_| Err("The look was cut short.".into())) {
            Ok(case) => self.case = case,
            Err(error) => {
                tracing::warn!(%error, "cannot read the results of build {}", comparison.build_id);
                self.case.analyst.miss(&comparison, began, error);
            }
        }
    }
}

//! What the docs of `ports::temporal` promise, as one suite for every adapter and fake.
//!
//! It touches only objects that it makes, all named `contract-…`, and deletes them if it passes.

mod attributes;
mod contents;
mod endpoints;
mod namespaces;
mod schedules;
mod task_queues;

use std::fmt::Debug;
use std::time::Duration;

use domain::duration::DAY;
use domain::namespace::{CloudNamespaceSpec, DesiredNamespace, LiveNamespace};
use ports::temporal::{Fault, Progress, Result, Service};
use tokio::time::Instant;

pub use self::schedules::{check_schedule_without_its_attribute, check_schedules};
pub use self::task_queues::check_task_queues;
use crate::harness::unique;

/// Temporal Cloud can take ten minutes to create a namespace.
const LONGEST_OPERATION: Duration = Duration::from_secs(15 * 60);

/// Panics at the first broken promise. `region` is where to create namespaces on Temporal Cloud.
pub async fn check_temporal(service: &dyn Service, region: &str) {
    service.check_health().await.expect("a healthy Service");
    let facts = service.identify().await.expect("accepted credentials");
    assert!(facts.id.id.is_some(), "a Service has an ID");
    assert_eq!(
        service.identify().await.as_ref(),
        Ok(&facts),
        "and keeps it"
    );
    assert_eq!(
        fault(service.outcome_of(&unique("contract")).await),
        Fault::NotFound
    );

    let subject = Subject {
        service,
        region: facts.cloud.map(|_| region.to_owned()),
    };
    let namespace = namespaces::create_and_update(&subject).await;
    attributes::check(&subject, &namespace).await;
    endpoints::check(&subject, &namespace).await;
    contents::check(&subject, &namespace).await;
    namespaces::delete(&subject, &namespace).await;
}

struct Subject<'a> {
    service: &'a dyn Service,
    /// The region is set only on Temporal Cloud.
    region: Option<String>,
}

impl Subject<'_> {
    /// Sends a write when its turn comes, and waits for its outcome.
    async fn finish(&self, write: impl AsyncFn() -> Result<Progress>) -> Result<()> {
        let (started, mut running) = (Instant::now(), None::<String>);
        loop {
            let progress = match &running {
                Some(operation) => self.service.outcome_of(operation).await?,
                None => write().await?,
            };
            let Progress::Pending {
                operation,
                check_after,
            } = progress
            else {
                return Ok(());
            };
            assert!(started.elapsed() < LONGEST_OPERATION, "an operation ends");
            running = running.or(operation);
            tokio::time::sleep(check_after).await;
        }
    }

    fn new_namespace(&self, name: &str) -> DesiredNamespace {
        let cloud = self.region.clone().map(|region| CloudNamespaceSpec {
            regions: Some(vec![region]),
            ..Default::default()
        });
        DesiredNamespace {
            name: name.into(),
            retention: Some(DAY * 2),
            cloud,
            ..Default::default()
        }
        .for_registration()
    }

    async fn namespace(&self, name: &str) -> LiveNamespace {
        self.service
            .namespaces()
            .find(name)
            .await
            .unwrap()
            .expect("the namespace exists")
    }
}

#[track_caller]
fn fault<T: Debug>(result: Result<T>) -> Fault {
    result.expect_err("the call must fail").fault
}

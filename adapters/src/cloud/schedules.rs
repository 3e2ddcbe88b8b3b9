//! Schedules on Temporal Cloud, which serves them at each namespace's own address as a
//! self-hosted Service does.

use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::schedule::{DesiredSchedule, LiveSchedule};
use ports::temporal::{Result, Schedules};

use super::Cloud;
use crate::grpc::optional;
use crate::temporal::SelfHosted;

impl Cloud {
    /// `send` gets the ID of a schedule or a task queue as that address knows it.
    pub(super) async fn at_schedule<T, Sent>(
        &self,
        id: &ObjectId,
        send: impl FnOnce(SelfHosted, ObjectId) -> Sent,
    ) -> Result<T>
    where
        Sent: Future<Output = Result<T>>,
    {
        let sent = self.in_namespace(&id.namespace, |plane| {
            send(
                SelfHosted::new(plane.channel),
                ObjectId {
                    namespace: plane.namespace_id,
                    name: id.name.clone(),
                },
            )
        });
        sent.await
    }
}

#[async_trait]
impl Schedules for Cloud {
    async fn find(&self, id: &ObjectId) -> Result<Option<LiveSchedule>> {
        let found = self.at_schedule(id, async |there, id| there.find(&id).await);
        Ok(optional(found.await)?.flatten())
    }

    async fn list(&self, namespace: &str) -> Result<Vec<String>> {
        let listed = self.in_namespace(namespace, async |plane| {
            SelfHosted::new(plane.channel)
                .list(&plane.namespace_id)
                .await
        });
        listed.await
    }

    async fn create(&self, desired: &DesiredSchedule) -> Result<()> {
        let send = async |there: SelfHosted, id| {
            there
                .create(&DesiredSchedule {
                    id,
                    ..desired.clone()
                })
                .await
        };
        self.at_schedule(&desired.id, send).await
    }

    async fn update(&self, desired: &DesiredSchedule, live: &LiveSchedule) -> Result<()> {
        let send = async |there: SelfHosted, id| {
            there
                .update(
                    &DesiredSchedule {
                        id,
                        ..desired.clone()
                    },
                    live,
                )
                .await
        };
        self.at_schedule(&desired.id, send).await
    }

    async fn memo_can_change(&self, id: &ObjectId) -> Result<bool> {
        self.at_schedule(id, async |there, id| there.memo_can_change(&id).await)
            .await
    }

    async fn delete(&self, id: &ObjectId) -> Result<()> {
        self.at_schedule(id, async |there, id| there.delete(&id).await)
            .await
    }
}

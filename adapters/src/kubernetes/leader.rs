//! Leader election on a Lease.
//!
//! Clocks are never compared between machines. A standby takes over once it has itself watched
//! the Lease stand still for its whole duration. The leader gives up after two thirds of that,
//! counted from before it sent its last good renewal.

use std::time::Duration;

use jiff::Timestamp;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams, PostParams};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use crate::net::with_root_cause;

/// A standby tries, and the leader renews, this often, unless the Lease is too short for that.
const RETRY_PERIOD: Duration = Duration::from_secs(2);

const RELEASE_DEADLINE: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum LeadershipLost {
    #[error("the Lease could not be renewed for {0:?}, so another replica may take over")]
    NotRenewed(Duration),
    #[error("the Lease is now held by {0}")]
    Taken(String),
}

pub struct Election {
    api: Api<DynamicObject>,
    resource: ApiResource,
    name: String,
    identity: String,
    duration: Duration,
    /// The Lease as we last saw it, and the time when we first saw it in that state.
    seen: Option<(DynamicObject, Instant)>,
    renewed_at: Instant,
}

enum Attempt {
    Held,
    HeldBy(String),
}

impl Election {
    /// `namespace` defaults to the client's, which in a pod is the pod's own.
    pub fn new(
        client: kube::Client,
        namespace: Option<&str>,
        name: &str,
        duration: Duration,
    ) -> Self {
        let kind = GroupVersionKind::gvk("coordination.k8s.io", "v1", "Lease");
        let resource = ApiResource::from_gvk(&kind);
        let namespace = namespace.unwrap_or(client.default_namespace()).to_owned();
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "operator".into());
        Self {
            api: Api::namespaced_with(client, &namespace, &resource),
            resource,
            name: name.to_owned(),
            // A restarted container has the same host name, and is not the same leader.
            identity: format!("{host}_{}", uuid::Uuid::new_v4().simple()),
            duration,
            seen: None,
            renewed_at: Instant::now(),
        }
    }

    /// Returns once this process leads. Call `hold` at once.
    pub async fn win(&mut self) {
        let mut last_leader = None;
        loop {
            let next_try = Instant::now() + self.retry_period();
            match self.attempt().await {
                Some(Attempt::Held) => return tracing::info!(identity = self.identity, "leading"),
                Some(Attempt::HeldBy(leader)) if last_leader.as_ref() != Some(&leader) => {
                    tracing::info!(leader, "standing by");
                    last_leader = Some(leader);
                }
                _ => {}
            }
            sleep_until(next_try).await;
        }
    }

    /// Renews the Lease until leadership is lost. The caller must then stop acting at once.
    pub async fn hold(&mut self) -> LeadershipLost {
        let patience = self.duration * 2 / 3;
        let mut next_try = self.renewed_at;
        loop {
            next_try += self.retry_period();
            let deadline = self.renewed_at + patience;
            let renewal = async {
                sleep_until(next_try).await;
                self.attempt().await
            };
            match timeout_at(deadline, renewal).await {
                Ok(Some(Attempt::Held)) => next_try = self.renewed_at,
                Ok(Some(Attempt::HeldBy(leader))) => return LeadershipLost::Taken(leader),
                Ok(None) => {}
                Err(_) => return LeadershipLost::NotRenewed(patience),
            }
        }
    }

    /// Gives up our Lease, so that a standby need not wait. The caller must stop acting first.
    pub async fn release(self) {
        let clear = async {
            // Twice, as a renewal that was abandoned in flight may still land.
            for _ in 0..2 {
                let lease = self.api.get_opt(&self.name).await?;
                let Some(lease) = lease.filter(|lease| holder(lease) == self.identity) else {
                    break;
                };
                match self.change(&lease, json!({"holderIdentity": null})).await {
                    Err(kube::Error::Api(status)) if status.code == 409 => {}
                    result => return result.map(|_| tracing::info!("released the Lease")),
                }
            }
            Ok(())
        };
        if !matches!(timeout(RELEASE_DEADLINE, clear).await, Ok(Ok(()))) {
            tracing::warn!("cannot release the Lease; a standby takes over when it expires");
        }
    }

    fn retry_period(&self) -> Duration {
        RETRY_PERIOD.min(self.duration / 5)
    }

    /// Returns `None` if the leader is unknown. A request that hangs leaves time for another.
    async fn attempt(&mut self) -> Option<Attempt> {
        let error = match timeout(self.duration / 3, self.take_or_renew()).await {
            Ok(Ok(attempt)) => return Some(attempt),
            // Another replica was quicker.
            Ok(Err(kube::Error::Api(status))) if status.code == 409 => return None,
            Ok(Err(kube::Error::Api(status))) => status.message,
            Ok(Err(error)) => with_root_cause(&error),
            Err(_) => "the API server did not answer in time".to_owned(),
        };
        tracing::warn!(
            lease = self.name,
            error,
            "cannot reach the Lease; trying again"
        );
        None
    }

    async fn take_or_renew(&mut self) -> Result<Attempt, kube::Error> {
        // The leader's own last write saves it a read. Once used, it is not trusted again.
        let own = self
            .seen
            .take_if(|(lease, _)| holder(lease) == self.identity);
        let current = match own {
            Some((lease, _)) => Some(lease),
            None => {
                let read = self.api.get_opt(&self.name).await?;
                if let Some(leader) = self.live_rival(read.as_ref()) {
                    return Ok(Attempt::HeldBy(leader));
                }
                read
            }
        };

        let sent_at = Instant::now();
        let spec = self.claim(current.as_ref());
        let written = match &current {
            Some(lease) => self.change(lease, spec).await?,
            None => {
                let lease =
                    DynamicObject::new(&self.name, &self.resource).data(json!({"spec": spec}));
                self.api.create(&PostParams::default(), &lease).await?
            }
        };
        self.seen = Some((written, sent_at));
        self.renewed_at = sent_at;
        Ok(Attempt::Held)
    }

    /// Returns another replica that may still be acting, even if its Lease has been deleted.
    fn live_rival(&mut self, current: Option<&DynamicObject>) -> Option<String> {
        if let Some(lease) = current
            && self
                .seen
                .as_ref()
                .is_none_or(|(seen, _)| seen.data != lease.data)
        {
            self.seen = Some((lease.clone(), Instant::now()));
        }
        let (lease, since) = self.seen.as_ref()?;
        let seconds = lease.data["spec"]["leaseDurationSeconds"].as_u64();
        let is_running = since.elapsed() < seconds.map_or(self.duration, Duration::from_secs);
        let leader = holder(lease);
        (is_running && !leader.is_empty() && leader != self.identity).then(|| leader.to_owned())
    }

    fn claim(&self, current: Option<&DynamicObject>) -> Value {
        let now = format!("{:.6}", Timestamp::now());
        let mut spec = json!({
            "holderIdentity": self.identity,
            "leaseDurationSeconds": self.duration.as_secs_f64().ceil() as u64,
            "renewTime": now,
        });
        if current.is_none_or(|lease| holder(lease) != self.identity) {
            let transitions =
                current.and_then(|lease| lease.data["spec"]["leaseTransitions"].as_u64());
            spec["acquireTime"] = json!(now);
            spec["leaseTransitions"] = json!(transitions.map_or(0, |count| count + 1));
        }
        spec
    }

    /// Fails with a conflict if the Lease is no longer as it was read.
    async fn change(
        &self,
        lease: &DynamicObject,
        spec: Value,
    ) -> Result<DynamicObject, kube::Error> {
        let guard = json!({"resourceVersion": lease.metadata.resource_version});
        let patch = Patch::Merge(json!({"metadata": guard, "spec": spec}));
        self.api
            .patch(&self.name, &PatchParams::default(), &patch)
            .await
    }
}

/// Returns an empty string if nobody holds the Lease.
fn holder(lease: &DynamicObject) -> &str {
    lease.data["spec"]["holderIdentity"]
        .as_str()
        .unwrap_or_default()
}

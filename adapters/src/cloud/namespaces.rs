//! Namespaces on Temporal Cloud.

use async_trait::async_trait;
use domain::connection::cloud::Phase;
use domain::lifecycle::Marker;
use domain::namespace::{DesiredNamespace, LiveNamespace};
use ports::temporal::{Fault, Namespaces, Progress, Result, TemporalError};
use proto::cloud::cloudservice::v1::{
    CreateNamespaceRequest, DeleteNamespaceRequest, GetNamespaceRequest, GetNamespacesRequest,
    UpdateNamespaceRequest, UpdateNamespaceTagsRequest,
};
use proto::cloud::namespace::v1::Namespace;

use super::namespace_spec::{edited, initial, marker_of, tags, to_live};
use super::operations::{Revision, failure_reason, new_id, phase, stale, started};
use super::{Cloud, Ops, PAGE_SIZE};
use crate::grpc::{all_pages, call, optional};

/// A spec is read and sent at most this many times while others keep changing it.
const TRIES: usize = 4;

impl Cloud {
    pub(super) async fn namespace(&self, name: &str) -> Result<Option<Namespace>> {
        // Not `Account::namespace_id`: an ID would be a second name for one namespace.
        let request = GetNamespaceRequest {
            namespace: format!("{name}.{}", self.account().await?.0),
        };
        let Some(reply) = optional(call!(self.channel, Ops::get_namespace, "", request).await)?
        else {
            return Ok(None);
        };
        let held = reply.namespace.ok_or_else(|| {
            TemporalError::new(Fault::Unavailable, "Temporal Cloud's answer is empty.")
        })?;
        Ok(phase(held.state).map(|_| held))
    }

    pub(super) async fn existing_namespace(&self, name: &str) -> Result<Namespace> {
        let absent = || {
            TemporalError::new(
                Fault::NotFound,
                format!("Temporal Cloud has no namespace {name:?}."),
            )
        };
        self.namespace(name).await?.ok_or_else(absent)
    }

    /// Only the operation knows why an update failed, whoever started it.
    async fn translate(&self, held: Namespace) -> Result<LiveNamespace> {
        let last_operation = held.async_operation_id.clone();
        let mut live = to_live(held)?;
        let phase = live.cloud.as_mut().map(|cloud| &mut cloud.phase);
        if let Some(Phase::UpdateFailed(why)) = phase
            && !last_operation.is_empty()
        {
            match self.operation(&last_operation).await {
                Ok(operation) => *why = failure_reason(&operation.unwrap_or_default()).into(),
                Err(error) if error.is_outage() => return Err(error),
                Err(_forgotten_or_denied) => {}
            }
        }
        Ok(live)
    }

    pub(super) async fn namespace_revision(&self, name: &str) -> Result<Option<Revision>> {
        Ok(self.namespace(name).await?.as_ref().map(revision))
    }

    /// Replaces the spec with what `edit` makes of a fresh read. The version that goes along
    /// makes Cloud refuse the write if it would undo another.
    pub(super) async fn rewrite(
        &self,
        name: &str,
        edit: impl Fn(&Namespace) -> Result<Vec<u8>>,
    ) -> Result<Progress> {
        for _ in 0..TRIES {
            let held = self.existing_namespace(name).await?;
            if let busy @ Progress::Pending { .. } = self.running_write_at(&revision(&held)).await?
            {
                return Ok(busy);
            }
            let spec = edit(&held)?;
            if spec == held.spec {
                return Ok(Progress::Done);
            }
            let request = UpdateNamespaceRequest {
                namespace: held.namespace,
                spec,
                resource_version: held.resource_version.clone(),
                async_operation_id: new_id(),
            };
            let reply = call!(self.channel, Ops::update_namespace, "", request).await;
            let reply = reply.map(|reply| reply.async_operation);
            match self
                .started_at(&held.resource_version, reply, self.namespace_revision(name))
                .await
            {
                Err(error) if error.fault == Fault::Stale => {}
                other => return other,
            }
        }
        Err(stale())
    }

    /// Writes the tags of one marker, and removes those of another.
    pub(super) async fn tag(
        &self,
        live: &LiveNamespace,
        set: &Marker,
        remove: &Marker,
    ) -> Result<Progress> {
        let held = self.existing_namespace(&live.name).await?;
        if let busy @ Progress::Pending { .. } = self.running_write_at(&revision(&held)).await? {
            return Ok(busy);
        }
        require_same(&held, live)?;
        let request = UpdateNamespaceTagsRequest {
            namespace: held.namespace,
            tags_to_upsert: tags(set),
            tags_to_remove: tags(remove).into_keys().collect(),
            async_operation_id: new_id(),
        };
        let reply = call!(self.channel, Ops::update_namespace_tags, "", request).await;
        let reply = reply
            .map(|reply| reply.async_operation)
            .map_err(explain_tagging);
        self.started_at(
            &held.resource_version,
            reply,
            self.namespace_revision(&live.name),
        )
        .await
    }
}

#[async_trait]
impl Namespaces for Cloud {
    async fn find(&self, name: &str) -> Result<Option<LiveNamespace>> {
        match self.namespace(name).await? {
            Some(held) => self.translate(held).await.map(Some),
            None => Ok(None),
        }
    }

    async fn list(&self) -> Result<Vec<LiveNamespace>> {
        all_pages(|page_token| async move {
            let request = GetNamespacesRequest {
                page_size: PAGE_SIZE,
                page_token,
                name: String::new(),
            };
            let page = call!(self.channel, Ops::get_namespaces, "", request).await?;
            let mut present = Vec::new();
            for held in page.namespaces {
                if phase(held.state).is_some() {
                    present.push(self.translate(held).await?);
                }
            }
            Ok((present, page.next_page_token))
        })
        .await
    }

    async fn create(&self, desired: &DesiredNamespace) -> Result<Progress> {
        let request = CreateNamespaceRequest {
            spec: edited(&initial(desired), desired)?,
            async_operation_id: new_id(),
            tags: tags(&desired.marker),
        };
        let reply = call!(self.channel, Ops::create_namespace, "", request).await;
        started(
            reply
                .map(|reply| reply.async_operation)
                .map_err(explain_tagging),
        )
    }

    /// Tags and the spec take an operation each, so a change to both takes two updates.
    async fn update(&self, desired: &DesiredNamespace, live: &LiveNamespace) -> Result<Progress> {
        let held = Vec::from_iter(live.marker.entries());
        if desired.marker.entries().any(|entry| !held.contains(&entry)) {
            let tagged = self.tag(live, &desired.marker, &Marker::default()).await?;
            if tagged != Progress::Done {
                return Ok(tagged);
            }
        }
        self.rewrite(&live.name, |held| {
            require_same(held, live)?;
            edited(&held.spec, desired)
        })
        .await
    }

    async fn delete(&self, live: &LiveNamespace) -> Result<Progress> {
        let held = self.existing_namespace(&live.name).await?;
        if let busy @ Progress::Pending { .. } = self.running_write_at(&revision(&held)).await? {
            return Ok(busy);
        }
        require_same(&held, live)?;
        let request = DeleteNamespaceRequest {
            namespace: held.namespace,
            resource_version: held.resource_version.clone(),
            async_operation_id: new_id(),
        };
        let reply = call!(self.channel, Ops::delete_namespace, "", request).await;
        let reply = reply.map(|reply| reply.async_operation);
        self.started_at(
            &held.resource_version,
            reply,
            self.namespace_revision(&live.name),
        )
        .await
    }
}

fn revision(held: &Namespace) -> Revision {
    Revision {
        version: held.resource_version.clone(),
        phase: phase(held.state).unwrap_or_default(),
        operation: held.async_operation_id.clone(),
    }
}

/// The caller judged ownership by `live`. That holds for a later read only if the marker is the same.
fn require_same(held: &Namespace, live: &LiveNamespace) -> Result<()> {
    if marker_of(held).uid == live.marker.uid {
        Ok(())
    } else {
        Err(stale())
    }
}

fn explain_tagging(mut error: TemporalError) -> TemporalError {
    if error.fault == Fault::PermissionDenied {
        error.message +=
            " The owner marker is a tag, which only a Global Admin or an Account Owner may write.";
    }
    error
}

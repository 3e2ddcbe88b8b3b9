//! Carries out the part of a plan that writes Deployments.

use domain::connection::pods::PodConnection;
use domain::resource::{Meta, ObjectRef};
use domain::workers::assignment::Assignments;
use domain::workers::binding::Binding;
use domain::workers::deployment::{Blueprint, Edit, Stage, Workload, record_inherited, resize};
use domain::workers::group::WorkloadId;
use domain::workers::inheritance::Links;
use domain::workers::naming::deployment_names;
use domain::workers::plan::Build;
use domain::workers::pod::Imports;
use domain::workers::stored::StoredDeployment;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use serde_json::{Value, json};

use super::failure::Failure;
use super::imports::read_imports;
use super::worker::read_as_seen;
use super::{alterations, backups, copies};
use crate::reconcile::Context;

pub(super) struct DeploymentWriter<'a> {
    pub context: &'a Context,
    pub worker: &'a Meta,
    pub reference: ObjectRef,
    /// This is `None` in a deletion whose spec or connection is broken.
    pub blueprint: Option<Blueprint<'a>>,
    /// The binding to the present connection, which each new Deployment records.
    pub binding: Binding,
    pub assignments: &'a Assignments,
}

impl DeploymentWriter<'_> {
    pub(super) async fn create(&self, id: &WorkloadId, replicas: i32) -> Result<(), Failure> {
        let (key, blueprint) = (&self.worker.key, self.blueprint.ok_or(Failure::Overtaken)?);
        if blueprint.desired.is_held {
            return Err(Failure::TooEarly);
        }
        for copy in blueprint
            .desired
            .configuration
            .copies(&key.name, &id.build_id)
        {
            copies::provide(self.context, key, &copy).await?;
        }
        let custom = blueprint.desired.custom_build_id.is_some();
        let group = blueprint.desired.group(id.group.as_deref());
        let template = group.ok_or(Failure::Overtaken)?.template;
        let names = deployment_names(&key.name, id, custom);
        let is_this_version = |taken: &Workload| {
            let is_ours = taken.proven || taken.is_owned_by(self.worker);
            is_ours && *taken.worker == *key.name && taken.id() == *id
        };
        let imports = self.imports(template, blueprint.connection).await?;
        for name in &names {
            let Some(taken) = self.context.deployments.get(&key.sibling(name)).await? else {
                let mut deployment = blueprint.create_part(name, id, replicas, &imports);
                self.binding.record(&mut deployment);
                if Links::recorded(self.worker).leads_to(&id.build_id) {
                    record_inherited(&mut deployment);
                }
                let created = self.context.deployments.create(&json!(deployment)).await?;
                if !created {
                    return Err(Failure::Overtaken);
                }
                let (made, wanted) = (key.sibling(name), &deployment.spec.template);
                alterations::note(self.context, &self.reference, &made, wanted).await;
                return Ok(());
            };
            match Workload::of(&taken.known).filter(is_this_version) {
                Some(same) if same.deleting => {
                    let why = format!("Deployment {name} is still terminating.");
                    return Err(Failure::Other(why));
                }
                Some(_) => return Err(Failure::Overtaken),
                None => {}
            }
        }
        let [_, name] = names;
        Err(Failure::Other(format!(
            "another Deployment is named {name}. Delete it, or change the build."
        )))
    }

    /// An admission rule that refuses the rest of an edit does not stop the scaling.
    pub(super) async fn edit(&self, version: &Build, edit: &Edit) -> Result<(), Failure> {
        let seen = &version.workload;
        let stored = read_as_seen(self.context, &self.worker.key, seen).await?;
        let key = self.worker.key.sibling(&seen.name);
        // Nothing would lift an autoscaled version from a zero that is not recorded as ours.
        let needs_its_record =
            matches!(edit.stage, Some(Stage::Retired(_))) && version.autoscaler.is_some();
        let (mut is_first, mut refusal) = (true, None);
        for step in edit.steps(seen.stage) {
            let written = match step.replicas {
                Some(replicas) => {
                    let state = stored.known.metadata.resource_version.as_deref();
                    let guard = state.filter(|_| is_first);
                    self.context
                        .deployments
                        .scale(&key, &seen.uid, guard, replicas)
                        .await
                }
                None => {
                    let (mut patch, template) = self.patch(&stored, seen, &step).await?;
                    // Kubernetes' own controller answers our first write at once. A later patch
                    // sets only the stage, which nobody else writes, so the UID is guard enough.
                    if let Some(metadata) = patch["metadata"].as_object_mut()
                        && !is_first
                    {
                        metadata.remove("resourceVersion");
                    }
                    let written = self.context.deployments.patch(&key, &patch).await;
                    if let (Ok(()), Some(wanted)) = (&written, &template) {
                        alterations::note(self.context, &self.reference, &key, wanted).await;
                    }
                    written
                }
            };
            match written {
                Ok(()) => is_first = false,
                Err(error)
                    if error.rejection().is_some()
                        && step.replicas.is_none()
                        && !needs_its_record =>
                {
                    refusal.get_or_insert(error);
                }
                Err(error) => return Err(error.into()),
            }
        }
        refusal.map_or(Ok(()), |error| Err(error.into()))
    }

    /// Also returns the pod template that we want, if the step replaces it.
    async fn patch(
        &self,
        stored: &StoredDeployment,
        seen: &Workload,
        step: &Edit,
    ) -> Result<(Value, Option<PodTemplateSpec>), Failure> {
        let Some(mut blueprint) = self.blueprint else {
            return Ok((stored.patch(|deployment| resize(deployment, step)), None));
        };
        blueprint.connection = self
            .assignments
            .connection(seen)
            .unwrap_or(blueprint.connection);
        let imports = if step.template {
            let group = blueprint.desired.group(seen.group.as_deref());
            let template = group.ok_or(Failure::Overtaken)?.template;
            self.imports(template, blueprint.connection).await?
        } else if step.connection {
            self.imports(&stored.known.spec.template, blueprint.connection)
                .await?
        } else {
            Imports::new()
        };
        let mut wanted = None;
        let patch = stored.patch(|deployment| {
            blueprint.edit(deployment, &seen.build_id, step, &imports);
            if step.template {
                wanted = Some(deployment.spec.template.clone());
                alterations::preserve(&mut deployment.spec.template, stored);
            }
        });
        Ok((patch, wanted))
    }

    async fn imports(
        &self,
        template: &PodTemplateSpec,
        connection: &PodConnection,
    ) -> Result<Imports, Failure> {
        let imports = read_imports(
            &*self.context.secrets,
            &self.worker.key,
            template,
            connection,
        );
        imports.await.map_err(Failure::Other)
    }

    /// The backups go first, or a deletion would take the Deployment for lost and restore it.
    pub(super) async fn delete(&self, seen: &Workload) -> Result<(), Failure> {
        let key = &self.worker.key;
        backups::discard(self.context, key, &seen.id()).await?;
        let deployment = key.sibling(&seen.name);
        Ok(self
            .context
            .deployments
            .delete(&deployment, &seen.uid)
            .await?)
    }
}

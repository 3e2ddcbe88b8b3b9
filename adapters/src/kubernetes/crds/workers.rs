//! The definitions in `temporal.io`.

use domain::workers::connection::{WorkerConnectionSpec, WorkerConnectionStatus};
use domain::workers::pool::spec::{self as pool_spec, WorkerPoolSpec};
use domain::workers::pool::status::WorkerPoolStatus;
use domain::workers::spec::WorkerDeploymentSpec;
use domain::workers::status::WorkerDeploymentStatus;
use domain::workers::template::spec::WorkerResourceTemplateSpec;
use domain::workers::template::status::WorkerResourceTemplateStatus;
use domain::workers::wanted::NAME_RULE;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;
use kube::CustomResourceExt;

use super::{Column, CustomResourceDefinition, column, define, with_readiness};

resources! {
    "temporal.io" / "v1alpha1":
    OfWorkerDeployment(WorkerDeploymentSpec) {
        kind = "WorkerDeployment",
        status = "WorkerDeploymentStatus",
        shortname = "wd",
        shortname = "wdeployment"
    }
    OfTemporalWorkerDeployment(WorkerDeploymentSpec) {
        kind = "TemporalWorkerDeployment",
        status = "WorkerDeploymentStatus",
        shortname = "twd",
        shortname = "twdeployment",
        shortname = "tworkerdeployment"
    }
    OfTemporalConnection(WorkerConnectionSpec) {
        kind = "TemporalConnection",
        status = "WorkerConnectionStatus",
        shortname = "tconn"
    }
    OfConnection(WorkerConnectionSpec) {
        kind = "Connection",
        status = "WorkerConnectionStatus"
    }
    OfWorkerResourceTemplate(WorkerResourceTemplateSpec) {
        kind = "WorkerResourceTemplate",
        status = "WorkerResourceTemplateStatus",
        shortname = "wrt"
    }
    OfWorkerPool(WorkerPoolSpec) {
        kind = "WorkerPool",
        status = "WorkerPoolStatus",
        scale(
            spec_replicas_path = ".spec.replicas",
            status_replicas_path = ".status.replicas",
            label_selector_path = ".status.selector"
        )
    }
}

pub fn all(with_opt_in: bool) -> Vec<CustomResourceDefinition> {
    let always = [
        worker::<WorkerDeployment>(),
        worker::<TemporalWorkerDeployment>(),
        connection::<TemporalConnection>(),
        define::<WorkerResourceTemplate>(with_readiness([
            column("Worker", ".spec.workerDeploymentRef.name"),
            column("Kind", ".spec.template.kind"),
        ])),
        pool(),
    ];
    always
        .into_iter()
        .chain(with_opt_in.then(connection::<Connection>))
        .collect()
}

fn worker<T: CustomResourceExt>() -> CustomResourceDefinition {
    let crd = define::<T>(with_readiness([
        column("Current", ".status.currentVersion.buildID"),
        column("Target", ".status.targetVersion.buildID"),
        Column {
            type_: "number".into(),
            ..column("Ramp %", ".status.targetVersion.rampPercentage")
        },
        column("Waiting For", ".status.waitingFor"),
    ]));
    with_name_rule(
        crd,
        "size(self.metadata.name) <= 63 && !self.metadata.name.contains('.')",
        NAME_RULE,
    )
}

fn pool() -> CustomResourceDefinition {
    let counts = [
        ("Desired", ".spec.replicas"),
        ("Ready Pods", ".status.readyReplicas"),
        ("Updated", ".status.updatedReplicas"),
    ];
    let counts = counts.map(|(name, path)| Column {
        type_: "integer".into(),
        ..column(name, path)
    });
    let rule = format!("self.metadata.name.matches('{}')", pool_spec::NAME_PATTERN);
    with_name_rule(
        define::<WorkerPool>(with_readiness(counts)),
        &rule,
        pool_spec::NAME_RULE,
    )
}

fn with_name_rule(
    mut crd: CustomResourceDefinition,
    rule: &str,
    message: &str,
) -> CustomResourceDefinition {
    let versions = crd.spec.versions.iter_mut();
    for root in versions.filter_map(|version| version.schema.as_mut()?.open_api_v3_schema.as_mut())
    {
        root.x_kubernetes_validations = Some(vec![ValidationRule {
            // On creation only, so that one stored under a laxer rule can still be deleted.
            rule: format!("oldSelf.hasValue() || ({rule})"),
            optional_old_self: Some(true),
            message: Some(message.into()),
            ..ValidationRule::default()
        }]);
    }
    crd
}

fn connection<T: CustomResourceExt>() -> CustomResourceDefinition {
    define::<T>(with_readiness([column("Host", ".spec.hostPort")]))
}

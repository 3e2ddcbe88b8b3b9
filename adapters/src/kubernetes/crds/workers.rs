//! The definitions in `temporal.io`.

use domain::workers::desired::NAME_RULE;
use domain::workers::pool::spec as pool_spec;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;
use kube::CustomResourceExt;

use super::{Column, CustomResourceDefinition, column, define, with_readiness};

resources! {
    "temporal.io" / "v1alpha1":
    domain::workers::WorkerDeployment {
        kind = "WorkerDeployment", shortname = "wd", shortname = "wdeployment"
    }
    Workers: worker::<WorkerDeployment>();

    domain::workers::TemporalWorkerDeployment {
        kind = "TemporalWorkerDeployment",
        shortname = "twd",
        shortname = "twdeployment",
        shortname = "tworkerdeployment"
    }
    Workers: worker::<TemporalWorkerDeployment>();

    domain::connection::worker::TemporalConnection {
        kind = "TemporalConnection", shortname = "tconn"
    }
    WorkerSupport: connection::<TemporalConnection>();

    domain::connection::worker::WorkerConnection { kind = "Connection" }
    OptIn: connection::<Connection>();

    domain::connection::worker::ClusterConnection { kind = "ClusterConnection" }
    WorkerSupport: cluster_scoped(connection::<ClusterConnection>());

    domain::workers::template::WorkerResourceTemplate {
        kind = "WorkerResourceTemplate", shortname = "wrt"
    }
    WorkerSupport: define::<WorkerResourceTemplate>(with_readiness([
        column("Worker", ".spec.workerDeploymentRef.name"),
        column("Kind", ".spec.template.kind"),
    ]));

    domain::workers::pool::WorkerPool {
        kind = "WorkerPool",
        scale(
            spec_replicas_path = ".spec.replicas",
            status_replicas_path = ".status.replicas",
            label_selector_path = ".status.selector"
        )
    }
    WorkerSupport: pool::<WorkerPool>();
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

fn pool<T: CustomResourceExt>() -> CustomResourceDefinition {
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
        define::<T>(with_readiness(counts)),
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
            // The rule holds on creation only, so that an older resource can still be deleted.
            rule: format!("oldSelf.hasValue() || ({rule})"),
            optional_old_self: Some(true),
            message: Some(message.into()),
            ..ValidationRule::default()
        }]);
    }
    crd
}

/// It is in no category, or `kubectl delete temporal --all` in one namespace would delete it for all.
fn cluster_scoped(mut crd: CustomResourceDefinition) -> CustomResourceDefinition {
    crd.spec.scope = "Cluster".into();
    crd.spec.names.categories = None;
    crd
}

fn connection<T: CustomResourceExt>() -> CustomResourceDefinition {
    define::<T>(with_readiness([column("Host", ".spec.hostPort")]))
}

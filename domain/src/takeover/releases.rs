//! What the cluster shows of our Helm releases and of the worker controller's.

use std::fmt::{self, Display};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use crate::names::is_dns_subdomain;

/// Our chart's Deployment has this label, whatever the release is called.
pub const RELEASE_LABEL: &str = "app.kubernetes.io/instance";

/// Whether the Deployment runs this operator, and that serves the workers of the namespace.
pub fn serves_workers(deployment: &Value, namespace: &str) -> bool {
    let is_running = deployment["spec"]["replicas"] != 0;
    let containers = deployment["spec"]["template"]["spec"]["containers"].as_array();
    let serves = |container: &Value| {
        let args = container["args"].as_array().into_iter().flatten();
        let args = Vec::from_iter(args.filter_map(Value::as_str));
        let values = |flag: &'static str| args.iter().filter_map(move |arg| arg.strip_prefix(flag));
        let is_ours = args.first() == Some(&"run") && values("--worker-poll-period=").count() > 0;
        let watched = Vec::from_iter(values("--watch-namespaces=").flat_map(|all| all.split(',')));
        let watches = watched.is_empty() || watched.contains(&namespace);
        is_ours && watches && !args.contains(&"--workers=false")
    };
    is_running && containers.into_iter().flatten().any(serves)
}

/// The worker controller's chart gives its Deployment this label.
pub const CONTROLLER_SELECTOR: &str = "app.kubernetes.io/name=temporal-worker-controller";

#[derive(Clone, Debug, PartialEq)]
struct Release {
    namespace: String,
    name: String,
}

impl Release {
    /// Returns the release that Helm has recorded on an object, if the names are fit for a command.
    fn of(meta: &Value) -> Option<Self> {
        let note = |key: &str| {
            let text = meta["annotations"][format!("meta.helm.sh/{key}")].as_str();
            text.filter(|text| is_dns_subdomain(text))
                .map(str::to_owned)
        };
        Some(Self {
            namespace: note("release-namespace")?,
            name: note("release-name")?,
        })
    }

    fn words(release: Option<&Self>) -> (&str, &str) {
        release.map_or(("NAMESPACE", "RELEASE"), |one| {
            (one.namespace.as_str(), one.name.as_str())
        })
    }
}

/// The two ways in which the worker controller's releases can undo a move.
#[derive(Debug, PartialEq)]
pub struct Hazards {
    crds: Option<Release>,
    controller: Option<Release>,
}

impl Hazards {
    /// Takes the metadata of the workers' CRDs, and the worker controller's Deployments.
    pub fn of(crds: &[ObjectMeta], controllers: &[Value]) -> Self {
        let theirs = |crd: &ObjectMeta| {
            let meta = json!(crd);
            let is_kept = meta["annotations"]["helm.sh/resource-policy"] == "keep";
            // Once our chart has the CRDs, they name our release, whose record must stay.
            Release::of(&meta).filter(|one| !(is_kept && meta["labels"][RELEASE_LABEL] == one.name))
        };
        Self {
            crds: crds.iter().find_map(theirs),
            controller: controllers
                .iter()
                .find_map(|one| Release::of(&one["metadata"])),
        }
    }
}

impl Display for Hazards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (namespace, name) = Release::words(self.crds.as_ref());
        writeln!(
            f,
            "Hazard: helm uninstall of the worker controller's CRD release deletes the CRDs and every\n\
             worker resource, and an upgrade of it puts its schemas back. Delete that release's record:\n  \
             kubectl delete secret -n {namespace} -l owner=helm,name={name}\n"
        )?;
        write!(
            f,
            "Hazard: scaling the worker controller to zero is not enough, because its next helm upgrade\n\
             starts it again, and the two would fight. "
        )?;
        if self.crds.is_some() && self.crds == self.controller {
            return writeln!(
                f,
                "Its release also holds the CRDs, so never uninstall it.\nOnce the last team has moved, \
                 delete that record, and then its Deployment and webhook configurations."
            );
        }
        let (namespace, name) = Release::words(self.controller.as_ref());
        writeln!(
            f,
            "Once the last team has moved, uninstall its main release:\n  \
             helm uninstall -n {namespace} {name}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_remedy_touches_our_release_or_uninstalls_the_crds() {
        let in_release = |name: &str| {
            json!({
                "annotations": {
                    "meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": "system",
                    "helm.sh/resource-policy": "keep",
                },
                "labels": {RELEASE_LABEL: "ours"},
            })
        };
        let hazards = |crds: &str| {
            let crds = [serde_json::from_value(in_release(crds)).unwrap()];
            Hazards::of(&crds, &[json!({"metadata": in_release("main")})]).to_string()
        };
        assert!(hazards("crds").contains("-n system -l owner=helm,name=crds\n"));
        assert!(hazards("crds").contains("helm uninstall -n system main\n"));
        assert!(hazards("ours").contains("name=RELEASE\n"));
        assert!(!hazards("main").contains("helm uninstall -n"));
    }

    #[test]
    fn an_operator_serves_the_namespaces_that_its_arguments_name() {
        let cases = [
            ("run --worker-poll-period=10s", 1, true),
            ("run --worker-poll-period=10s", 0, false),
            ("run --worker-poll-period=10s --workers=false", 1, false),
            (
                "run --worker-poll-period=1s --watch-namespaces=a,shop",
                1,
                true,
            ),
            (
                "run --worker-poll-period=1s --watch-namespaces=shops",
                1,
                false,
            ),
            ("run --leader-elect", 1, false),
        ];
        for (args, replicas, expected) in cases {
            let pod = json!({"containers": [{"args": Vec::from_iter(args.split(' '))}]});
            let deployment = json!({"spec": {"replicas": replicas, "template": {"spec": pod}}});
            assert_eq!(serves_workers(&deployment, "shop"), expected, "{args}");
        }
    }
}

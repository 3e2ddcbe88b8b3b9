//! The Helm chart. Each of `settings` is a value for `--set`.

use std::path::PathBuf;

use serde_json::Value;
use tokio::process::Command;

use super::{Operator, Scope, documents, repository, run, tool, try_run};

pub struct Chart;

impl Chart {
    /// The Helm release, its Deployment, its service account and its Lease all have this name.
    pub const RELEASE: &str = "temporal-resource-operator";

    pub fn path() -> PathBuf {
        repository().join("helm/temporal-resource-operator")
    }

    /// The objects of a release in the namespace `system`, or Helm's refusal. The CRDs take
    /// most of the time, so they come only with `crds.install=true`.
    pub async fn render(settings: &[&str]) -> Result<Vec<Value>, String> {
        let mut helm = tool("helm");
        helm.args(["template", Self::RELEASE, "--namespace=system"]);
        helm.args(set(&["crds.install=false"]));
        helm.arg(Self::path()).args(set(settings));
        Ok(documents(&try_run(&mut helm).await?))
    }

    /// `helm install` or `helm upgrade`, into this namespace.
    pub fn command(home: &Scope, action: &str, settings: &[&str]) -> Command {
        let mut helm = home.cluster().command("helm");
        helm.args([action, Self::RELEASE, "--namespace", home.name()]);
        helm.arg(Self::path()).args(set(settings));
        helm
    }

    pub async fn uninstall(home: &Scope) {
        let mut helm = home.cluster().command("helm");
        run(helm.args(["uninstall", Self::RELEASE, "--namespace", home.name()])).await;
    }

    /// Stands in for the pod on a cluster with no node: runs the operator as the installed
    /// release's service account. It has the Deployment's arguments, but for the ports.
    pub async fn run_operator(home: &Scope, extra_args: &[&str]) -> Operator {
        let deployment = home.get("deployment", Self::RELEASE).await;
        let deployment = deployment.expect("an installed release");
        let args = deployment["spec"]["template"]["spec"]["containers"][0]["args"].as_array();
        let args = args.into_iter().flatten().filter_map(Value::as_str);
        let mut args: Vec<&str> = args
            .skip(1)
            .filter(|arg| !arg.contains("-bind-address"))
            .collect();
        args.extend(["--leader-election-namespace", home.name()]);
        args.extend(extra_args);
        Operator::start_as(home, Self::RELEASE, &args).await
    }
}

fn set<'a>(settings: &'a [&str]) -> impl Iterator<Item = &'a str> {
    settings.iter().flat_map(|setting| ["--set", setting])
}

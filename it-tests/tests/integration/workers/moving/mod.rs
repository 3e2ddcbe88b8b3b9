//! Moving from the worker controller and back.

mod check;
mod contest;
mod helm;
mod manual;
mod theirs;
mod undo;

use std::path::{Path, PathBuf};

use it_tests::harness::{Cluster, repository, try_run};

use self::theirs::Theirs;
use super::*;
use crate::commands::{Outcome, command};

const OLD_NAMESPACE: &str = "temporal-system";

/// Runs `takeover WORDS`, with `input` as what the user types.
async fn takeover(kubeconfig: &Path, words: &str, input: &str) -> Outcome {
    let env = [("KUBECONFIG", kubeconfig.to_str().unwrap())];
    command(&format!("takeover {words}"), &env, input).await
}

fn stand_in(chart: &str) -> PathBuf {
    let charts = "it-tests/tests/integration/workers/moving/charts";
    repository().join(charts).join(chart)
}

/// Runs `helm ACTION` on the release `old-CHART` of a stand-in chart.
async fn old_release(cluster: &Cluster, action: &str, chart: &str) -> Result<String, String> {
    let mut helm = cluster.command("helm");
    helm.args(action.split(' ')).arg(format!("old-{chart}"));
    if action != "uninstall" {
        helm.arg(stand_in(chart));
    }
    try_run(helm.args(["--namespace", OLD_NAMESPACE])).await
}

/// Returns a cluster that has only the worker controller's two releases, and their namespace.
async fn their_cluster() -> (Cluster, Scope) {
    let cluster = Cluster::without_crds().await;
    let home = cluster.namespace(OLD_NAMESPACE).await;
    old_release(&cluster, "install --wait", "crds")
        .await
        .unwrap();
    old_release(&cluster, "install", "controller")
        .await
        .unwrap();
    (cluster, home)
}

/// Returns the version of each object of these resources, which any write would change.
async fn versions(scope: &Scope, resources: &[&str]) -> Vec<Value> {
    let mut versions = Vec::new();
    for resource in resources {
        let all = scope.list(resource).await.into_iter();
        versions.extend(all.map(|mut object| object["metadata"]["resourceVersion"].take()));
    }
    versions
}

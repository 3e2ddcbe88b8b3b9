//! What Helm does to a move, which is why the manual has its steps.

use it_tests::harness::{Chart, run};

use super::*;

const WORKERS: &str = "workerdeployments.temporal.io";

async fn install_ours(home: &Scope, setting: &str) {
    let settings = ["webhook.enabled=false,crds.workerConnection=true", setting];
    let mut helm = Chart::command(home, "upgrade", &settings);
    run(helm.args(["--install", "--take-ownership", "--force-conflicts"])).await;
}

/// Installs a team's own chart, which holds a connection of each kind, and waits as the team would.
async fn install_connections(team: &Scope, name: &str, timeout: &str) -> Result<String, String> {
    let chart = tempfile::tempdir().unwrap();
    let write = |file: &str, text: String| std::fs::write(chart.path().join(file), text).unwrap();
    write(
        "Chart.yaml",
        "{apiVersion: v2, name: team, version: 1.0.0}".into(),
    );
    std::fs::create_dir(chart.path().join("templates")).unwrap();
    for kind in ["Connection", "TemporalConnection"] {
        let connection = json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": kind,
            "metadata": {"name": name}, "spec": {"hostPort": "127.0.0.1:1"},
        });
        write(&format!("templates/{kind}.yaml"), connection.to_string());
    }
    let mut helm = team.cluster().command("helm");
    helm.args(["upgrade", "--install", name]).arg(chart.path());
    try_run(helm.args(["--namespace", team.name(), "--wait", "--timeout", timeout])).await
}

#[tokio::test]
async fn the_old_releases_undo_a_move_and_the_status_default_holds_up_a_team_that_stays() {
    let (cluster, old) = their_cluster().await;
    let (system, team) = (cluster.namespace("system").await, cluster.scope().await);
    team.apply(&worker("WorkerDeployment", NAME, json!({})))
        .await;

    install_ours(&system, "crds.connectionStatusDefault=true").await;
    let stuck = install_connections(&team, "first", "5s").await.unwrap_err();
    assert!(stuck.contains("Connection/"), "{stuck}");
    install_ours(&system, "crds.connectionStatusDefault=false").await;
    install_connections(&team, "second", "2m").await.unwrap();
    // The default was never stored, so the connections that were held up are released too.
    install_connections(&team, "first", "2m").await.unwrap();

    let scaled = json!({"spec": {"replicas": 0}});
    old.patch("deployments", "old-controller/scale", scaled)
        .await;
    old_release(&cluster, "upgrade --force-conflicts", "controller")
        .await
        .unwrap();
    let revived = old.get("deployments", "old-controller").await.unwrap();
    assert_eq!(revived["spec"]["replicas"], 1);

    let crd = old.get("crd", WORKERS).await.unwrap();
    assert_eq!(
        crd["metadata"]["annotations"]["helm.sh/resource-policy"],
        "keep"
    );
    old_release(&cluster, "uninstall", "crds").await.unwrap();
    old.wait_gone("crd", WORKERS).await;
}

#[tokio::test]
async fn an_upgrade_of_the_old_crd_release_puts_its_schemas_back() {
    let (cluster, old) = their_cluster().await;
    let is_ours = async || {
        let crd = old.get("crd", WORKERS).await.unwrap();
        crd["spec"]["versions"].to_string().contains("waitingFor")
    };
    install_ours(&cluster.namespace("system").await, "replicas=1").await;
    assert!(is_ours().await);
    old_release(&cluster, "upgrade", "crds").await.unwrap();
    assert!(!is_ours().await);
}

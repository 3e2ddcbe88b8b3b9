//! Runs the commands of `docs/worker-controller.md` as they are printed.

use std::collections::VecDeque;

use it_tests::harness::{Chart, documents, operator_binary, run, tool_path};
use tempfile::TempDir;
use tokio::process::Command;

use super::theirs::{BUDGET, FIRST};
use super::*;

fn page() -> String {
    std::fs::read_to_string(repository().join("docs/worker-controller.md")).unwrap()
}

/// A user at a shell, who has set the page's variables and answers each question with yes.
struct Reader {
    cluster: Cluster,
    folder: TempDir,
    blocks: VecDeque<String>,
}

impl Reader {
    fn new(cluster: &Cluster) -> Self {
        let (folder, page) = (tempfile::tempdir().unwrap(), page());
        let values = "{webhook: {enabled: false}, workers: {pollPeriod: 1s}, leaderElection: {leaseDuration: 1m}}";
        std::fs::write(folder.path().join("values.yaml"), values).unwrap();
        let blocks = page.split("```sh\n").skip(1);
        let blocks = blocks.map(|rest| rest.split("```").next().unwrap().to_owned());
        Self {
            cluster: cluster.clone(),
            folder,
            blocks: blocks.collect(),
        }
    }

    /// Runs the next block, which must hold `words`, and gives its output.
    async fn follow(&mut self, words: &str) -> String {
        let block = self.blocks.pop_front().unwrap();
        assert!(block.contains(words), "{words} is not in: {block}");
        let folders =
            [operator_binary(), tool_path("helm")].map(|p| p.parent().unwrap().to_owned());
        let inherited = std::env::var_os("PATH").unwrap();
        let path = folders.into_iter().chain(std::env::split_paths(&inherited));
        let helm = self.cluster.command("helm");
        let variables = helm.as_std().get_envs();
        let mut shell = Command::new("bash");
        shell
            .args(["-euc", &format!("{{\n{block}}} <<< y")])
            .current_dir(&self.folder)
            .envs(variables.filter_map(|(name, value)| Some((name, value?))))
            .env("PATH", std::env::join_paths(path).unwrap())
            .env("OLD_NAMESPACE", OLD_NAMESPACE)
            .env("OLD_RELEASE", "old-controller")
            .env("OLD_CHART", stand_in("controller"))
            .env("OLD_CRDS_RELEASE", "old-crds")
            .env("OLD_CRDS_CHART", stand_in("crds"))
            .env("OLD_VERSION", "1.0.0")
            .env("CHART", Chart::path());
        run(&mut shell).await
    }
}

/// Waits until the operator has the worker and its template, with the build that it inherited.
async fn is_taken_over(team: &Scope) {
    let worker = team.wait_ready("workerdeployments", NAME).await;
    assert_eq!(worker["status"]["targetVersion"]["buildID"], FIRST);
    team.wait_ready("workerresourcetemplates", BUDGET).await;
}

async fn pods(teams: [&Scope; 2]) -> Vec<Value> {
    let all = [teams[0].list("pods").await, teams[1].list("pods").await].concat();
    all.iter()
        .map(|pod| pod["metadata"]["uid"].clone())
        .collect()
}

#[tokio::test]
async fn its_commands_move_two_teams_and_give_them_back() {
    let ((cluster, old), temporal) = tokio::join!(their_cluster(), Temporal::start());
    let system = cluster.namespace("temporal-resource-operator-system").await;
    let (a, b) = (
        cluster.namespace("team-a").await,
        cluster.namespace("team-b").await,
    );
    let _kubelets = [&old, &system, &a, &b].map(Kubelet::start);
    let [of_a, of_b] = [&a, &b].map(|team| Theirs::new(team, temporal.address()));
    tokio::join!(of_a.run(&temporal), of_b.run(&temporal));
    let running = pods([&a, &b]).await;
    let served_by_them = async || {
        let controller = old.get("deployments", "old-controller").await?;
        Some(controller["spec"]["template"]["spec"]["containers"][0]["args"][0].clone())
    };
    let mut reader = Reader::new(&cluster);

    reader.follow("takeover check").await;
    reader.follow("helm get values").await;
    reader.follow("kubectl delete secret").await;
    for action in ["uninstall", "upgrade"] {
        old_release(&cluster, action, "crds").await.unwrap_err();
    }

    let untouched = versions(&b, &["workerdeployments", "workerresourcetemplates"]).await;
    reader.follow("watchNamespaces={team-a}").await;
    assert_eq!(served_by_them().await.unwrap(), "team-b");
    let mut operator = Chart::run_operator(&system, &[]).await;
    is_taken_over(&a).await;
    assert_eq!(
        versions(&b, &["workerdeployments", "workerresourcetemplates"]).await,
        untouched
    );
    operator.terminate().await;

    let listed = reader.follow("helm uninstall").await;
    assert_eq!(listed.matches(FIRST).count(), 4, "{listed}");
    assert_eq!(served_by_them().await, None);
    let mut operator = Chart::run_operator(&system, &[]).await;
    is_taken_over(&b).await;
    let early = takeover(cluster.kubeconfig(), "undo -n team-a --yes", "")
        .await
        .expect(1);
    assert!(
        early.stderr.contains("still serves namespace team-a"),
        "{early:?}"
    );
    operator.terminate().await;

    let budget = || json!({"minAvailable": 1});
    reader.follow("takeover undo --namespace team-a").await;
    assert_eq!(served_by_them().await.unwrap(), "team-a");
    of_a.apply_budget(FIRST, budget()).await.unwrap();
    of_b.apply_budget(FIRST, budget()).await.unwrap_err();

    reader.follow("takeover undo --all-namespaces").await;
    assert_eq!(served_by_them().await.unwrap(), "");
    of_b.apply_budget(FIRST, budget()).await.unwrap();
    let crd = old
        .get("crd", "workerdeployments.temporal.io")
        .await
        .unwrap();
    assert!(!crd["spec"].to_string().contains("waitingFor"));
    assert_eq!(reader.blocks, [] as [String; 0]);
    assert_eq!(pods([&a, &b]).await, running);
    Reader::new(&cluster).follow("takeover check").await;
}

#[test]
fn its_table_names_only_values_that_the_chart_has() {
    let values = std::fs::read_to_string(Chart::path().join("values.yaml")).unwrap();
    let (values, page) = (documents(&values).remove(0), page());
    let (_, table) = page.split_once("| This chart |\n|---|---|\n").unwrap();
    let rows = Vec::from_iter(table.lines().take_while(|line| !line.is_empty()));
    assert!(rows.len() > 5);
    for row in rows {
        let column = if row.contains("the same names") { 1 } else { 2 };
        let ours = row.split('|').nth(column).unwrap();
        for name in ours.split('`').skip(1).step_by(2) {
            let path = format!("/{}", name.replace('.', "/"));
            assert!(values.pointer(&path).is_some(), "the chart has no {name}");
        }
    }
}

//! Argo CD's own controller and repository server, and a Git repository for them to sync from.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use super::{Process, Scope, eventually, free_port, run, script};

/// Each Application syncs the folder of its name into one Kubernetes namespace.
pub struct ArgoCd {
    _processes: [Process; 3],
    home: Scope,
    repository: TempDir,
    _state: TempDir,
}

impl ArgoCd {
    /// The cluster must be the test's own, as Argo CD watches all of it.
    pub async fn start(destination: &Scope, applications: &[&str]) -> Self {
        let folder = || tempfile::tempdir().expect("a temporary folder");
        let (cluster, state) = (destination.cluster(), folder());
        let ports = [(); 4].map(|()| free_port().to_string()).join(" ");
        let part = |name: &str| {
            let mut command = script("argocd.sh");
            command
                .arg(name)
                .env("KUBECONFIG", cluster.kubeconfig())
                .env("ARGOCD_STATE", state.path())
                .env("ARGOCD_PORTS", &ports);
            command
        };
        run(&mut part("configure")).await;
        let processes =
            ["redis", "repo-server", "controller"].map(|it| Process::spawn(it, &mut part(it)));
        for port in ports.split(' ').take(2) {
            let address = format!("127.0.0.1:{port}");
            let listens = async || std::net::TcpStream::connect(&address).ok();
            eventually("Redis and the repository server listen", listens).await;
        }
        let argo = Self {
            _processes: processes,
            home: cluster.namespace("argocd").await,
            repository: folder(),
            _state: state,
        };
        argo.git(&["init", "--initial-branch=main"]).await;
        for name in applications {
            argo.write(&format!("{name}/.keep"), "");
        }
        argo.commit().await;
        let url = format!("file://{}", argo.repository.path().display());
        for name in applications {
            let application = json!({
                "apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name},
                "spec": {
                    "project": "default",
                    "source": {"repoURL": url, "path": name, "targetRevision": "main"},
                    "destination": {"name": "test", "namespace": destination.name()},
                },
            });
            argo.home.apply(&application.to_string()).await;
        }
        argo
    }

    pub fn write(&self, file: &str, manifest: &str) {
        let path = self.repository.path().join(file);
        fs::create_dir_all(path.parent().expect("a folder")).expect("a writable folder");
        fs::write(path, manifest).expect("a writable folder");
    }

    pub async fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        // Under a Git hook, variables point at the caller's own repository.
        git.env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .current_dir(self.repository.path())
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        run(git.args(args)).await
    }

    async fn commit(&self) -> String {
        self.git(&["add", "--all"]).await;
        self.git(&["commit", "--allow-empty", "-m", "change"]).await;
        self.git(&["rev-parse", "HEAD"]).await.trim().to_owned()
    }

    /// Commits what has changed, and syncs it with pruning. The sync must succeed.
    pub async fn sync(&self, application: &str, options: &[&str]) {
        let revision = self.commit().await;
        let request = json!({
            "metadata": {"annotations": {"argocd.argoproj.io/refresh": "normal"}},
            "operation": {"sync": {"revision": revision, "prune": true, "syncOptions": options}},
        });
        self.home.patch("applications", application, request).await;
        let has_ended = |found: &Value| {
            let state = &found["status"]["operationState"];
            state["operation"]["sync"]["revision"] == revision && state["finishedAt"].is_string()
        };
        let ended = self.home.wait_for("applications", application, has_ended);
        let state = ended.await["status"]["operationState"].take();
        assert_eq!(state["phase"], "Succeeded", "{state:#}");
    }

    /// Waits until Argo CD gives the resource this health, with a message that holds `text`.
    pub async fn shows(&self, application: &str, name: &str, health: &str, text: &str) {
        let is_shown = |found: &Value| {
            let mut resources = found["status"]["resources"]
                .as_array()
                .into_iter()
                .flatten();
            resources.any(|resource| {
                let message = resource["health"]["message"].as_str().unwrap_or_default();
                resource["name"] == name
                    && resource["health"]["status"] == health
                    && message.contains(text)
            })
        };
        self.home
            .wait_for("applications", application, is_shown)
            .await;
    }
}

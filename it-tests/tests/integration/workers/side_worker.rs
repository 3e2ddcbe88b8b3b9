//! Workers that no pod runs.

use it_tests::harness::{Process, repository, tool};

use super::*;

impl Stage {
    /// With no build ID it is unversioned.
    pub(super) fn side_worker(&self, build: Option<&str>, queues: &[&str]) -> Process {
        self.side_program("side_worker.py", build, queues)
    }

    pub(super) fn side_program(&self, file: &str, build: Option<&str>, args: &[&str]) -> Process {
        let mut command = tool("python");
        command
            .arg(
                repository()
                    .join("it-tests/tests/integration/workers")
                    .join(file),
            )
            .args(args)
            .env("TEMPORAL_ADDRESS", self.temporal.address())
            .env("TEMPORAL_DEPLOYMENT_NAME", self.temporal_name())
            .env("TEMPORAL_WORKER_BUILD_ID", build.unwrap_or_default());
        Process::spawn("a side worker", &mut command)
    }

    /// Declares `build` with pods that do nothing, for a side worker to stand in for them.
    pub(super) async fn declare_idle(&self, build: &str, rollout: Value) {
        self.declare(json!({
            "workerOptions": {
                "connectionRef": {"name": "workers"},
                "temporalNamespace": "default",
                "unsafeCustomBuildID": build,
            },
            "rollout": rollout,
            "template": {"spec": {"containers": [{"name": "worker", "image": "localhost/idle"}]}},
        }))
        .await;
    }

    pub(super) async fn sees_poller(&self, queue: &str) {
        let line = format!("task-queue describe --legacy-mode --task-queue={queue}");
        eventually_ok(&line, async || {
            let described = self.temporal.try_line(&line).await?;
            let poller = described["pollers"].get(0);
            poller.map(drop).ok_or(described.to_string())
        })
        .await;
    }
}

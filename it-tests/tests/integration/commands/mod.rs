//! `plan` and `export`, run as the built binary.

mod admission;
mod adoption;
mod cloud;
mod credentials;
mod kustomize;
mod plan;
mod printing;
mod pull_requests;

use std::process::Stdio;

use it_tests::harness::{Gateway, operator_binary};
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// From `-o json`: each resource as `name action`, with its reason or its changed fields.
    pub fn actions(&self) -> Vec<String> {
        let plan: Value = serde_json::from_str(&self.stdout).expect(&self.stderr);
        let line = |entry: &Value| {
            let changes = entry["changes"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|_| entry["action"] == "update");
            let words = [&entry["name"], &entry["action"], &entry["reason"]].into_iter();
            let words = words.chain(changes.map(|change| &change["field"]));
            words
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join(" ")
        };
        plan["resources"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }
}

/// It has no cluster and no variables but `env`.
pub async fn command(words: &str, env: &[(&str, &str)], input: &str) -> Outcome {
    let mut command = Command::new(operator_binary());
    command
        .args(words.split(' '))
        .env_clear()
        .env("KUBECONFIG", "/dev/null")
        .envs(env.iter().copied());
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn().unwrap();
    // It may exit without reading.
    let _ = child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .await;
    let output = child.wait_with_output().await.unwrap();
    Outcome {
        status: output.status.code().expect("an exit, not a signal"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn assert_only_read(gateway: &Gateway) {
    let mut calls = gateway.all_calls();
    assert!(!calls.is_empty());
    calls.retain(|method, _| {
        !["Check", "Describe", "Get", "List"]
            .iter()
            .any(|verb| method.starts_with(verb))
    });
    assert_eq!(calls, [].into());
}

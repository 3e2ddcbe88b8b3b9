//! The built binary, run as a child process.

use std::path::PathBuf;
use std::process::ExitStatus;

use tokio::process::Command;

use super::{AuditedRequest, Cluster, Process, Relay, Scope, documents, operator_binary};

/// The operator's process is killed on drop. A failing test prints the end of its log.
pub struct Operator {
    process: Process,
    command: Command,
    cluster: Cluster,
    kubeconfig: PathBuf,
    user: String,
    earlier_logs: String,
}

impl Operator {
    /// Runs the operator over these Kubernetes namespaces, under an identity of its own.
    /// Its ports are off unless `extra_args` names them.
    pub async fn start(scopes: &[&Scope], extra_args: &[&str]) -> Self {
        let cluster = scopes.first().expect("at least one scope").cluster();
        let names: Vec<&str> = scopes.iter().map(|scope| scope.name()).collect();
        let watched = format!("--watch-namespaces={}", names.join(","));
        Self::start_on(cluster, &with_defaults(extra_args, &[&watched])).await
    }

    /// Like `start`, but it watches every namespace, so the cluster must be the test's own.
    pub async fn start_on(cluster: &Cluster, args: &[&str]) -> Self {
        let (operators, name) = cluster.almighty_account().await;
        Self::start_as(&operators, &name, args).await
    }

    /// Like `start_on`, with only the rights of an existing service account.
    pub async fn start_as(home: &Scope, service_account: &str, args: &[&str]) -> Self {
        let cluster = home.cluster().clone();
        let kubeconfig: PathBuf = cluster.kubeconfig_for(home.name(), service_account).await;
        let defaults = [
            "--metrics-bind-address=0",
            "--health-probe-bind-address=0",
            "--between-empty-reads=1s",
            "--heir-wait=1s",
        ];
        let mut command = Command::new(operator_binary());
        command
            .arg("run")
            .args(with_defaults(args, &defaults))
            .env("KUBECONFIG", &kubeconfig);
        Self {
            process: Process::spawn("the operator", &mut command),
            command,
            cluster,
            kubeconfig,
            user: format!("system:serviceaccount:{}:{service_account}", home.name()),
            earlier_logs: String::new(),
        }
    }

    pub fn pid(&self) -> u32 {
        self.process.pid()
    }

    /// The most memory that the process has held, in MiB.
    pub fn peak_memory(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmHWM:"));
        let kibibytes = line.unwrap().split_whitespace().nth(1).unwrap();
        kibibytes.parse::<u64>().unwrap() / 1024
    }

    /// Returns everything that the operator has logged, across restarts.
    pub fn logs(&self) -> String {
        self.earlier_logs.clone() + &self.process.logs()
    }

    /// Returns the operator's Kubernetes requests so far, from the API server's audit log.
    pub fn requests(&self) -> Vec<AuditedRequest> {
        let mut requests = self.cluster.requests(&self.user);
        requests.retain(|request| request.user == self.user);
        requests
    }

    /// Returns the operator's Kubernetes writes so far, including refused and empty ones.
    pub fn writes(&self) -> Vec<AuditedRequest> {
        let mut requests = self.requests();
        requests.retain(AuditedRequest::is_write);
        requests
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// Sends SIGTERM and waits for the exit.
    pub async fn terminate(&mut self) -> ExitStatus {
        self.process.signal("TERM");
        self.process.wait_exit().await
    }

    /// Kills it if it runs, and starts it again with the same arguments.
    pub fn restart(&mut self) {
        self.kill();
        self.earlier_logs = self.logs();
        self.process = Process::spawn("the operator", &mut self.command);
    }

    /// Starts it again, with these variables added to its environment.
    pub fn restart_with_env(&mut self, variables: &[(&str, &str)]) {
        self.command.envs(variables.iter().copied());
        self.restart();
    }

    /// Starts it again, behind a relay to the API server that the test can cut.
    pub async fn restart_behind_relay(&mut self) -> Relay {
        let text = std::fs::read_to_string(&self.kubeconfig).expect("a readable kubeconfig");
        let mut config = documents(&text).remove(0);
        let server = &mut config["clusters"][0]["cluster"]["server"];
        let direct = server.as_str().expect("a URL").replace("https://", "");
        let relay = Relay::start(&direct).await;
        *server = format!("https://{}", relay.address()).into();
        std::fs::write(&self.kubeconfig, config.to_string()).expect("a writable kubeconfig");
        self.restart();
        relay
    }

    /// Returns the process, so that a test can send other signals or read its exit status.
    pub fn process(&mut self) -> &mut Process {
        &mut self.process
    }
}

/// `args`, and each `--flag=value` of `defaults` whose flag is not among them.
fn with_defaults<'a>(args: &[&'a str], defaults: &[&'a str]) -> Vec<&'a str> {
    let flag = |arg: &'a str| arg.split('=').next();
    let missing = defaults
        .iter()
        .filter(|default| args.iter().all(|arg| flag(arg) != flag(default)));
    args.iter().chain(missing).copied().collect()
}

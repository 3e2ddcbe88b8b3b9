//! Child processes that cannot outlive the test.

use std::ffi::OsStr;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::os::unix::process::CommandExt;
use std::process::{Child, ExitStatus, Stdio};

use tempfile::NamedTempFile;
use tokio::process::Command;

use super::eventually;

/// Runs a command to its end. Gives its standard output, or all of its output if it failed.
pub async fn try_run(command: &mut Command) -> Result<String, String> {
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = output
        .await
        .map_err(|error| format!("cannot start it: {error}"))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        Ok(stdout)
    } else {
        Err(stdout + &String::from_utf8_lossy(&output.stderr))
    }
}

/// Runs a command that must succeed, and gives its standard output.
pub async fn run(command: &mut Command) -> String {
    try_run(command).await.unwrap_or_else(|output| {
        let command = command.as_std();
        let (program, args) = (command.get_program(), command.get_args());
        panic!("{program:?} {:?} failed:\n{output}", Vec::from_iter(args))
    })
}

/// A TCP port that stays this process's own, so that a server can leave it and come back.
pub fn free_port() -> u16 {
    loop {
        // Below the range that the kernel hands to outgoing connections.
        let address = (Ipv4Addr::LOCALHOST, fastrand::u16(20_000..30_000));
        // Holding the UDP port of that number keeps every other test away.
        if let Ok(claim) = UdpSocket::bind(address)
            && TcpListener::bind(address).is_ok()
        {
            std::mem::forget(claim);
            return address.1;
        }
    }
}

/// A shell that runs a clean-up script when this value is dropped or the test process dies.
pub(super) struct Cleanup(Child);

impl Cleanup {
    pub fn new(script: &str, args: &[&OsStr]) -> Self {
        let shell = std::process::Command::new("sh")
            .args(["-c", &format!("read -r _ || {{ {script}; }}"), "cleanup"])
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of reach of the Ctrl-C that ends the test.
            .process_group(0)
            .spawn();
        Self(shell.expect("sh should start"))
    }

    fn cancel(&mut self) {
        if let Some(mut stdin) = self.0.stdin.take() {
            let _ = stdin.write_all(b"\n");
        }
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// A long-running child. It is killed on drop, and a failing test prints the end of its output.
pub struct Process {
    name: String,
    child: Child,
    log: NamedTempFile,
    cleanup: Cleanup,
}

impl Process {
    pub fn spawn(name: &str, command: &mut Command) -> Self {
        let log = NamedTempFile::new().expect("a log file");
        let output = || log.as_file().try_clone().expect("a file handle");
        let child = command
            .as_std_mut()
            .stdin(Stdio::null())
            .stdout(output())
            .stderr(output())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
        let pid = child.id().to_string();
        let cleanup = Cleanup::new(
            r#"kill -KILL "$1"; rm -f "$2""#,
            &[pid.as_ref(), log.path().as_ref()],
        );
        Self {
            name: name.to_owned(),
            child,
            log,
            cleanup,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Returns the process's standard output and error so far.
    pub fn logs(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap_or_default()).into_owned()
    }

    /// Returns how the process ended, or `None` while it runs.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().expect("the child's state");
        if status.is_some() {
            // Its pid is free for others now.
            self.cleanup.cancel();
        }
        status
    }

    pub async fn wait_exit(&mut self) -> ExitStatus {
        eventually(&format!("{} exits", self.name), async || self.exit_status()).await
    }

    /// Sends a signal by name, such as `TERM` or `STOP`.
    pub fn signal(&mut self, signal: &str) {
        assert_eq!(self.exit_status(), None, "{} has ended", self.name);
        let status = std::process::Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", self.pid())])
            .status();
        assert!(status.is_ok_and(|status| status.success()), "kill failed");
    }

    /// Sends SIGKILL and waits.
    pub fn kill(&mut self) {
        self.cleanup.cancel();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let state = match self.child.try_wait() {
                Ok(Some(status)) => status.to_string(),
                _ => "running".to_owned(),
            };
            let logs = self.logs();
            let lines: Vec<&str> = logs.lines().collect();
            let end = lines[lines.len().saturating_sub(60)..].join("\n");
            eprintln!("---- log of {} ({state}) ----\n{end}", self.name);
        }
        self.kill();
    }
}

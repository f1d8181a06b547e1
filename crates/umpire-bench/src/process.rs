//! The programs that are measured, as child processes that end when dropped.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::{SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, ensure};
use tempfile::TempDir;

/// Runs a command to its end, and returns its standard output.
pub(crate) fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output().with_context(|| format!("can't run {command:?}"))?;
    let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(
        output.status.success(),
        "{command:?} failed: {err}{}",
        out.chars().take(2_000).collect::<String>()
    );
    Ok(out.into_owned())
}

/// The most memory that a process has had resident, in MiB.
pub(crate) fn peak_mib(pid: u32) -> anyhow::Result<f64> {
    status_mib(pid, "VmHWM:")
}

pub(crate) fn resident_mib(pid: u32) -> anyhow::Result<f64> {
    status_mib(pid, "VmRSS:")
}

fn status_mib(pid: u32, label: &str) -> anyhow::Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(label))
        .with_context(|| format!("the kernel gives no {label}"))?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1_024.0)
}

pub(crate) struct Running(pub(crate) Child);

impl Running {
    /// Asks it to shut down cleanly, and waits.
    pub(crate) fn stop(mut self) -> anyhow::Result<()> {
        output(Command::new("sh").args(["-c", &format!("kill -TERM {}", self.0.id())]))?;
        ensure!(self.0.wait()?.success(), "the service didn't shut down cleanly");
        Ok(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A NATS server with JetStream, and its URL.
pub(crate) fn nats_server(store: &Path) -> anyhow::Result<(Running, String)> {
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
    let mut server = Command::new("nats-server");
    server.args(["-js", "-a", "127.0.0.1", "-p", &port, "-sd"]).arg(store).stderr(Stdio::null());
    Ok((Running(server.spawn().context("can't run nats-server")?), format!("nats://127.0.0.1:{port}")))
}

/// Starts a server that prints its URL once it is ready.
pub(crate) fn listening(command: &mut Command) -> anyhow::Result<(Running, SocketAddr)> {
    let mut running = Running(command.stdout(Stdio::piped()).spawn()?);
    let mut url = String::new();
    BufReader::new(running.0.stdout.take().context("no pipe")?).read_line(&mut url)?;
    Ok((running, url.trim().trim_start_matches("http://").parse().context("the service didn't start")?))
}

/// A release binary.
pub(crate) struct Umpire {
    program: PathBuf,
    /// Where its scratch ledgers go.
    build: PathBuf,
}

impl Umpire {
    pub(crate) fn new(program: PathBuf, build: &Path) -> Self {
        Self { program, build: build.to_owned() }
    }

    pub(crate) fn program(&self) -> &Path {
        &self.program
    }

    pub(crate) fn scratch(&self) -> anyhow::Result<TempDir> {
        Ok(tempfile::Builder::new().prefix("bench-").tempdir_in(&self.build)?)
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        // The caller's UMPIRE_ variables could point it at a real ledger, and it needs only the PATH, to find Node.
        command.args(arguments).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
    }

    pub(crate) fn serve_command(&self, data: &Path, more: &[&str]) -> Command {
        let mut command =
            self.command(&["serve", "--sandbox", "--listen", "127.0.0.1:0", "--log-level", "warn", "--data"]);
        command.arg(data).args(more);
        command
    }

    /// Serves a sandbox folder, and returns once it is ready.
    pub(crate) fn serve(&self, data: &Path, more: &[&str]) -> anyhow::Result<(Running, SocketAddr)> {
        listening(&mut self.serve_command(data, more))
    }

    pub(crate) fn audit(&self, data: &Path) -> anyhow::Result<()> {
        output(self.command(&["ledger", "audit", "--data"]).arg(data)).map(drop)
    }
}

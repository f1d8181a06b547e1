//! How a runner is started. Each begins as `umpire runner`, which sets its limits, and then serves, or becomes Node or
//! a studio's program.

use std::{
    env,
    ffi::OsString,
    io,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{Program, process::is_kill};

/// The subcommand of `umpire` that calls [`become_runner`].
pub const RUNNER_COMMAND: &str = "runner";

/// `clients/web/runner` is its source.
const NODE_RUNNER: &str = include_str!("node.js");
const OLDEST_NODE: u32 = 18;
const STACK_BYTES: u64 = 32 << 20;
const NODE_OPTIONS: [&str; 6] = [
    // In KiB. It is deeper than any browser's stack, and well within `STACK_BYTES`.
    "--stack-size=16000",
    // In MiB. V8 then collects its garbage before the process reaches its limit on memory.
    "--max-old-space-size=400",
    // Each runner has at most one core, and most of what a play allocates is garbage when it ends.
    "--single-threaded-gc",
    "--min-semi-space-size=8",
    // Rules that got hold of one of Node's own functions could otherwise reach `process` through its constructor.
    "--disallow-code-generation-from-strings",
    "--no-warnings",
];

/// An installed Node.
pub(super) struct Node {
    program: PathBuf,
    pub(super) version: String,
    /// The option that denies it files and child processes, if it has one.
    permission: Option<&'static str>,
}

impl Node {
    /// The first on the PATH. It is tried with no environment, as it will be run.
    pub(super) fn find() -> Result<Self, String> {
        let program = on_path("node")?;
        let output = Command::new(&program).arg("--version").env_clear().output();
        let printed = output.map_err(|error| format!("{} can't be run: {error}", program.display()))?.stdout;
        let version = String::from_utf8_lossy(&printed).trim().trim_start_matches('v').to_owned();
        let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
        let permission = match (numbers.first(), numbers.get(1)) {
            (Some(24..), _) | (Some(23), Some(5..)) | (Some(22), Some(13..)) => Some("--permission"),
            (Some(20..), _) => Some("--experimental-permission"),
            (Some(OLDEST_NODE..), _) => None,
            _ => return Err(format!("{} is not Node {OLDEST_NODE} or later", program.display())),
        };
        Ok(Self { program, version, permission })
    }

    /// Whether it can run a script at all. A limit on address space, or a ban on compiling to memory, prevents that.
    /// A try that is killed, or can't be made, says nothing against it.
    pub(super) fn works(&self) -> bool {
        let mut command = Command::new(&self.program);
        command.args(NODE_OPTIONS).args(self.permission).args(["--eval", "0"]).env_clear();
        !command.output().is_ok_and(|output| !output.status.success() && !is_kill(output.status))
    }
}

/// A runner has no PATH of its own, so its program is looked up on the host's.
fn on_path(name: &str) -> Result<PathBuf, String> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&path).map(|folder| folder.join(name));
    let found = candidates.find(|program| program.is_absolute() && program.is_file());
    found.ok_or_else(|| format!("there is no `{name}` on the PATH"))
}

/// The command that starts a studio's program.
pub(super) fn program_command(umpire: &Path, program: &Program) -> Result<Command, String> {
    let (first, arguments) = program.command.split_first().ok_or("its command is empty")?;
    let file = if first.contains('/') { first.into() } else { on_path(first)? };
    if !program.folder.join(&file).is_file() {
        return Err(format!("there is no file {first}"));
    }
    let mut command = command(umpire, None);
    command.arg("--").arg(file).args(arguments).envs(&program.env).current_dir(program.folder.join("."));
    Ok(command)
}

/// The command that starts a runner: Node if it is given, and otherwise the embedded one.
pub(super) fn command(umpire: &Path, node: Option<&Node>) -> Command {
    let mut command = Command::new(umpire);
    // In a group of its own, it doesn't get a terminal's Ctrl-C, and so can finish its play while the service stops.
    command.arg0("umpire").arg(RUNNER_COMMAND).env_clear().current_dir("/").process_group(0);
    if let Some(Node { program, permission, .. }) = node {
        command.arg("--").arg(program).args(NODE_OPTIONS).args(permission).args(["--eval", NODE_RUNNER]);
    }
    command
}

/// Makes this process a runner: the program that `command` names, or if that is empty, the embedded one.
pub fn become_runner(command: &[OsString]) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        // A runner that loops never sees its input end, so it would outlive a host that was killed.
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        // When memory runs out, the kernel should take a runner and not the ledger. Some sandboxes forbid this.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    }
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    let Some((program, arguments)) = command.split_first() else { return crate::embedded::serve() };
    let Rlimit { maximum, .. } = getrlimit(Resource::Stack);
    let current = Some(maximum.map_or(STACK_BYTES, |maximum| maximum.min(STACK_BYTES)));
    setrlimit(Resource::Stack, Rlimit { current, maximum })?;
    Err(Command::new(program).args(arguments).exec())
}

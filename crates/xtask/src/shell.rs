//! Runs other programs from the project's root.

use std::{
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, ensure};

use crate::nats;

/// The folder that holds the workspace.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("this crate is two folders below the root")
}

/// Where cargo puts what it builds.
pub(crate) fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// A command that runs in the root, and finds programs in the `sbin` folders too.
pub(crate) fn command(program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(root());
    if let Ok(path) = env::join_paths(search_path()) {
        command.env("PATH", path);
    }
    // `cargo run` sets these for this crate. Passed on, they make build scripts that watch them run again.
    for (name, _) in env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            command.env_remove(name);
        }
    }
    command
}

/// A command for the cargo that is running us.
pub(crate) fn cargo(arguments: &[&str]) -> Command {
    command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()), arguments)
}

/// Builds the debug programs and the examples.
///
/// With the whole workspace and its examples selected, the features are those of `cargo test`, so nothing is built twice.
pub(crate) fn build_for_tests() -> anyhow::Result<()> {
    let targets = ["--bin", "umpire", "--bin", "umpire-chaos", "--examples"];
    run(cargo(&["build", "--locked", "--workspace"]).args(targets))
}

/// Shows a command, runs it, and fails if it does.
pub(crate) fn run(command: &mut Command) -> anyhow::Result<()> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> = [program].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    let shown = words.join(" ");
    eprintln!("$ {shown}");
    let status = command.status().with_context(|| format!("can't run `{shown}`"))?;
    ensure!(status.success(), "`{shown}` failed ({status})");
    Ok(())
}

/// Runs a command, and returns what it printed.
pub(crate) fn read(command: &mut Command) -> anyhow::Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("can't run `{program}`"))?;
    ensure!(output.status.success(), "`{program}` failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Makes a folder, or empties it.
pub(crate) fn empty_folder(path: PathBuf) -> anyhow::Result<PathBuf> {
    let cleared = if path.exists() { fs::remove_dir_all(&path) } else { Ok(()) };
    cleared
        .and_then(|()| fs::create_dir_all(&path))
        .with_context(|| format!("can't empty {}", path.display()))?;
    Ok(path)
}

/// Where a program is, if it is installed.
pub(crate) fn find(program: &str) -> Option<PathBuf> {
    search_path().map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// The nats-server that we unpack comes before the system's. Debian puts servers in `/usr/sbin`, which only root has on its path.
fn search_path() -> impl Iterator<Item = PathBuf> {
    let given: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    [nats::folder()].into_iter().chain(given).chain(["/usr/sbin", "/sbin"].map(PathBuf::from))
}

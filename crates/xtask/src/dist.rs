//! `cargo xtask dist`: builds the release archive for this machine, then tries it as a user would.

use std::{
    env::consts::EXE_SUFFIX,
    fs::{self, File},
    path::Path,
    process::Stdio,
};

use anyhow::Context;

use crate::shell::{self, cargo, command, find, root, target_dir};

const SHIPPED: [&str; 7] =
    ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "deploy", "docs", "schemas"];
/// Each shell, and the name under which it looks for completions.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "umpire.bash"),
    ("elvish", "umpire.elv"),
    ("fish", "umpire.fish"),
    ("powershell", "_umpire.ps1"),
    ("zsh", "_umpire"),
];

pub(crate) fn run() -> anyhow::Result<()> {
    // Only what git tracks, because deploy/ may also hold someone's passwords.
    let files = shell::read(command("git", &["ls-files", "-z", "--error-unmatch"]).args(SHIPPED))?;
    let host = shell::read(&mut command("rustc", &["--print", "host-tuple"]))?;
    let name = format!("umpire-{}-{}", env!("CARGO_PKG_VERSION"), host.trim());
    let (archive, checksum) = (format!("{name}.tar.gz"), format!("{name}.tar.gz.sha256"));
    let program = format!("umpire{EXE_SUFFIX}");

    shell::run(&mut cargo(&["build", "--locked", "--profile", "lto", "--package", "umpire"]))?;

    let dist = shell::empty_folder(target_dir().join("dist"))?;
    let folder = dist.join(&name);
    copy(&target_dir().join("lto").join(&program), &folder.join(&program))?;
    files.split_terminator('\0').try_for_each(|file| copy(&root().join(file), &folder.join(file)))?;
    let completions = shell::empty_folder(folder.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        let script = File::create(completions.join(file))?;
        shell::run(command(folder.join(&program), &["completions", shell]).stdout(script))?;
    }
    shell::run(command("tar", &["-czf", &archive, &name]).current_dir(&dist))?;
    // macOS has only the second.
    let mut sum =
        find("sha256sum").map_or_else(|| command("shasum", &["-a", "256"]), |found| command(found, &[]));
    shell::run(sum.arg(&archive).current_dir(&dist).stdout(File::create(dist.join(checksum))?))?;

    fs::remove_dir_all(&folder)?;
    shell::run(command("tar", &["-xzf", &archive]).current_dir(&dist))?;
    let empty = shell::empty_folder(dist.join("empty"))?;
    shell::run(command(folder.join(&program), &["demo"]).current_dir(&empty).stdout(Stdio::null()))?;
    fs::remove_dir(&empty).context("the demo left files in the folder that it ran in")?;
    fs::remove_dir_all(&folder)?;

    eprintln!("Built {}", dist.join(archive).display());
    Ok(())
}

fn copy(from: &Path, to: &Path) -> anyhow::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(from, to).map(drop).with_context(|| format!("can't copy {}", from.display()))
}

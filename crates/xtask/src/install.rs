//! Installs missing programs, or says how to.

use std::process::Stdio;

use anyhow::{Context, bail};

use crate::shell::{self, command, find};

/// Makes sure of each program, by installing the Debian package paired with it.
pub(crate) fn programs(needed: &[(&str, &str)]) -> anyhow::Result<()> {
    let missing: Vec<&str> =
        needed.iter().filter(|(program, _)| find(program).is_none()).map(|&(_, package)| package).collect();
    packages(&missing)
}

/// Installs Debian packages, as root or through a `sudo` that asks for no password.
pub(crate) fn packages(names: &[&str]) -> anyhow::Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let list = names.join(" ");
    if find("apt-get").is_none() {
        bail!(
            "these are missing: {list}. Install them with this system's package manager, then run this again"
        );
    }
    let is_root = command("id", &["-u"]).output().is_ok_and(|output| output.stdout.trim_ascii() == b"0");
    let apt = |arguments: &[&str]| {
        let words =
            [&["sudo", "-n", "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"], arguments].concat();
        let words = &words[if is_root { 2 } else { 0 }..];
        shell::run(command(words[0], &words[1..]).stdout(Stdio::null()))
    };
    // One unreachable source fails the update, while the rest may still have what we need.
    if let Err(error) = apt(&["update"]) {
        eprintln!("{error}");
    }
    apt(&[&["install", "-y", "--no-install-recommends"], names].concat()).with_context(|| {
        format!("can't install {list}. Run `sudo apt-get install {list}`, then run this again")
    })
}

/// Makes sure of a cargo subcommand that rustup supplies.
pub(crate) fn component(subcommand: &str, component: &str) -> anyhow::Result<()> {
    if shell::cargo(&[subcommand, "--version"]).output().is_ok_and(|output| output.status.success()) {
        return Ok(());
    }
    shell::run(&mut command("rustup", &["component", "add", component]))
        .with_context(|| format!("`cargo {subcommand}` is missing. Install {component}, then run this again"))
}

//! Unpacks packages from another Debian suite than this system's, without changing the system.

use std::{fs, path::Path, process::Command};

use anyhow::Context;

use crate::{
    install,
    shell::{self, command},
};

/// What to unpack with a package.
#[derive(Clone, Copy)]
pub(crate) enum Dependencies {
    /// It runs on this system's libraries.
    None,
    /// Everything down to the C library.
    All,
}

/// Takes the package from this system's Debian mirror, with lists of its own, so that the system's stay as they are.
pub(crate) fn unpack(
    suite: &str,
    package: &str,
    dependencies: Dependencies,
    folder: &Path,
) -> anyhow::Result<()> {
    let mirror = mirror()?;
    let state = shell::empty_folder(folder.join("apt"))?;
    fs::create_dir(state.join("partial"))?;
    let keys = "/usr/share/keyrings/debian-archive-keyring.gpg";
    fs::write(folder.join("sources.list"), format!("deb [signed-by={keys}] {mirror} {suite} main\n"))?;
    fs::write(folder.join("status"), "")?;
    shell::run(apt(folder).args(["-qq", "update"]))?;

    let mut names = vec![package.to_owned()];
    if let Dependencies::All = dependencies {
        let plan =
            shell::read(apt(folder).args(["install", "--simulate", "--no-install-recommends", package]))?;
        names = planned(&plan);
    }
    let downloads = shell::empty_folder(state.join("downloads"))?;
    shell::run(apt(folder).args(["-qq", "download"]).args(names).current_dir(&downloads))?;
    install::extract(&downloads, folder)?;
    Ok(fs::remove_dir_all(state)?)
}

/// The address of this system's Debian mirror.
pub(crate) fn mirror() -> anyhow::Result<String> {
    let mirrors = ["indextargets", "--format", "$(REPO_URI)", "Label: Debian"];
    let mirrors = shell::read(&mut command("apt-get", &mirrors))?;
    Ok(mirrors.lines().next().context("this system has no Debian mirror")?.to_owned())
}

/// An `apt-get` that keeps its state in `folder`, and believes that nothing is installed.
fn apt(folder: &Path) -> Command {
    let mut apt = command("apt-get", &[]);
    for (option, path) in [
        ("Etc::SourceList", "sources.list"),
        ("Etc::SourceParts", "apt/partial"),
        ("State::Lists", "apt"),
        ("State::status", "status"),
        ("Cache", "apt"),
    ] {
        apt.arg(format!("-oDir::{option}={}", folder.join(path).display()));
    }
    apt
}

/// The packages that a simulated install would unpack.
fn planned(plan: &str) -> Vec<String> {
    plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next()).map(str::to_owned).collect()
}

#[test]
fn a_plan_names_each_package_once() {
    let plan =
        "Reading package lists...\nInst libc6 (2.43-7 Debian:testing [amd64]) []\nConf libc6 (2.43-7)\n";
    assert_eq!(planned(plan), ["libc6"]);
}

//! Installs missing programs, or says how to.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, bail};

use crate::shell::{self, command, find, target_dir};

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
    update_lists(&list)?;
    apt(&[&["install", "-y", "--no-install-recommends"], names].concat()).with_context(|| {
        format!("can't install {list}. Run `sudo apt-get install {list}`, then run this again")
    })
}

/// Finds a program, or unpacks it under `target` from the first of these Debian packages that exists.
/// Installing a server's package would start the server, now and at every boot.
pub(crate) fn unpacked(program: &str, packages: &[&str]) -> anyhow::Result<PathBuf> {
    let folder = target_dir().join("tools/debian").join(program);
    let inside = || {
        ["usr/bin", "usr/sbin"]
            .map(|bin| folder.join(bin).join(program))
            .into_iter()
            .find(|path| path.is_file())
    };
    if let Some(found) = find(program).or_else(inside) {
        return Ok(found);
    }
    update_lists(program)?;
    shell::empty_folder(folder.clone())?;
    let download =
        |package| shell::run(command("apt-get", &["-qq", "download", package]).current_dir(&folder));
    if packages.iter().any(|package| download(package).is_ok()) {
        extract(&folder, &folder)?;
    }
    inside().with_context(|| format!("can't get {program}. Install it, then run this again"))
}

/// Unpacks the Debian packages in `downloads`.
pub(crate) fn extract(downloads: &Path, into: &Path) -> anyhow::Result<()> {
    // Listed first, because they may be unpacked into the same folder.
    for package in fs::read_dir(downloads)?.collect::<Result<Vec<_>, _>>()? {
        shell::read(command("dpkg-deb", &["--extract"]).arg(package.path()).arg(into))?;
    }
    Ok(())
}

/// Finds a program, or installs it under `target` from conda-forge.
pub(crate) fn from_conda(program: &str, package: &str) -> anyhow::Result<PathBuf> {
    find(program).map_or_else(|| conda_file(program, package, &format!("bin/{program}")), Ok)
}

/// Installs a package from conda-forge in a folder of this `name` under `target`, and gives one of its files.
pub(crate) fn conda_file(name: &str, package: &str, file: &str) -> anyhow::Result<PathBuf> {
    let prefix = target_dir().join("tools/conda").join(name);
    let path = prefix.join(file);
    if !path.exists() {
        let create =
            ["create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge", package];
        shell::run(command("micromamba", &create).arg("--prefix").arg(prefix))
            .with_context(|| format!("can't get {package} from conda-forge, which takes micromamba"))?;
    }
    Ok(path)
}

/// Installs a program under `target`, from PyPI.
pub(crate) fn from_pypi(program: &str, package: &str) -> anyhow::Result<PathBuf> {
    let prefix = target_dir().join("tools/python").join(program);
    let path = prefix.join("bin").join(program);
    if !path.exists() {
        shell::run(command("python3", &["-m", "venv"]).arg(&prefix))?;
        shell::run(&mut command(prefix.join("bin/pip"), &["install", "--quiet", package]))?;
    }
    Ok(path)
}

/// Readies apt to fetch what is `missing`.
fn update_lists(missing: &str) -> anyhow::Result<()> {
    if find("apt-get").is_none() {
        bail!(
            "these are missing: {missing}. Install them with this system's package manager, then run this again"
        );
    }
    // One unreachable source fails the update, while the rest may still have what we need.
    if let Err(error) = apt(&["update"]) {
        eprintln!("{error}");
    }
    Ok(())
}

fn apt(arguments: &[&str]) -> anyhow::Result<()> {
    let is_root = command("id", &["-u"]).output().is_ok_and(|output| output.stdout.trim_ascii() == b"0");
    let words =
        [&["sudo", "-n", "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"], arguments].concat();
    let words = &words[if is_root { 2 } else { 0 }..];
    shell::run(command(words[0], &words[1..]).stdout(Stdio::null()))
}

/// Makes sure of a cargo subcommand that rustup supplies.
pub(crate) fn component(subcommand: &str, component: &str) -> anyhow::Result<()> {
    if shell::cargo(&[subcommand, "--version"]).output().is_ok_and(|output| output.status.success()) {
        return Ok(());
    }
    shell::run(&mut command("rustup", &["component", "add", component]))
        .with_context(|| format!("`cargo {subcommand}` is missing. Install {component}, then run this again"))
}

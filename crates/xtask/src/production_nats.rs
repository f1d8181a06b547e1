//! Finds a nats-server that can sync every write and stands up to faults. Under those, Debian 12's replicas fall apart.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

use crate::{
    install,
    shell::{self, command, target_dir},
};

const OLDEST: [u32; 3] = [2, 10, 23];
/// Debian 13. Its nats-server needs no library that Debian 12 lacks.
const SUITE: &str = "trixie";

/// The installed server if it is new enough, or else one unpacked under `target`. Failing both, it says so and
/// gives the installed one.
pub(crate) fn program() -> anyhow::Result<PathBuf> {
    let installed = install::unpacked("nats-server", &["nats-server"])?;
    let folder = target_dir().join("tools/debian/production-nats");
    let unpacked = folder.join("usr/sbin/nats-server");
    if is_fit(&installed) {
        return Ok(installed);
    }
    if !is_fit(&unpacked)
        && let Err(error) = unpack(&folder, &unpacked)
    {
        eprintln!(
            "Can't get nats-server 2.10.23 or later: {error:#}\nUsing {}, whose own faults may fail the run.",
            installed.display()
        );
        return Ok(installed);
    }
    Ok(unpacked)
}

fn is_fit(program: &Path) -> bool {
    let printed = shell::read(&mut command(program, &["--version"]));
    printed.ok().and_then(|printed| version(&printed)).is_some_and(|version| version >= OLDEST)
}

fn version(printed: &str) -> Option<[u32; 3]> {
    let numbers = printed.split(|letter: char| !letter.is_ascii_digit()).filter_map(|part| part.parse().ok());
    numbers.take(3).collect::<Vec<_>>().try_into().ok()
}

/// Takes the package from this system's Debian mirror, with lists of its own, so that the system's stay as they are.
fn unpack(folder: &Path, program: &Path) -> anyhow::Result<()> {
    let mirrors = ["indextargets", "--format", "$(REPO_URI)", "Label: Debian"];
    let mirrors = shell::read(&mut command("apt-get", &mirrors))?;
    let mirror = mirrors.lines().next().context("this system has no Debian mirror")?;
    let apt = shell::empty_folder(folder.join("apt"))?;
    fs::create_dir(apt.join("partial"))?;
    let keys = "/usr/share/keyrings/debian-archive-keyring.gpg";
    fs::write(folder.join("sources.list"), format!("deb [signed-by={keys}] {mirror} {SUITE} main\n"))?;
    let own = [
        format!("-oDir::Etc::SourceList={}", folder.join("sources.list").display()),
        format!("-oDir::Etc::SourceParts={}", apt.join("partial").display()),
        format!("-oDir::State::Lists={}", apt.display()),
        format!("-oDir::Cache={}", apt.display()),
    ];
    shell::run(command("apt-get", &["-qq", "update"]).args(&own))?;
    let downloads = shell::empty_folder(folder.join("package"))?;
    shell::run(command("apt-get", &["-qq", "download", "nats-server"]).args(&own).current_dir(&downloads))?;
    install::extract(&downloads, folder)?;
    fs::remove_dir_all(apt)?;
    ensure!(is_fit(program), "the one in Debian's {SUITE} is too old, or doesn't run here");
    Ok(())
}

#[test]
fn versions_compare_by_number() {
    let fit = |printed| version(printed).map(|version| version >= OLDEST);
    assert_eq!(fit("nats-server: v2.9.25\n"), Some(false));
    assert_eq!(fit("nats-server: v2.10.7\n"), Some(false));
    assert_eq!(fit("nats-server: v2.10.23\n"), Some(true));
    assert_eq!(fit("nats-server: v2.12.0-RC.1\n"), Some(true));
    assert_eq!(fit("nats-server: unknown\n"), None);
}

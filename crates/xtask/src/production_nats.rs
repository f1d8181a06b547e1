//! Finds a nats-server that can sync every write and stands up to faults. Under those, Debian 12's replicas fall apart.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use crate::{
    debian::{self, Dependencies},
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

fn unpack(folder: &Path, program: &Path) -> anyhow::Result<()> {
    debian::unpack(SUITE, "nats-server", Dependencies::None, folder)?;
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

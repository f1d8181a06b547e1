//! Installs the nats-server that deploy/ names, so that the tests, the benchmark and the chaos run use what we recommend.

use std::{fs, path::PathBuf};

use anyhow::{Context, ensure};

use crate::{
    debian::{self, Dependencies},
    shell::{self, command, root, target_dir},
};

/// Its nats-server needs no library that Debian 12 lacks.
const SUITE: &str = "forky";

/// A major and a minor number.
type Release = [u32; 2];

/// Where an unpacked server is. Every command that we run has this first on its path.
pub(crate) fn folder() -> PathBuf {
    unpacked_package().join("usr/sbin")
}

fn unpacked_package() -> PathBuf {
    target_dir().join("tools/debian/nats")
}

/// Unpacks a server under `target`, unless the one on the path is of the recommended release or later.
pub(crate) fn install() -> anyhow::Result<()> {
    let recommended = recommended()?;
    if installed() < Some(recommended) {
        let [major, minor] = recommended;
        let advice = format!("put nats-server {major}.{minor} on the PATH, then run this again");
        debian::unpack(SUITE, "nats-server", Dependencies::None, &unpacked_package())
            .with_context(|| format!("can't get nats-server from Debian: {advice}"))?;
        ensure!(installed() >= Some(recommended), "the nats-server of Debian's {SUITE} won't do: {advice}");
    }
    // The suite moves on, so the log says which one ran.
    shell::run(&mut command("nats-server", &["--version"]))
}

fn recommended() -> anyhow::Result<Release> {
    let of_file = |file: &str| {
        let text = fs::read_to_string(root().join(file))?;
        let tag = text.split_once("image: nats:").and_then(|(_, tag)| release(tag));
        tag.with_context(|| format!("{file} names no release of NATS"))
    };
    let in_compose = of_file("deploy/compose.yaml")?;
    ensure!(in_compose == of_file("deploy/kubernetes/nats.yaml")?, "deploy/ names two releases of NATS");
    Ok(in_compose)
}

fn installed() -> Option<Release> {
    release(&shell::read(&mut command("nats-server", &["--version"])).ok()?)
}

/// The first two numbers in some text.
fn release(text: &str) -> Option<Release> {
    let mut numbers =
        text.split(|letter: char| !letter.is_ascii_digit()).filter_map(|part| part.parse().ok());
    Some([numbers.next()?, numbers.next()?])
}

#[test]
fn releases_compare_by_number() {
    assert!(release("nats-server: v2.9.25\n") < release("2.15-alpine\n  restart: 3"));
    assert_eq!(release("nats-server: v2.15.0-RC.1\n"), Some([2, 15]));
    assert_eq!(release("nats-server: unknown\n"), None);
}

//! `cargo xtask chaos`: builds the service and `umpire-chaos`, and runs the one against the other.

use crate::{
    install, nats,
    shell::{self, cargo, command},
    test::Length,
};

pub(crate) fn run(options: &[&str]) -> anyhow::Result<()> {
    shell::run(&mut cargo(&["build", "--release", "--locked", "-p", "umpire", "-p", "umpire-chaos"]))?;
    run_built("release", options)
}

/// The short run, for `cargo xtask test`. Selecting the whole workspace reuses what the tests have built.
pub(crate) fn short(length: Length) -> anyhow::Result<()> {
    let binaries = ["--bin", "umpire", "--bin", "umpire-chaos"];
    shell::run(cargo(&["build", "--locked", "--workspace", "--tests"]).args(binaries))?;
    run_built("debug", if length == Length::Whole { &["--short"] } else { &["--short", "--sample"] })
}

fn run_built(profile: &str, options: &[&str]) -> anyhow::Result<()> {
    install::programs(&[("faketime", "faketime")])?;
    nats::install()?;
    let build = shell::target_dir().join(profile);
    shell::run(command(build.join("umpire-chaos"), options).arg("--umpire").arg(build.join("umpire")))
}

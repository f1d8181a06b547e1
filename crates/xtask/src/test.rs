//! `cargo xtask test`: everything that must pass before a change lands.

use crate::{
    chaos, deploy, install, nats, sdks,
    shell::{self, cargo},
    web,
};

/// How much of the simulation and of the chaos run to do, and whether to test the C# and Godot packages.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Length {
    Sampled,
    Whole,
}

pub(crate) fn run(length: Length) -> anyhow::Result<()> {
    install::component("fmt", "rustfmt")?;
    install::component("clippy", "clippy")?;
    install::programs(&[
        ("node", "nodejs"),
        ("curl", "curl"),
        ("openssl", "openssl"),
        ("strace", "strace"),
        ("faketime", "faketime"),
        ("prlimit", "util-linux"),
    ])?;
    nats::install()?;
    install::from_conda("weed", "seaweedfs=4.18")?;

    lint("Cargo.toml", "--all-features")?;
    lint("crates/fuzz/Cargo.toml", "--no-default-features")?;
    check_games_format()?;
    let mut tests = cargo(&["test", "--locked", "--workspace", "--no-fail-fast"]);
    // Most tests wait for a server or a timer, so more of them run at once than there are cores.
    tests.env("RUST_TEST_THREADS", (2 * std::thread::available_parallelism()?.get()).to_string());
    if length == Length::Whole {
        tests.env("UMPIRE_SCHEDULES", "10000");
    }
    shell::run(&mut tests)?;
    chaos::short(length)?;
    deploy::quick()?;
    web::test()?;
    sdks::lint()?;
    if length == Length::Whole {
        anyhow::ensure!(sdks::test(&web::program("umpire"))?, "the tests of `cargo xtask sdks` failed");
    }
    Ok(())
}

/// A macro declares the built-in games' folders, so `cargo fmt` doesn't find them.
fn check_games_format() -> anyhow::Result<()> {
    let mut rustfmt = shell::command("rustfmt", &["--edition", "2024", "--check"]);
    for entry in std::fs::read_dir(shell::root().join("crates/umpire-games/src"))? {
        rustfmt.args(Some(entry?.path().join("mod.rs")).filter(|file| file.exists()));
    }
    shell::run(&mut rustfmt)
}

/// Checks the format of a workspace, and runs clippy on all its code.
fn lint(manifest: &str, features: &str) -> anyhow::Result<()> {
    shell::run(&mut cargo(&["fmt", "--manifest-path", manifest, "--all", "--check"]))?;
    let clippy =
        ["clippy", "--manifest-path", manifest, "--locked", "--workspace", "--all-targets", features];
    shell::run(cargo(&clippy).args(["--", "-D", "warnings"]).env("CARGO_TARGET_DIR", shell::target_dir()))
}

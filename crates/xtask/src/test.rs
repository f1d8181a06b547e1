//! `cargo xtask test`: everything that must pass before a change lands.

use crate::{
    chaos, deploy, install,
    shell::{self, cargo},
    web,
};

pub(crate) fn run() -> anyhow::Result<()> {
    install::component("fmt", "rustfmt")?;
    install::component("clippy", "clippy")?;
    install::programs(&[
        ("nats-server", "nats-server"),
        ("curl", "curl"),
        ("strace", "strace"),
        ("faketime", "faketime"),
        ("prlimit", "util-linux"),
    ])?;
    install::from_conda("weed", "seaweedfs=4.18")?;

    lint("Cargo.toml", "--all-features")?;
    lint("crates/fuzz/Cargo.toml", "--no-default-features")?;
    shell::run(&mut cargo(&["test", "--locked", "--workspace", "--no-fail-fast"]))?;
    chaos::short()?;
    deploy::quick()?;
    web::test()
}

/// Checks the format of a workspace, and runs clippy on all its code.
fn lint(manifest: &str, features: &str) -> anyhow::Result<()> {
    shell::run(&mut cargo(&["fmt", "--manifest-path", manifest, "--all", "--check"]))?;
    let clippy =
        ["clippy", "--manifest-path", manifest, "--locked", "--workspace", "--all-targets", features];
    shell::run(cargo(&clippy).args(["--", "-D", "warnings"]).env("CARGO_TARGET_DIR", shell::target_dir()))
}

//! `cargo xtask lint`: every language's formatter, linter and type checker.

use crate::{
    install, sdks,
    shell::{self, cargo},
    web,
};

pub(crate) fn run() -> anyhow::Result<()> {
    install::component("fmt", "rustfmt")?;
    install::component("clippy", "clippy")?;
    lint_rust("Cargo.toml", "--all-features")?;
    lint_rust("crates/fuzz/Cargo.toml", "--no-default-features")?;
    check_games_format()?;
    web::lint()?;
    sdks::lint()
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
fn lint_rust(manifest: &str, features: &str) -> anyhow::Result<()> {
    shell::run(&mut cargo(&["fmt", "--manifest-path", manifest, "--all", "--check"]))?;
    let clippy =
        ["clippy", "--manifest-path", manifest, "--locked", "--workspace", "--all-targets", features];
    shell::run(cargo(&clippy).args(["--", "-D", "warnings"]).env("CARGO_TARGET_DIR", shell::target_dir()))
}

//! Finds or installs a Rust that can build WebAssembly.

use std::{
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};

use crate::shell::{self, command, find, target_dir};

pub(crate) const TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST: &str = "1.96.0";
/// Where its servers can't be reached, rustup waits for minutes.
const RUSTUP_PATIENCE: Duration = Duration::from_secs(30);

/// A cargo command whose compiler has the WebAssembly target.
pub(crate) fn cargo(arguments: &[&str]) -> anyhow::Result<Command> {
    let mut cargo = shell::cargo(arguments);
    let (own, prefix) = (Path::new("rustc"), target_dir().join("web/rust"));
    let conda = prefix.join("bin/rustc");
    if has_target(own) || (!has_target(&conda) && add_with_rustup() && has_target(own)) {
        return Ok(cargo);
    }
    if !has_target(&conda) {
        let advice = format!(
            "Rust's {TARGET} target is missing. Run `rustup target add {TARGET}`, then run this again"
        );
        ensure!(find("micromamba").is_some(), advice);
        let packages = [format!("rust={CONDA_RUST}"), format!("rust-std-{TARGET}={CONDA_RUST}")];
        let create = ["create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge"];
        shell::run(command("micromamba", &create).arg("--prefix").arg(&prefix).args(packages))
            .context(advice)?;
    }
    // `cargo run` points this at its own compiler's libraries, which the other compiler must not load.
    cargo.env("RUSTC", conda).env_remove("LD_LIBRARY_PATH");
    Ok(cargo)
}

fn has_target(rustc: &Path) -> bool {
    command(rustc, &["--print", "target-libdir", "--target", TARGET])
        .output()
        .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

fn add_with_rustup() -> bool {
    eprintln!("$ rustup target add {TARGET}");
    let Ok(mut rustup) = command("rustup", &["target", "add", TARGET]).stdin(Stdio::null()).spawn() else {
        return false;
    };
    let deadline = Instant::now() + RUSTUP_PATIENCE;
    while matches!(rustup.try_wait(), Ok(None)) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(100));
    }
    // This fails only if it has ended by itself.
    let _ = rustup.kill();
    rustup.wait().is_ok_and(|status| status.success())
}

//! `cargo xtask test`: the tests of the service, of the files in `deploy/` and of the npm package.

use crate::{
    chaos, deploy, install, lint, nats, sdks,
    shell::{self, cargo},
    web,
};

/// A whole run adds the linters, every schedule of the simulation, the short chaos run, and the tests of the C# and
/// Godot packages.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Length {
    Sampled,
    Whole,
}

pub(crate) fn run(length: Length) -> anyhow::Result<()> {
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

    let mut tests = cargo(&["test", "--locked", "--workspace", "--no-fail-fast"]);
    // Most tests wait for a server or a timer, so more of them run at once than there are cores.
    tests.env("RUST_TEST_THREADS", (2 * std::thread::available_parallelism()?.get()).to_string());
    if length == Length::Whole {
        tests.env("UMPIRE_SCHEDULES", "10000");
    }
    shell::run(&mut tests)?;
    deploy::quick()?;
    web::test()?;
    if length == Length::Whole {
        lint::run()?;
        chaos::run(&["--short"])?;
        anyhow::ensure!(sdks::test(&web::program("umpire"))?, "the tests of `cargo xtask sdks` failed");
    }
    Ok(())
}

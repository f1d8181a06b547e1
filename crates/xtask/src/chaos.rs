//! `cargo xtask chaos`: builds the service and `umpire-chaos`, and runs the one against the other.

use crate::{
    install, nats,
    shell::{self, cargo, command},
};

pub(crate) fn run(options: &[&str]) -> anyhow::Result<()> {
    // A short run measures no rates, so the build that the tests use is quick enough for it.
    let profile = if options.contains(&"--short") {
        shell::build_for_tests()?;
        "debug"
    } else {
        shell::run(&mut cargo(&["build", "--release", "--locked", "-p", "umpire", "-p", "umpire-chaos"]))?;
        "release"
    };
    install::programs(&[("faketime", "faketime")])?;
    nats::install()?;
    let build = shell::target_dir().join(profile);
    shell::run(command(build.join("umpire-chaos"), options).arg("--umpire").arg(build.join("umpire")))
}

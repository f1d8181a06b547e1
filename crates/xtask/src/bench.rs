//! `cargo xtask bench`: installs the baselines, builds for release, and runs the benchmarks.

use std::path::Path;

use crate::{
    install, nats, sdks,
    shell::{self, cargo, command},
    web,
};

pub(crate) fn run(options: &[&str]) -> anyhow::Result<()> {
    install::programs(&[("valgrind", "valgrind")])?;
    nats::install()?;
    let has_server = |version: std::fs::DirEntry| {
        ["initdb", "pgbench"].iter().all(|name| version.path().join("bin").join(name).exists())
    };
    if !Path::new("/usr/lib/postgresql").read_dir().into_iter().flatten().flatten().any(has_server) {
        install::packages(&["postgresql"])?;
    }
    web::build()?;
    let packages =
        ["-p", "umpire", "-p", "umpire-bench", "-p", "umpire-games", "--bins", "--example", "instructions"];
    shell::run(cargo(&["build", "--release", "--locked"]).args(packages))?;
    let build = shell::target_dir().join("release");
    // A word can't have a line break, so that is what parts them.
    let runners = sdks::example_runners()?.map(|runner| format!("--runner={}", runner.command.join("\n")));
    shell::run(
        command(build.join("umpire-bench"), options)
            .args(runners)
            .arg("--build")
            .arg(build)
            .arg("--modules")
            .arg(web::modules())
            .arg("--redis-server")
            .arg(install::from_conda("redis-server", "redis-server")?),
    )
}

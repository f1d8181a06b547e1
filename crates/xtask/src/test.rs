//! `cargo xtask test`: everything that must pass before a change lands.

use crate::{
    chaos, deploy, install,
    shell::{self, cargo},
    web,
};

pub(crate) fn run() -> anyhow::Result<()> {
    install::component("fmt", "rustfmt")?;
    install::component("clippy", "clippy")?;
    install::programs(&[("nats-server", "nats-server"), ("strace", "strace")])?;

    shell::run(&mut cargo(&["fmt", "--all", "--check"]))?;
    shell::run(&mut cargo(&["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"]))?;
    shell::run(&mut cargo(&["test", "--locked", "--workspace", "--no-fail-fast"]))?;
    chaos::short()?;
    deploy::quick()?;
    web::test()
}

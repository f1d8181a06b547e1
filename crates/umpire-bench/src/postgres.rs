//! The baseline: one PostgreSQL transaction a reward, and no verification.

use std::process::Command;

use anyhow::Context;

use crate::{figures::Figures, process::output};

pub(crate) fn measure(seconds: u32, figures: &mut Figures) -> anyhow::Result<()> {
    let top = run(&[seconds.to_string()])?;
    figures.add("postgres_per_second", top);
    figures.add("postgres_p99_ms", run(&[seconds.to_string(), format!("{:.0}", top / 2.0)])?);
    Ok(())
}

/// Its arguments are a command, which is run beside a new server.
pub(crate) fn with_postgres() -> Command {
    let mut command = Command::new("bash");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/with-postgres"));
    command
}

fn run(arguments: &[String]) -> anyhow::Result<f64> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/postgres-wallet");
    let printed = output(with_postgres().args(["bash", script]).args(arguments))?;
    printed.lines().last().and_then(|line| line.parse().ok()).context("the baseline printed no figure")
}

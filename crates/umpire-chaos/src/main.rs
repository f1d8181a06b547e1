//! Breaks a real cluster under load, then checks its ledger against what clients were told.
//!
//! It knows the service only as an operator and a client do: by its command line, signals and HTTP.

mod check;
mod cluster;
mod faults;
mod feed;
mod http;
mod isolation;
mod limit;
mod load;
mod run;

use std::{path::PathBuf, process::ExitCode, time::Duration};

use clap::Parser;

use crate::limit::Limit;

/// Breaks a real cluster under load, then checks its ledger against what clients were told.
#[derive(Parser)]
#[command(bin_name = "cargo xtask chaos")]
struct Options {
    /// Fixes the faults, their order and lengths, and what each client plays
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Every kind of fault once, under a light load, and no measuring of rates
    #[arg(long)]
    short: bool,
    /// With --short, only the first few faults that the seed draws for each kind of process
    #[arg(long, requires = "short")]
    sample: bool,
    /// The fewest faults, rounded up to whole rounds of every kind
    #[arg(long, value_name = "N", default_value_t = 200, default_value_if("short", "true", "1"))]
    faults: usize,
    /// The fewest sessions to play during the faults
    #[arg(long, value_name = "N", default_value_t = 100_000, default_value_if("short", "true", "500"))]
    sessions: u64,
    /// The most sessions a second during the faults
    #[arg(long, value_name = "N", default_value_t = 400, default_value_if("short", "true", "100"))]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
    /// How many clients play at once
    #[arg(long, value_name = "N", default_value_t = 128, default_value_if("short", "true", "48"))]
    #[arg(value_parser = clap::value_parser!(u32).range(4..=512))]
    clients: u32,
    /// Stop, and fail, after this long
    #[arg(long, value_name = "MINUTES", default_value_t = 30, default_value_if("short", "true", "10"))]
    time_limit: u16,
    /// Keep the logs, the data and the export. A run that fails always does
    #[arg(long)]
    keep: bool,
    /// The binary to test
    #[arg(long, value_name = "FILE")]
    umpire: PathBuf,
    /// The NATS server to run three of [default: the release that deploy/ names]
    #[arg(long, value_name = "FILE", default_value = "nats-server", hide_default_value = true)]
    nats_server: PathBuf,
}

fn main() -> anyhow::Result<ExitCode> {
    let options = Options::parse();
    let limit = Limit::new(Duration::from_secs(60 * u64::from(options.time_limit)))?;
    let folder = tempfile::Builder::new().prefix("umpire-chaos-").tempdir()?;
    println!("Seed {}, in {}", options.seed, folder.path().display());
    let result = run::run(&options, folder.path(), &limit);
    match &result {
        Ok(()) => println!("Passed in {:.0} s.", limit.seconds()),
        Err(error) => eprintln!("FAILED after {:.0} s: {error:#}", limit.seconds()),
    }
    if options.keep || (result.is_err() && !limit.was_interrupted()) {
        println!("The logs and the data are kept in {}", folder.keep().display());
    }
    Ok(if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

//! The command line.

mod exit;
mod report;
mod terminal;
mod testing;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::exit::Finding;

/// Replay verification and a reward ledger for mini-games.
#[derive(Parser)]
#[command(name = "umpire", version, after_help = exit::HELP)]
struct Cli {
    /// Print JSON for programs, in place of text for people
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Testing(testing::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let Cli { json, command } = Cli::parse();
    exit::status(run(command, json))
}

fn run(command: Command, json: bool) -> anyhow::Result<Finding> {
    match command {
        Command::Testing(command) => testing::run(command, json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "umpire", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())?;
            Ok(Finding::Fine)
        }
    }
}

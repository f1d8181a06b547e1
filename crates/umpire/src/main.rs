//! The command line.

mod config_file;
mod console;
mod demo;
mod embedded;
mod exit;
mod game;
mod json_layout;
mod ledger;
mod module_files;
mod operating;
mod output;
mod process;
mod replays;
mod terminal;

use std::{ffi::OsString, net::SocketAddr, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::exit::Exit;

/// A quarter of a busy shard's time goes to the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    /// Play honest sessions and cheats against a throwaway service, and show the verdicts and the ledger
    Demo {
        /// Queue the replays through this NATS server, in streams that are deleted afterwards
        #[arg(long, value_name = "URL")]
        nats: Option<String>,
        /// Fill the ledger with two weeks of play instead, and keep the support console open on it [default: a free port]
        #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "127.0.0.1:0", value_parser = operating::address)]
        console: Option<SocketAddr>,
    },
    #[command(flatten)]
    Operating(operating::Command),
    /// Look up, correct and keep up a ledger, running or not
    Ledger(Box<ledger::Arguments>),
    #[command(flatten)]
    Replays(replays::Command),
    /// Try out one of your own games
    #[command(subcommand)]
    Game(game::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Play modules for the process that started this one, or become the program that will
    #[command(name = umpire_modules::RUNNER_COMMAND, hide = true)]
    Runner { program: Vec<OsString> },
}

fn main() -> ExitCode {
    let matches = process::ignoring_empty_variables(Cli::command()).get_matches();
    let Cli { json, command } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    exit::status(run(command, json))
}

fn run(command: Command, json: bool) -> anyhow::Result<Exit> {
    process::survive_file_size_limit()?;
    match command {
        Command::Demo { nats, console } => demo::run(nats.as_deref(), console, json),
        Command::Operating(command) => operating::run(command, json),
        Command::Ledger(arguments) => ledger::run(*arguments, json),
        Command::Replays(command) => replays::run(command, json),
        Command::Game(command) => game::run(command, json),
        Command::Runner { program } => Ok(umpire_modules::become_runner(&program).map(|()| Exit::Fine)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "umpire", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())?;
            Ok(Exit::Fine)
        }
    }
}

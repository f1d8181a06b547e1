//! The testers' commands. They work on files, and need no service.

mod batch;
mod bot;
mod deal;
mod files;
pub(crate) mod fixtures;
mod shrink;
mod trace;
mod verify;

use clap::Subcommand;

use crate::exit::Exit;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show what a seed deals
    Deal(deal::Table),
    /// Play a game, and print the replay file
    Bot(bot::Arguments),
    /// Re-simulate replay files, with no service
    Verify(verify::Arguments),
    /// Show a replay step by step
    Trace(trace::Arguments),
    /// Compare fixtures with what they expect, record their results, or list what they leave untried
    Fixtures(fixtures::Arguments),
    /// Cut a replay down to the fewest inputs on which your command still fails
    Shrink(shrink::Arguments),
}

pub(crate) fn run(command: Command, json: bool) -> anyhow::Result<Exit> {
    match command {
        Command::Deal(table) => deal::run(&table, json),
        Command::Bot(arguments) => bot::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments, json),
        Command::Trace(arguments) => trace::run(&arguments, json),
        Command::Fixtures(arguments) => fixtures::run(arguments, json),
        Command::Shrink(arguments) => shrink::run(&arguments),
    }
}

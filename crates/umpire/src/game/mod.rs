//! `umpire game`: trying out a studio's own game.

mod check;
mod play;
mod repeats;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Play a module at random, and report nondeterminism, faults and cost
    Check(check::Arguments),
    /// Have a bot play a published game as a player, and show the receipt
    Play(play::Arguments),
}

pub(crate) fn run(command: Command, json: bool) -> anyhow::Result<Exit> {
    match command {
        Command::Check(arguments) => check::run(&arguments, json),
        Command::Play(arguments) => play::run(&arguments, json),
    }
}

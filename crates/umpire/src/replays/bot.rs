//! `umpire bot`.

use std::io::{self, IsTerminal, Write};

use anyhow::ensure;
use umpire_bots::Skill;

use super::deal::Table;
use crate::{exit::Exit, json_layout, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    table: Table,
    /// perfect, good or poor. A module's game is played at random, and these keep the best of 8, 3 or 1 tries
    #[arg(long, default_value = "perfect")]
    skill: Skill,
    /// Another number gives another performance by the same bot
    #[arg(long, default_value_t = 0, value_name = "N")]
    variation: u64,
    /// Add a trail of scores and state hashes to the claim
    #[arg(long)]
    trail: bool,
    /// Write the compact binary form, in place of JSON
    #[arg(long)]
    compact: bool,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Exit> {
    let Arguments { table, skill, variation, .. } = arguments;
    let catalogue = table.modules.catalogue()?;
    let setup = table.setup(&catalogue)?;
    let mut replay = umpire_bots::play_any(&catalogue, &table.seed, &setup, *skill, *variation)?;
    if arguments.trail {
        replay = umpire_bots::with_trail_by(&catalogue, replay);
    }
    if arguments.compact {
        let mut stdout = io::stdout().lock();
        ensure!(!stdout.is_terminal(), "the compact form is binary: send it to a file or a pipe");
        stdout
            .write_all(&replay.to_compact())
            .and_then(|()| stdout.flush())
            .map_err(terminal::output_error)?;
    } else {
        terminal::print(json_layout::readable(&replay)?)?;
    }
    Ok(Exit::Fine)
}

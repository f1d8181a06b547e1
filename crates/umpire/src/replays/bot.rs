//! `umpire bot`.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Context, ensure};
use umpire_core::{Catalogue, Replay};
use umpire_games::{
    bots::{Skill, cheats},
    rhythm,
};

use super::{deal::Table, files::Source};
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
    #[command(flatten)]
    cheat: Cheat,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cheats, for trying the signals")]
struct Cheat {
    /// Hit every note of Rhythm Tap with bell-shaped noise of this deviation (memoryless_timing)
    #[arg(long, value_name = "MS", group = "hand", conflicts_with = "skill", value_parser = clap::value_parser!(u16).range(..=200))]
    noise: Option<u16>,
    /// Make one input each time that this long has passed (steady_inputs)
    #[arg(long, value_name = "MS", group = "hand", value_parser = clap::value_parser!(u32).range(..=60_000))]
    every: Option<u32>,
    /// Play the inputs of this replay file (copied_log)
    #[arg(long, value_name = "FILE", group = "hand", conflicts_with_all = ["skill", "variation"])]
    copy: Option<PathBuf>,
    /// Play with the game slowed to this speed, such as 0.75. The file's `context` says how long that took (slow_play)
    #[arg(long, value_name = "SPEED")]
    speed: Option<f64>,
}

impl Cheat {
    fn applied_to(&self, catalogue: &Catalogue, honest: Replay, variation: u64) -> anyhow::Result<Replay> {
        let mut replay = if let Some(deviation_ms) = self.noise {
            ensure!(*honest.setup.game() == rhythm::ID, "--noise is for rhythm");
            rhythm::with_noise(&honest.seed, honest.setup.parse()?, deviation_ms, variation)
        } else if let Some(interval_ms) = self.every {
            cheats::at_interval(catalogue, &honest, interval_ms)?
        } else if let Some(path) = &self.copy {
            let source = Source::new(path).replay(catalogue).with_context(|| path.display().to_string())?;
            ensure!(source.setup.game() == honest.setup.game(), "--copy: that replay is of another game");
            let copy = cheats::copying(catalogue, &honest, &source.inputs)?;
            if copy.inputs.named().len() < source.inputs.named().len() {
                terminal::warn(
                    "warning: this deal refuses some of those inputs, and a copy with gaps may not be found",
                );
            }
            copy
        } else {
            honest
        };
        if let Some(speed) = self.speed {
            ensure!((0.01..=1.0).contains(&speed), "--speed is from 0.01 to 1, such as 0.75");
            let played_ms = replay.play(catalogue)?.play.played_ms();
            let arrived_at = Some((f64::from(played_ms) / speed).round() as i64);
            replay.context =
                Some(umpire_core::Context { started_at: Some(0), arrived_at, ..Default::default() });
        }
        Ok(replay)
    }
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Exit> {
    let Arguments { table, skill, variation, .. } = arguments;
    let catalogue = table.modules.catalogue()?;
    let setup = table.setup(&catalogue)?;
    let honest = umpire_games::bots::play(&catalogue, &table.seed, &setup, *skill, *variation)?;
    let mut replay = arguments.cheat.applied_to(&catalogue, honest, *variation)?;
    if arguments.trail {
        replay = umpire_games::bots::with_trail(&catalogue, replay);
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

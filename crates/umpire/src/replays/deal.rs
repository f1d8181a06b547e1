//! `umpire deal`.

use anyhow::Context;
use umpire_explain::wording;
use umpire_games::{GameKind, Seed, Setup};
use umpire_protocol::{Refusal, SetupFields};

use crate::{exit::Exit, terminal};

/// The game, seed and setup that a play starts from.
#[derive(clap::Args)]
pub(crate) struct Table {
    /// rhythm, bubble or wind
    game: GameKind,
    /// 64 hex digits; for wind, the hidden seed
    #[arg(long, value_name = "HEX")]
    pub(super) seed: Seed,
    /// Such as {"song": "snack-time", "pet": "munchlet"}, {"open_level": 12} or {"watch": "starter"}
    #[arg(long, value_name = "JSON")]
    setup: String,
}

impl Table {
    pub(super) fn setup(&self) -> anyhow::Result<Setup> {
        let fields: SetupFields = umpire_protocol::json::read(self.setup.as_bytes()).context("--setup")?;
        Ok(fields.for_game(self.game).map_err(Refusal::from)?)
    }
}

pub(super) fn run(table: &Table, json: bool) -> anyhow::Result<Exit> {
    let setup = table.setup()?;
    let deal = umpire_explain::deal(&table.seed, &setup);
    let deal = deal.with_context(|| format!("{} has no deal to show", setup.game_id()))?;
    if json {
        terminal::print_json(&deal.json)?;
    } else {
        terminal::print(format!("{}\n{}", wording::setup(&setup), deal.lines.join("\n")))?;
    }
    Ok(Exit::Fine)
}

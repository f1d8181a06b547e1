//! `umpire deal`.

use anyhow::Context;
use umpire_explain::wording;
use umpire_games::{GameId, Seed, Setup, catalogue::Catalogue, custom::CustomSetup};
use umpire_protocol::{Refusal, SetupFields, json};

use crate::{exit::Exit, terminal};

/// The game, seed and setup that a play starts from.
#[derive(clap::Args)]
pub(crate) struct Table {
    /// rhythm, bubble or wind
    #[arg(value_parser = |name: &str| Catalogue::built_in().game(name))]
    game: GameId,
    /// 64 hex digits; for wind, the hidden seed
    #[arg(long, value_name = "HEX")]
    pub(super) seed: Seed,
    /// Such as {"song": "snack-time", "pet": "munchlet"}, {"open_level": 12} or {"watch": "starter"}
    #[arg(long, value_name = "JSON")]
    setup: String,
}

impl Table {
    pub(super) fn setup(&self) -> anyhow::Result<Setup> {
        let text = self.setup.as_bytes();
        let setup = match self.game.kind() {
            Some(kind) => json::read::<SetupFields>(text).context("--setup")?.for_game(kind),
            None => {
                CustomSetup::new(self.game.clone(), json::read(text).context("--setup")?).map(Setup::Custom)
            }
        };
        Ok(setup.map_err(Refusal::from)?)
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

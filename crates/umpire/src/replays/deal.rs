//! `umpire deal`.

use anyhow::{Context, anyhow, bail};
use serde_json::json;
use umpire_core::{Catalogue, Refusal, Seed, Setup, json};
use umpire_explain::wording;
use umpire_games::explain::Deal;

use crate::{
    exit::Exit,
    module_files::ModuleFiles,
    terminal::{self, safe},
};

/// The game, seed and setup that a play starts from.
#[derive(clap::Args)]
pub(crate) struct Table {
    /// rhythm, bubble, wind, or the module's game [default: the module's]
    #[arg(required_unless_present_any = ["modules", "programs"])]
    game: Option<String>,
    /// 64 hex digits; for wind, the hidden seed
    #[arg(long, value_name = "HEX")]
    pub(super) seed: Seed,
    /// Such as {"song": "snack-time", "pet": "munchlet"}, {"open_level": 12} or {"watch": "starter"}
    #[arg(long, value_name = "JSON", required_unless_present_any = ["modules", "programs"])]
    setup: Option<String>,
    #[command(flatten)]
    pub(super) modules: ModuleFiles,
}

impl Table {
    pub(super) fn setup(&self, catalogue: &Catalogue) -> anyhow::Result<Setup> {
        let modules: Vec<_> =
            catalogue.manifests().filter(|manifest| !umpire_games::is_built_in(&manifest.game)).collect();
        let game = match (&self.game, modules.as_slice()) {
            (Some(name), _) => catalogue.game(name, []).map_err(|unknown| anyhow!(unknown))?,
            (None, [only]) => only.game.clone(),
            (None, _) => bail!("say which module's game to play"),
        };
        let text = self.setup.as_deref().unwrap_or("{}");
        json::read::<serde::de::IgnoredAny>(text.as_bytes()).context("--setup")?;
        Ok(catalogue.get(&game, 1)?.read_setup(json::Part::new(text, text, "--setup"))?)
    }
}

pub(super) fn run(table: &Table, json: bool) -> anyhow::Result<Exit> {
    let catalogue = table.modules.catalogue()?;
    let setup = table.setup(&catalogue)?;
    let deal = match umpire_games::game(setup.game()).deal(&table.seed, &setup) {
        Some(deal) => deal,
        None => first_state(&catalogue, &table.seed, &setup)?,
    };
    if json {
        terminal::print_json(&deal.json)?;
    } else {
        terminal::print(format!("{}\n{}", wording::setup(&setup), deal.lines.join("\n")))?;
    }
    Ok(Exit::Fine)
}

/// A module's deal is its state before any input.
fn first_state(catalogue: &Catalogue, seed: &Seed, setup: &Setup) -> anyhow::Result<Deal> {
    let game = setup.game();
    let play = catalogue.get(game, 1)?.deal(seed, setup).map_err(Refusal::from)?;
    let state = play.state_text();
    let hash = play.state_hash();
    if let Some(fault) = play.fault() {
        bail!(fault);
    }
    let state = state.with_context(|| format!("{game} has no deal to show"))?;
    let lines = vec![format!("state {}", safe(&state)), format!("hash  {hash}")];
    // The text is JSON unless the state holds what JSON can't, such as a map.
    let state = serde_json::from_str(&state).unwrap_or(json!(state));
    Ok(Deal { json: json!({"state": state, "hash": hash}), lines })
}

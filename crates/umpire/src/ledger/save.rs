//! `ledger save`.

use std::io::Read;

use anyhow::Context;
use serde_json::json;
use umpire_api::{DryRun, Events, SaveRequest, new_request_id};
use umpire_core::{PlayerId, json};
use umpire_explain::wording;

use super::{connection::Invocation, new_player};
use crate::{
    exit::{Exit, Refused},
    terminal::{self, safe},
};

/// A save may be indented, and in UTF-16.
const MOST_FILE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The player's account id
    #[arg(value_name = "PLAYER", allow_hyphen_values = true)]
    player: PlayerId,
    game: String,
    /// Replace the whole save with this, or with standard input for `-`. A key that it lacks is as a new player's
    #[arg(long, value_name = "JSON", requires = "reason")]
    pub(super) set: Option<String>,
    /// Why. It is kept in the ledger
    #[arg(long, requires = "set")]
    reason: Option<String>,
    /// Say what would change, and change nothing
    #[arg(long, requires = "set")]
    dry_run: bool,
}

pub(super) fn run(call: &Invocation, arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments { player, game, set, reason, dry_run } = arguments;
    new_player::check_not_a_pipe(&player)?;
    let ledger = call.connect()?;
    let games = ledger.player(&player, None)?.games;
    let Some((written, reason)) = set.zip(reason) else {
        let game = ledger.game(&game)?;
        let save =
            games.into_iter().find(|(name, _)| name == game.name()).and_then(|(_, standing)| standing.save);
        let save = save.ok_or_else(|| Refused(safe(format!("{player} has no save in {game}"))))?;
        return terminal::print_json(&save).map(|()| Exit::Fine);
    };
    let mut bytes = written.into_bytes();
    if bytes == b"-" {
        bytes.clear();
        std::io::stdin().take(MOST_FILE_BYTES).read_to_end(&mut bytes)?;
    }
    let save = json::read(&bytes).context("--set")?;
    let request = SaveRequest { request_id: Some(new_request_id()?), game, save, reason };
    let Events { events } = ledger.client.set_save(&player, &DryRun { dry_run }, &request)?;
    if call.json {
        terminal::print_json(&json!({"player": player, "dry_run": dry_run, "events": events}))?;
        return Ok(Exit::Fine);
    }
    let change = events.first().and_then(|record| record.event.save()).map(wording::save_change);
    let change = change.unwrap_or_else(|| "the save already was that, so nothing was changed".to_owned());
    terminal::print(safe(format!("{}For {player}, {change}.", if dry_run { "dry run: " } else { "" })))?;
    Ok(Exit::Fine)
}

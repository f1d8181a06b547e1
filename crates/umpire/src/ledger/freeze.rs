//! `ledger freeze` and `ledger unfreeze`.

use serde_json::json;
use umpire_api::{self, Events, FreezeRequest, new_request_id};
use umpire_core::PlayerId;

use super::{
    connection::Invocation,
    correct::Intent,
    new_player::{self, Target},
};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The player's account id
    #[arg(value_name = "PLAYER", allow_hyphen_values = true)]
    player: PlayerId,
    #[command(flatten)]
    intent: Intent,
}

pub(super) fn run(
    call: &Invocation,
    Arguments { player, intent }: Arguments,
    frozen: bool,
    until: Option<&str>,
) -> anyhow::Result<Exit> {
    let until = until.map(|text| call.times.read_end("--until", text)).transpose()?;
    let Target { ledger, player, is_new } = if frozen {
        new_player::confirm(call, player)?
    } else {
        new_player::check_not_a_pipe(&player)?;
        let ledger = call.connect()?;
        ledger.player(&player, None)?;
        Target { ledger, player, is_new: false }
    };
    let Events { events } = ledger.client.freeze(
        &player,
        &intent.query(),
        &FreezeRequest { request_id: Some(new_request_id()?), frozen, until, reason: intent.reason.clone() },
    )?;
    if call.json {
        terminal::print_json(&json!({
            "player": player, "frozen": frozen, "until": until, "dry_run": intent.dry_run, "new_player": is_new, "events": events,
        }))?;
        return Ok(Exit::Fine);
    }
    let state = match (frozen, events.is_empty()) {
        (true, true) => "was already frozen, so nothing was changed",
        (false, true) => "was not frozen, so nothing was changed",
        (true, false) => "is frozen: they can't start or spend, and their rewards are held for review",
        (false, false) => "is unfrozen. Any rewards that were held still wait in `ledger review list`",
    };
    let end =
        until.map(|until| format!(" That ends at {}.", call.times.clock.show(until))).unwrap_or_default();
    terminal::print(safe(format!("{}{player} {state}.{end}", intent.prefix())))?;
    Ok(Exit::Fine)
}

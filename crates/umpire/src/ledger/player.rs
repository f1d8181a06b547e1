//! `ledger player` and `ledger note`.

use serde::Serialize;
use serde_json::json;
use umpire_api::{DryRun, Events, NoteRequest, new_request_id};
use umpire_core::PlayerId;
use umpire_economy::PlayerAnswer;
use umpire_explain::{profile::Profile, wording};
use umpire_support::players;

use super::{connection::Invocation, correct, new_player};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct NoteArguments {
    /// The player's account id
    #[arg(value_name = "PLAYER", allow_hyphen_values = true)]
    player: PlayerId,
    /// It is recorded for good, with your name and the time
    #[arg(allow_hyphen_values = true, value_parser = correct::reason)]
    text: String,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    answer: &'a PlayerAnswer,
    #[serde(flatten)]
    profile: &'a Profile,
}

pub(super) fn show(call: &Invocation, player: &PlayerId, at: Option<&str>) -> anyhow::Result<Exit> {
    let at = at.map(|text| call.times.read("--at", text)).transpose()?;
    let clock = &call.times.clock;
    let ledger = call.connect()?;
    let answer = ledger.player(player, at)?;
    let found = match at {
        Some(at) => players::records(&ledger, player)
            .map(|records| (records.into_iter().filter(|record| record.at <= at).collect(), false)),
        None => ledger.remarks(player).map(|remarks| (remarks.events, remarks.has_more)),
    };
    drop(ledger);
    let exit = if found.is_ok() { Exit::Fine } else { Exit::Failed };
    // The wallet is worth showing even while the archive is down.
    let (records, has_more) = found.unwrap_or_else(|error| {
        terminal::warn(safe(format!(
            "umpire: held rewards, notes and who froze them are left out: {error:#}"
        )));
        (Vec::new(), false)
    });
    if has_more {
        terminal::warn("Only the latest notes and held rewards are shown. `ledger history` has them all.");
    }
    let at = at.unwrap_or(clock.now());
    let profile = Profile::of(&records, at);
    if call.json {
        terminal::print_json(&Shown { answer: &answer, profile: &profile })?;
        return Ok(exit);
    }
    terminal::print(safe(format!("Player {player}, at {}", clock.show(at))))?;
    let held = profile.held.iter().map(|held| ("held", format!("{} for {}", held.amounts, held.session)));
    let remarks = held.chain(profile.remarks(clock));
    for line in wording::player(&answer, clock).into_iter().chain(remarks).map(wording::labelled) {
        terminal::print_wrapped(&format!("  {}", safe(line)), 11)?;
    }
    Ok(exit)
}

pub(super) fn note(call: &Invocation, NoteArguments { player, text }: NoteArguments) -> anyhow::Result<Exit> {
    new_player::check_not_a_pipe(&player)?;
    let ledger = call.connect()?;
    let noted = ledger.client.note(
        &player,
        &DryRun::default(),
        &NoteRequest { request_id: Some(new_request_id()?), text },
    );
    let Events { events } = noted.map_err(|error| ledger.with_suggestions(&player, error))?;
    if call.json {
        terminal::print_json(&json!({"player": player, "events": events}))?;
    } else {
        terminal::print(safe(format!("Noted for {player}.")))?;
    }
    Ok(Exit::Fine)
}

//! `ledger reset-clocks`.

use std::collections::BTreeSet;

use serde_json::json;
use umpire_api::{CallError, Events, ResetClocksRequest, new_request_id};
use umpire_core::{Code, Instant, PlayerId, words::count};
use umpire_ledger::Span;
use umpire_support::Log;

use super::{
    connection::{Connection, Invocation},
    correct::Intent,
    new_player,
};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The players' account ids
    #[arg(value_name = "PLAYER", required_unless_present = "all")]
    players: Vec<PlayerId>,
    /// Every player who has an event dated in the future
    #[arg(long, conflicts_with = "players")]
    all: bool,
    #[command(flatten)]
    intent: Intent,
}

pub(super) fn run(call: &Invocation, Arguments { players, all, intent }: Arguments) -> anyhow::Result<Exit> {
    players.iter().try_for_each(new_player::check_not_a_pipe)?;
    let ledger = call.connect()?;
    // An unknown id stops the command before it changes anything.
    players.iter().try_for_each(|player| ledger.player(player, None).map(drop))?;
    let players = if all { dated_after(&ledger, call.times.clock.now())? } else { players };
    let request = ResetClocksRequest { request_id: Some(new_request_id()?), reason: intent.reason.clone() };
    let mut reset = 0_u64;
    for player in players {
        let events = match ledger.client.reset_clocks(&player, &intent.query(), &request) {
            Ok(Events { events }) => events,
            Err(error)
                if all
                    && error.downcast_ref::<CallError>().is_some_and(|refusal| {
                        refusal.code == Code::Conflict && refusal.detail.contains("erased")
                    }) =>
            {
                continue;
            }
            Err(error) => return Err(error),
        };
        reset += u64::from(!events.is_empty());
        if call.json {
            terminal::print(terminal::json_line(
                &json!({"player": player, "dry_run": intent.dry_run, "events": events}),
            )?)?;
        } else if !events.is_empty() {
            terminal::print(safe(format!(
                "{}{player}'s clocks are brought back to the present.",
                intent.prefix()
            )))?;
        } else if !all {
            terminal::print(safe(format!("{player} has no clock in the future, so nothing was changed.")))?;
        }
    }
    terminal::warn(format!("{}{} had clocks in the future.", intent.prefix(), count(reset, "player")));
    Ok(Exit::Fine)
}

/// The players who have an event after `now`.
fn dated_after(ledger: &Connection, now: Instant) -> anyhow::Result<Vec<PlayerId>> {
    let mut players = BTreeSet::new();
    Log::open(ledger, Span { since: Some(now), until: None })?.read(|batch| {
        players.extend(
            batch.records.into_iter().filter(|record| record.at > now).filter_map(|record| record.player),
        );
        Ok(())
    })?;
    Ok(players.into_iter().collect())
}

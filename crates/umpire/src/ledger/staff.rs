//! `ledger staff`.

use anyhow::bail;
use serde_json::json;
use umpire_api::{Events, RevokeRequest, StaffMember};
use umpire_core::{PlayerId, names::same_name};
use umpire_explain::{Clock, narration};

use super::{connection::Invocation, correct};
use crate::{
    exit::{Exit, Refused},
    terminal::{self, safe},
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List everybody who has changed the ledger or been revoked. `export --author NAME` shows what they changed
    List,
    /// End every token that one person has been given so far, at every gateway
    Revoke {
        /// Exactly as their tokens have it
        name: PlayerId,
        /// Why. It is recorded for good, with your name and the time
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = correct::reason)]
        reason: String,
    },
}

pub(super) fn run(call: &Invocation, command: Command) -> anyhow::Result<Exit> {
    let ledger = call.connect()?;
    let staff = ledger.client.staff();
    let Command::Revoke { name, reason } = command else {
        for member in staff?.items {
            if call.json {
                terminal::print_json(&member)?;
            } else {
                terminal::print_wrapped(&safe(in_words(&member, &call.times.clock)), 6)?;
            }
        }
        return Ok(Exit::Fine);
    };
    let Events { events } = ledger.client.revoke(&name, &RevokeRequest { reason })?;
    let known: Vec<_> = staff.map(|staff| staff.items).unwrap_or_default();
    let known: Vec<_> =
        known.iter().filter(|member| member.last_change_at.is_some()).map(|member| &member.name).collect();
    // Somebody who has only ever read is not in the list, so an unknown name can't be refused.
    if known.iter().all(|known| *known != name.as_str()) {
        if let Some(meant) = known.iter().find(|known| same_name(name.as_str(), known)) {
            bail!(Refused(safe(format!(
                "\"{name}\" is revoked, but it is \"{meant}\" who has changed the ledger, and whose tokens still work"
            ))));
        }
        terminal::warn(safe(format!(
            "warning: nobody has changed the ledger as \"{name}\". Check the spelling against `ledger staff list`."
        )));
    }
    if call.json {
        terminal::print_json(&json!({"name": name, "events": events}))?;
    } else {
        terminal::print(safe(format!(
            "Every token that {name} has been given is revoked, at every gateway within 5 s. A new one would work."
        )))?;
    }
    Ok(Exit::Fine)
}

fn in_words(member: &StaffMember, clock: &Clock) -> String {
    let change = member.last_change.as_ref().zip(member.last_change_at);
    let change = change
        .map_or("no changes".to_owned(), |(kind, at)| format!("last change {}: {kind}", clock.show(at)));
    let revoked = member.revocation.as_ref().zip(member.revoked_at);
    let revoked =
        revoked.map(|(note, at)| format!("; revoked {} {}", clock.show(at), narration::signature(note)));
    format!("{:<16}  {change}{}", member.name, revoked.unwrap_or_default())
}

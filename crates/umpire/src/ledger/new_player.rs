//! Guards against changing a player who doesn't exist, which would leave a phantom account for good.

use std::{
    env,
    io::{self, IsTerminal},
};

use anyhow::ensure;
use umpire_core::PlayerId;

use super::connection::{Connection, Invocation};
use crate::{
    exit::Refused,
    terminal::{self, safe},
};

/// Refuses a `-` that was likely meant as standard input, as it is for the corrections.
pub(super) fn check_not_a_pipe(player: &PlayerId) -> anyhow::Result<()> {
    let follows_separator = || env::args_os().skip_while(|word| word != "--").any(|word| word == "-");
    ensure!(
        player.as_str() != "-" || follows_separator(),
        "this command takes one player, and reads no ids from standard input. For a player whose id really is \
         \"-\", end the command with `-- -`"
    );
    Ok(())
}

/// The player to change, and the connection to do it by.
pub(super) struct Target {
    pub(super) ledger: Connection,
    pub(super) player: PlayerId,
    pub(super) is_new: bool,
}

/// A player may be given to or frozen before their first play, but more often the id is mistyped. So a person is
/// asked, if another id is like it, and a script is warned.
pub(super) fn confirm(call: &Invocation, player: PlayerId) -> anyhow::Result<Target> {
    check_not_a_pipe(&player)?;
    let ledger = call.connect()?;
    if ledger.knows(&player)? {
        return Ok(Target { ledger, player, is_new: false });
    }
    // Another shard's outage is no reason to stop a change in this one.
    let similar = ledger.similar_players(&player).unwrap_or_else(|error| {
        terminal::warn(safe(format!("warning: can't look for ids like it: {error:#}")));
        Vec::new()
    });
    let names: Vec<_> = similar.iter().map(|other| format!("\"{other}\"")).collect();
    let doubt = match names.is_empty() {
        true => "Is the id spelt right?".to_owned(),
        false => format!("Or did you mean {}?", names.join(" or ")),
    };
    terminal::warn(safe(format!("Note: \"{player}\" is new to this ledger. {doubt}")));
    let is_person = io::stdin().is_terminal() && io::stderr().is_terminal();
    let Some(nearest) = similar.first().filter(|_| is_person) else {
        return Ok(Target { ledger, player, is_new: true });
    };

    // Other commands shouldn't have to wait for the folder while a person thinks.
    drop(ledger);
    terminal::warn(safe(format!(
        "Use \"{nearest}\"? Answer y, or n to stop, or new to go ahead with \"{player}\":"
    )));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(Target { ledger: call.connect()?, player: nearest.clone(), is_new: false }),
        "new" => Ok(Target { ledger: call.connect()?, player, is_new: true }),
        _ => Err(Refused("stopped, so nothing was changed".to_owned()).into()),
    }
}

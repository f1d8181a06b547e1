//! `ledger player` and `ledger history`.

use umpire_economy::Amounts;
use umpire_explain::{narration, wording};
use umpire_ledger::Record;
use umpire_protocol::PlayerId;

use super::{connection::Invocation, times::Period};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

pub(super) fn show(call: &Invocation, player: &PlayerId, at: Option<&str>) -> anyhow::Result<Exit> {
    let at = at.map(|text| call.times.read("--at", text)).transpose()?;
    let answer = call.connect()?.player(player, at)?;
    if call.json {
        terminal::print_json(&answer)?;
    } else {
        terminal::print(safe(format!(
            "Player {player}, at {}",
            call.times.clock.show(at.unwrap_or(call.times.clock.now()))
        )))?;
        let lines =
            wording::standing(&answer).into_iter().chain(wording::details(&answer, &call.times.clock));
        lines.map(safe).try_for_each(|line| terminal::print(format!("  {line}")))?;
    }
    Ok(Exit::Fine)
}

pub(super) fn history(call: &Invocation, player: &PlayerId, period: &Period) -> anyhow::Result<Exit> {
    let span = call.times.span(period)?;
    let newest_first: Vec<Record> = call.connect()?.events_of(player).collect::<anyhow::Result<_>>()?;
    let mut wallet = Amounts::default();
    for record in newest_first.iter().rev() {
        let change = record.event.wallet_change().filter(|change| !change.is_nothing());
        change.inspect(|change| wallet.add(change));
        if !span.holds(record.at) {
            continue;
        }
        if call.json {
            terminal::print_json(record)?;
            continue;
        }
        let id = record.event.entry().map(|id| id.to_string()).unwrap_or_default();
        let (time, text) =
            (call.times.clock.show(record.at), narration::signed(&record.event, &call.times.clock));
        let balance = change.map(|_| format!(" => wallet: {wallet}")).unwrap_or_default();
        terminal::print(safe(format!("{time}  {id:<21}  {text}{balance}")))?;
    }
    if !call.json {
        terminal::print(safe(format!("The wallet of {player} now holds {wallet}.")))?;
    }
    Ok(Exit::Fine)
}

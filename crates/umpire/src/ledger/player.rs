//! `ledger player` and `ledger history`.

use umpire_economy::Amounts;
use umpire_ledger::Record;
use umpire_protocol::{PlayerId, api::PlayerAnswer};

use super::{
    desk::Call,
    narration::{self, listed},
    times::{Clock, Period},
};
use crate::{
    exit::Exit,
    terminal::{self, safe},
    wording::{self, count},
};

pub(super) fn show(call: &Call, player: &PlayerId, at: Option<&str>) -> anyhow::Result<Exit> {
    let at = at.map(|text| call.clock.read("--at", text)).transpose()?;
    let answer = call.connect()?.player(player, at)?;
    if call.json {
        terminal::print_json(&answer)?;
    } else {
        terminal::print(safe(format!(
            "Player {player}, at {}",
            call.clock.show(at.unwrap_or(call.clock.now()))
        )))?;
        let lines = wording::standing(&answer).into_iter().chain(details(&answer, &call.clock));
        lines.map(safe).try_for_each(|line| terminal::print(format!("  {line}")))?;
    }
    Ok(Exit::Fine)
}

fn details(player: &PlayerAnswer, clock: &Clock) -> impl Iterator<Item = String> {
    let timers = [
        ("the next energy", player.next_energy_at),
        ("a new day", Some(player.day_resets_at)),
        ("the next Wind Session", player.wind_ready_at),
    ];
    let timers = timers.into_iter().filter_map(|(what, at)| Some(format!("{what} at {}", clock.show(at?))));
    let stars: u64 = player.stars.values().copied().map(u64::from).sum();
    let scores = player.best_scores.iter().map(|(table, score)| format!("{table} {score}"));
    let in_debt = player.coins < 0 || player.cash_cents < 0 || player.food.values().any(|&count| count < 0);
    let open = player.open_sessions.iter().map(ToString::to_string);
    let lines = [
        ("watches", Some(listed(player.watches.clone(), "none"))),
        (
            "progress",
            Some(format!("{}, {}", count(player.completions, "completion"), count(stars, "Bubble star"))),
        ),
        ("best", Some(listed(scores, "no scores yet"))),
        ("coming", Some(listed(timers, "nothing"))),
        ("buff", player.buff.map(|buff| format!("{}% until {}", buff.percent, clock.show(buff.until)))),
        ("open", (!player.open_sessions.is_empty()).then(|| listed(open, "none"))),
        ("debt", in_debt.then(|| "a reversal took back more than the wallet had".to_owned())),
        ("frozen", player.frozen.then(|| "can't start or spend, and rewards are held for review".to_owned())),
    ];
    lines.into_iter().filter_map(|(label, text)| Some(format!("{label:<8} {}", text?)))
}

pub(super) fn history(call: &Call, player: &PlayerId, period: &Period) -> anyhow::Result<Exit> {
    let span = call.clock.span(period)?;
    let newest_first: Vec<Record> = call.connect()?.history(player).collect::<anyhow::Result<_>>()?;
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
        let (time, text) = (call.clock.show(record.at), narration::signed(&record.event, &call.clock));
        let balance = change.map(|_| format!(" => wallet: {wallet}")).unwrap_or_default();
        terminal::print(safe(format!("{time}  {id:<21}  {text}{balance}")))?;
    }
    if !call.json {
        terminal::print(safe(format!("The wallet of {player} now holds {wallet}.")))?;
    }
    Ok(Exit::Fine)
}

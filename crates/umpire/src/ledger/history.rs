//! `ledger history`.

use umpire_core::PlayerId;
use umpire_explain::{
    Clock, narration,
    profile::{self, Moment},
};
use umpire_ledger::Record;

use super::{connection::Invocation, times::Period};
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
    period: Period,
    /// Only the last so many events
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Only the events that changed the wallet, in brief
    #[arg(long)]
    money: bool,
}

pub(super) fn run(
    call: &Invocation,
    Arguments { player, period, last, money }: Arguments,
) -> anyhow::Result<Exit> {
    let span = call.times.span(&period)?;
    let ledger = call.connect()?;
    let remarks = ledger.remarks(&player)?;
    let is_wanted = |moment: &Moment| span.holds(moment.record.at) && (moment.money.is_some() || !money);
    let wanted = ledger.timeline(&player, &remarks).filter(|moment| moment.as_ref().map_or(true, is_wanted));
    let mut moments: Vec<_> = wanted.take(last.unwrap_or(usize::MAX)).collect::<anyhow::Result<_>>()?;
    moments.reverse();
    drop(ledger);
    if call.json {
        moments.iter().try_for_each(|moment| terminal::print_json(&moment.record))?;
        return Ok(Exit::Fine);
    }

    let clock = &call.times.clock;
    let fits_terminal = terminal::width().is_some();
    let mut last_heading = String::new();
    for moment in &moments {
        let id = moment.record.event.entry().map(|id| id.to_string()).unwrap_or_default();
        let heading = format!("{}  {id:<21}", clock.show(moment.record.at));
        let text = safe(in_words(moment, money, clock));
        if !fits_terminal || money {
            terminal::print_wrapped(&format!("{heading}  {text}"), 6)?;
            continue;
        }
        // Events that came together share a heading, which leaves them the whole width.
        if heading != last_heading {
            terminal::print_wrapped(heading.trim_end(), 0)?;
        }
        terminal::print_wrapped(&format!("  {text}"), 6)?;
        last_heading = heading;
    }
    terminal::print_wrapped(&safe(format!("The wallet of {player} now holds {}.", remarks.wallet)), 0)?;
    Ok(Exit::Fine)
}

fn in_words(Moment { record: Record { event, .. }, money }: &Moment, brief: bool, clock: &Clock) -> String {
    match money {
        Some((change, wallet)) if brief => {
            let after = profile::balances(change, wallet);
            format!("{:<10}  {} => {after}", event.kind(), narration::plus_and_minus(change))
        }
        Some((_, wallet)) => format!("{} => wallet: {wallet}", narration::signed(event, clock)),
        None => narration::signed(event, clock),
    }
}

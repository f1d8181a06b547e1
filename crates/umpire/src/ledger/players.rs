//! `ledger players`.

use anyhow::ensure;
use umpire_core::words::count;
use umpire_explain::Clock;
use umpire_ledger::{MOST_PLAYERS_IN_PAGE, PlayerRow, PlayerSearch};
use umpire_support::players;

use super::{connection::Invocation, stats::table};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

const TOP_HOLDERS: usize = 20;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Only those whose id has this in it, in any case
    #[arg(long = "match", value_name = "TEXT", allow_hyphen_values = true)]
    part: Option<String>,
    /// Only those who are frozen now
    #[arg(long)]
    frozen: bool,
    /// Those who hold the most of this: coins, cash_cents, xp, a food or an asset
    #[arg(long, value_name = "NAME")]
    top: Option<String>,
    /// List only the first so many [default: all, or with --top, 20]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub(super) fn run(
    call: &Invocation,
    Arguments { part, frozen, top, limit }: Arguments,
) -> anyhow::Result<Exit> {
    // A query can't tell these from no filter.
    ensure!(part.as_deref() != Some("") && top.as_deref() != Some(""), "--match and --top can't be empty");
    let most = limit.or(top.as_ref().map(|_| TOP_HOLDERS)).unwrap_or(usize::MAX);
    ensure!(
        top.is_none() || most <= MOST_PLAYERS_IN_PAGE,
        "--top lists at most {MOST_PLAYERS_IN_PAGE} players"
    );
    let search = PlayerSearch { part, frozen, top, after: None };
    let mut rows = players::find(&call.connect()?, &search, most.saturating_add(1))?;
    let has_more = rows.len() > most;
    rows.truncate(most);

    if call.json {
        rows.iter().try_for_each(terminal::print_json)?;
    } else if !rows.is_empty() {
        let top = search.top.as_deref().map(|name| safe(name.to_uppercase()));
        let top = top.filter(|name| !["COINS", "XP"].contains(&name.as_str()));
        let heading =
            [&["PLAYER"], top.as_deref().as_slice(), &["LEVEL", "COINS", "CENTS", "XP", "FROZEN"]].concat();
        terminal::print(table(
            &heading,
            rows.iter().map(|row| cells(row, top.is_some(), &call.times.clock)),
        ))?;
    }
    let players = count(rows.len() as u64, "player");
    terminal::warn(if has_more {
        format!("The first {players}. There are more.")
    } else {
        format!("{players}.")
    });
    Ok(Exit::Fine)
}

fn cells(row: &PlayerRow, with_amount: bool, clock: &Clock) -> Vec<String> {
    let numbers = row.amount.filter(|_| with_amount).into_iter().chain([
        row.level.into(),
        row.coins,
        row.cash_cents,
        row.xp,
    ]);
    let frozen = match row.frozen_until {
        Some(until) => format!("until {}", clock.show(until)),
        None if row.frozen => "yes".to_owned(),
        None => String::new(),
    };
    [safe(&row.player)].into_iter().chain(numbers.map(|number| number.to_string())).chain([frozen]).collect()
}

//! `ledger stats`.

use comfy_table::{CellAlignment, Table, presets};
use umpire_api::CallError;
use umpire_core::{Code, GameId, words::listed};
use umpire_support::stats::{self, Stats, Sums, Tally};

use super::{connection::Invocation, progress, times::Period};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

pub(super) fn run(call: &Invocation, period: &Period) -> anyhow::Result<Exit> {
    let stats = gather(call, period)?;
    if call.json { terminal::print_json(&stats.json()) } else { terminal::print(tables(&stats)) }?;
    Ok(Exit::Fine)
}

/// It lets the folder go before anything is printed.
fn gather(call: &Invocation, period: &Period) -> anyhow::Result<Stats> {
    let span = call.times.span(period)?;
    let ledger = call.connect()?;
    let (log, _bar) = progress::log(&ledger, "stats", span)?;
    match stats::gather(&log, span, &call.times.clock) {
        // The service makes the report for a role that may not download the log.
        Err(error) if CallError::is(&error, Code::Forbidden) => ledger.stats(span, &call.times.clock),
        made => made,
    }
}

fn cells(sums: &Sums, assets: &[&str]) -> impl Iterator<Item = String> {
    let assets = assets.iter().map(|&asset| sums.assets.get(asset).copied().unwrap_or(0));
    let sums = [sums.coins, sums.cash_cents, sums.xp, sums.food.values().sum()].into_iter().chain(assets);
    sums.map(|sum| sum.to_string())
}

fn row(tally: &Tally, name: &str, assets: &[&str]) -> Vec<String> {
    let counts = [tally.started, tally.verified, tally.rejected, tally.accepted, tally.held, tally.reversed];
    let causes = listed(tally.causes.iter().map(|(cause, count)| format!("{count} {cause}")), "");
    [safe(name)]
        .into_iter()
        .chain(counts.map(|count| count.to_string()))
        .chain(cells(&tally.net, assets))
        .chain([causes])
        .collect()
}

fn tables(stats: &Stats) -> String {
    const SUMS: [&str; 4] = ["COINS", "CENTS", "XP", "FOOD"];
    const COUNTS: [&str; 6] = ["STARTED", "VERIFIED", "REJECTED", "ACCEPTED", "HELD", "REVERSED"];
    let assets: Vec<&str> = stats.total.net.assets.keys().map(String::as_str).collect();
    let row = |tally, name: &str| row(tally, name, &assets);
    let heading = |name| [&[name][..], &COUNTS, &SUMS, &assets, &[CAUSES]].concat();
    let days = stats.by_day.iter().map(|(day, tally)| row(tally, &day.to_string()));
    let games = stats
        .by_game
        .iter()
        .map(|(game, tally)| row(tally, game.as_ref().map_or("(grants, spends)", GameId::name)));
    let clients =
        stats.by_client.iter().map(|(client, tally)| row(tally, client.as_deref().unwrap_or("(not given)")));
    let kinds = stats.by_kind.iter().map(|(&kind, sums)| (kind, sums)).chain([("net", &stats.total.net)]);
    let kinds = kinds.map(|(kind, sums)| [kind.to_owned()].into_iter().chain(cells(sums, &assets)).collect());
    [
        table(&heading("DAY"), days.chain([row(&stats.total, "total")])),
        table(&heading("GAME"), games),
        table(&heading("CLIENT"), clients),
        table(&[&["WALLETS"][..], &SUMS, &assets].concat(), kinds),
    ]
    .join("\n\n")
}

const CAUSES: &str = "CAUSES";

/// The first column and the causes are text, and the others numbers.
pub(super) fn table(heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(heading).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index > 0 && heading[index] != CAUSES {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

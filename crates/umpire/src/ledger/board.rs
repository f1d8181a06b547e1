//! `ledger board`.

use serde_json::json;
use umpire_api::{Board, BoardEntry, BoardPage, BoardQuery, CloseRequest, MOST_ENTRIES_IN_PAGE};
use umpire_core::{PlayerId, words::count};
use umpire_explain::boards as wording;
use umpire_support::boards::{self, Proof};

use super::connection::{Connection, Invocation};
use crate::{
    exit::Exit,
    output::Output,
    terminal::{self, safe},
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the boards, with their periods and prizes
    List,
    /// Show a board's entries, with their players and signals
    Show {
        #[command(flatten)]
        table: Table,
        /// How many entries. 0 is all of them
        #[arg(long, default_value_t = 20, value_name = "N")]
        limit: usize,
        /// Centre the list on this player's entry
        #[arg(long, value_name = "PLAYER", allow_hyphen_values = true)]
        around: Option<PlayerId>,
    },
    /// Play every entry again, and list each that doesn't come to its values
    Verify(Table),
    /// Close the periods that are due and pay their prizes, as the service does by itself
    Close { name: String },
}

#[derive(clap::Args)]
pub(super) struct Table {
    name: String,
    /// `current`, `previous`, or the date on which a period begins [default: current]
    #[arg(long)]
    period: Option<String>,
    /// For a board with `split_by`: the fact's value
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    split: Option<i64>,
}

pub(super) fn run(call: &Invocation, command: Command) -> anyhow::Result<Exit> {
    let ledger = call.connect()?;
    match command {
        Command::List => list(call, &ledger),
        Command::Show { table, limit, around } => show(call, &ledger, &table, limit, around),
        Command::Verify(table) => verify(call, &ledger, &table),
        Command::Close { name } => close(call, &ledger, &name),
    }
}

fn list(call: &Invocation, ledger: &Connection) -> anyhow::Result<Exit> {
    let boards = ledger.client.boards()?.items;
    if boards.is_empty() {
        terminal::warn("The config has no boards.");
    }
    for listed in boards {
        if call.json { terminal::print_json(&listed.board) } else { print_board(call, &listed.board) }?;
    }
    Ok(Exit::Fine)
}

fn print_board(call: &Invocation, board: &Board) -> anyhow::Result<()> {
    terminal::print(safe(&board.name))?;
    let mut facts = wording::facts(board, &call.times.clock).into_iter();
    facts.try_for_each(|(label, text)| terminal::print_wrapped(&safe(format!("  {label:<9} {text}")), 12))
}

/// A table's pages, from the first that `query` gives. Each is fetched only when it is needed.
fn pages<'a>(
    ledger: &'a Connection,
    Table { name, period, split }: &'a Table,
    query: BoardQuery,
) -> impl Iterator<Item = anyhow::Result<BoardPage>> {
    let mut next = Some(BoardQuery { period: period.clone(), split: *split, ..query });
    std::iter::from_fn(move || {
        let query = next.take()?;
        let page = ledger.client.board(name, &query);
        next = page
            .as_ref()
            .ok()
            .and_then(|page| Some(BoardQuery { cursor: Some(page.next.clone()?), ..query }));
        Some(page)
    })
}

fn show(
    call: &Invocation,
    ledger: &Connection,
    table: &Table,
    limit: usize,
    around: Option<PlayerId>,
) -> anyhow::Result<Exit> {
    let mut left = if limit == 0 { usize::MAX } else { limit };
    let query = BoardQuery {
        limit: Some(left.min(MOST_ENTRIES_IN_PAGE) as u32),
        around: around.as_ref().map(PlayerId::to_string),
        ..BoardQuery::default()
    };
    let mut output = Output::new();
    for (number, page) in pages(ledger, table, query).enumerate() {
        let BoardPage { board, total, items, me, .. } = page?;
        if let Some(player) = around.as_ref().filter(|_| me.is_none()) {
            terminal::warn(format!("{} has no entry, so this is the top.", safe(player)));
        }
        if number == 0 && !call.json {
            print_board(call, &board)?;
            terminal::print(format!("  {:<9} {}", "Ranked", count(total, "player")))?;
        }
        for entry in items.iter().take(left) {
            output.line(&if call.json { terminal::json_line(entry)? } else { line(entry) })?;
        }
        left = left.saturating_sub(items.len());
        if left == 0 {
            break;
        }
    }
    output.flush().map(|()| Exit::Fine)
}

/// It begins with the session, so that it can be piped to a correction.
fn line(entry @ BoardEntry { rank, name, values, session, player, .. }: &BoardEntry) -> String {
    let player = player.as_ref().map_or("", PlayerId::as_str);
    safe(
        format!("{session}  {rank:>4}  {values:<24}  {player}  {name:?}  {}", wording::remarks(entry))
            .trim_end(),
    )
}

fn verify(call: &Invocation, ledger: &Connection, table: &Table) -> anyhow::Result<Exit> {
    let mut output = Output::new();
    let mut catalogue = None;
    let (mut checked, mut different, mut dropped) = (0_u64, 0_u64, 0_u64);
    for page in
        pages(ledger, table, BoardQuery { limit: Some(MOST_ENTRIES_IN_PAGE as u32), ..BoardQuery::default() })
    {
        let BoardPage { board, items, .. } = page?;
        let rules =
            catalogue.take().map_or_else(|| ledger.catalogue(|version| version.game == board.game), Ok)?;
        for (entry, proof) in items.iter().zip(boards::prove(ledger, &rules, &board, table.split, &items)?) {
            match proof {
                Proof::Holds => checked += 1,
                Proof::NoReplay => dropped += 1,
                Proof::Fails(problem) => {
                    checked += 1;
                    different += 1;
                    let found = json!({"rank": entry.rank, "session": entry.session, "player": entry.player, "problem": problem});
                    let words = safe(format!("{}  rank {}: {problem}", entry.session, entry.rank));
                    output.line(&if call.json { terminal::json_line(&found)? } else { words })?;
                }
            }
        }
        catalogue = Some(rules);
    }
    let unkept =
        (dropped > 0).then(|| format!(" {dropped} more can't be, as their replays are no longer kept."));
    output.line(&match call.json {
        true => json!({"checked": checked, "different": different, "without_replay": dropped}).to_string(),
        false => format!(
            "Played the entries of {} again: {}.{}",
            count(checked, "player"),
            count(different, "difference"),
            unkept.unwrap_or_default()
        ),
    })?;
    output.flush()?;
    Ok(if different == 0 { Exit::Fine } else { Exit::Failed })
}

fn close(call: &Invocation, ledger: &Connection, name: &String) -> anyhow::Result<Exit> {
    let answer = ledger.client.close_board(name, &CloseRequest {})?;
    if call.json {
        terminal::print_json(&answer)?;
    } else if answer.closed.is_empty() {
        terminal::print(safe(format!("No period of {name} was waiting to be closed.")))?;
    } else {
        let periods = Vec::from_iter(answer.closed.iter().map(ToString::to_string)).join(", ");
        terminal::print(safe(format!("Closed {name} of {periods}, and awarded its prizes.")))?;
    }
    Ok(Exit::Fine)
}

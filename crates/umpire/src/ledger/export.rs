//! `ledger export`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use serde::Serialize;
use serde_json::json;
use umpire_economy::{Event, event::Start};
use umpire_games::{GameKind, UnknownName, macro_support::same_name};
use umpire_ledger::Record;
use umpire_protocol::PlayerId;

use super::{
    desk::Call,
    destination::{self, Destination},
    log::Log,
    narration::{self, listed},
    openings::Openings,
    times::{Clock, Period},
};
use crate::{exit::Exit, terminal, wording::count};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// [default: csv if the file's name ends so, and otherwise jsonl]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = destination::STANDARD)]
    output: PathBuf,
    #[command(flatten)]
    period: Period,
    /// Only this player's events
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    player: Option<PlayerId>,
    /// Only the events of sessions of this game
    #[arg(long)]
    game: Option<GameKind>,
    /// Only the events of sessions from this client build
    #[arg(long, value_name = "BUILD", allow_hyphen_values = true)]
    client: Option<String>,
    /// Only these kinds of event, with commas between
    #[arg(long, value_delimiter = ',', value_parser = kind, long_help = kinds_help())]
    kind: Vec<&'static str>,
}

fn kinds_help() -> String {
    format!("Only these kinds of event, with commas between: {}", Event::KINDS.join(", "))
}

fn kind(given: &str) -> Result<&'static str, UnknownName> {
    let known = Event::KINDS.into_iter().find(|kind| same_name(given, kind));
    known.ok_or_else(|| UnknownName::new("kind", given, &Event::KINDS))
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Each event whole, as schemas/event.schema.json has it, with its shard
    #[value(alias = "json", alias = "ndjson")]
    Jsonl,
    /// A row for each event, without replays. The amounts add up to the wallets
    Csv,
}

const COLUMNS: [&str; 20] = [
    "shard",
    "seq",
    "at",
    "time",
    "player",
    "kind",
    "session",
    "game",
    "client",
    "status",
    "cause",
    "score",
    "coins",
    "cash_cents",
    "xp",
    "energy",
    "food",
    "by",
    "reason",
    "description",
];

pub(super) fn run(call: &Call, arguments: &Arguments) -> anyhow::Result<Exit> {
    let Arguments { format, output, period, player, game, client, kind } = arguments;
    let named_csv = output.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv"));
    let format = format.unwrap_or(if named_csv { Format::Csv } else { Format::Jsonl });
    let span = call.clock.span(period)?;
    let mut destination = Destination::open(output)?;
    let desk = call.connect()?;
    player.as_ref().map(|player| desk.player(player, None)).transpose()?;

    let (log, mut openings, mut events) = (Log::open(&desk, "export")?, Openings::new(&desk), 0_u64);
    if output == destination::STANDARD && io::IsTerminal::is_terminal(&io::stdout()) {
        log.progress.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
    if format == Format::Csv {
        let written = writeln!(destination, "{}", COLUMNS.join(","));
        destination.check(written)?;
    }
    let needs_start = format == Format::Csv || game.is_some() || client.is_some();
    log.read(|stretch| {
        // Text is always quoted, so that a spreadsheet that splits on semicolons can't find a formula inside it.
        let mut rows =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
        let mut lines = String::new();
        for record in &stretch.records {
            let wanted = span.holds(record.at)
                && (player.is_none() || *player == record.player)
                && (kind.is_empty() || kind.contains(&record.event.kind()));
            let start = if wanted && needs_start {
                openings.start(record)?
            } else {
                needs_start.then(|| openings.note(record));
                None
            };
            if !wanted
                || game.is_some_and(|game| start.is_none_or(|start| start.setup.game() != game))
                || client.is_some() && start.is_none_or(|start| start.client != *client)
            {
                continue;
            }
            events += 1;
            match format {
                Format::Csv => rows.write_record(row(stretch.shard, record, start, &call.clock))?,
                Format::Jsonl => {
                    lines += &(terminal::json_line(&Line { shard: stretch.shard, record })? + "\n")
                }
            }
        }
        let written = destination.write_all(&if format == Format::Csv {
            rows.into_inner()?
        } else {
            lines.into_bytes()
        });
        destination.check(written)
    })?;
    destination.finish(call, json!({"events": events}), &count(events, "event"))
}

#[derive(Serialize)]
struct Line<'a> {
    shard: u16,
    #[serde(flatten)]
    record: &'a Record,
}

fn row(shard: u16, record: &Record, start: Option<&Start>, clock: &Clock) -> [String; COLUMNS.len()] {
    fn cell(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }

    let Record { seq, at, player, event, .. } = record;
    let verdict = if let Event::Settled(settled) = event { Some(&settled.verdict) } else { None };
    let (change, note) = (event.wallet_change().cloned().unwrap_or_default(), event.note());
    [
        shard.to_string(),
        seq.to_string(),
        at.to_string(),
        clock.show(*at),
        text(&cell(player.as_ref())),
        event.kind().to_owned(),
        cell(event.entry()),
        cell(start.map(|start| start.setup.game())),
        text(&cell(start.and_then(|start| start.client.as_ref()))),
        cell(verdict.map(|verdict| verdict.status)),
        cell(verdict.and_then(|verdict| verdict.reason)),
        cell(verdict.map(|verdict| verdict.outcome.score())),
        change.coins.to_string(),
        change.cash_cents.to_string(),
        change.xp.to_string(),
        event.energy_change().to_string(),
        text(&listed(change.food.iter().map(|(name, count)| format!("{name}={count}")), "")),
        text(&cell(note.map(|note| &note.by))),
        text(&cell(note.map(|note| &note.reason))),
        text(&narration::deed(event, clock)),
    ]
}

/// Anybody's text, on one line, and behind an apostrophe if a spreadsheet would take it for a formula.
fn text(text: &str) -> String {
    let text = terminal::safe(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
}

//! A ledger's events as JSON Lines or CSV.

use serde::Serialize;
use umpire_economy::{Event, event::Start};
use umpire_explain::{
    Clock, narration,
    text::{json_line, listed, safe},
};
use umpire_games::GameId;
use umpire_ledger::{Record, Span};
use umpire_protocol::PlayerId;

use crate::{Batch, Log, openings::Openings, search::all_pages};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    JsonLines,
    Csv,
}

/// Which events to export. What is left empty filters nothing.
#[derive(Default)]
pub struct Filter {
    pub span: Span,
    pub player: Option<PlayerId>,
    pub game: Option<GameId>,
    /// The client's build.
    pub client: Option<String>,
    pub kinds: Vec<&'static str>,
    /// Whether to leave out signals and staff's names, as for the player's own eyes.
    pub for_player: bool,
}

impl Filter {
    fn passes_record(&self, record: &Record) -> bool {
        self.span.holds(record.at) && (self.kinds.is_empty() || self.kinds.contains(&record.event.kind()))
    }

    /// `start` is that of the event's session, if it has one.
    fn passes_start(&self, start: Option<&Start>) -> bool {
        (self.game.is_none() || self.game == start.map(|start| start.setup.game_id()))
            && (self.client.is_none() || start.is_some_and(|start| start.client == self.client))
    }
}

const COLUMNS: [&str; 21] = [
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
    "assets",
];

/// Gives `write` the export, a piece at a time. Returns how many events it has.
pub fn run(
    log: &Log<'_>,
    filter: &Filter,
    format: Format,
    clock: &Clock,
    mut write: impl FnMut(&[u8]) -> anyhow::Result<()>,
) -> anyhow::Result<u64> {
    let history = filter.player.as_ref().map(|player| history(log, player)).transpose()?;
    if format == Format::Csv {
        write((COLUMNS.join(",") + "\n").as_bytes())?;
    }
    let needs_starts = format == Format::Csv || filter.game.is_some() || filter.client.is_some();
    let mut openings = Openings::new(log.ledger);
    let mut events = 0;
    let mut take = |batch: Batch| {
        // Text is always quoted, so that a spreadsheet that splits on semicolons can't find a formula inside it.
        let mut rows =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
        let mut lines = String::new();
        for mut record in batch.records {
            if !filter.passes_record(&record) {
                if needs_starts {
                    openings.note(&record);
                }
                continue;
            }
            let start = if needs_starts { openings.start(&record)? } else { None };
            if !filter.passes_start(start) {
                continue;
            }
            if filter.for_player {
                let Some(event) = record.event.for_player() else { continue };
                record.event = event;
            }
            events += 1;
            match format {
                Format::Csv => rows.write_record(row(batch.shard, &record, start, clock))?,
                Format::JsonLines => {
                    lines += &(json_line(&Line { shard: batch.shard, record: &record })? + "\n")
                }
            }
        }
        match format {
            Format::Csv => write(&rows.into_inner()?),
            Format::JsonLines => write(lines.as_bytes()),
        }
    };
    match history {
        Some(history) => take(history),
        None => log.read(take),
    }?;
    Ok(events)
}

/// A player's records link to each other, so they are found without reading the rest of the log.
fn history(log: &Log<'_>, player: &PlayerId) -> anyhow::Result<Batch> {
    let mut records =
        all_pages(|cursor| log.ledger.history(player, cursor)).collect::<anyhow::Result<Vec<_>>>()?;
    records.reverse();
    Ok(Batch { shard: log.identity.shard_of(player.slot()), follows_gap: true, commits: Vec::new(), records })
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
    let change = event.wallet_change().cloned().unwrap_or_default();
    let note = event.note();
    [
        shard.to_string(),
        seq.to_string(),
        at.to_string(),
        clock.show(*at),
        text(&cell(player.as_ref())),
        event.kind().to_owned(),
        cell(event.entry()),
        cell(start.map(|start| start.setup.game_id())),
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
        text(&listed(change.assets.iter().map(|(name, amount)| format!("{name}={amount}")), "")),
    ]
}

/// Anybody's text, on one line, and behind an apostrophe if a spreadsheet would take it for a formula.
fn text(text: &str) -> String {
    let text = safe(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
}

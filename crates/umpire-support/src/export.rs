//! A ledger's events as JSON Lines, CSV or a workbook.

use std::io::Write;

use serde::Serialize;
use umpire_core::{
    GameId, PlayerId,
    words::{json_line, listed},
};
use umpire_economy::{
    BatchId, Event,
    events::{Note, Start},
};
use umpire_explain::{Clock, narration};
use umpire_ledger::{Record, Span};

use crate::{
    Batch, Log,
    openings::Openings,
    players,
    sheet::{Cell, Sheet},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    JsonLines,
    Csv,
    Xlsx,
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
    /// The name that a change was made under.
    pub author: Option<String>,
    pub batch: Option<BatchId>,
    /// Whether to leave out signals and staff's names, as for the player's own eyes.
    pub for_player: bool,
}

impl Filter {
    fn passes_record(&self, record: &Record) -> bool {
        self.span.holds(record.at) && (self.kinds.is_empty() || self.kinds.contains(&record.event.kind()))
    }

    /// `note` is that of the change which the event is part of, if it is part of one.
    fn passes_note(&self, note: Option<&Note>) -> bool {
        (self.author.is_none() || self.author.as_ref() == note.map(|note| &note.by))
            && (self.batch.is_none() || self.batch == note.and_then(|note| note.batch))
    }

    /// `start` is that of the event's session, if it has one.
    fn passes_start(&self, start: Option<&Start>) -> bool {
        (self.game.is_none() || self.game == start.map(|start| start.setup.game().clone()))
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

/// Writes the export, and returns how many events it has.
pub fn run(
    log: &Log<'_>,
    filter: &Filter,
    format: Format,
    clock: &Clock,
    output: &mut dyn Write,
) -> anyhow::Result<u64> {
    let history = filter.player.as_ref().map(|player| history(log, player)).transpose()?;
    let mut sheet = match format {
        Format::Csv => Sheet::csv(&COLUMNS, output)?,
        Format::Xlsx => Sheet::xlsx(&COLUMNS, output)?,
        Format::JsonLines => {
            return each(log, history, filter, false, |shard, record, _| {
                Ok(writeln!(output, "{}", json_line(&Line { shard, record })?)?)
            });
        }
    };
    let events =
        each(log, history, filter, true, |shard, record, start| sheet.add(row(shard, record, start, clock)))?;
    sheet.finish()?;
    Ok(events)
}

/// Gives `take` each event that passes the filter, with its shard and, if `wants_starts`, its session's start.
fn each(
    log: &Log<'_>,
    history: Option<Batch>,
    filter: &Filter,
    wants_starts: bool,
    mut take: impl FnMut(u16, &Record, Option<&Start>) -> anyhow::Result<()>,
) -> anyhow::Result<u64> {
    let needs_starts = wants_starts || filter.game.is_some() || filter.client.is_some();
    let mut openings = Openings::new(log.ledger);
    let mut events = 0;
    let mut note = None;
    let mut take_batch = |batch: Batch| {
        for mut record in batch.records {
            // What a correction pays and unlocks comes straight after it, and has no note of its own.
            if !matches!(record.event, Event::Paid { .. } | Event::Held { .. } | Event::Unlocked { .. }) {
                note = record.event.note().cloned();
            }
            if !filter.passes_record(&record) || !filter.passes_note(note.as_ref()) {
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
            take(batch.shard, &record, start)?;
        }
        Ok(())
    };
    match history {
        Some(history) => take_batch(history),
        None => log.read(take_batch),
    }?;
    Ok(events)
}

fn history(log: &Log<'_>, player: &PlayerId) -> anyhow::Result<Batch> {
    let records = players::records(log.ledger, player)?;
    Ok(Batch { shard: log.identity.shard_of(player.slot()), follows_gap: true, commits: Vec::new(), records })
}

#[derive(Serialize)]
struct Line<'a> {
    shard: u16,
    #[serde(flatten)]
    record: &'a Record,
}

fn row(shard: u16, record: &Record, start: Option<&Start>, clock: &Clock) -> [Cell; COLUMNS.len()] {
    let Record { seq, at, player, event, .. } = record;
    let verdict = if let Event::Settled(settled) = event { Some(&settled.verdict) } else { None };
    let change = event.wallet_change().cloned().unwrap_or_default();
    let note = event.note();
    [
        Cell::Number(shard.into()),
        Cell::Number((*seq).into()),
        Cell::Number((*at).into()),
        Cell::Text(clock.show(*at)),
        Cell::text(player.as_ref()),
        Cell::Text(event.kind().to_owned()),
        Cell::text(event.entry()),
        Cell::text(start.map(|start| start.setup.game().clone())),
        Cell::text(start.and_then(|start| start.client.as_ref())),
        Cell::text(verdict.map(|verdict| verdict.status)),
        Cell::text(verdict.and_then(|verdict| verdict.reason)),
        Cell::number(verdict.map(|verdict| verdict.outcome.score())),
        Cell::Number(change.coins.into()),
        Cell::Number(change.cash_cents.into()),
        Cell::Number(change.xp.into()),
        Cell::Number(event.energy_change().into()),
        Cell::Text(listed(change.food.iter().map(|(name, count)| format!("{name}={count}")), "")),
        Cell::text(note.map(|note| &note.by)),
        Cell::text(note.map(|note| &note.reason)),
        Cell::Text(narration::deed(event, clock)),
        Cell::Text(listed(change.assets.iter().map(|(name, amount)| format!("{name}={amount}")), "")),
    ]
}

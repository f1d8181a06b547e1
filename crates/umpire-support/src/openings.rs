//! Joins a log's events to their sessions' starts, in bounded memory.

use std::{collections::HashMap, mem};

use umpire_core::SessionId;
use umpire_economy::{Entry, Event, events::Start};
use umpire_ledger::{Record, Span};

use crate::{Batch, LedgerReader};

/// At least this many open sessions are remembered, and at most twice as many. Older ones are asked for again.
const REMEMBERED: usize = 100_000;

/// Must be shown a log's records in order.
pub(crate) struct Openings<'a> {
    ledger: &'a dyn LedgerReader,
    /// Each open session's start and moves.
    newer: HashMap<SessionId, Vec<Record>>,
    older: HashMap<SessionId, Vec<Record>>,
    /// The last entry to leave those. A settlement's payment and unlocks come straight after it.
    last: Option<(SessionId, Vec<Record>)>,
}

impl<'a> Openings<'a> {
    pub(crate) fn new(ledger: &'a dyn LedgerReader) -> Self {
        Self { ledger, newer: HashMap::new(), older: HashMap::new(), last: None }
    }

    /// Takes in a record whose session is of no interest.
    pub(crate) fn note(&mut self, record: &Record) {
        let Some(id) = record.event.entry() else { return };
        match record.event {
            Event::Started(_) => {
                if self.newer.len() >= REMEMBERED {
                    self.older = mem::take(&mut self.newer);
                }
                self.newer.insert(id, vec![record.clone()]);
            }
            Event::Moved { .. } | Event::Committed(_) => {
                if let Some(opening) = self.newer.get_mut(&id).or(self.older.get_mut(&id)) {
                    opening.push(record.clone());
                }
            }
            _ if record.event.transferred().is_some() => self.last = Some((id, Vec::new())),
            _ => {
                if let Some(opening) = self.newer.remove(&id).or_else(|| self.older.remove(&id)) {
                    self.last = Some((id, opening));
                }
            }
        }
    }

    /// Takes in a record, and returns its session's start and moves: none, if it is not of a session.
    fn of(&mut self, record: &Record) -> anyhow::Result<&[Record]> {
        self.note(record);
        let Some(id) = record.event.entry() else { return Ok(&[]) };
        if let Some(opening) = self.newer.get(&id).or(self.older.get(&id)) {
            return Ok(opening);
        }
        let last = match self.last.take().filter(|&(last, _)| last == id) {
            Some(last) => last,
            None => {
                let mut records = self.ledger.entry_records(id)?;
                records.retain(|record| record.event.is_before_replay());
                (id, records)
            }
        };
        Ok(&self.last.insert(last).1)
    }

    /// Takes in a record, and returns its session's start.
    pub(crate) fn start(&mut self, record: &Record) -> anyhow::Result<Option<&Start>> {
        Ok(match self.of(record)?.first().map(|first| &first.event) {
            Some(Event::Started(start)) => Some(start),
            _ => None,
        })
    }

    /// Takes in a batch, and returns the sessions that it settles within `span`, as each stood then. It leaves out any
    /// whose replay is no longer kept, or whose start was lost before a salvage.
    pub(crate) fn settled(&mut self, batch: Batch, span: Span) -> anyhow::Result<Vec<(SessionId, Entry)>> {
        let mut entries = Vec::new();
        // What was open before a gap may have had moves in it. A start never changes, so only this needs to care.
        if batch.follows_gap {
            *self = Self::new(self.ledger);
        }
        for record in batch.records {
            match &record.event {
                Event::Settled(settled) if span.holds(record.at) && record.event.has_replay() => {
                    let id = settled.session;
                    let entry = Record::fold_entry(self.of(&record)?.iter().cloned().chain([record]));
                    entries.extend(entry.map(|entry| (id, entry)));
                }
                _ => self.note(&record),
            }
        }
        Ok(entries)
    }
}

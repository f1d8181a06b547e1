//! An event as the log holds it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Instant, PlayerId};
use umpire_economy::{Entry, Event};

/// An event, with when it happened and to whom.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    /// Its number in its shard, from 1.
    pub seq: u64,
    pub at: Instant,
    /// Null for the shard's own events.
    pub player: Option<PlayerId>,
    #[serde(flatten)]
    pub event: Event,
}

impl Record {
    /// What one entry's records, oldest first, add up to.
    pub fn fold_entry(records: impl IntoIterator<Item = Self>) -> Option<Entry> {
        let mut records = records.into_iter();
        let first = records.next()?;
        let mut entry = Entry::open(first.player?, first.at, first.event)?;
        records.for_each(|record| entry.evolve(record.at, record.event));
        Some(entry)
    }
}

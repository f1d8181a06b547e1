//! The projections of what staff have done: who has acted, their batches, their limits, and who is revoked.
//!
//! Each value comes whole from one event, so folding that event again changes nothing.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use serde::{Deserialize, Serialize};
use umpire_core::{Instant, SessionId, binary};
use umpire_economy::{Access, BatchId, Event};

use super::{all, keys};
use crate::{Error, Ledger, Page, Reader, Record};

const ENTRIES_IN_PAGE: usize = 256;

/// Somebody who has changed the ledger, and their last change.
#[derive(Debug, Clone, Serialize, Deserialize, Encode, Decode)]
pub struct Author {
    pub name: String,
    pub at: Instant,
    pub kind: String,
}

/// The keys that a record sets in these projections, with their values.
pub(super) fn values_of(record: &Record) -> Vec<(Vec<u8>, Vec<u8>)> {
    let Record { seq, at, event, .. } = record;
    let mut values = Vec::new();
    if let Some(note) = event.note() {
        let author = Author { name: note.by.clone(), at: *at, kind: event.kind().to_owned() };
        values.push((keys::named(keys::AUTHOR, &note.by), binary::encode(&author)));
        if let Some((batch, entry)) = note.batch.zip(event.entry()) {
            values.push((keys::batch(batch, *seq), binary::encode(&(seq, entry))));
        }
    }
    match event {
        Event::LimitUsed { by, scope, totals } => {
            values.push((keys::used(by, scope), binary::encode(totals)))
        }
        _ => values.extend(access_key(event).map(|key| (key, binary::encode(record)))),
    }
    values
}

/// The key of an event that says who may be let in. Each shard has a copy of those.
fn access_key(event: &Event) -> Option<Vec<u8>> {
    match event {
        Event::Revoked { name, issued_until, .. } => Some(keys::revoked(name, *issued_until)),
        // No member of staff has an empty name.
        Event::Restored { issued_until } => Some(keys::revoked("", *issued_until)),
        Event::AccessRecorded(access) => Some(keys::access(access)),
        _ => None,
    }
}

impl Ledger {
    /// What a member of staff has used of their role's limits, within a day or a batch.
    pub fn used(&self, by: &str, scope: &str) -> Result<BTreeMap<String, u64>, Error> {
        Ok(self.views.small_value(&keys::used(by, scope))?.unwrap_or_default())
    }

    /// Whether the shard has this event already, if it is one that says who may be let in.
    pub fn has_copy_of(&self, event: &Event) -> Result<bool, Error> {
        let Some(key) = access_key(event) else { return Ok(false) };
        Ok(self.views.small_value::<Record>(&key)?.is_some())
    }

    /// All that the durable `access_recorded` events say.
    pub fn access(&self) -> Result<Access, Error> {
        let mut access = Access::default();
        for record in all::<Record>(&*self.views.store, keys::ACCESS, &[keys::ACCESS + 1])? {
            if let Event::AccessRecorded(more) = record.event {
                access.add(more);
            }
        }
        Ok(access)
    }

    /// Every `revoked` and `restored` record that is durable.
    pub fn revocations(&self) -> Result<Vec<Record>, Error> {
        all(&*self.views.store, keys::REVOKED, &[keys::REVOKED + 1])
    }
}

impl Reader {
    /// Everybody who has changed this shard, by name.
    pub fn authors(&self) -> Result<Vec<Author>, Error> {
        all(&*self.views, keys::AUTHOR, &[keys::AUTHOR + 1])
    }

    /// The entries that a batch changed from the event numbered `from` on, each with the number of its first event.
    pub fn batch(&self, batch: BatchId, from: u64) -> Result<Page<(u64, SessionId)>, Error> {
        let mut items = Vec::<(u64, SessionId)>::new();
        for pair in self.views.range(&keys::batch(batch, from), &keys::batch(batch, u64::MAX)) {
            let (seq, entry) = binary::decode(&pair?.1).map_err(Error::bad_projection)?;
            // One correction may be several events.
            if items.last().is_some_and(|&(_, last)| last == entry) {
                continue;
            }
            if items.len() == ENTRIES_IN_PAGE {
                return Ok(Page { items, next: Some(seq) });
            }
            items.push((seq, entry));
        }
        Ok(Page { items, next: None })
    }
}

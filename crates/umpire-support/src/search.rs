//! Finds sessions in a whole ledger, by merging the shards' lists by time.

use std::{collections::BTreeMap, iter};

use umpire_api::{Search, SessionRow};
use umpire_core::{Instant, SessionId};
use umpire_ledger::Page;

use crate::LedgerReader;

/// Sessions, oldest first, fetched as they are needed.
pub type Rows<'a> = Box<dyn Iterator<Item = anyhow::Result<SessionRow>> + 'a>;

/// The sessions that a search finds in the whole ledger.
pub fn sessions<'a>(ledger: &'a dyn LedgerReader, search: &'a Search) -> anyhow::Result<Rows<'a>> {
    let page = move |shard, cursor| ledger.sessions(shard, &Search { cursor, ..search.clone() });
    let Some(player) = &search.player else { return every_shard(ledger, page) };
    // One player's sessions come newest first.
    let shard = ledger.identity()?.shard_of(player.slot());
    let rows: Vec<_> = all_pages(|cursor| page(shard, cursor)).collect::<anyhow::Result<_>>()?;
    Ok(Box::new(rows.into_iter().rev().map(Ok)))
}

/// The sessions that wait for review.
pub fn reviews(ledger: &dyn LedgerReader) -> anyhow::Result<Rows<'_>> {
    every_shard(ledger, move |shard, cursor| ledger.reviews(shard, cursor))
}

/// Merges the shards' lists by time, holding one page of each.
fn every_shard<'a>(
    ledger: &dyn LedgerReader,
    page: impl Fn(u16, Option<u64>) -> anyhow::Result<Page<SessionRow>> + Copy + 'a,
) -> anyhow::Result<Rows<'a>> {
    let shards = 0..ledger.identity()?.shards;
    let mut lists: Vec<_> =
        shards.map(|shard| all_pages(move |cursor| page(shard, cursor)).peekable()).collect();
    Ok(Box::new(iter::from_fn(move || {
        // An error has no time, so it comes first.
        let fronts = lists.iter_mut().enumerate();
        let fronts = fronts
            .filter_map(|(index, list)| Some((list.peek()?.as_ref().ok().map(SessionRow::time), index)));
        let (_, earliest) = fronts.min()?;
        lists[earliest].next()
    })))
}

/// The items of a paged list. `page` is given the last page's `next`.
pub fn all_pages<T>(
    page: impl Fn(Option<u64>) -> anyhow::Result<Page<T>>,
) -> impl Iterator<Item = anyhow::Result<T>> {
    let mut items = Vec::new().into_iter();
    let mut next = Some(None);
    iter::from_fn(move || {
        loop {
            if let Some(item) = items.next() {
                return Some(Ok(item));
            }
            match page(next.take()?) {
                Ok(page) => {
                    items = page.items.into_iter();
                    next = page.next.map(Some);
                }
                Err(error) => return Some(Err(error)),
            }
        }
    })
}

/// A place in a list of sessions that is newest first: a row's time, and then its id.
pub type Place = (Instant, SessionId);

/// The newest sessions that a search finds before a place, newest first. It gives `wanted` of them, or all if there are fewer.
///
/// Shards list sessions in the order of their logs, which is only roughly that of their times. So this reads ever longer
/// stretches of time backwards, and sorts each.
pub fn newest(
    ledger: &dyn LedgerReader,
    search: &Search,
    now: Instant,
    before: Option<Place>,
    wanted: usize,
) -> anyhow::Result<Vec<SessionRow>> {
    let mut found = BTreeMap::<Place, SessionRow>::new();
    let mut until = search.until.into_iter().chain(before.map(|(time, _)| time.saturating_add(1))).min();
    let first = search.since.unwrap_or(0);
    let mut length_ms = 1_000;
    while found.len() < wanted && until.is_none_or(|until| until > first) {
        let since = first.max(until.unwrap_or(now).min(now).saturating_sub(length_ms));
        for row in sessions(ledger, &Search { since: Some(since), until, ..search.clone() })? {
            let row = row?;
            let place = (row.time(), row.session);
            if before.is_none_or(|before| place < before) {
                found.insert(place, row);
            }
            if found.len() > wanted {
                found.pop_first();
            }
        }
        until = Some(since);
        length_ms = length_ms.saturating_mul(3);
    }
    Ok(found.into_values().rev().collect())
}

//! One shard's part of every leaderboard, in memory, where any thread can read it without asking the writer.
//!
//! It shows only what is durable. A rank is the sum, over the shards, of the scores that are better.

mod bans;
mod fold;
mod names;
mod order;
mod prizes;
mod standings;

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bans::Bans;
use bincode::{Decode, Encode};
pub(crate) use fold::{BoardViews, touched_by};
use names::Names;
pub(crate) use prizes::KeptReplays;
pub use prizes::Winner;
use serde::{Deserialize, Serialize};
use standings::Standings;
use umpire_core::{Instant, PlayerId};
use umpire_economy::{
    boards::{Calendar, PeriodKey, Score, Table},
    config::BoardPrize,
};

use crate::{Error, Reader, lock};

/// A table that nobody has used for this long is dropped from memory.
const UNUSED_TABLE_LASTS: Duration = Duration::from_secs(600);
/// Past this many rows, those that were used longest ago are dropped sooner, but never the last few.
const MOST_ROWS: usize = 2_000_000;
const TABLES_ALWAYS_KEPT: usize = 16;
/// What a table takes however few rows it has, in rows.
const ROWS_OF_EMPTY_TABLE: usize = 64;

/// A hash of a player's id. It is all that boards keep of one, and is smaller than most ids.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Encode, Decode,
)]
pub struct PlayerKey(#[serde(with = "serde_bytes")] pub [u8; 16]);

impl PlayerKey {
    pub fn of(player: &PlayerId) -> Self {
        Self(*blake3::hash(player.as_str().as_bytes()).as_bytes().first_chunk().expect("a hash is longer"))
    }

    /// The same as the player's.
    pub fn slot(self) -> u8 {
        self.0[0]
    }

    /// Rows and names are stored in up to 4,096 pages, as sled is slow at many small values.
    fn page(self) -> u16 {
        u16::from_be_bytes([self.0[1], self.0[2]]) >> 4
    }
}

/// A player's place on a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Row {
    pub score: Score,
    pub player: PlayerKey,
}

/// What to look up in one table. All of it is answered as of one moment.
#[derive(Debug, Clone, Default, Encode, Decode)]
pub struct Lookup {
    /// The players whose rows to find.
    pub players: Vec<PlayerKey>,
    /// The scores to rank.
    pub scores: Vec<Score>,
    pub window: Window,
}

/// Some rows on either side of a score.
#[derive(Debug, Clone, Copy, Default, Encode, Decode)]
pub struct Window {
    /// None is before the first row.
    pub anchor: Option<Score>,
    /// How many better rows.
    pub before: usize,
    /// How many from the anchor on.
    pub after: usize,
}

/// A shard's answer to a [`Lookup`]. Hidden players are in no part of it.
#[derive(Debug, Clone, Default, Encode, Decode)]
pub struct Found {
    pub total: u64,
    /// The rows of those players who have one, in the order asked.
    pub players: Vec<Row>,
    /// For each score, how many rows are better.
    pub better: Vec<u64>,
    /// The window's rows, best first, and how many rows are better than its anchor.
    pub window: Vec<Row>,
    pub before_anchor: u64,
}

/// When a period closed, and for which prizes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Closed {
    pub at: Instant,
    pub prizes: Vec<BoardPrize>,
}

/// A shard's boards.
#[derive(Default)]
pub struct Boards {
    calendar: Mutex<Arc<Calendar>>,
    /// Each with the time of its last use.
    tables: Mutex<foldhash::HashMap<Table, (Arc<SharedTable>, std::time::Instant)>>,
    /// Whoever needs both locks this before a table.
    bans: RwLock<Bans>,
    names: RwLock<Names>,
    /// Only shard 0 has any.
    closed: RwLock<BTreeMap<PeriodKey, Closed>>,
}

#[derive(Default)]
struct SharedTable {
    standings: Mutex<Standings>,
    /// Until then its lock may be held for long, while it is read from the store.
    is_loaded: AtomicBool,
}

fn read<T>(shared: &RwLock<T>) -> RwLockReadGuard<'_, T> {
    shared.read().unwrap_or_else(PoisonError::into_inner)
}

fn write<T>(shared: &RwLock<T>) -> RwLockWriteGuard<'_, T> {
    shared.write().unwrap_or_else(PoisonError::into_inner)
}

impl Boards {
    pub fn calendar(&self) -> Arc<Calendar> {
        lock(&self.calendar).clone()
    }

    pub fn closed(&self, period: &PeriodKey) -> Option<Closed> {
        read(&self.closed).get(period).cloned()
    }

    /// Whether a later period of the same board has closed.
    pub fn has_closed_after(&self, period: &PeriodKey) -> bool {
        read(&self.closed).range(period..).next().is_some_and(|(later, _)| later.board == period.board)
    }

    /// The name that the backend has set for a player, if it has.
    pub fn name(&self, player: PlayerKey) -> Option<String> {
        read(&self.names).get(player).map(str::to_owned)
    }

    /// Whether boards leave a player out at `now`.
    pub fn hides(&self, player: PlayerKey, now: Instant) -> bool {
        read(&self.bans).hides(player, now)
    }

    /// When a player was last frozen, unfrozen or erased.
    pub fn last_ban_at(&self) -> Option<Instant> {
        read(&self.bans).last_at
    }

    /// Answers at once, unless the table isn't in memory. [`Reader::look_up`] then can.
    pub fn look_up(&self, table: &Table, now: Instant, lookup: &Lookup) -> Option<Found> {
        let table = self.table(table);
        table.is_loaded.load(Ordering::Acquire).then(|| {
            let bans = read(&self.bans);
            lock(&table.standings).look_up(&bans, now, lookup)
        })
    }

    fn table(&self, table: &Table) -> Arc<SharedTable> {
        let (mut tables, now) = (lock(&self.tables), std::time::Instant::now());
        if let Some((shared, used_at)) = tables.get_mut(table) {
            *used_at = now;
            return shared.clone();
        }
        tables.entry(table.clone()).or_insert((Arc::default(), now)).0.clone()
    }

    /// Drops the tables that aren't needed. One that has unwritten pages is held by the writer, and so stays.
    fn evict(&self) {
        let mut tables = lock(&self.tables);
        let mut idle: Vec<_> = tables.values().filter(|(shared, _)| Arc::strong_count(shared) == 1).collect();
        idle.sort_unstable_by_key(|(_, used_at)| std::cmp::Reverse(*used_at));
        let mut rows = 0;
        let first_to_go = idle.iter().enumerate().find(|&(index, (shared, used_at))| {
            rows += lock(&shared.standings).rows() + ROWS_OF_EMPTY_TABLE;
            used_at.elapsed() > UNUSED_TABLE_LASTS || rows > MOST_ROWS && index >= TABLES_ALWAYS_KEPT
        });
        if let Some((_, &&(_, cutoff))) = first_to_go {
            tables.retain(|_, (shared, used_at)| *used_at > cutoff || Arc::strong_count(shared) > 1);
        }
    }
}

impl Reader {
    /// Reads a table into memory, if it isn't there.
    fn with_table<T>(
        &self,
        table: &Table,
        now: Instant,
        work: impl FnOnce(&mut Standings, &Bans) -> T,
    ) -> Result<T, Error> {
        let shared = self.boards.table(table);
        if !shared.is_loaded.load(Ordering::Acquire) {
            self.boards.evict();
        }
        let bans = read(&self.boards.bans);
        let mut standings = lock(&shared.standings);
        standings.load(&*self.views, table, &bans, now)?;
        shared.is_loaded.store(true, Ordering::Release);
        Ok(work(&mut standings, &bans))
    }

    /// As [`Boards::look_up`], but it may read the store.
    pub fn look_up(&self, table: &Table, now: Instant, lookup: &Lookup) -> Result<Found, Error> {
        self.with_table(table, now, |standings, bans| standings.look_up(bans, now, lookup))
    }

    /// The best scores of the players who weren't hidden when the table closed. What befalls them later moves no prize.
    pub fn contenders(&self, table: &Table, closed_at: Instant, count: usize) -> Result<Vec<Score>, Error> {
        self.with_table(table, closed_at, |standings, bans| {
            standings.best(count, |player| !bans.hid_at(player, closed_at))
        })
    }
}

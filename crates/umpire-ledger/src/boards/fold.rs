//! What each event does to the boards. Other threads read those, so a change is made only once its commit is durable.

use std::{collections::BTreeMap, sync::Arc};

use umpire_core::{Instant, binary};
use umpire_economy::{
    Event,
    boards::{Calendar, Score, Table},
    events::{Closing, TableScore},
};

use super::{Boards, Closed, Names, PlayerKey, SharedTable, bans::Ban, read, standings::Change, write};
use crate::{
    Error, Head, Record, Store, lock,
    views::{all, keys},
};

/// The writer's side of the boards.
pub(crate) struct BoardViews {
    pub(crate) shared: Arc<Boards>,
    /// What the next commit changes.
    staged: Vec<Staged>,
    /// The tables that have changed since their prizes were last awarded, each with the position of its last change.
    /// That includes every table whose period is open.
    pub(super) unawarded: BTreeMap<Table, u64>,
    /// No other table has changed after this position.
    pub(super) others_changed: u64,
    /// When a table was last awarded.
    pub(super) last_awarded_at: Option<Instant>,
    /// The pages that the store lacks, as in the cache of players.
    fresh: Vec<DirtyPage>,
    draining: Vec<DirtyPage>,
}

type DirtyPage = (Vec<u8>, u16, Arc<SharedTable>);
/// Writes to the store, which are made once their commit is durable.
type Writes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

enum Staged {
    Row { table: Table, position: u64, player: PlayerKey, change: Change },
    Ban(Ban),
    Name(PlayerKey, String),
    Closing(Instant, Closing),
}

/// The rows that an event changes.
fn changes(Record { at, event, .. }: &Record) -> Vec<(&Table, Change)> {
    match event {
        Event::Settled(settled) => {
            let play = |values| Change::Add(Score::new(values, *at, settled.session));
            settled.boards.iter().map(|entry| (&entry.table, play(&entry.values))).collect()
        }
        Event::Ranked(ranking) => {
            ranking.scores.iter().map(|TableScore { table, score }| (table, Change::Set(*score))).collect()
        }
        _ => Vec::new(),
    }
}

/// The keys that a record sets or removes. Each value comes whole from that record, so folding it again changes nothing.
fn values_of(record: &Record) -> Vec<(Vec<u8>, Option<Vec<u8>>)> {
    let whole = || Some(binary::encode(record));
    let Record { seq, player, event, .. } = record;
    if let Some((prize, player)) = event.prize().zip(player.as_ref()) {
        let key = |kind| keys::prize(kind, player, &prize.table);
        let is_held = matches!(event, Event::PrizeHeld(_));
        return vec![(key(keys::PRIZE), whole()), (key(keys::HELD_PRIZE), whole().filter(|_| is_held))];
    }
    match event {
        Event::ChallengeOpened(challenge) => vec![(keys::of_period(keys::CHALLENGE, &challenge.of), whole())],
        Event::PeriodClosed(closing) => vec![(keys::of_period(keys::CLOSED, &closing.of), whole())],
        Event::TableAwarded(table) => vec![(keys::unawarded(table), None)],
        _ => match Ban::all_in(record) {
            bans if bans.is_empty() => Vec::new(),
            bans => vec![(keys::numbered(keys::BAN, *seq), Some(binary::encode(&bans)))],
        },
    }
}

/// The keys whose values a record may change.
pub(crate) fn touched_by(record: &Record) -> Vec<Vec<u8>> {
    let mut touched = Vec::from_iter(values_of(record).into_iter().map(|(key, _)| key));
    touched.extend(matches!(record.event, Event::TableAwarded(_)).then(|| vec![keys::LAST_AWARDED]));
    let Some(page) = record.player.as_ref().map(|player| PlayerKey::of(player).page()) else {
        return touched;
    };
    touched.extend(
        changes(record).iter().flat_map(|(table, _)| [keys::rows(table, page), keys::unawarded(table)]),
    );
    touched.extend(
        matches!(record.event, Event::Named { .. } | Event::Erased { .. }).then(|| keys::names(page)),
    );
    touched
}

impl BoardViews {
    /// Opens them as of the watermark `head`. Tables are read only when they are needed.
    pub(crate) fn open(store: &dyn Store, head: Head) -> Result<Self, Error> {
        let shared = Boards::default();
        *write(&shared.names) = Names::load(store)?;
        for bans in all::<Vec<Ban>>(store, keys::BAN, &keys::numbered(keys::BAN, head.events + 1))? {
            bans.into_iter().for_each(|ban| write(&shared.bans).add(ban));
        }
        for Record { at, event, .. } in all(store, keys::CLOSED, &[keys::CLOSED + 1])? {
            if let Event::PeriodClosed(Closing { of, prizes }) = event {
                write(&shared.closed).insert(of, Closed { at, prizes });
            }
        }
        let changed = head.end.saturating_sub(1);
        let unawarded = all::<Table>(store, keys::UNAWARDED, &[keys::UNAWARDED + 1])?;
        Ok(Self {
            shared: Arc::new(shared),
            staged: Vec::new(),
            unawarded: unawarded.into_iter().map(|table| (table, changed)).collect(),
            others_changed: changed,
            last_awarded_at: crate::views::load(store, &[keys::LAST_AWARDED])?,
            fresh: Vec::new(),
            draining: Vec::new(),
        })
    }

    /// Takes in the record at `position`.
    pub(crate) fn fold(&mut self, position: u64, record: &Record, writes: &mut Writes) {
        writes.extend(values_of(record));
        self.staged.extend(Ban::all_in(record).into_iter().map(Staged::Ban));
        match (&record.event, &record.player) {
            (Event::Named { name, .. }, Some(player)) => {
                self.staged.push(Staged::Name(PlayerKey::of(player), name.clone()))
            }
            (Event::Erased { .. }, Some(player)) => {
                self.staged.push(Staged::Name(PlayerKey::of(player), String::new()))
            }
            (Event::PeriodClosed(closing), _) => {
                self.staged.push(Staged::Closing(record.at, closing.clone()))
            }
            (Event::TableAwarded(table), _) => {
                self.others_changed = self.others_changed.max(self.unawarded.remove(table).unwrap_or(0));
                self.last_awarded_at = self.last_awarded_at.max(Some(record.at));
                writes.insert(vec![keys::LAST_AWARDED], self.last_awarded_at.as_ref().map(binary::encode));
            }
            (_, Some(player)) => {
                let mut key = None;
                for (table, change) in changes(record) {
                    self.note_change(table, position, writes);
                    let player = *key.get_or_insert_with(|| PlayerKey::of(player));
                    self.staged.push(Staged::Row { table: table.clone(), position, player, change });
                }
            }
            _ => {}
        }
    }

    fn note_change(&mut self, table: &Table, position: u64, writes: &mut Writes) {
        if let Some(changed) = self.unawarded.get_mut(table) {
            *changed = position;
        } else {
            self.unawarded.insert(table.clone(), position);
            writes.insert(keys::unawarded(table), Some(binary::encode(table)));
        }
    }

    /// Shows all that has been folded, now that it is durable.
    pub(crate) fn committed(&mut self, store: &dyn Store, calendar: &Arc<Calendar>) -> Result<(), Error> {
        let shared = &*self.shared;
        *lock(&shared.calendar) = calendar.clone();
        for staged in self.staged.drain(..) {
            match staged {
                Staged::Row { table, position, player, change } => {
                    let (loaded, bans) = (shared.table(&table), read(&shared.bans));
                    let is_newly_dirty =
                        lock(&loaded.standings).change((store, &bans), &table, (position, player), change)?;
                    if is_newly_dirty {
                        self.fresh.push((keys::rows(&table, player.page()), player.page(), loaded));
                    }
                }
                Staged::Ban(ban) => write(&shared.bans).add(ban),
                Staged::Name(player, name) => {
                    let page = write(&shared.names).set(player, &name);
                    store.write(&keys::names(player.page()), page.as_deref())?;
                }
                Staged::Closing(at, Closing { of, prizes }) => {
                    drop(write(&shared.closed).insert(of, Closed { at, prizes }))
                }
            }
        }
        Ok(())
    }

    /// Marks all that is dirty now to be written by [`Self::drain`].
    pub(crate) fn start_draining(&mut self) {
        self.shared.evict();
        self.draining.append(&mut self.fresh);
        self.draining.sort_unstable_by(|a, b| b.0.cmp(&a.0));
    }

    pub(crate) fn left_to_drain(&self) -> usize {
        self.draining.len()
    }

    /// Writes up to `most` of the marked pages, as they now stand.
    pub(crate) fn drain(&mut self, store: &dyn Store, most: usize) -> Result<(), Error> {
        for (key, page, table) in self.draining.drain(self.draining.len().saturating_sub(most)..).rev() {
            let page = lock(&table.standings).take_page(page);
            store.write(&key, page.as_deref())?;
        }
        Ok(())
    }
}

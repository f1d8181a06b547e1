//! The projections: players, the index of sessions, request ids, the review queue, configs, games, erasures, times,
//! staff and boards.
//!
//! They are written a few at a time after commits, so the store holds values of different ages, all at least
//! as new as the watermark. Folding an event that a value already has changes nothing, so catching up from the
//! watermark is right wherever a crash fell.

mod cache;
mod fold;
pub(crate) mod keys;
mod remarks;
pub(crate) mod staff;
pub(crate) mod times;

use std::{collections::BTreeMap, sync::Arc};

use bincode::{Decode, Encode};
pub(crate) use cache::load;
use cache::{Cache, View};
use times::Times;
use umpire_core::{PlayerId, SLOTS, SessionId, binary};
use umpire_economy::{Configs, Player};

use crate::{Erasures, Error, Head, Record, Store, Tuning, boards::BoardViews, lock, log::TrueLinks};

/// Raise it whenever a projection's key or value changes. Those of any other version are folded again from the log.
pub(crate) const FORMAT: u32 = 5;
const CACHED_PAGES: usize = 16_384;

#[derive(Default, Encode, Decode)]
pub(crate) struct PlayerView {
    /// The position of the player's last record, or 0 if they have none.
    pub(crate) last: u64,
    pub(crate) state: Player,
    /// Since their last checkpoint.
    records: u64,
}

impl View for PlayerView {
    type Key = PlayerId;

    fn store_key(player: &PlayerId) -> Vec<u8> {
        keys::player(player)
    }

    fn is_empty(&self) -> bool {
        self.last == 0
    }
}

/// The position of the last record of each of a slot's consecutive entries.
#[derive(Default, Encode, Decode)]
struct EntryPage(Vec<u64>);

impl View for EntryPage {
    type Key = (u64, u8);

    fn store_key(page: &(u64, u8)) -> Vec<u8> {
        keys::entries(page)
    }
}

/// How far the projections have come, and the few totals that have no key of their own.
#[derive(Clone, PartialEq, Encode, Decode)]
pub(crate) struct Watermark {
    pub(crate) head: Head,
    /// How many entries each slot has.
    entries: Vec<u64>,
}

/// The point in the chain that the stored projections have all reached, if they have a watermark.
pub(crate) fn stored_head(store: &dyn Store) -> Result<Option<Head>, Error> {
    Ok(load::<Watermark>(store, &[keys::WATERMARK])?.map(|watermark| watermark.head))
}

/// The stored watermark and its point in the chain, moved back to `limit` if it is past that. Folding again from there
/// changes nothing.
pub(crate) fn watermark_up_to(store: &dyn Store, limit: Head) -> Result<(Head, Vec<u8>), Error> {
    let mut watermark: Watermark =
        load(store, &[keys::WATERMARK])?.ok_or(Error::bad_projection("the watermark"))?;
    watermark.head = std::cmp::min_by_key(watermark.head, limit, |head| head.end);
    Ok((watermark.head, binary::encode(&watermark)))
}

/// The values of a kind whose keys are below `end`.
pub(crate) fn all<T: Decode<()>>(store: &dyn Store, kind: u8, end: &[u8]) -> Result<Vec<T>, Error> {
    store.range(&[kind], end).map(|pair| binary::decode(&pair?.1).map_err(Error::bad_projection)).collect()
}

pub(crate) struct Views {
    pub(crate) store: Arc<dyn Store>,
    players: Cache<PlayerView>,
    pages: Cache<EntryPage>,
    pub(crate) boards: BoardViews,
    /// Writes to the rarely used projections, which go to the store as soon as their commit is durable.
    small: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
    pub(crate) configs: Configs,
    /// When each config came into force.
    pub(crate) config_records: Vec<crate::Record>,
    /// Each `published` record without its file, oldest first, and the position of the whole record.
    pub(crate) games: Vec<(u64, Record)>,
    pub(crate) erasures: Arc<Erasures>,
    pub(crate) true_links: TrueLinks,
    times: Times,
    pub(crate) now: Watermark,
    /// The watermark that will be true once the caches have drained.
    goal: Option<Watermark>,
    /// The stored watermark.
    pub(crate) marked: Head,
    /// The events as of the last [`Self::write_behind`].
    paced_events: u64,
    lag_events: u64,
}

impl Views {
    /// Opens the projections as of their watermark, from which the caller folds the rest of the log.
    pub(crate) fn open(store: Arc<dyn Store>, genesis: Head, tuning: Tuning) -> Result<Self, Error> {
        let empty = || Watermark { head: genesis, entries: vec![0; SLOTS] };
        let now = load(&*store, &[keys::WATERMARK])?.unwrap_or_else(empty);
        if now.entries.len() != SLOTS {
            return Err(Error::bad_projection("the watermark"));
        }
        let mut views = Self {
            store: store.clone(),
            players: Cache::new(tuning.cached_players),
            pages: Cache::new(CACHED_PAGES.min(tuning.cached_players)),
            boards: BoardViews::open(&*store, now.head)?,
            small: BTreeMap::new(),
            configs: Configs::default(),
            config_records: Vec::new(),
            games: Vec::new(),
            goal: None,
            erasures: Arc::default(),
            true_links: TrueLinks::default(),
            times: Times::default(),
            marked: now.head,
            paced_events: now.head.events,
            lag_events: tuning.lag_events.max(1),
            now,
        };
        let next_seq = views.now.head.events + 1;
        for record in all(&*store, keys::CONFIG, &keys::numbered(keys::CONFIG, next_seq))? {
            views.adopt(record)?;
        }
        views.boards.committed(&*store, views.configs.calendar())?;
        views.games = all(&*store, keys::GAME, &keys::numbered(keys::GAME, next_seq))?;
        lock(&views.true_links).extend(all::<(u64, crate::commit::Links)>(
            &*store,
            keys::LINKS,
            &[keys::LINKS + 1],
        )?);
        views.erasures = Arc::new(all(&*store, keys::ERASED, &[keys::ERASED + 1])?.into_iter().collect());
        Ok(views)
    }

    fn adopt(&mut self, record: crate::Record) -> Result<(), Error> {
        self.configs.evolve(record.at, &record.event).map_err(|refusal| Error::Newer(refusal.detail))?;
        self.config_records.push(record);
        Ok(())
    }

    /// A player, with the configs that a decision reads beside them.
    pub(crate) fn player(&mut self, player: &PlayerId) -> Result<(&PlayerView, &Configs), Error> {
        Ok((self.players.get(&*self.store, player)?, &self.configs))
    }

    /// The players that the store may lack.
    pub(crate) fn unwritten_players(&self) -> impl Iterator<Item = (&PlayerId, &PlayerView)> {
        self.players.unwritten()
    }

    /// The position of the last record of the entry with this slot and ordinal, or 0.
    pub(crate) fn entry_position(&mut self, id: SessionId) -> Result<u64, Error> {
        if id.ordinal >= self.next_ordinal(id.slot) {
            return Ok(0);
        }
        let page = self.pages.get(&*self.store, &keys::page_of(id))?;
        Ok(page.0.get((id.ordinal % keys::PAGE) as usize).copied().unwrap_or(0))
    }

    pub(crate) fn next_ordinal(&self, slot: u8) -> u64 {
        self.now.entries[usize::from(slot)]
    }

    /// The grant or spend that a player made with this request id.
    pub(crate) fn transfer(&self, player: &PlayerId, request_id: &str) -> Result<Option<SessionId>, Error> {
        self.small_value(&keys::request(player, request_id))
    }

    /// A value of one of the rarely used projections, whether or not its commit is durable yet.
    pub(crate) fn small_value<T: Decode<()>>(&self, key: &[u8]) -> Result<Option<T>, Error> {
        match self.small.get(key) {
            Some(value) => value.as_deref().map(binary::decode).transpose().map_err(Error::bad_projection),
            None => load(&*self.store, key),
        }
    }

    /// Notes that everything folded so far is durable, and that the chain is at `head`.
    pub(crate) fn committed(&mut self, head: Head) -> Result<(), Error> {
        self.times.committed(&*self.store, self.now.head, head)?;
        self.now.head = head;
        self.boards.committed(&*self.store, self.configs.calendar())?;
        std::mem::take(&mut self.small)
            .iter()
            .try_for_each(|(key, value)| self.store.write(key, value.as_deref()))
    }

    /// Whether the stored watermark is the present one.
    pub(crate) fn is_written(&self) -> bool {
        self.marked.events == self.now.head.events
    }

    /// Does the share of writing that the events since the last call have earned, so that the watermark stays
    /// within twice the lag and no commit waits long. Call it only while all that is folded is durable.
    pub(crate) fn write_behind(&mut self) -> Result<(), Error> {
        let events = self.now.head.events;
        let since_call = events - std::mem::replace(&mut self.paced_events, events);
        let crowded = self.players.is_crowded() || self.pages.is_crowded();
        self.players.evict();
        self.pages.evict();
        match &self.goal {
            Some(goal) => {
                let events_left =
                    if crowded { 0 } else { (goal.head.events + self.lag_events).saturating_sub(events) };
                let share =
                    (self.left_to_drain() as u64 * since_call).div_ceil(events_left + since_call.max(1));
                self.write_some(share as usize)
            }
            None if crowded || events - self.marked.events >= self.lag_events => self.write_some(0),
            None => Ok(()),
        }
    }

    fn left_to_drain(&self) -> usize {
        self.players.left_to_drain() + self.pages.left_to_drain() + self.boards.left_to_drain()
    }

    /// Writes up to `most` values on the way to the next watermark, and then the watermark.
    pub(crate) fn write_some(&mut self, most: usize) -> Result<(), Error> {
        if self.goal.is_none() {
            self.goal = Some(self.now.clone());
            self.players.start_draining();
            self.pages.start_draining();
            self.boards.start_draining();
        }
        let for_pages = most.saturating_sub(self.players.left_to_drain());
        let for_boards = for_pages.saturating_sub(self.pages.left_to_drain());
        self.players.drain(&*self.store, most)?;
        self.pages.drain(&*self.store, for_pages)?;
        self.boards.drain(&*self.store, for_boards)?;
        let drained = self.left_to_drain() == 0;
        if let Some(goal) = self.goal.take_if(|_| drained) {
            self.store.sync()?;
            self.store.write(&[keys::WATERMARK], Some(&binary::encode(&goal)))?;
            self.marked = goal.head;
        }
        Ok(())
    }

    /// Writes everything, durably.
    pub(crate) fn write_all(&mut self) -> Result<(), Error> {
        while !self.is_written() {
            self.write_some(usize::MAX)?;
        }
        self.store.sync()
    }
}

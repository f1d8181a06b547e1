//! One shard's rows of one table: in the pages in which they are stored, and once anybody has asked, in order.

use std::collections::BinaryHeap;

use bincode::{Decode, Encode};
use umpire_core::{Instant, binary};
use umpire_economy::boards::{Score, Table};

use super::{
    Found, Lookup, PlayerKey, Row, Window,
    bans::Bans,
    order::{Order, Place},
};
use crate::{
    Error, Store,
    views::{keys, load},
};

/// The players are apart from their scores, so that finding one reads little memory.
#[derive(Default, Encode, Decode)]
struct Page {
    /// The position of the last record that it has taken in, so that folding a record again adds nothing to a sum.
    last: u64,
    players: Vec<PlayerKey>,
    scores: Vec<Score>,
}

/// Where a row is: its page's place in `Standings::pages` in the top 12 bits, and its place in that page below them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Handle(u32);

const ROW_BITS: u32 = 20;

impl Handle {
    fn new(page: usize, row: usize) -> Self {
        Self((page << ROW_BITS | row) as u32)
    }

    fn parts(self) -> (usize, usize) {
        ((self.0 >> ROW_BITS) as usize, (self.0 % (1 << ROW_BITS)) as usize)
    }
}

/// A change to a player's row.
pub(super) enum Change {
    Add(Score),
    Set(Option<Score>),
}

#[derive(Default)]
pub(super) struct Standings {
    /// Those that have been read or made.
    pages: Vec<Page>,
    /// Each one's place in `pages`, by its number, and whether the store's copy is older.
    places: foldhash::HashMap<u16, (usize, bool)>,
    rows: usize,
    /// With this, every page has been read.
    ranks: Option<Ranks>,
}

/// The rows that aren't hidden, best first.
struct Ranks {
    order: Order<Ranked>,
    /// The moment for which that is so, and how many of the shard's bans it has seen.
    as_of: Instant,
    bans: usize,
}

/// A row in the order. With its first value at hand, most steps of a search need not fetch its score from far away.
#[derive(Clone, Copy, PartialEq)]
struct Ranked {
    /// Rounding never changes the order of two values, though it may make them equal.
    first_value: f32,
    handle: Handle,
}

impl Ranked {
    fn new(pages: &[Page], handle: Handle) -> Self {
        Self { first_value: score_of(pages, handle).values[0] as f32, handle }
    }
}

fn score_of(pages: &[Page], handle: Handle) -> &Score {
    let (page, row) = handle.parts();
    &pages[page].scores[row]
}

impl Ranks {
    fn place_of(&self, pages: &[Page], score: &Score) -> Place {
        let first_value = score.values[0] as f32;
        self.order.find(|other| {
            other.first_value > first_value
                || other.first_value == first_value && score_of(pages, other.handle) < score
        })
    }
}

impl Standings {
    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    fn add_page(&mut self, number: u16, page: Page) {
        self.rows += page.players.len();
        self.places.insert(number, (self.pages.len(), false));
        self.pages.push(page);
    }

    fn handles(&self) -> impl Iterator<Item = Handle> {
        let pages = self.pages.iter().enumerate();
        pages.flat_map(|(place, page)| (0..page.players.len()).map(move |row| Handle::new(place, row)))
    }

    fn row(&self, handle: Handle) -> Row {
        let (page, row) = handle.parts();
        Row { score: self.pages[page].scores[row], player: self.pages[page].players[row] }
    }

    fn find(&self, player: PlayerKey) -> Option<Handle> {
        let &(page, _) = self.places.get(&player.page())?;
        self.pages[page].players.iter().position(|&other| other == player).map(|row| Handle::new(page, row))
    }

    /// Reads the pages that it lacks, and puts the rows in order.
    pub(super) fn load(
        &mut self,
        store: &dyn Store,
        table: &Table,
        bans: &Bans,
        now: Instant,
    ) -> Result<(), Error> {
        if self.ranks.is_some() {
            return Ok(());
        }
        for pair in store.range(&keys::rows(table, 0), &keys::rows(table, u16::MAX)) {
            let (key, value) = pair?;
            let number = u16::from_be_bytes(*key.last_chunk().expect("it lies between two such keys"));
            if !self.places.contains_key(&number) {
                self.add_page(number, binary::decode(&value).map_err(Error::bad_projection)?);
            }
        }
        let shown = self.handles().filter(|&handle| !bans.hides(self.row(handle).player, now));
        let mut shown = Vec::from_iter(shown.map(|handle| Ranked::new(&self.pages, handle)));
        shown.sort_unstable_by(|one, other| {
            let score = |ranked: &Ranked| score_of(&self.pages, ranked.handle);
            other.first_value.total_cmp(&one.first_value).then_with(|| score(one).cmp(score(other)))
        });
        self.ranks = Some(Ranks { order: Order::of_sorted(&shown), as_of: now, bans: bans.count() });
        Ok(())
    }

    /// Takes a row out of the order, if it is there.
    fn unrank(&mut self, handle: Handle) {
        if let Some(ranks) = &mut self.ranks {
            ranks.order.remove(
                ranks.place_of(&self.pages, score_of(&self.pages, handle)),
                Ranked::new(&self.pages, handle),
            );
        }
    }

    /// Puts a row in the order, unless its player is hidden.
    fn rank(&mut self, handle: Handle, bans: &Bans) {
        let Row { score, player } = self.row(handle);
        if let Some(ranks) = self.ranks.as_mut().filter(|ranks| !bans.hides(player, ranks.as_of)) {
            ranks.order.insert(ranks.place_of(&self.pages, &score), Ranked::new(&self.pages, handle));
        }
    }

    /// Takes in what the record at `position` does to a row. Returns whether that made its page differ from the store's.
    pub(super) fn change(
        &mut self,
        (store, bans): (&dyn Store, &Bans),
        table: &Table,
        (position, player): (u64, PlayerKey),
        change: Change,
    ) -> Result<bool, Error> {
        let number = player.page();
        if !self.places.contains_key(&number) {
            let stored = if self.ranks.is_some() { None } else { load(store, &keys::rows(table, number))? };
            self.add_page(number, stored.unwrap_or_default());
        }
        let (page, _) = self.places[&number];
        let found = self.find(player);
        let before = found.map(|handle| *score_of(&self.pages, handle));
        let after = match change {
            Change::Add(play) => Some(before.map_or(play, |before| before.with(play, table.sums))),
            Change::Set(score) => score,
        };
        if position <= self.pages[page].last || after == before {
            return Ok(false);
        }
        self.pages[page].last = position;
        match (found, after) {
            (Some(handle), Some(score)) => {
                self.unrank(handle);
                self.pages[page].scores[handle.parts().1] = score;
                self.rank(handle, bans);
            }
            (None, Some(score)) => self.push(page, Row { score, player }, bans),
            (Some(handle), None) => self.remove(handle, bans),
            (None, None) => {}
        }
        Ok(self.places.insert(number, (page, true)).is_some_and(|(_, was_dirty)| !was_dirty))
    }

    fn push(&mut self, page: usize, Row { score, player }: Row, bans: &Bans) {
        let Page { players, scores, .. } = &mut self.pages[page];
        let row = players.len();
        // Doubling would leave a third of a large board's memory unused.
        if row == players.capacity() {
            players.reserve_exact(1 + row / 8);
            scores.reserve_exact(1 + row / 8);
        }
        players.push(player);
        scores.push(score);
        self.rows += 1;
        self.rank(Handle::new(page, row), bans);
    }

    /// The page's last row takes its place.
    fn remove(&mut self, handle: Handle, bans: &Bans) {
        let (page, row) = handle.parts();
        let last = Handle::new(page, self.pages[page].players.len() - 1);
        self.unrank(handle);
        self.unrank(last);
        self.pages[page].players.swap_remove(row);
        self.pages[page].scores.swap_remove(row);
        self.rows -= 1;
        if last != handle {
            self.rank(handle, bans);
        }
    }

    /// A page for the store, which then has the newest copy.
    pub(super) fn take_page(&mut self, number: u16) -> Option<Vec<u8>> {
        let (page, is_dirty) = self.places.get_mut(&number)?;
        *is_dirty = false;
        Some(binary::encode(&self.pages[*page]))
    }

    /// Brings the order up to date with who is hidden at `now`.
    fn follow(&mut self, bans: &Bans, now: Instant) {
        let Some(ranks) = &mut self.ranks else { return };
        let then = std::mem::replace(&mut ranks.as_of, now);
        let seen = std::mem::replace(&mut ranks.bans, bans.count());
        for player in bans.changes(seen, then, now) {
            if let Some(handle) = self.find(player) {
                self.unrank(handle);
                self.rank(handle, bans);
            }
        }
    }

    /// It must have been loaded.
    pub(super) fn look_up(&mut self, bans: &Bans, now: Instant, lookup: &Lookup) -> Found {
        self.follow(bans, now);
        let ranks = self.ranks.as_ref().expect("a table is loaded before it is read");
        let order = &ranks.order;
        let Window { anchor, before, after } = lookup.window;
        let place =
            anchor.map_or_else(|| order.find(|_| false), |anchor| ranks.place_of(&self.pages, &anchor));
        let mut window =
            Vec::from_iter(order.before(place).take(before).map(|ranked| self.row(ranked.handle)));
        window.reverse();
        window.extend(order.from(place).take(after).map(|ranked| self.row(ranked.handle)));
        let shown = lookup.players.iter().filter(|&&player| !bans.hides(player, now));
        let better_than = |score| order.count_before(ranks.place_of(&self.pages, score)) as u64;
        Found {
            total: order.len() as u64,
            players: shown.filter_map(|&player| self.find(player)).map(|handle| self.row(handle)).collect(),
            better: lookup.scores.iter().map(better_than).collect(),
            window,
            before_anchor: order.count_before(place) as u64,
        }
    }

    /// The best scores among some players, hidden or not, in order.
    pub(super) fn best(&self, count: usize, takes_part: impl Fn(PlayerKey) -> bool) -> Vec<Score> {
        let mut best = BinaryHeap::new();
        for Row { score, player } in self.handles().map(|handle| self.row(handle)) {
            let is_good_enough = best.len() < count || best.peek().is_some_and(|worst| score < *worst);
            if is_good_enough && takes_part(player) {
                best.push(score);
                if best.len() > count {
                    best.pop();
                }
            }
        }
        best.into_sorted_vec()
    }
}

//! Shares the cores between the plays that take long. Those that must wait are paused, and the rest run at normal priority.

use std::{
    collections::BTreeMap,
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use super::{cores, lock};
use crate::fault::Fault;

/// A request that has used less than this is paused only while the service is busy.
const LONG: Duration = Duration::from_millis(50);
/// Quick plays are counted over this long. After any, long ones leave a core free.
const WINDOW: Duration = Duration::from_millis(100);
/// With this many in a window for each core, the service is busy. Even one core may then be more than it can spare. So
/// long plays run in only one slice of time in [`SLICES`], and shorter ones that are watched leave a core free.
const BUSY: u64 = 100;
const SLICE: Duration = Duration::from_millis(10);
const SLICES: u128 = 5;

#[derive(Default)]
pub(super) struct Sharing {
    table: Mutex<Table>,
    next_id: AtomicU64,
    quick_plays: AtomicU64,
    is_stopping: AtomicBool,
}

#[derive(Default)]
struct Table {
    /// By id, which is by age.
    long: BTreeMap<u64, Long>,
    /// When the present window began, and how many quick plays there had been by then.
    window: Option<(Instant, u64)>,
    /// How many the last window had.
    quick_in_last: u64,
}

struct Long {
    game: usize,
    /// It rises each time that the time used doubles, so plays that are about as far along don't keep changing places.
    /// None while it is still short.
    level: Option<u32>,
}

/// One request's claim on the cores.
pub(super) struct Share<'a> {
    sharing: &'a Sharing,
    game: usize,
    /// What its play had used before. None if it is not part of a play that may be paused.
    earlier: Option<Duration>,
    /// It has one once it is long.
    id: Option<u64>,
}

impl Sharing {
    /// `game` is any number that differs between games.
    pub(super) fn share(&self, game: usize, earlier: Option<Duration>) -> Share<'_> {
        Share { sharing: self, game, earlier, id: None }
    }

    pub(super) fn note_quick_plays(&self, count: usize) {
        self.quick_plays.fetch_add(count as u64, Relaxed);
    }

    pub(super) fn stop(&self) {
        self.is_stopping.store(true, Relaxed);
    }
}

impl Share<'_> {
    /// Whether the request may have a core now. Games take turns, and within a game the play that has used least goes first.
    pub(super) fn may_run(&mut self, used: Duration) -> Result<bool, Fault> {
        let Self { sharing, game, .. } = *self;
        if sharing.is_stopping.load(Relaxed) {
            return Err(Fault::Unavailable("the service is stopping".to_owned()));
        }
        let Some(earlier) = self.earlier else { return Ok(true) };
        let mut table = lock(&sharing.table);
        let (quick, into_window) = table.count_quick(sharing.quick_plays.load(Relaxed));
        let level = ((earlier + used).as_millis() / LONG.as_millis()).checked_ilog2();
        let is_busy = quick >= BUSY * cores() as u64;
        if level.is_none() && !is_busy {
            return Ok(true);
        }
        let id = *self.id.get_or_insert_with(|| sharing.next_id.fetch_add(1, Relaxed));
        table.long.insert(id, Long { game, level });
        let is_their_slice = !is_busy
            || level.is_none()
            || (into_window.as_millis() / SLICE.as_millis()).is_multiple_of(SLICES);
        let places = if quick > 0 { (cores() - 1).max(1) } else { cores() };
        Ok(is_their_slice && table.ranking(level.is_some()).take(places).any(|other| other == id))
    }
}

impl Table {
    /// How many quick plays a window has lately had, and how old the present one is. `total` is all so far.
    fn count_quick(&mut self, total: u64) -> (u64, Duration) {
        let (began, before) = *self.window.get_or_insert_with(|| (Instant::now(), total));
        let age = began.elapsed();
        if age < WINDOW {
            return (self.quick_in_last.max(total - before), age);
        }
        // Windows end only when somebody looks, so this one may have been very long.
        self.quick_in_last = ((total - before) as f64 / age.div_duration_f64(WINDOW)).ceil() as u64;
        self.window = Some((Instant::now(), total));
        (self.quick_in_last, Duration::ZERO)
    }

    /// The ids of the long requests, or of the short ones, from the one that most deserves a core. They are ranked apart,
    /// so that a flow of short ones can't stop a long one for good.
    fn ranking(&self, are_long: bool) -> impl Iterator<Item = u64> {
        let alike = self.long.iter().filter(|(_, long)| long.level.is_some() == are_long);
        let mut by_use: Vec<_> = alike.map(|(&id, long)| (long.level, id, long.game)).collect();
        by_use.sort_unstable();
        let mut ahead = BTreeMap::<usize, usize>::new();
        let mut place_in_game = |game| *ahead.entry(game).and_modify(|count| *count += 1).or_default();
        let mut ranked: Vec<_> =
            by_use.into_iter().map(|(level, id, game)| (place_in_game(game), level, id)).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, _, id)| id)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            lock(&self.sharing.table).long.remove(&id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_games_least_served_play_goes_before_any_games_second() {
        let long =
            [(0, 5), (0, 1), (0, 1), (1, 7), (1, 8)].map(|(game, level)| Long { game, level: Some(level) });
        let table = Table { long: (0..).zip(long).collect(), ..Table::default() };
        assert_eq!(Vec::from_iter(table.ranking(true)), [1, 3, 2, 4, 0]);
    }
}

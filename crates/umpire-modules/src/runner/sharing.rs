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

/// A request that has used less than this is never paused.
const LONG: Duration = Duration::from_millis(50);
/// After any quick play, long ones leave a core free for this long.
const CORE_IS_LEFT_FOR: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Sharing {
    table: Mutex<Table>,
    next_id: AtomicU64,
    has_seen_quick_play: AtomicBool,
    is_stopping: AtomicBool,
}

#[derive(Default)]
struct Table {
    /// By id, which is by age.
    long: BTreeMap<u64, Long>,
    quick_play_at: Option<Instant>,
}

struct Long {
    game: usize,
    /// It rises each time that the time used doubles, so plays that are about as far along don't keep changing places.
    level: u32,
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

    pub(super) fn note_quick_play(&self) {
        // Reading is cheaper than writing, for a flag that every thread has in its cache.
        if !self.has_seen_quick_play.load(Relaxed) {
            self.has_seen_quick_play.store(true, Relaxed);
        }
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
        let level = |earlier: Duration| ((earlier + used).as_millis() / LONG.as_millis()).checked_ilog2();
        let Some(level) = self.earlier.and_then(level) else {
            return Ok(true);
        };
        let id = *self.id.get_or_insert_with(|| sharing.next_id.fetch_add(1, Relaxed));
        let mut table = lock(&sharing.table);
        table.long.insert(id, Long { game, level });
        if sharing.has_seen_quick_play.swap(false, Relaxed) {
            table.quick_play_at = Some(Instant::now());
        }
        let leaves_core = table.quick_play_at.is_some_and(|at| at.elapsed() < CORE_IS_LEFT_FOR);
        let places = if leaves_core { (cores() - 1).max(1) } else { cores() };
        Ok(table.ranking().take(places).any(|other| other == id))
    }
}

impl Table {
    /// The ids of the long requests, from the one that most deserves a core.
    fn ranking(&self) -> impl Iterator<Item = u64> {
        let mut by_use: Vec<_> = self.long.iter().map(|(&id, long)| (long.level, id, long.game)).collect();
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
        let long = [(0, 5), (0, 1), (0, 1), (1, 7), (1, 8)].map(|(game, level)| Long { game, level });
        let table = Table { long: (0..).zip(long).collect(), quick_play_at: None };
        assert_eq!(Vec::from_iter(table.ranking()), [1, 3, 2, 4, 0]);
    }
}

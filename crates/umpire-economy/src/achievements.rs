//! What a player has achieved, and what they would have without one session or grant.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_games::rhythm::{Pet, Song};
use umpire_protocol::{Instant, SessionId};

use crate::{
    Config, Event, Player,
    event::{ScoreTable, Unlock},
    player::Cleared,
};

/// All that a player has which only ever grows, unless support takes it back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Achievements {
    pub level: u32,
    /// Apart from those that every player has. So are the songs and the watches.
    pub pets: Vec<Pet>,
    pub songs: Vec<Song>,
    pub watches: Vec<String>,
    pub completions: u64,
    pub best_scores: Vec<(ScoreTable, u32)>,
    /// For each Bubble level from 1: its stars, and whether its first clear has been paid.
    pub cleared: Vec<(u8, bool)>,
    /// The reward rules that pay once, and have.
    pub paid_once: Vec<String>,
}

impl Achievements {
    /// What a player with this `history` would have, had `entry` never counted.
    ///
    /// Whatever they had before it is kept as it was. From there on, levels and what they unlock are earned afresh
    /// under `config`, by the most XP that the player would ever have held.
    pub fn without(entry: SessionId, history: &[(Instant, Event)], config: &Config) -> Self {
        let mut cancelled = cancelled_up_to(history);
        cancelled.entry(entry).or_default().push(history.len());
        let mut player = Player::default();
        let mut most_xp = 0;
        let mut has_diverged = false;
        let mut last_transfer = None;
        for (index, (at, event)) in history.iter().enumerate() {
            let end = event.entry().and_then(|id| cancelled.get(&id)?.last());
            if end.is_some_and(|&end| index < end) {
                has_diverged = true;
                continue;
            }
            last_transfer = event.transferred().map(|made| made.session).or(last_transfer);
            let counts = match event {
                Event::UnlocksTaken(_) | Event::UnlocksReturned(_) => false,
                // It may have been a gift, and not earned.
                Event::Unlocked { session, unlock: Unlock::Pet(_) | Unlock::Watch(_) }
                    if last_transfer == Some(*session) =>
                {
                    true
                }
                Event::Unlocked { .. } => !has_diverged,
                _ => true,
            };
            if counts {
                player.evolve(*at, event);
            }
            for gift in event.transferred().iter().flat_map(|made| &made.already_had) {
                if !player.has_recorded(gift) {
                    player.unlock(gift);
                }
            }
            most_xp = most_xp.max(player.wallet.xp);
        }
        for unlock in player.unlocks_after(most_xp - player.wallet.xp, 0, config) {
            player.unlock(&unlock);
        }
        player.achievements()
    }

    /// The unlocks that this has, and `other` lacks.
    pub(crate) fn beyond(&self, other: &Self) -> Vec<Unlock> {
        let level = (self.level > other.level).then_some(Unlock::Level(self.level));
        let songs = self.songs.iter().filter(|song| !other.songs.contains(song));
        let pets = self.pets.iter().filter(|pet| !other.pets.contains(pet));
        let watches = self.watches.iter().filter(|watch| !other.watches.contains(watch));
        let items = pets.copied().map(Unlock::Pet).chain(watches.cloned().map(Unlock::Watch));
        level.into_iter().chain(songs.copied().map(Unlock::Song)).chain(items).collect()
    }
}

/// For each entry, the places in `history` where its unlocks were taken, and not returned since.
fn cancelled_up_to(history: &[(Instant, Event)]) -> BTreeMap<SessionId, Vec<usize>> {
    let mut cancelled = BTreeMap::<_, Vec<_>>::new();
    for (index, (_, event)) in history.iter().enumerate() {
        match event {
            Event::UnlocksTaken(taken) => cancelled.entry(taken.session).or_default().push(index),
            Event::UnlocksReturned(returned) => drop(cancelled.entry(returned.session).or_default().pop()),
            _ => {}
        }
    }
    cancelled
}

impl Player {
    /// Whether an event has given them this, whatever the config would.
    pub(crate) fn has_recorded(&self, unlock: &Unlock) -> bool {
        match unlock {
            Unlock::Level(level) => *level <= self.level(),
            Unlock::Pet(pet) => self.pets.contains(pet),
            Unlock::Song(song) => self.songs.contains(song),
            Unlock::Watch(watch) => self.watches.contains(watch),
        }
    }

    pub(crate) fn achievements(&self) -> Achievements {
        Achievements {
            level: self.level(),
            pets: self.pets.clone(),
            songs: self.songs.clone(),
            watches: self.watches.clone(),
            completions: self.completions,
            best_scores: self.best_scores.clone(),
            cleared: self.cleared.iter().map(|level| (level.stars, level.bonus_taken)).collect(),
            paid_once: self.taken_once.iter().cloned().collect(),
        }
    }

    pub(crate) fn set_achievements(&mut self, achievements: Achievements) {
        let Achievements { level, pets, songs, watches, completions, best_scores, cleared, paid_once } =
            achievements;
        self.levels_gained = level.saturating_sub(1);
        self.pets = pets;
        self.songs = songs;
        self.watches = watches;
        self.completions = completions;
        self.best_scores = best_scores;
        self.cleared =
            cleared.into_iter().map(|(stars, bonus_taken)| Cleared { stars, bonus_taken }).collect();
        self.taken_once = paid_once.into_iter().collect();
    }
}

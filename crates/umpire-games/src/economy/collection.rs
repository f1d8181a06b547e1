//! What a player has collected in the built-in games.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::Refusal;

use super::Unlock;
use crate::{
    bubble::LEVELS,
    rhythm::{Pet, Song},
};

/// It only ever grows, unless support takes something back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[schemars(description = "")]
pub struct Collection {
    /// Apart from those that every player has. So are the songs and the watches.
    pub pets: Vec<Pet>,
    pub songs: Vec<Song>,
    pub watches: Vec<String>,
    /// For each Bubble level from 1: its stars, and whether its first clear has been paid.
    pub cleared: Vec<(u8, bool)>,
}

impl Collection {
    /// Whether an event has given them this. A player's level is not kept here.
    pub fn contains(&self, unlock: &Unlock) -> bool {
        match unlock {
            Unlock::Level(_) => false,
            Unlock::Pet(pet) => self.pets.contains(pet),
            Unlock::Song(song) => self.songs.contains(song),
            Unlock::Watch(watch) => self.watches.contains(watch),
        }
    }

    /// Every song, pet and watch.
    pub fn unlocks(&self) -> impl Iterator<Item = Unlock> {
        let songs = self.songs.iter().copied().map(Unlock::Song);
        songs
            .chain(self.pets.iter().copied().map(Unlock::Pet))
            .chain(self.watches.iter().cloned().map(Unlock::Watch))
    }

    pub fn add(&mut self, unlock: &Unlock) {
        match unlock {
            Unlock::Level(_) => {}
            Unlock::Pet(pet) => self.pets.push(*pet),
            Unlock::Song(song) => self.songs.push(*song),
            Unlock::Watch(watch) => self.watches.push(watch.clone()),
        }
    }

    /// Removes one copy of an item, as a player who bought it again after a reversal has two once that is reinstated.
    pub fn remove_one(&mut self, item: &Unlock) {
        fn remove<T: PartialEq>(owned: &mut Vec<T>, item: &T) {
            if let Some(index) = owned.iter().position(|other| other == item) {
                owned.remove(index);
            }
        }
        match item {
            Unlock::Pet(pet) => remove(&mut self.pets, pet),
            Unlock::Watch(watch) => remove(&mut self.watches, watch),
            Unlock::Level(_) | Unlock::Song(_) => {}
        }
    }

    /// Keeps the better of a level's stars.
    pub fn clear(&mut self, level: u16, stars: u8) {
        let (best, _) = self.level_mut(level);
        *best = stars.max(*best);
    }

    /// Notes that a level's first clear has been paid.
    pub fn take_first_clear(&mut self, level: u16) {
        self.level_mut(level).1 = true;
    }

    pub fn has_taken_first_clear(&self, level: u16) -> bool {
        self.cleared.get(usize::from(level).wrapping_sub(1)).is_some_and(|&(_, is_taken)| is_taken)
    }

    /// The stars of a grant, by level, if every level and count exists.
    pub fn checked_stars(given: &BTreeMap<u16, u8>) -> Result<Vec<(u16, u8)>, Refusal> {
        let is_wrong =
            |&(level, stars): &(&u16, &u8)| !(1..=LEVELS).contains(level) || !(1..=3).contains(stars);
        match given.iter().find(is_wrong) {
            Some((level, stars)) => Err(Refusal::malformed(format!(
                "stars: {stars} on level {level} is not 1 to 3 on a level from 1 to {LEVELS}"
            ))),
            None => Ok(given.iter().map(|(&level, &stars)| (level, stars)).collect()),
        }
    }

    fn level_mut(&mut self, level: u16) -> &mut (u8, bool) {
        let level = usize::from(level.clamp(1, LEVELS));
        if self.cleared.len() < level {
            self.cleared.resize(level, (0, false));
        }
        &mut self.cleared[level - 1]
    }
}

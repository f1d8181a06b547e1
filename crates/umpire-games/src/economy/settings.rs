//! The built-in games' keys in the config.

use std::collections::BTreeMap;

use umpire_core::section;

use crate::{
    bubble::BubbleRewards,
    rhythm::{Pet, Rarity, Song, Tier, TierReward},
    wind::WindRewards,
};

const MOST_IN_LIST: usize = 500;

/// A dotted key of the config, and what is wrong with it.
pub type Fault = (String, String);

section!(
    /// The built-in games' rewards and unlocks.
    #[schemars(description = "")]
    Settings {
        unlocks: Unlocks = Unlocks::default(),
        rhythm: BTreeMap<Tier, TierReward> = [
            (Tier::Bronze, TierReward::new(3, 3, 0, Rarity::Common)),
            (Tier::Silver, TierReward::new(6, 5, 30, Rarity::Common)),
            (Tier::Gold, TierReward::new(10, 7, 50, Rarity::Common)),
            (Tier::Rainbow, TierReward::new(15, 10, 70, Rarity::Uncommon)),
        ].into(),
        food: BTreeMap<Rarity, Vec<String>> = [
            (Rarity::Common, names(&["apple", "banana", "carrot", "lollipop"])),
            (Rarity::Uncommon, names(&["grapes", "cookie", "candy"])),
        ].into(),
        bubble: BubbleRewards = BubbleRewards::default(),
        wind: WindRewards = WindRewards::default(),
    }
);

section!(
    /// What opens when.
    Unlocks {
        /// The player level at which each song opens.
        songs: BTreeMap<Song, u32> =
            [(Song::MorningMunch, 5), (Song::SnackTime, 5), (Song::DinnerDance, 7), (Song::FeastFrenzy, 10)].into(),
        /// The player level at which each pet comes.
        pets: BTreeMap<Pet, u32> = [
            (Pet::Munchlet, 1), (Pet::Grib, 1), (Pet::Plompo, 1),
            (Pet::Fizz, 10), (Pet::Chomper, 20), (Pet::Whisp, 25), (Pet::Luxe, 30),
        ].into(),
        /// The completions that bring Ember.
        ember_completions: u32 = 10,
        /// The player level at which Bubble opens.
        bubble_level: u32 = 1,
        /// The watches that every player has.
        watches: Vec<String> = names(&["starter"]),
    }
);

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// Checks that a key's number is in a range.
pub fn check_within(key: &str, value: impl Into<i64>, low: i64, high: i64) -> Result<(), Fault> {
    let value = value.into();
    if !(low..=high).contains(&value) {
        return Err((key.to_owned(), format!("{value} is not within {low} to {high}")));
    }
    Ok(())
}

/// Checks the length of a key's list. A config is recorded as one event, which has to fit in a commit.
pub fn check_length(key: &str, length: usize) -> Result<(), Fault> {
    if length > MOST_IN_LIST {
        return Err((key.to_owned(), format!("it has {length} entries, and {MOST_IN_LIST} is the most")));
    }
    Ok(())
}

/// Checks the name of a food or a watch.
pub(crate) fn check_name(key: &str, name: &str) -> Result<(), Fault> {
    if !(1..=64).contains(&name.len()) || name.contains(char::is_control) {
        return Err((
            key.to_owned(),
            format!("{name:?} is not a name of 1 to 64 bytes without control characters"),
        ));
    }
    if matches!(name, "gem" | "gems") {
        return Err((key.to_owned(), "no game pays gems".to_owned()));
    }
    Ok(())
}

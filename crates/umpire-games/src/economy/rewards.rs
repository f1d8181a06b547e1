//! What the built-in games' plays yield. These are parts of events, so their JSON is the feed's.

use std::fmt;

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{GameId, Instant, words::count};

use crate::rhythm::{Pet, Song, Tier};

/// What a play counts for, rewarded or not.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Progress {
    pub completions: u64,
    /// The score, and the table of best scores that it enters.
    pub score: Option<(ScoreTable, u32)>,
    /// Bubble levels won, and their stars.
    pub stars: Vec<(u16, u8)>,
}

/// What a best score is kept for.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Encode, Decode,
)]
#[serde(rename_all = "snake_case")]
pub enum ScoreTable {
    Song(Song),
    Bubble,
    Wind,
    /// A game that has one table, and no entry of its own here.
    Game(GameId),
}

impl fmt::Display for ScoreTable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Song(song) => song.fmt(formatter),
            Self::Bubble => crate::bubble::ID.fmt(formatter),
            Self::Wind => crate::wind::ID.fmt(formatter),
            Self::Game(game) => game.fmt(formatter),
        }
    }
}

/// The wind-up buff of the session that began at `started_at`.
#[derive(Debug, Clone, PartialEq, Copy, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct WindUp {
    pub percent: u32,
    pub until: Instant,
    pub started_at: Instant,
}

/// Something that a player now has for good.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[serde(rename_all = "snake_case")]
pub enum Unlock {
    Level(u32),
    Pet(Pet),
    Song(Song),
    Watch(String),
}

impl Unlock {
    /// Whether it can be given and taken back by itself, and is not only earned.
    pub fn is_item(&self) -> bool {
        matches!(self, Self::Pet(_) | Self::Watch(_))
    }

    /// What a receipt calls it, if receipts list it.
    pub fn name_in_receipt(&self) -> Option<&'static str> {
        match self {
            Self::Pet(pet) => Some(pet.name()),
            Self::Song(song) => Some(song.name()),
            Self::Level(_) | Self::Watch(_) => None,
        }
    }
}

impl fmt::Display for Unlock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Level(level) => write!(formatter, "level {level}"),
            Self::Pet(pet) => write!(formatter, "the pet {pet}"),
            Self::Song(song) => write!(formatter, "the song {song}"),
            Self::Watch(watch) => write!(formatter, "the {watch} watch"),
        }
    }
}

/// One reason for part of a built-in game's reward.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "rule", rename_all = "snake_case")]
#[schemars(inline)]
pub enum BuiltInReward {
    Tier { tier: Tier, coins: u32, xp: u32 },
    FoodDrop { food: String, percent: u32 },
    LevelWon { level: u16, stars: u8, coins: u32 },
    FirstClear { level: u16, stars: u8, coins: u32 },
    Tension { tension: u32, base_cents: i64, cash_cents: i64 },
}

impl BuiltInReward {
    /// The currencies that it pays, by their names in the config.
    pub fn currencies(&self) -> [(&'static str, i64); 2] {
        let (name, amount, xp) = match *self {
            Self::Tier { coins, xp, .. } => ("coins", coins.into(), xp.into()),
            Self::LevelWon { coins, .. } | Self::FirstClear { coins, .. } => ("coins", coins.into(), 0),
            Self::Tension { cash_cents, .. } => ("cash_cents", cash_cents, 0),
            Self::FoodDrop { .. } => ("coins", 0, 0),
        };
        [(name, amount), ("xp", xp)]
    }

    /// The food that it gives one of.
    pub fn food(&self) -> Option<&str> {
        if let Self::FoodDrop { food, .. } = self { Some(food) } else { None }
    }

    /// The level whose first clear it pays for, which is paid once for life.
    pub fn first_clear(&self) -> Option<u16> {
        if let Self::FirstClear { level, .. } = *self { Some(level) } else { None }
    }
}

impl fmt::Display for BuiltInReward {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Tier { tier, coins, xp } => {
                write!(formatter, "the {tier} tier pays {} and {xp} XP", count(coins, "coin"))
            }
            Self::FoodDrop { ref food, percent } => {
                write!(formatter, "a {percent}% chance of food gave {food}")
            }
            Self::LevelWon { level, stars, coins } => {
                write!(
                    formatter,
                    "winning level {level} with {} pays {}",
                    count(stars, "star"),
                    count(coins, "coin")
                )
            }
            Self::FirstClear { level, coins, .. } => {
                write!(formatter, "the first clear of level {level} pays {}", count(coins, "coin"))
            }
            Self::Tension { tension, base_cents, .. } => {
                write!(
                    formatter,
                    "the watch's base of {base_cents} cents, and a tenth more for each of {tension} tension"
                )
            }
        }
    }
}

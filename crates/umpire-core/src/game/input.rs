//! What a player does, and why a game may refuse it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most arguments that a verb can have.
pub const MOST_ARGUMENTS: usize = 6;
/// The most choices that a session can commit.
pub const MOST_CHOICES: usize = 5;

/// An input as a game takes it, resolved against the game's manifest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Input {
    /// Whole milliseconds of game time.
    pub at: u32,
    /// The verb's place in the manifest.
    pub verb: u32,
    /// The verb's arguments in the manifest's order, and then zeros.
    pub values: [i64; MOST_ARGUMENTS],
}

impl Input {
    /// An input whose verb has at most one argument. For none, `value` is 0.
    #[inline]
    pub const fn new(at: u32, verb: u32, value: i64) -> Self {
        Self { at, verb, values: [value, 0, 0, 0, 0, 0] }
    }

    /// Refuses an input from before `now`.
    #[inline]
    pub fn check_order(&self, now: u32) -> Result<(), InputError> {
        if self.at < now { Err(InputError::went_back(now)) } else { Ok(()) }
    }
}

/// One line of an input log. Any other fields are the verb's arguments.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Input")]
pub struct NamedInput {
    /// Whole milliseconds of game time.
    #[schemars(range(max = u32::MAX))]
    pub at: u32,
    #[serde(rename = "do")]
    pub verb: String,
    #[serde(flatten)]
    pub arguments: BTreeMap<String, i64>,
}

impl NamedInput {
    /// An input as JSON has it, whether or not any game takes it.
    pub fn new<'a>(at: u32, verb: &str, arguments: impl IntoIterator<Item = (&'a str, i64)>) -> Self {
        let mut input = Self { at, verb: verb.to_owned(), arguments: BTreeMap::new() };
        // `collect` would sort them first, and each sort adds kilobytes to the WebAssembly.
        input.arguments.extend(arguments.into_iter().map(|(name, value)| (name.to_owned(), value)));
        input
    }
}

/// Why an input can't be part of an honest log, in words.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InputError(pub String);

impl InputError {
    #[cold]
    pub fn new(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }

    #[cold]
    pub(crate) fn went_back(now: u32) -> Self {
        Self(format!("its time is before {now} ms, which the game has already reached"))
    }
}

/// The first input of a log that a game refused. Nothing after it was played.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InvalidInput {
    /// Its place in the log.
    pub index: usize,
    pub reason: InputError,
}

crate::named_enum!(
    /// A move that a player commits to the service before learning what it leads to. Each is also a verb of its game.
    Choice as "choice" {
        Steady = "steady",
        Push = "push",
    }
);

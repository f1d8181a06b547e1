//! What a ruleset says of itself.

use std::ops::RangeInclusive;

use crate::{GameId, custom::CustomInput};

/// A ruleset's name, its inputs, and how the service must run its sessions.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Manifest {
    pub game: GameId,
    /// The rules version, from 1.
    pub rules: u32,
    pub verbs: Vec<Verb>,
    /// Whether the game is dealt from the hidden seed, so that the player isn't shown a seed.
    pub hides_seed: bool,
    /// Whether the player commits each move to the shard before learning what it led to. It needs `hides_seed`.
    pub commits_moves: bool,
}

/// One kind of input.
#[derive(Debug, Clone)]
pub struct Verb {
    pub name: String,
    pub arguments: Vec<Argument>,
}

/// A whole number that an input comes with.
#[derive(Debug, Clone)]
pub struct Argument {
    pub name: String,
    pub range: RangeInclusive<i64>,
}

impl Manifest {
    /// A game with no verbs yet, whose seed the player sees.
    pub fn new(game: GameId, rules: u32) -> Self {
        Self { game, rules, verbs: Vec::new(), hides_seed: false, commits_moves: false }
    }

    /// Adds a kind of input.
    #[must_use]
    pub fn verb(mut self, name: &str, arguments: &[(&str, RangeInclusive<i64>)]) -> Self {
        let argument =
            |(name, range): &(&str, _)| Argument { name: (*name).to_owned(), range: Clone::clone(range) };
        self.verbs.push(Verb { name: name.to_owned(), arguments: arguments.iter().map(argument).collect() });
        self
    }

    /// Checks that an input has one of the verbs, with each of its arguments in range.
    pub fn check(&self, input: &CustomInput) -> Result<(), String> {
        let Some(verb) = self.verbs.iter().find(|verb| verb.name == input.verb) else {
            return Err(format!("it is not an input of {}", self.game));
        };
        for Argument { name, range } in &verb.arguments {
            let value = input.arguments.get(name).ok_or_else(|| format!("it has no `{name}`"))?;
            if !range.contains(value) {
                return Err(format!("{name} {value} is not within {} to {}", range.start(), range.end()));
            }
        }
        Ok(())
    }
}

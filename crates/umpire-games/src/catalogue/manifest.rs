//! What a ruleset says of itself.

use std::ops::RangeInclusive;

use crate::{GameId, custom::CustomInput};

/// A ruleset's name, its inputs, and how the service must run its sessions.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Manifest {
    pub game: GameId,
    /// The rules version, from 1, or [`Self::ANY_VERSION`].
    pub rules: u32,
    pub verbs: Vec<Verb>,
    /// The names of the facts that its outcomes are known to have, apart from `score`.
    pub facts: Vec<String>,
    /// The microseconds between ticks, for a module's game that moves by itself.
    pub tick_us: Option<u32>,
    pub secrecy: Secrecy,
}

/// What the service keeps from the player while they play. The default, which every module has, is nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Secrecy {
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
    /// A module gets its number only when it is published. Until then it stands for whichever version a replay names.
    pub const ANY_VERSION: u32 = 0;

    /// A game with no verbs yet, whose seed the player sees.
    pub fn new(game: GameId, rules: u32) -> Self {
        Self { game, rules, verbs: Vec::new(), facts: Vec::new(), tick_us: None, secrecy: Secrecy::default() }
    }

    /// Names the facts that reward rules can use.
    #[must_use]
    pub fn facts(self, names: &[&str]) -> Self {
        Self { facts: names.iter().map(|&name| name.to_owned()).collect(), ..self }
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

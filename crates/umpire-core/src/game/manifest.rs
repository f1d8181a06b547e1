//! What a ruleset says of itself.

use std::ops::RangeInclusive;

use crate::{GameId, Input, InputError, InputLog, NamedInput, input_log::TagTable};

/// A ruleset's name, its inputs, and how the service must run its sessions.
#[derive(Debug, Clone)]
pub struct Manifest {
    pub game: GameId,
    /// The rules version, from 1, or [`Self::ANY_VERSION`].
    pub rules: u32,
    verbs: Vec<Verb>,
    /// The verbs again, by their tags in a packed log.
    pub(crate) tags: TagTable,
    /// The names of the facts that its outcomes are known to have, apart from `score`.
    pub facts: Vec<String>,
    /// The microseconds between ticks, for a module's game that moves by itself.
    pub tick_us: Option<u32>,
    pub secrecy: Secrecy,
    /// The assets that its rules may see.
    pub reads: Vec<String>,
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
    /// None if its inputs are applied at once, as most are.
    pub online: Option<Online>,
}

/// Why a verb's inputs go to the service before they are applied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Online {
    /// They must be paid for.
    Priced,
    /// The dealer answers them. They may have a price too.
    Dealt,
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
        Self {
            game,
            rules,
            verbs: Vec::new(),
            tags: TagTable::default(),
            facts: Vec::new(),
            tick_us: None,
            secrecy: Secrecy::default(),
            reads: Vec::new(),
        }
    }

    /// Names the facts that reward rules can use.
    #[must_use]
    pub fn facts(self, names: &[&str]) -> Self {
        Self { facts: names.iter().map(|&name| name.to_owned()).collect(), ..self }
    }

    /// Adds a kind of input, with at most [`MOST_ARGUMENTS`](crate::MOST_ARGUMENTS). Verbs are numbered in this order.
    #[must_use]
    pub fn verb(mut self, name: &str, arguments: &[(&str, RangeInclusive<i64>)]) -> Self {
        let argument =
            |(name, range): &(&str, _)| Argument { name: (*name).to_owned(), range: Clone::clone(range) };
        let arguments = arguments.iter().map(argument).collect();
        self.verbs.push(Verb { name: name.to_owned(), arguments, online: None });
        self.tags = TagTable::of(&self.verbs);
        self
    }

    /// Makes a verb an online one. None if there is no such verb.
    pub fn set_online(&mut self, name: &str, online: Online) -> Option<()> {
        self.verbs.iter_mut().find(|verb| verb.name == name).map(|verb| verb.online = Some(online))
    }

    /// Why an input goes to the service first, if it does.
    pub fn online(&self, input: &Input) -> Option<Online> {
        self.verbs[input.verb as usize].online
    }

    /// The kinds of input, each at its number.
    pub fn verbs(&self) -> &[Verb] {
        &self.verbs
    }

    /// The input with these names, if it has one of the verbs and each of its arguments is in range.
    pub fn resolve(&self, named: &NamedInput) -> Result<Input, InputError> {
        let Some(number) = self.verbs.iter().position(|verb| verb.name == named.verb) else {
            return Err(InputError(format!("it is not an input of {}", self.game)));
        };
        let mut input = Input::new(named.at, number as u32, 0);
        for (Argument { name, range }, value) in self.verbs[number].arguments.iter().zip(&mut input.values) {
            *value = *named.arguments.get(name).ok_or_else(|| InputError(format!("it has no `{name}`")))?;
            if !range.contains(value) {
                return Err(InputError(format!(
                    "{name} {value} is not within {} to {}",
                    range.start(),
                    range.end()
                )));
            }
        }
        Ok(input)
    }

    /// One of this game's inputs, with its names.
    pub fn name(&self, input: &Input) -> NamedInput {
        let Verb { name, arguments, .. } = &self.verbs[input.verb as usize];
        NamedInput::new(
            input.at,
            name,
            arguments.iter().map(|argument| argument.name.as_str()).zip(input.values),
        )
    }

    /// The log of some of this game's inputs.
    pub fn log(&self, inputs: &[Input]) -> InputLog {
        inputs.iter().map(|input| self.name(input)).collect()
    }
}

//! The setups, outcomes and engines of the three games that have types of their own.
//!
//! Any other game uses the `Custom` variants, so nothing here changes when one is added.

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Game, GameId, GameKind, Input, InputError, Seed,
    bubble::{self, Bubble, BubbleOutcome, BubbleSetup},
    custom::{CustomSetup, Facts},
    rhythm::{Rhythm, RhythmOutcome, RhythmSetup, Song},
    wind::{Wind, WindOutcome, WindSetup},
};

/// What is chosen before a game starts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Setup {
    Rhythm(RhythmSetup),
    Bubble(BubbleSetup),
    Wind(WindSetup),
    /// Its JSON could be anything, so it is read only by its game's name: see `named_setup`.
    #[doc(hidden)]
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    Custom(CustomSetup),
}

/// Why a setup can't be played.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    #[error("the health bar is only for hard songs, and {0} is not one")]
    HealthBar(Song),
    #[error("open_level {0} is not within 1 to {max}", max = bubble::LEVELS)]
    OpenLevel(u16),
    #[doc(hidden)]
    #[error("these are not the rules of {0}")]
    OtherGame(GameId),
    /// With the cause, in words.
    #[doc(hidden)]
    #[error("{0}")]
    Refused(String),
}

impl Setup {
    /// The game that this sets up.
    pub fn game(&self) -> GameKind {
        match self {
            Self::Rhythm(_) => GameKind::Rhythm,
            Self::Bubble(_) => GameKind::Bubble,
            Self::Wind(_) => GameKind::Wind,
            Self::Custom(_) => GameKind::Custom,
        }
    }

    /// The name of the game that this sets up.
    #[doc(hidden)]
    pub fn game_id(&self) -> GameId {
        match self {
            Self::Custom(setup) => setup.game().clone(),
            Self::Rhythm(_) | Self::Bubble(_) | Self::Wind(_) => self.game().into(),
        }
    }

    /// Checks that the rules allow this setup.
    pub fn check(&self) -> Result<(), SetupError> {
        match self {
            Self::Rhythm(setup) => setup.check(),
            Self::Bubble(setup) => setup.check(),
            Self::Wind(_) | Self::Custom(_) => Ok(()),
        }
    }
}

/// How a game ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Outcome {
    Rhythm(RhythmOutcome),
    Bubble(BubbleOutcome),
    Wind(WindOutcome),
    #[doc(hidden)]
    #[schemars(skip)]
    Custom(Facts),
}

impl Outcome {
    /// The final score.
    pub fn score(&self) -> u32 {
        match self {
            Self::Rhythm(outcome) => outcome.score,
            Self::Bubble(outcome) => outcome.score,
            Self::Wind(outcome) => outcome.score,
            Self::Custom(facts) => facts.score,
        }
    }

    /// The game that this is an outcome of.
    #[doc(hidden)]
    pub fn game(&self) -> GameKind {
        match self {
            Self::Rhythm(_) => GameKind::Rhythm,
            Self::Bubble(_) => GameKind::Bubble,
            Self::Wind(_) => GameKind::Wind,
            Self::Custom(_) => GameKind::Custom,
        }
    }

    /// The outcome of a game that has no types of its own.
    #[doc(hidden)]
    pub fn as_facts(&self) -> Option<&Facts> {
        if let Self::Custom(facts) = self { Some(facts) } else { None }
    }
}

/// Any game in progress.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[expect(
    clippy::large_enum_variant,
    reason = "one lives on the stack for one replay; a box would only cost time"
)]
pub enum AnyGame {
    Rhythm(Rhythm),
    Bubble(Bubble),
    Wind(Wind),
}

impl AnyGame {
    /// Deals a game by rules version 1. For Wind, `seed` is the hidden seed.
    pub fn new(seed: &Seed, setup: &Setup) -> Result<Self, SetupError> {
        Ok(match setup {
            Setup::Rhythm(setup) => Self::Rhythm(Rhythm::new(seed, *setup)?),
            Setup::Bubble(setup) => Self::Bubble(Bubble::new(seed, *setup)?),
            Setup::Wind(_) => Self::Wind(Wind::new(seed)),
            Setup::Custom(setup) => return Err(SetupError::OtherGame(setup.game().clone())),
        })
    }

    /// Applies `inputs` in order, up to the first that is refused, whose index comes with the error.
    pub fn apply_all(&mut self, inputs: &[Input]) -> Result<(), (usize, InputError)> {
        on_engine!(self, game => {
            for (index, &input) in inputs.iter().enumerate() {
                game.apply(input).map_err(|error| (index, error))?;
            }
            Ok(())
        })
    }
}

macro_rules! on_engine {
    ($any:expr, $game:ident => $body:expr) => {
        match $any {
            AnyGame::Rhythm($game) => $body,
            AnyGame::Bubble($game) => $body,
            AnyGame::Wind($game) => $body,
        }
    };
}
use on_engine;

impl Game for AnyGame {
    type Effect = ();
    type Outcome = Outcome;

    fn advance(&mut self, to: u32) {
        on_engine!(self, game => game.advance(to));
    }

    fn apply(&mut self, input: Input) -> Result<(), InputError> {
        self.apply_all(&[input]).map_err(|(_, error)| error)
    }

    fn finish(&mut self) -> Outcome {
        match self {
            Self::Rhythm(game) => Outcome::Rhythm(game.finish()),
            Self::Bubble(game) => Outcome::Bubble(game.finish()),
            Self::Wind(game) => Outcome::Wind(game.finish()),
        }
    }

    fn score(&self) -> u32 {
        on_engine!(self, game => game.score())
    }

    fn played_ms(&self) -> u32 {
        on_engine!(self, game => game.played_ms())
    }

    fn state_words(&self) -> Vec<u32> {
        on_engine!(self, game => game.state_words())
    }
}

//! The list of games. A new game is registered here, and nowhere else in this crate.

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Game, Input, InputError, Seed,
    bubble::{self, Bubble, BubbleOutcome, BubbleSetup},
    rhythm::{Rhythm, RhythmOutcome, RhythmSetup, Song},
    wind::{Wind, WindOutcome, WindSetup},
};

crate::named_enum!(
    /// Which game.
    #[non_exhaustive]
    GameKind as "game" {
        Rhythm = "rhythm",
        Bubble = "bubble",
        Wind = "wind",
    }
);

/// What is chosen before a game starts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Setup {
    Rhythm(RhythmSetup),
    Bubble(BubbleSetup),
    Wind(WindSetup),
}

/// Why a setup can't be played.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    #[error("the health bar is only for hard songs, and {0} is not one")]
    HealthBar(Song),
    #[error("open_level {0} is not within 1 to {max}", max = bubble::LEVELS)]
    OpenLevel(u16),
}

impl Setup {
    /// The game that this sets up.
    pub fn game(&self) -> GameKind {
        match self {
            Self::Rhythm(_) => GameKind::Rhythm,
            Self::Bubble(_) => GameKind::Bubble,
            Self::Wind(_) => GameKind::Wind,
        }
    }

    /// Checks that the rules allow this setup.
    pub fn check(&self) -> Result<(), SetupError> {
        match self {
            Self::Rhythm(setup) => setup.check(),
            Self::Bubble(setup) => setup.check(),
            Self::Wind(_) => Ok(()),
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
}

impl Outcome {
    /// The final score.
    pub fn score(&self) -> u32 {
        match self {
            Self::Rhythm(outcome) => outcome.score,
            Self::Bubble(outcome) => outcome.score,
            Self::Wind(outcome) => outcome.score,
        }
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
    /// Deals a game. For Wind, `seed` is the hidden seed.
    pub fn new(seed: &Seed, setup: &Setup) -> Result<Self, SetupError> {
        Ok(match setup {
            Setup::Rhythm(setup) => Self::Rhythm(Rhythm::new(seed, *setup)?),
            Setup::Bubble(setup) => Self::Bubble(Bubble::new(seed, *setup)?),
            Setup::Wind(_) => Self::Wind(Wind::new(seed)),
        })
    }

    /// Applies `inputs` in order, up to the first that is refused, whose index comes with the error.
    pub fn apply_all(&mut self, inputs: &[Input]) -> Result<(), (usize, InputError)> {
        with_game!(self, game => {
            for (index, &input) in inputs.iter().enumerate() {
                game.apply(input).map_err(|error| (index, error))?;
            }
            Ok(())
        })
    }
}

macro_rules! with_game {
    ($any:expr, $game:ident => $body:expr) => {
        match $any {
            AnyGame::Rhythm($game) => $body,
            AnyGame::Bubble($game) => $body,
            AnyGame::Wind($game) => $body,
        }
    };
}
use with_game;

impl Game for AnyGame {
    type Effect = ();
    type Outcome = Outcome;

    fn advance(&mut self, to: u32) {
        with_game!(self, game => game.advance(to));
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
        with_game!(self, game => game.score())
    }

    fn played_ms(&self) -> u32 {
        with_game!(self, game => game.played_ms())
    }

    fn state_words(&self) -> Vec<u32> {
        with_game!(self, game => game.state_words())
    }
}

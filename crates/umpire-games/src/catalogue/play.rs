//! A play of any game, as the service drives it.

use super::{Log, Manifest};
use crate::{AnyGame, Game, Input, InputError, Outcome, StateHash, custom::CustomInput};

/// An input that a game refused. Nothing after it was played.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InvalidInput {
    /// Its place in the log that was given.
    pub index: usize,
    pub reason: String,
}

/// How well a player kept time, in a module's game that asks for that.
#[derive(Debug, Clone, serde::Deserialize)]
pub struct Timing {
    /// The furthest from its moment that a tap still counts.
    pub window_ms: u16,
    /// Each tap's time less its moment, in the order played.
    pub errors_ms: Vec<i16>,
}

/// A play in progress. The methods without a comment mean what [`Game`]'s do.
pub trait Play {
    fn advance(&mut self, to: u32);

    /// The input has passed [`Manifest::check`], and is no earlier than the one before it.
    fn apply(&mut self, input: &CustomInput) -> Result<(), String>;

    fn finish(&mut self) -> Outcome;

    fn score(&self) -> u32;

    fn played_ms(&self) -> u32;

    fn state_hash(&self) -> StateHash;

    /// Applies inputs in order, up to the first that is refused.
    fn apply_all(&mut self, manifest: &Manifest, log: Log<'_>) -> Result<(), InvalidInput> {
        apply_each(self, manifest, log)
    }

    /// Whether the game is known to take no more inputs.
    fn is_over(&self) -> bool {
        false
    }

    /// What went wrong in the rules themselves, which only a module's can do. Nothing is played after that.
    fn fault(&self) -> Option<String> {
        None
    }

    /// The state as a module describes it.
    fn state_text(&self) -> Option<String> {
        None
    }

    /// What a module reports of its taps, if anything. Ask last, as a module that fails here can't be played on.
    fn timing(&self) -> Result<Option<Timing>, String> {
        Ok(None)
    }

    /// The engine, if this is a game with types of its own. A layer's file for that game looks inside it.
    fn built_in(&self) -> Option<&AnyGame> {
        None
    }
}

fn apply_each(
    play: &mut (impl Play + ?Sized),
    manifest: &Manifest,
    log: Log<'_>,
) -> Result<(), InvalidInput> {
    let mut previous = play.played_ms();
    for (index, input) in log.named().enumerate() {
        let invalid = |reason| InvalidInput { index, reason };
        if input.at < previous {
            return Err(invalid(InputError::TimeWentBack { previous }.to_string()));
        }
        manifest.check(&input).and_then(|()| play.apply(&input)).map_err(invalid)?;
        previous = input.at;
    }
    Ok(())
}

impl Play for AnyGame {
    fn advance(&mut self, to: u32) {
        Game::advance(self, to);
    }

    fn apply(&mut self, input: &CustomInput) -> Result<(), String> {
        let input = Input::try_from(input)?;
        Game::apply(self, input).map_err(|error| error.to_string())
    }

    fn finish(&mut self) -> Outcome {
        Game::finish(self)
    }

    fn score(&self) -> u32 {
        Game::score(self)
    }

    fn played_ms(&self) -> u32 {
        Game::played_ms(self)
    }

    fn state_hash(&self) -> StateHash {
        Game::state_hash(self)
    }

    /// The engine checks its own inputs, in a loop of its own: one dispatch for the whole log.
    fn apply_all(&mut self, manifest: &Manifest, log: Log<'_>) -> Result<(), InvalidInput> {
        let Log::BuiltIn(inputs) = log else { return apply_each(self, manifest, log) };
        AnyGame::apply_all(self, inputs)
            .map_err(|(index, error)| InvalidInput { index, reason: error.to_string() })
    }

    fn built_in(&self) -> Option<&AnyGame> {
        Some(self)
    }
}

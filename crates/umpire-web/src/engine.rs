//! One game in progress, as JavaScript holds it.

use serde::Serialize;
use umpire_core::{InputError, Manifest, Play, Replay, SetupError, WrittenLog, json::Part};
use umpire_games::{
    bubble::{Angle, Bubble},
    rhythm::Rhythm,
    wind::{ROUNDS, Wind, WindEnd},
};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{bubble, json, read, rhythm, thrown};

/// A game in progress. It keeps no clock and no log: the TypeScript around it does.
#[wasm_bindgen]
pub struct Engine(AnyGame);

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a page has one")]
enum AnyGame {
    Rhythm(Rhythm),
    Bubble(Bubble),
    Wind(Wind),
}

impl AnyGame {
    fn deal(Replay { seed, setup, .. }: &Replay) -> Result<Self, SetupError> {
        Ok(match setup.game().name() {
            "rhythm" => Self::Rhythm(Rhythm::new(seed, setup.parse()?)?),
            "bubble" => Self::Bubble(Bubble::new(seed, setup.parse()?)?),
            "wind" => Self::Wind(Wind::new(seed)),
            other => return Err(SetupError(format!("{other} has no renderer's view"))),
        })
    }

    fn manifest(&self) -> &'static Manifest {
        match self {
            Self::Rhythm(_) => &umpire_games::rhythm::MANIFEST,
            Self::Bubble(_) => &umpire_games::bubble::MANIFEST,
            Self::Wind(_) => &umpire_games::wind::MANIFEST,
        }
    }

    fn play(&mut self) -> &mut dyn Play {
        match self {
            Self::Rhythm(game) => game,
            Self::Bubble(game) => game,
            Self::Wind(game) => game,
        }
    }
}

#[derive(Serialize)]
struct WindState {
    end: Option<WindEnd>,
    tension: u32,
    round: u32,
    rounds: usize,
}

#[wasm_bindgen]
impl Engine {
    /// Deals the game of a replay file, and leaves its inputs unplayed.
    #[wasm_bindgen(constructor)]
    pub fn new(file: &[u8]) -> Result<Self, String> {
        AnyGame::deal(&read(file)?).map(Self).map_err(|error| thrown(error.into()))
    }

    /// Applies one input, and tells what it did. A refused input changes nothing.
    pub fn apply(&mut self, input: &str) -> Result<String, String> {
        let list = format!("[{input}]");
        let written = Part::new(&list, &list, "").read::<WrittenLog<'_>>();
        let log = written
            .and_then(|written| written.read_tagged(&list))
            .map_err(|error| format!("invalid_input: {error}"))?;
        let mut last = None;
        let resolved = log.for_each(self.0.manifest(), |input| {
            last = Some(*input);
            Ok(())
        });
        resolved.map_err(|invalid| refused(invalid.reason))?;
        let input = &last.ok_or("invalid_input: it is empty")?;
        match &mut self.0 {
            AnyGame::Rhythm(game) => game.step(input).map(|effect| json(&rhythm::effect_name(effect))),
            AnyGame::Bubble(game) => bubble::apply(game, input).map(|shot| json(&shot)),
            AnyGame::Wind(game) => game.step(input).map(|gain| json(&gain)),
        }
        .map_err(refused)
    }

    /// Lets everything happen that is due up to and at `to`.
    pub fn advance(&mut self, to: u32) {
        self.0.play().advance(to);
    }

    /// What a renderer needs of the state.
    pub fn state(&self) -> String {
        match &self.0 {
            AnyGame::Rhythm(game) => json(&rhythm::State::of(game)),
            AnyGame::Bubble(game) => json(&bubble::State::of(game)),
            AnyGame::Wind(game) => json(&WindState {
                end: game.end(),
                tension: game.score(),
                round: game.round(),
                rounds: ROUNDS,
            }),
        }
    }

    /// Rhythm: the song's chart.
    pub fn chart(&self) -> String {
        json(&if let AnyGame::Rhythm(game) = &self.0 { Some(rhythm::Chart::of(game)) } else { None })
    }

    /// Bubble: the aim line at `angle`, while an attempt is under way.
    pub fn aim(&self, angle: i32) -> Result<String, String> {
        let angle = Angle::new(angle).map_err(refused)?;
        Ok(json(&if let AnyGame::Bubble(game) = &self.0 { bubble::AimLine::of(game, angle) } else { None }))
    }

    /// Wind: sets this round's roll to what the service answered.
    pub fn reveal(&mut self, succeeds: bool) {
        if let AnyGame::Wind(game) = &mut self.0 {
            game.reveal(succeeds);
        }
    }

    /// The score so far.
    pub fn score(&mut self) -> u32 {
        self.0.play().score()
    }

    /// The hash of the state.
    pub fn hash(&mut self) -> String {
        self.0.play().state_hash().to_string()
    }

    /// The outcome that ending the log now would give. The game itself goes on.
    pub fn outcome_so_far(&self) -> String {
        json(&self.0.clone().play().finish())
    }

    /// Ends the log, and gives the outcome.
    pub fn finish(&mut self) -> String {
        json(&self.0.play().finish())
    }
}

fn refused(error: InputError) -> String {
    format!("invalid_input: {error}")
}

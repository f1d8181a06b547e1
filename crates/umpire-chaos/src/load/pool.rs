//! Bot games for a few chosen seeds, each played once and sent many times, so that the load is cheap.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use anyhow::Context;
use fastrand::Rng;
use serde_json::{Value, json};
use umpire_core::{InputLog, Seed, Setup};
use umpire_games::bots::Skill;

use crate::check;

const SEEDS: usize = 8;

/// A log, and its true score.
pub(super) struct Game {
    pub(super) inputs: Value,
    /// The same, unless the game is a module.
    pub(super) built_in: Option<InputLog>,
    pub(super) digest: u64,
    pub(super) score: u32,
}

impl Game {
    pub(super) fn new(inputs: InputLog, score: u32) -> anyhow::Result<Arc<Self>> {
        Self::with(serde_json::to_value(&inputs)?, Some(inputs), score)
    }

    pub(super) fn darts(rng: &mut Rng) -> anyhow::Result<Arc<Self>> {
        let spots = [(); 3].map(|()| rng.u32(..=20));
        let throws =
            (1..).zip(spots).map(|(turn, spot)| json!({"at": 500 * turn, "do": "throw", "spot": spot}));
        Self::with(throws.collect(), None, spots.iter().sum())
    }

    pub(super) fn with(inputs: Value, built_in: Option<InputLog>, score: u32) -> anyhow::Result<Arc<Self>> {
        let plain: Vec<check::Input> = serde_json::from_value(inputs.clone())?;
        Ok(Arc::new(Self { inputs, built_in, digest: check::digest(&plain), score }))
    }
}

pub(super) struct Pool {
    seeds: [Seed; SEEDS],
    /// Filled as games are first needed, because the ledger chooses a Bubble session's setup.
    games: Mutex<BTreeMap<String, Arc<Game>>>,
}

impl Pool {
    pub(super) fn new(rng: &mut Rng) -> Self {
        Self { seeds: [(); SEEDS].map(|()| Seed([(); 32].map(|()| rng.u8(..)))), games: Mutex::default() }
    }

    pub(super) fn seed(&self, rng: &mut Rng) -> Seed {
        self.seeds[rng.usize(..SEEDS)]
    }

    pub(super) fn game(&self, seed: &Seed, setup: &Setup, skill: Skill) -> anyhow::Result<Arc<Game>> {
        let (key, games) =
            (format!("{:?} {setup:?} {skill}", seed.0), || self.games.lock().expect("no holder panics"));
        if let Some(game) = games().get(&key) {
            return Ok(game.clone());
        }
        let replay = umpire_games::bots::play(umpire_games::catalogue(), seed, setup, skill, 0)?;
        let game =
            Game::new(replay.inputs, replay.claim.context("a bot claims its score")?.score.try_into()?)?;
        games().insert(key, game.clone());
        Ok(game)
    }
}

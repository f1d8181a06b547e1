//! How a game is put into words and pictures.

mod any_play;
pub mod steps;

use maud::Markup;
use serde_json::{Map, Value};
use steps::{Narrator, Step};
use umpire_core::{Instant, Outcome, Replay, Ruleset, Seed, Setup, SetupError};

/// What a seed deals, for programs and for people.
pub struct Deal {
    pub json: Value,
    pub lines: Vec<String>,
}

/// Labels, and their values.
pub type Labelled = Vec<(&'static str, String)>;

/// Something that fixtures should reach: its kind, all its names, and its path in a play's `setup`, `outcome` and `steps`.
/// In a path, `*` stands for each item of a list.
pub type Feature = (&'static str, &'static [&'static str], &'static [&'static str]);

/// Explains one game. A method that gives None leaves it to the general explanation.
pub trait Explainer {
    /// The game's title and what was chosen.
    fn setup(&self, _setup: &Setup) -> Option<String> {
        None
    }

    /// How the game ended, apart from its score. None for another game's outcome.
    fn outcome(&self, _outcome: &Outcome) -> Option<String> {
        None
    }

    /// The figures at the head of a report, apart from the score.
    fn figures(&self, _outcome: &Outcome) -> Option<Labelled> {
        None
    }

    /// Why a play that stands may pay nothing.
    fn why_unpaid(&self) -> &'static str {
        "none of the game's reward rules paid"
    }

    /// Its fields in an answer about a player, in words. `show` puts a time into words.
    fn player(&self, _fields: &Map<String, Value>, _show: &dyn Fn(Instant) -> String) -> Option<Labelled> {
        None
    }

    fn deal(&self, _seed: &Seed, _setup: &Setup) -> Option<Deal> {
        None
    }

    /// Deals a play, to be told step by step.
    fn narrator(
        &self,
        ruleset: &dyn Ruleset,
        seed: &Seed,
        setup: &Setup,
    ) -> Result<Box<dyn Narrator>, SetupError> {
        Ok(Box::new(any_play::AnyPlay { play: ruleset.deal(seed, setup)?, has_lost_words: false }))
    }

    /// A report's picture of a finished play.
    fn draw(&self, _replay: &Replay, _steps: &[Step]) -> Option<Markup> {
        None
    }

    fn features(&self) -> &'static [Feature] {
        &[]
    }
}

impl Explainer for crate::AnyGame {}

/// The strings of a list in an answer, with commas between.
pub(crate) fn names_in(list: &Value) -> Option<String> {
    let names = list.as_array()?.iter().filter_map(Value::as_str);
    Some(umpire_core::words::listed(names.map(str::to_owned), "none"))
}

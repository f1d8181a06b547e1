//! How each game is put into words and pictures. Each has a folder of its own.

mod bubble;
mod generic;
mod rhythm;
mod wind;

use maud::Markup;
use serde_json::Value;
use umpire_core::Replay;
use umpire_games::{GameId, Outcome, Seed, Setup, catalogue::Play};
use umpire_verify::Played;

use crate::steps::{Narrator, Step};

/// The built-in games. Any other gets the generic explanations, which are the trait's own.
const BY_GAME: [(&str, &dyn Explainer); 3] =
    [("rhythm", &rhythm::Explain), ("bubble", &bubble::Explain), ("wind", &wind::Explain)];

/// What a seed deals, for programs and for people.
pub struct Deal {
    pub json: Value,
    pub lines: Vec<String>,
}

/// Explains one game. A method that gives None leaves it to the generic explanation.
pub(crate) trait Explainer: Sync {
    /// The game's title and what was chosen.
    fn setup(&self, _setup: &Setup) -> Option<String> {
        None
    }

    /// How the game ended, apart from its score.
    fn outcome(&self, _outcome: &Outcome) -> Option<String> {
        None
    }

    /// The figures at the head of a report, apart from the score.
    fn figures(&self, _outcome: &Outcome) -> Option<Vec<(&'static str, String)>> {
        None
    }

    fn deal(&self, _seed: &Seed, _setup: &Setup) -> Option<Deal> {
        None
    }

    /// Tells a play that has just been dealt, step by step.
    fn narrator(&self, play: Box<dyn Play>) -> Box<dyn Narrator> {
        Box::new(generic::AnyPlay(play))
    }

    /// A report's picture of a finished play.
    fn draw(&self, _replay: &Replay, _played: &Played, _steps: &[Step]) -> Option<Markup> {
        None
    }
}

fn own_explainer(game: &GameId) -> Option<&'static dyn Explainer> {
    BY_GAME.iter().find(|(name, _)| *name == game.name()).map(|&(_, explainer)| explainer)
}

pub(crate) fn explainer_of(game: &GameId) -> &'static dyn Explainer {
    own_explainer(game).unwrap_or(&generic::Explain)
}

/// What a seed deals, if the game has a deal to show.
pub fn deal(seed: &Seed, setup: &Setup) -> Option<Deal> {
    explainer_of(&setup.game_id()).deal(seed, setup)
}

#[cfg(test)]
mod tests {
    use umpire_games::catalogue::Catalogue;

    #[test]
    fn every_built_in_game_is_explained() {
        for game in Catalogue::built_in().manifests().map(|manifest| &manifest.game) {
            assert!(super::own_explainer(game).is_some(), "list {game} in BY_GAME, in {}", file!());
        }
    }
}

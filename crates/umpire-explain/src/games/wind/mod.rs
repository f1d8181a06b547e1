//! Wind Session, in words and pictures.

mod drawing;
mod steps;

use maud::Markup;
use serde_json::json;
use umpire_core::Replay;
use umpire_games::{AnyGame, Outcome, Seed, Setup, catalogue::Play, wind};
use umpire_verify::Played;

use super::{Deal, Explainer, generic::AnyPlay};
use crate::{
    steps::{Narrator, Step},
    text::{count, safe},
};

pub(super) struct Explain;

impl Explainer for Explain {
    fn setup(&self, setup: &Setup) -> Option<String> {
        let Setup::Wind(setup) = setup else { return None };
        Some(format!("Wind Session: the {} watch", safe(&setup.watch)))
    }

    fn outcome(&self, outcome: &Outcome) -> Option<String> {
        let Outcome::Wind(session) = outcome else { return None };
        Some(format!("{} after {}", session.end, count(session.rounds, "round")))
    }

    fn figures(&self, outcome: &Outcome) -> Option<Vec<(&'static str, String)>> {
        let Outcome::Wind(session) = outcome else { return None };
        Some(vec![("Ending", session.end.to_string()), ("Rounds", session.rounds.to_string())])
    }

    fn deal(&self, hidden_seed: &Seed, _: &Setup) -> Option<Deal> {
        Some(rolls(hidden_seed))
    }

    fn draw(&self, replay: &Replay, _: &Played, steps: &[Step]) -> Option<Markup> {
        Some(drawing::draw(replay, steps))
    }

    fn narrator(&self, play: Box<dyn Play>) -> Box<dyn Narrator> {
        if let Some(AnyGame::Wind(game)) = play.built_in() {
            Box::new(game.clone())
        } else {
            Box::new(AnyPlay(play))
        }
    }
}

fn rolls(hidden_seed: &Seed) -> Deal {
    let rolls = wind::rolls(hidden_seed);
    let say =
        |(round, succeeds)| format!("round {round}: a push {}", if succeeds { "succeeds" } else { "slips" });
    Deal { json: json!({"rolls": rolls}), lines: (1..).zip(rolls).map(say).collect() }
}

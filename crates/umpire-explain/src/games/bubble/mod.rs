//! Bubble Pop Kitchen, in words and pictures.

mod drawing;
mod steps;
mod words;

use maud::Markup;
use serde_json::json;
use umpire_core::Replay;
use umpire_games::{
    AnyGame, Outcome, Seed, Setup,
    bubble::{Attempt, Level},
    catalogue::Play,
};
use umpire_verify::Played;

use super::{Deal, Explainer, generic::AnyPlay};
use crate::steps::{Narrator, Step};

pub(super) struct Explain;

impl Explainer for Explain {
    fn setup(&self, setup: &Setup) -> Option<String> {
        let Setup::Bubble(setup) = setup else { return None };
        Some(format!("Bubble Pop Kitchen: open up to level {}", setup.open_level))
    }

    fn outcome(&self, outcome: &Outcome) -> Option<String> {
        let Outcome::Bubble(session) = outcome else { return None };
        let attempts: Vec<_> = session.attempts.iter().map(words::attempt).collect();
        Some(if attempts.is_empty() { "no attempts".to_owned() } else { attempts.join("; ") })
    }

    fn figures(&self, outcome: &Outcome) -> Option<Vec<(&'static str, String)>> {
        let Outcome::Bubble(session) = outcome else { return None };
        let stars: u32 = session.attempts.iter().map(|attempt| u32::from(attempt.stars)).sum();
        Some(vec![("Attempts", session.attempts.len().to_string()), ("Stars", stars.to_string())])
    }

    /// The open level, as a first attempt.
    fn deal(&self, seed: &Seed, setup: &Setup) -> Option<Deal> {
        let Setup::Bubble(setup) = setup else { return None };
        let level = Level::get(setup.open_level)?;
        let board = level.board.rows();
        let queue = Attempt::new(seed, 1, level).queue();
        let mut lines = vec![format!("{}\n", words::level(&level))];
        lines.extend(words::board(&board, None));
        lines.push(format!("\nqueue: {}, then {}", queue[0], queue[1]));
        let Level { number, goal, target, shots, .. } = level;
        let json = json!({"level": number, "goal": goal, "target": target, "shots": shots, "board": board, "queue": queue});
        Some(Deal { json, lines })
    }

    fn draw(&self, _: &Replay, played: &Played, steps: &[Step]) -> Option<Markup> {
        let Outcome::Bubble(outcome) = &played.outcome else { return None };
        Some(drawing::draw(outcome, steps))
    }

    fn narrator(&self, play: Box<dyn Play>) -> Box<dyn Narrator> {
        if let Some(AnyGame::Bubble(game)) = play.built_in() {
            Box::new(game.clone())
        } else {
            Box::new(AnyPlay(play))
        }
    }
}

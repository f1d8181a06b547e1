//! Bubble Pop Kitchen, in words and pictures.

use maud::Markup;
use serde_json::{Map, Value, json};
use umpire_core::{Instant, Outcome, Play, Replay, Ruleset, Seed, Setup, SetupError, words::count};

use super::{
    Attempt, AttemptEnd, Bubble, BubbleOutcome, BubbleSetup, Game, Goal, Level, MANIFEST, Special, drawing,
    words,
};
use crate::explain::{
    Deal, Explainer, Feature, Labelled,
    steps::{Narrator, Step},
};

impl Explainer for Game {
    fn setup(&self, setup: &Setup) -> Option<String> {
        let setup: BubbleSetup = setup.parse().ok()?;
        Some(format!("Bubble Pop Kitchen: open up to level {}", setup.open_level))
    }

    fn outcome(&self, outcome: &Outcome) -> Option<String> {
        let session: BubbleOutcome = outcome.parse()?;
        let attempts: Vec<_> = session.attempts.iter().map(words::attempt).collect();
        Some(if attempts.is_empty() { "no attempts".to_owned() } else { attempts.join("; ") })
    }

    fn figures(&self, outcome: &Outcome) -> Option<Labelled> {
        let session: BubbleOutcome = outcome.parse()?;
        let stars: u32 = session.attempts.iter().map(|attempt| u32::from(attempt.stars)).sum();
        Some(vec![("Attempts", session.attempts.len().to_string()), ("Stars", stars.to_string())])
    }

    /// The open level, as a first attempt.
    fn deal(&self, seed: &Seed, setup: &Setup) -> Option<Deal> {
        let setup: BubbleSetup = setup.parse().ok()?;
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

    fn why_unpaid(&self) -> &'static str {
        "only a won level pays"
    }

    fn player(&self, fields: &Map<String, Value>, _: &dyn Fn(Instant) -> String) -> Option<Labelled> {
        let stars: u64 = fields.get("stars")?.as_object()?.values().filter_map(Value::as_u64).sum();
        Some(vec![
            ("unlocks", format!("Bubble up to level {}", fields.get("open_level")?)),
            ("progress", count(stars, "Bubble star")),
        ])
    }

    fn draw(&self, replay: &Replay, steps: &[Step]) -> Option<Markup> {
        let mut game = Bubble::new(&replay.seed, replay.setup.parse().ok()?).ok()?;
        // The steps tell of any invalid input.
        let _ = game.apply_all(&MANIFEST, &replay.inputs);
        Some(drawing::draw(&game.conclude(), steps))
    }

    fn narrator(&self, _: &dyn Ruleset, seed: &Seed, setup: &Setup) -> Result<Box<dyn Narrator>, SetupError> {
        Ok(Box::new(Bubble::new(seed, setup.parse()?)?))
    }

    fn features(&self) -> &'static [Feature] {
        &[
            ("special", Special::NAMES, &["steps", "*", "bubble"]),
            ("goal", Goal::NAMES, &["steps", "*", "goal"]),
            ("ending", AttemptEnd::NAMES, &["outcome", "attempts", "*", "end"]),
        ]
    }
}

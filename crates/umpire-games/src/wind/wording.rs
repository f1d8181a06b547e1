//! Wind Session, in words and pictures.

use maud::Markup;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use umpire_core::{
    Instant, Outcome, Replay, Ruleset, Seed, Setup, SetupError,
    words::{count, safe},
};

use super::{Buff, Game, Wind, WindEnd, WindOutcome, WindSetup, drawing};
use crate::explain::{
    Deal, Explainer, Feature, Labelled, names_in,
    steps::{Narrator, Step},
};

impl Explainer for Game {
    fn setup(&self, setup: &Setup) -> Option<String> {
        let setup: WindSetup = setup.parse().ok()?;
        Some(format!("Wind Session: the {} watch", safe(&setup.watch)))
    }

    fn outcome(&self, outcome: &Outcome) -> Option<String> {
        let session: WindOutcome = outcome.parse()?;
        Some(format!("{} after {}", session.end, count(session.rounds, "round")))
    }

    fn figures(&self, outcome: &Outcome) -> Option<Labelled> {
        let session: WindOutcome = outcome.parse()?;
        Some(vec![("Ending", session.end.to_string()), ("Rounds", session.rounds.to_string())])
    }

    fn deal(&self, hidden_seed: &Seed, _: &Setup) -> Option<Deal> {
        Some(rolls(hidden_seed))
    }

    fn why_unpaid(&self) -> &'static str {
        "only a finished Wind Session pays"
    }

    fn player(&self, fields: &Map<String, Value>, show: &dyn Fn(Instant) -> String) -> Option<Labelled> {
        let mut parts = vec![("watches", names_in(fields.get("watches")?)?)];
        let ready_at = fields.get("wind_ready_at")?.as_i64();
        parts.extend(ready_at.map(|at| ("coming", format!("the next Wind Session at {}", show(at)))));
        let buff = Buff::deserialize(fields.get("buff")?).ok();
        parts.extend(buff.map(|buff| ("buff", format!("{}% until {}", buff.percent, show(buff.until)))));
        Some(parts)
    }

    fn draw(&self, replay: &Replay, steps: &[Step]) -> Option<Markup> {
        Some(drawing::draw(replay, steps))
    }

    fn narrator(&self, _: &dyn Ruleset, seed: &Seed, _: &Setup) -> Result<Box<dyn Narrator>, SetupError> {
        Ok(Box::new(Wind::new(seed)))
    }

    fn features(&self) -> &'static [Feature] {
        &[("ending", WindEnd::NAMES, &["outcome", "end"])]
    }
}

fn rolls(hidden_seed: &Seed) -> Deal {
    let rolls = super::rolls(hidden_seed);
    let say =
        |(round, succeeds)| format!("round {round}: a push {}", if succeeds { "succeeds" } else { "slips" });
    Deal { json: json!({"rolls": rolls}), lines: (1..).zip(rolls).map(say).collect() }
}

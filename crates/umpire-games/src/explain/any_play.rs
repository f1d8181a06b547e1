//! Any game with no folder of its own. Its steps are its inputs, with the points that each brought.

use umpire_core::{Input, InputError, Play, words::safe};

use super::steps::{Logged, Narrator, State, Step};

pub(super) struct AnyPlay(pub(super) Box<dyn Play>);

impl AnyPlay {
    /// What has come of the play since the last step.
    fn effect(&self, score_before: u32) -> String {
        let gained = i64::from(self.0.score()) - i64::from(score_before);
        match self.0.fault() {
            Some(fault) => format!("FAULT, {}; the log is not played from here on", safe(fault)),
            None if gained == 0 => String::new(),
            None => format!("{gained:+}"),
        }
    }
}

impl Narrator for AnyPlay {
    fn state(&self) -> State {
        (self.0.score(), self.0.state_hash())
    }

    fn play(&mut self, logged: &Logged<'_>, input: &Input, steps: &mut Vec<Step>) -> Result<(), InputError> {
        if self.0.fault().is_some() {
            return Ok(());
        }
        let before = self.0.score();
        self.0.apply(input)?;
        let step = self.step_of(logged, &self.effect(before));
        steps.push(step.with_detail(serde_json::json!({"arguments": logged.named.arguments})));
        Ok(())
    }

    /// A game that moves by itself may go on after its last input.
    fn play_out(&mut self, steps: &mut Vec<Step>) {
        if self.0.fault().is_some() {
            return;
        }
        let score_before = self.0.score();
        let last_input_at = self.0.played_ms();
        self.0.finish();
        let at = self.0.played_ms();
        if at > last_input_at || self.0.fault().is_some() {
            let text = format!("the game plays on to its end {}", self.effect(score_before));
            steps.push(Step::timed(self.state(), at, "end", text.trim_end().to_owned()));
        }
    }
}

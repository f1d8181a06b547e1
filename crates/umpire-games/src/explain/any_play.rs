//! Any game with no folder of its own. Its steps are its inputs, with the points that each brought.

use umpire_core::{Input, InputError, Play, words::safe};

use super::steps::{Logged, Narrator, State, Step};

pub(super) struct AnyPlay {
    pub(super) play: Box<dyn Play>,
    /// Whether a step has said that `describe` failed.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    pub(super) has_lost_words: bool,
}

impl AnyPlay {
    /// What has come of the play since the last step.
    fn effect(&self, score_before: u32) -> String {
        let gained = i64::from(self.play.score()) - i64::from(score_before);
        match self.play.fault() {
            Some(fault) => format!("FAULT, {}; the log is not played from here on", safe(fault)),
            None if gained == 0 => String::new(),
            None => format!("{gained:+}"),
        }
    }
}

impl Narrator for AnyPlay {
    fn state(&self) -> State {
        (self.play.score(), self.play.state_hash())
    }

    // A browser's build leaves the rules' own words out, to stay small.
    #[cfg_attr(target_family = "wasm", expect(unused_mut))]
    fn play(&mut self, logged: &Logged<'_>, input: &Input, steps: &mut Vec<Step>) -> Result<(), InputError> {
        if self.play.fault().is_some() {
            return Ok(());
        }
        let before = self.play.score();
        self.play.apply(input)?;
        let mut step = self.step_of(logged, &self.effect(before));
        let mut detail = serde_json::json!({"arguments": logged.named.arguments});
        #[cfg(not(target_family = "wasm"))]
        match self.play.description() {
            Ok(None) => {}
            Ok(Some(words)) => {
                step.text = format!("{} ({})", safe(&words), step.text);
                detail["description"] = words.into();
            }
            Err(_) if self.has_lost_words => {}
            Err(problem) => {
                self.has_lost_words = true;
                step.text = format!(
                    "{} (`describe` failed, so there are no words from here on: {})",
                    step.text,
                    safe(problem)
                );
            }
        }
        steps.push(step.with_detail(detail));
        Ok(())
    }

    /// A game that moves by itself may go on after its last input.
    fn play_out(&mut self, steps: &mut Vec<Step>) {
        if self.play.fault().is_some() {
            return;
        }
        let score_before = self.play.score();
        let last_input_at = self.play.played_ms();
        self.play.finish();
        let at = self.play.played_ms();
        if at > last_input_at || self.play.fault().is_some() {
            let text = format!("the game plays on to its end {}", self.effect(score_before));
            steps.push(Step::timed(self.state(), at, "end", text.trim_end().to_owned()));
        }
    }
}

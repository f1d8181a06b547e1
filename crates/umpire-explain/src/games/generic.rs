//! Any game with no folder of its own. Its steps are its inputs, with the points that each brought.

use anyhow::anyhow;
use umpire_games::{catalogue::Play, custom::CustomInput};

use super::Explainer;
use crate::steps::{Narrator, State, Step};

pub(super) struct Explain;

impl Explainer for Explain {}

pub(super) struct AnyPlay(pub(super) Box<dyn Play>);

impl Narrator for AnyPlay {
    fn state(&self) -> State {
        (self.0.score(), self.0.state_hash())
    }

    fn play(&mut self, index: usize, input: &CustomInput, steps: &mut Vec<Step>) -> anyhow::Result<()> {
        let before = self.0.score();
        self.0.apply(input).map_err(|reason| anyhow!(reason))?;
        let gained = i64::from(self.0.score()) - i64::from(before);
        let effect = if gained == 0 { String::new() } else { format!("{gained:+}") };
        steps.push(
            self.step(index, input, &effect).with_detail(serde_json::json!({"arguments": input.arguments})),
        );
        Ok(())
    }
}

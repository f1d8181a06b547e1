//! Wind Session's steps: one for each round.

use serde::Serialize;
use umpire_games::{Game, Input, custom::CustomInput, wind::Wind};

use crate::steps::{Narrator, State, Step};

#[derive(Serialize)]
pub(super) struct RoundDetail {
    /// Counted from 1.
    round: u32,
    /// The tension gained.
    pub(super) points: u32,
    pub(super) slipped: bool,
}

impl Narrator for Wind {
    fn state(&self) -> State {
        (self.score(), self.state_hash())
    }

    fn play(&mut self, index: usize, named: &CustomInput, steps: &mut Vec<Step>) -> anyhow::Result<()> {
        let input = Input::try_from(named).map_err(anyhow::Error::msg)?;
        let round = self.round() + 1;
        let points = self.apply(input)?;
        let slipped = points == 0;
        let text = if slipped { format!("round {round} slips") } else { format!("round {round}, +{points}") };
        steps.push(self.step(index, named, &text).with_detail(RoundDetail { round, points, slipped }));
        Ok(())
    }
}

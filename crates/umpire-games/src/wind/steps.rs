//! Wind Session's steps: one for each round.

use serde::Serialize;
use umpire_core::{Input, InputError, Play};

use super::Wind;
use crate::explain::steps::{Logged, Narrator, State, Step};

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

    fn play(&mut self, logged: &Logged<'_>, input: &Input, steps: &mut Vec<Step>) -> Result<(), InputError> {
        let round = self.round() + 1;
        let points = self.step(input)?;
        let slipped = points == 0;
        let text = if slipped { format!("round {round} slips") } else { format!("round {round}, +{points}") };
        steps.push(self.step_of(logged, &text).with_detail(RoundDetail { round, points, slipped }));
        Ok(())
    }
}

use serde::Serialize;
use umpire_games::{Game, Input, wind::Wind};

use super::{Detail, Narrator, Step};

#[derive(Serialize)]
pub(crate) struct RoundDetail {
    /// Counted from 1.
    pub(crate) round: u32,
    /// The tension gained.
    pub(crate) points: u32,
    pub(crate) slipped: bool,
}

impl Narrator for Wind {
    fn play(&mut self, input: (usize, Input), steps: &mut Vec<Step>) -> anyhow::Result<()> {
        let round = self.round() + 1;
        let points = self.apply(input.1)?;
        let slipped = points == 0;
        let text = if slipped { format!("round {round} slips") } else { format!("round {round}, +{points}") };
        steps.push(Step::input(
            self,
            input,
            Some(Detail::Round(RoundDetail { round, points, slipped })),
            &text,
        ));
        Ok(())
    }
}

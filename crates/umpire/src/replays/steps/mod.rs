//! A replay as a list of what happened, which the trace prints and the report draws.

mod bubble;
mod rhythm;
mod wind;

use anyhow::bail;
pub(crate) use bubble::{ShotDetail, StartDetail};
pub(crate) use rhythm::{RhythmDetail, RhythmResult};
use serde::Serialize;
use umpire_games::{Action, AnyGame, Game, Input, StateHash, bubble::Cell};
use umpire_protocol::Replay;
pub(crate) use wind::RoundDetail;

/// An input and what it did, or something that time alone brought.
#[derive(Serialize)]
pub(crate) struct Step {
    pub(crate) at: u32,
    #[serde(rename = "do")]
    pub(crate) verb: &'static str,
    /// The index in the log, if this is an input.
    pub(crate) input: Option<usize>,
    #[serde(flatten)]
    pub(crate) detail: Option<Detail>,
    /// The score so far.
    pub(crate) score: u32,
    /// The state's hash after the step, as a trail holds it.
    hash: StateHash,
    /// The step in words.
    pub(crate) text: String,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Detail {
    Rhythm(RhythmDetail),
    Start(StartDetail),
    Shot(ShotDetail),
    Round(RoundDetail),
    Invalid { invalid: String },
}

impl Step {
    fn timed(game: &impl Game, at: u32, verb: &'static str, detail: Option<Detail>, text: String) -> Self {
        Self { at, verb, input: None, detail, score: game.score(), hash: game.state_hash(), text }
    }

    fn input(game: &impl Game, (index, input): (usize, Input), detail: Option<Detail>, text: &str) -> Self {
        let verb = input.action.name();
        let argument = match input.action {
            Action::Press { lane } | Action::Release { lane } => format!(" lane {lane}"),
            Action::Shoot { angle } => format!(" at angle {angle}"),
            _ => String::new(),
        };
        let text = format!("{verb}{argument}{}{text}", if text.is_empty() { "" } else { ": " });
        Self { input: Some(index), ..Self::timed(game, input.at, verb, detail, text) }
    }

    /// The Bubble board after this step, and the cell that a shot landed in.
    pub(super) fn board(&self) -> Option<(&[String], Option<Cell>)> {
        match &self.detail {
            Some(Detail::Start(start)) => Some((&start.board, None)),
            Some(Detail::Shot(shot)) => Some((&shot.board, Some(shot.landed))),
            _ => None,
        }
    }
}

/// Turns one game's inputs into steps.
trait Narrator: Game {
    /// Applies a valid input, and adds whatever happened up to and with it.
    fn play(&mut self, input: (usize, Input), steps: &mut Vec<Step>) -> anyhow::Result<()>;

    /// Ends the log, and adds whatever follows from that.
    fn play_out(&mut self, _steps: &mut Vec<Step>) {}
}

/// The steps of a replay. An invalid input is a step, and no later input is played.
pub(crate) fn of(replay: &Replay) -> anyhow::Result<Vec<Step>> {
    match AnyGame::new(&replay.seed, &replay.setup)? {
        AnyGame::Rhythm(game) => narrate(game, replay),
        AnyGame::Bubble(game) => narrate(game, replay),
        AnyGame::Wind(game) => narrate(game, replay),
        _ => bail!("{} has no trace", replay.setup.game()),
    }
}

fn narrate(mut game: impl Narrator, replay: &Replay) -> anyhow::Result<Vec<Step>> {
    // Known beforehand, so that an invalid input doesn't move the clock.
    let invalid = umpire_verify::simulate(replay)?.invalid;
    let mut steps = Vec::new();
    for (index, &input) in replay.inputs.iter().enumerate() {
        if let Some((_, error)) = invalid.filter(|&(invalid, _)| invalid == index) {
            let text = format!("INVALID, {error}; the log is not played from here on");
            let detail = Detail::Invalid { invalid: error.to_string() };
            steps.push(Step::input(&game, (index, input), Some(detail), &text));
            break;
        }
        game.play((index, input), &mut steps)?;
    }
    game.play_out(&mut steps);
    Ok(steps)
}

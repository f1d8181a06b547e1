//! Re-simulates a replay and decides whether it stands.

use umpire_games::{Action, AnyGame, Game, Input, InputError, Outcome, wind::Choice};
use umpire_protocol::{Context, Mismatch, Reason, Refusal, Replay, Verdict};

use crate::{signals, trail};

/// How much sooner than its game could have been played a replay may arrive.
const EARLY_GRACE_MS: i64 = 5_000;

/// A replay's inputs, played to the end.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Simulation {
    /// The game after its last input, finished.
    pub game: AnyGame,
    pub outcome: Outcome,
    /// The index of the first input that the game refused, and why. Nothing after it was played.
    pub invalid: Option<(usize, InputError)>,
}

/// Plays a replay's inputs, as far as they are valid. Fails only if its rules or setup can't be played.
pub fn simulate(replay: &Replay) -> Result<Simulation, Refusal> {
    play(replay, &replay.inputs)
}

fn play(replay: &Replay, inputs: &[Input]) -> Result<Simulation, Refusal> {
    Refusal::check_rules(replay.rules)?;
    let mut game = AnyGame::new(&replay.seed, &replay.setup)?;
    let invalid = game.apply_all(inputs).err();
    Ok(Simulation { outcome: game.finish(), game, invalid })
}

/// Judges a replay. Fails only if its rules or setup can't be played.
///
/// Of several faults the verdict names the first of: `move_mismatch`, `invalid_input`, `score_mismatch`,
/// `expired`, `too_early`. So `expired` means that nothing else was wrong with the log.
pub fn verify(replay: &Replay) -> Result<Verdict, Refusal> {
    let context = replay.context.as_ref();
    if let Some(choices) = context.and_then(|context| context.choices.as_deref())
        && let Some(detail) = departure(choices, &replay.inputs)
    {
        let committed: Vec<Input> = choices.iter().map(|choice| choice.action().at(0)).collect();
        return Ok(
            Verdict::verified(play(replay, &committed)?.outcome).rejected(Reason::MoveMismatch, detail)
        );
    }

    let Simulation { game, outcome, invalid } = simulate(replay)?;
    let score = outcome.score();
    let mut verdict = Verdict::verified(outcome);
    verdict.signals = signals::of(&game);
    if let Some((index, error)) = invalid {
        let Input { at, action } = replay.inputs[index];
        let detail = format!("inputs[{index}], `{}` at {at} ms, is invalid: {error}", action.name());
        return Ok(verdict.rejected(Reason::InvalidInput, detail));
    }
    if let Some(claim) = replay.claim.as_ref().filter(|claim| claim.score != i64::from(score)) {
        let mut mismatch = Mismatch::new(claim.score, score, None);
        mismatch.first_difference = trail::trail_difference(replay)?;
        verdict.mismatch = Some(Box::new(mismatch));
        return Ok(verdict.rejected(Reason::ScoreMismatch, trail::describe(&mismatch)));
    }
    Ok(match context.and_then(|context| untimely(context, game.played_ms())) {
        Some((reason, detail)) => verdict.rejected(reason, detail),
        None => verdict,
    })
}

/// How a Wind log departs from the committed choices, if it does.
fn departure(committed: &[Choice], inputs: &[Input]) -> Option<String> {
    for (index, choice) in committed.iter().enumerate() {
        match inputs.get(index).map(|input| input.action) {
            Some(action) if action == choice.action() => {}
            Some(other) => {
                return Some(format!("inputs[{index}] is `{}`, but `{choice}` was committed", other.name()));
            }
            None => {
                return Some(format!(
                    "the log has {index} inputs, but {} choices were committed",
                    committed.len()
                ));
            }
        }
    }
    let uncommitted = inputs.iter().skip(committed.len()).position(|input| input.action == Action::Push)?;
    Some(format!("inputs[{}] is a push that was never committed with a move", committed.len() + uncommitted))
}

fn untimely(context: &Context, played_ms: u32) -> Option<(Reason, String)> {
    let arrived_at = context.arrived_at?;
    if let Some(late_ms) = context.expires_at.map(|end| arrived_at.saturating_sub(end)).filter(|&ms| ms > 0) {
        return Some((
            Reason::Expired,
            format!("the replay arrived {} after its ticket expired", seconds(late_ms)),
        ));
    }
    let elapsed_ms = arrived_at.saturating_sub(context.started_at?);
    (elapsed_ms < i64::from(played_ms) - EARLY_GRACE_MS).then(|| {
        let (elapsed, played) = (seconds(elapsed_ms), seconds(played_ms.into()));
        (
            Reason::TooEarly,
            format!("the replay arrived {elapsed} after its start, but the game takes {played} to play"),
        )
    })
}

fn seconds(ms: i64) -> String {
    format!("{} s", ms as f64 / 1e3)
}

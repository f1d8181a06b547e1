//! Re-simulates a replay and decides whether it stands.

use umpire_core::{Context, Mismatch, Reason, Refusal, Replay, Verdict};
use umpire_games::{
    AnyGame, Game, Input, InputError, Outcome, SetupError,
    catalogue::{Catalogue, InvalidInput, Log, Ruleset},
    custom::CustomInput,
    wind::Choice,
};

use crate::{rhythm_signals, trail};

/// How much sooner than its game could have been played a replay may arrive.
pub const EARLY_GRACE_MS: u32 = 5_000;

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
    let ruleset = Catalogue::built_in().get(&replay.setup.game_id(), replay.rules)?;
    let dealt = ruleset.deal(&replay.seed, &replay.setup)?;
    let mut game = dealt.built_in().cloned().ok_or_else(|| SetupError::OtherGame(replay.setup.game_id()))?;
    let invalid = game.apply_all(&replay.inputs).err();
    Ok(Simulation { outcome: game.finish(), game, invalid })
}

/// A [`Simulation`] of any game.
pub struct Played {
    pub play: Box<dyn umpire_games::catalogue::Play>,
    pub outcome: Outcome,
    pub invalid: Option<InvalidInput>,
}

/// Plays `log` on a replay's deal, as far as it is valid.
pub fn play(ruleset: &dyn Ruleset, replay: &Replay, log: Log<'_>) -> Result<Played, Refusal> {
    let mut play = ruleset.deal(&replay.seed, &replay.setup)?;
    let invalid = play.apply_all(ruleset.manifest(), log).err();
    Ok(Played { outcome: play.finish(), play, invalid })
}

/// Judges a replay. Fails only if its rules or setup can't be played.
///
/// Of several faults the verdict names the first of: `move_mismatch`, `rules_fault`, `invalid_input`,
/// `score_mismatch`, `expired`, `too_early`. So `expired` means that nothing else was wrong with the log.
pub fn verify(replay: &Replay) -> Result<Verdict, Refusal> {
    verify_with(Catalogue::built_in(), replay)
}

/// Judges a replay of any game in the catalogue.
pub fn verify_with(catalogue: &Catalogue, replay: &Replay) -> Result<Verdict, Refusal> {
    let ruleset = catalogue.get(&replay.setup.game_id(), replay.rules)?;
    let context = replay.context.as_ref();
    if let Some(choices) = context.and_then(|context| context.choices.as_deref())
        && let Some(detail) = departure(choices, replay.log())
    {
        let committed: Vec<Input> = choices.iter().map(|choice| choice.action().at(0)).collect();
        let outcome = play(ruleset, replay, Log::BuiltIn(&committed))?.outcome;
        return Ok(Verdict::verified(outcome).rejected(Reason::MoveMismatch, detail));
    }

    let Played { play: game, outcome, invalid } = play(ruleset, replay, replay.log())?;
    let score = outcome.score();
    let mut verdict = Verdict::verified(outcome);
    if let Some(fault) = game.fault() {
        return Ok(verdict.rejected(Reason::RulesFault, fault));
    }
    verdict.signals = rhythm_signals::of(&*game);
    if let Some(InvalidInput { index, reason }) = invalid
        && let Some(CustomInput { at, verb, .. }) = replay.log().split_at(index).1.named().next()
    {
        let detail = format!("inputs[{index}], `{verb}` at {at} ms, is invalid: {reason}");
        return Ok(verdict.rejected(Reason::InvalidInput, detail));
    }
    if let Some(claim) = replay.claim.as_ref().filter(|claim| claim.score != i64::from(score)) {
        let mut mismatch = Mismatch::new(claim.score, score, None);
        mismatch.first_difference = trail::trail_difference_with(catalogue, replay)?;
        verdict.mismatch = Some(Box::new(mismatch));
        return Ok(verdict.rejected(Reason::ScoreMismatch, trail::describe(&mismatch)));
    }
    Ok(match context.and_then(|context| untimely(context, game.played_ms())) {
        Some((reason, detail)) => verdict.rejected(reason, detail),
        None => verdict,
    })
}

/// How a log departs from the committed choices, if it does.
fn departure(committed: &[Choice], log: Log<'_>) -> Option<String> {
    let mut verbs = log.named().map(|input| input.verb);
    for (index, choice) in committed.iter().enumerate() {
        match verbs.next() {
            Some(verb) if verb == choice.name() => {}
            Some(other) => {
                return Some(format!("inputs[{index}] is `{other}`, but `{choice}` was committed"));
            }
            None => {
                return Some(format!(
                    "the log has {index} inputs, but {} choices were committed",
                    committed.len()
                ));
            }
        }
    }
    let uncommitted = verbs.position(|verb| verb == Choice::Push.name())?;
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
    (elapsed_ms < i64::from(played_ms) - i64::from(EARLY_GRACE_MS)).then(|| {
        let elapsed = seconds(elapsed_ms);
        let played = seconds(played_ms.into());
        (
            Reason::TooEarly,
            format!("the replay arrived {elapsed} after its start, but the game takes {played} to play"),
        )
    })
}

fn seconds(ms: i64) -> String {
    format!("{} s", ms as f64 / 1e3)
}

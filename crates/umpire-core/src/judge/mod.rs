//! Re-simulates a replay and decides whether it stands.

pub mod steadiness;
mod trail;

pub use trail::trail_difference;

use crate::{
    Catalogue, Choice, Context, InputLog, InvalidInput, Mismatch, NamedInput, Outcome, Play, Reason, Refusal,
    Replay, Ruleset, Seed, Setup, Verdict,
};

/// How much sooner than its game could have been played a replay may arrive.
pub const EARLY_GRACE_MS: u32 = 5_000;

/// A log, played to its end.
pub struct Played {
    /// The game after its last valid input, finished.
    pub play: Box<dyn Play>,
    pub outcome: Outcome,
    pub invalid: Option<InvalidInput>,
}

impl Played {
    /// Plays a log on a deal, as far as it is valid. Fails only if the setup can't be played.
    pub fn new(ruleset: &dyn Ruleset, seed: &Seed, setup: &Setup, log: &InputLog) -> Result<Self, Refusal> {
        let mut play = ruleset.deal(seed, setup)?;
        let invalid = play.apply_all(ruleset.manifest(), log).err();
        Ok(Self { outcome: play.finish(), play, invalid })
    }
}

impl Replay {
    /// Its rules.
    pub fn ruleset<'a>(&self, catalogue: &'a Catalogue) -> Result<&'a dyn Ruleset, Refusal> {
        Ok(catalogue.get(self.setup.game(), self.rules)?)
    }

    /// Plays its inputs, as far as they are valid. Fails only if its rules or setup can't be played.
    pub fn play(&self, catalogue: &Catalogue) -> Result<Played, Refusal> {
        Played::new(self.ruleset(catalogue)?, &self.seed, &self.setup, &self.inputs)
    }
}

impl InputLog {
    /// The log that makes these choices at once.
    pub fn of_choices(choices: &[Choice]) -> Self {
        choices.iter().map(|choice| NamedInput::new(0, choice.name(), [])).collect()
    }
}

/// Judges a replay. Fails only if its rules or setup can't be played.
///
/// Of several faults the verdict names the first of: `move_mismatch`, `rules_fault`, `invalid_input`,
/// `score_mismatch`, `expired`, `too_early`. So `expired` means that nothing else was wrong with the log.
pub fn verify(catalogue: &Catalogue, replay: &Replay) -> Result<Verdict, Refusal> {
    let context = replay.context.as_ref();
    if let Some(choices) = context.and_then(|context| context.choices.as_deref())
        && let Some(detail) = departure(choices, &replay.inputs)
    {
        let committed = InputLog::of_choices(choices);
        let outcome =
            Played::new(replay.ruleset(catalogue)?, &replay.seed, &replay.setup, &committed)?.outcome;
        return Ok(Verdict::verified(outcome).rejected(Reason::MoveMismatch, detail));
    }

    let Played { play: game, outcome, invalid } = replay.play(catalogue)?;
    let score = outcome.score();
    let mut verdict = Verdict::verified(outcome);
    if let Some(fault) = game.fault() {
        return Ok(verdict.rejected(Reason::RulesFault, fault));
    }
    verdict.signals = game.signals();
    if let Some(InvalidInput { index, reason }) = invalid
        && let Some(NamedInput { at, verb, .. }) = replay.inputs.named().get(index)
    {
        let detail = format!("inputs[{index}], `{verb}` at {at} ms, is invalid: {reason}");
        return Ok(verdict.rejected(Reason::InvalidInput, detail));
    }
    if let Some(claim) = replay.claim.as_ref().filter(|claim| claim.score != i64::from(score)) {
        let mut mismatch = Mismatch::new(claim.score, score, None);
        mismatch.first_difference = trail_difference(catalogue, replay)?;
        verdict.mismatch = Some(Box::new(mismatch));
        return Ok(verdict.rejected(Reason::ScoreMismatch, trail::describe(&mismatch)));
    }
    Ok(match context.and_then(|context| untimely(context, game.played_ms())) {
        Some((reason, detail)) => verdict.rejected(reason, detail),
        None => verdict,
    })
}

/// How a log departs from the committed choices, if it does.
fn departure(committed: &[Choice], log: &InputLog) -> Option<String> {
    let mut verbs = log.named().into_iter().map(|input| input.verb);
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

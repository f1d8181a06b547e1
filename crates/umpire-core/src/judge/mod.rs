//! Re-simulates a replay and decides whether it stands.

#[cfg(not(target_family = "wasm"))]
mod quickness;
pub mod steadiness;
mod trail;

use std::sync::Arc;

pub use trail::trail_difference;

use crate::{
    Catalogue, Choice, Context, InputLog, InvalidInput, Mismatch, NamedInput, Outcome, Play, Reason, Refusal,
    Replay, Ruleset, Seed, Setup, Timing, Verdict,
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

/// What a scan needs to know of a play, beyond its log. A module's is stored, so that it need not be played again.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct PlaySummary {
    pub played_ms: u32,
    /// The place in the log of the first invalid input.
    pub invalid_input: Option<u32>,
    pub timing: Option<Timing>,
}

impl Played {
    /// Plays a log on a deal, as far as it is valid. Fails only if the setup can't be played.
    pub fn new(ruleset: &dyn Ruleset, seed: &Seed, setup: &Setup, log: &InputLog) -> Result<Self, Refusal> {
        ruleset.play(seed, setup, log, None)
    }

    /// What a scan needs to know of it.
    pub fn summary(&self) -> PlaySummary {
        let invalid_input = self.invalid.as_ref().map(|invalid| invalid.index as u32);
        PlaySummary {
            played_ms: self.play.played_ms(),
            invalid_input,
            timing: self.play.timing().ok().flatten(),
        }
    }
}

impl Replay {
    /// Its rules, as its session had them.
    pub fn ruleset(&self, catalogue: &Catalogue) -> Result<Arc<dyn Ruleset>, Refusal> {
        let ruleset = catalogue.shared(self.setup.game(), self.rules)?;
        Ok(match self.session().zip(ruleset.session_rules()) {
            Some((session, rules)) => rules.in_session(session.clone()),
            None => ruleset.clone(),
        })
    }

    /// Plays it to be judged. Rules that could go wrong by chance make sure of a result that goes against the claim.
    pub fn play_for_verdict(&self, ruleset: &dyn Ruleset) -> Result<Played, Refusal> {
        ruleset.play(&self.seed, &self.setup, &self.inputs, self.claim.as_ref().map(|claim| claim.score))
    }

    /// Plays its inputs, as far as they are valid. Fails only if its rules or setup can't be played.
    pub fn play(&self, catalogue: &Catalogue) -> Result<Played, Refusal> {
        Played::new(&*self.ruleset(catalogue)?, &self.seed, &self.setup, &self.inputs)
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
    let ruleset = catalogue.get(replay.setup.game(), replay.rules)?;
    if let Some(rules) = ruleset.session_rules() {
        return Ok(rules.judge(replay)?.0);
    }
    let context = replay.context.as_ref();
    if let Some(choices) = context.and_then(|context| context.choices.as_deref())
        && let Some(detail) = departure(choices, &replay.inputs)
    {
        let committed = InputLog::of_choices(choices);
        let outcome = Played::new(ruleset, &replay.seed, &replay.setup, &committed)?.outcome;
        return Ok(Verdict::verified(outcome).rejected(Reason::MoveMismatch, detail));
    }

    verdict_on(ruleset, replay, replay.play_for_verdict(ruleset)?)
}

/// Judges a replay that has been played, and has no committed choices to depart from.
pub fn verdict_on(ruleset: &dyn Ruleset, replay: &Replay, played: Played) -> Result<Verdict, Refusal> {
    let Played { play: game, outcome, invalid } = played;
    let context = replay.context.as_ref();
    let score = outcome.score();
    let mut verdict = Verdict::verified(outcome);
    if let Some(fault) = game.fault() {
        // Staff may accept this play, so they must be told if it could not have been played in the time.
        let last_input_at = replay.inputs.resolved(ruleset.manifest()).last().map_or(0, |input| input.at);
        let lateness = context.and_then(|context| untimely(context, last_input_at));
        let besides = lateness.map(|(_, detail)| format!(". Besides, {detail}")).unwrap_or_default();
        return Ok(verdict.rejected(Reason::RulesFault, fault + &besides));
    }
    verdict.signals = game.signals();
    // A client has no use for this one, and it would add to every player's download.
    #[cfg(not(target_family = "wasm"))]
    if ruleset.pays_for_speed() && replay.inputs.size() > quickness::RUN {
        verdict.signals.extend(quickness::of_log(ruleset.manifest(), &replay.inputs));
    }
    if let Some(InvalidInput { index, reason }) = invalid
        && let Some(NamedInput { at, verb, .. }) = replay.inputs.named().get(index)
    {
        let detail = format!("inputs[{index}], `{verb}` at {at} ms, is invalid: {reason}");
        return Ok(verdict.rejected(Reason::InvalidInput, detail));
    }
    if let Some(claim) = replay.claim.as_ref().filter(|claim| claim.score != i64::from(score)) {
        // A module's play holds a runner, which the search can use.
        drop(game);
        let mut mismatch = Mismatch::new(claim.score, score, None);
        mismatch.first_difference = trail::first_difference(ruleset, replay)?;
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

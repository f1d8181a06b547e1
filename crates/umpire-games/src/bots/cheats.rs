//! Players who cheat, for trying the signals on. Every log is valid, and its claim is true.

use umpire_core::{Catalogue, Input, InputLog, Played, Refusal, Replay};

use super::claiming;

/// Makes a replay's moves again, one each `interval_ms`.
pub fn at_interval(catalogue: &Catalogue, replay: &Replay, interval_ms: u32) -> Result<Replay, Refusal> {
    play_as_able(catalogue, replay, &replay.inputs, |taken, _| interval_ms.saturating_mul(taken + 1))
}

/// Plays another session's inputs on a replay's deal.
pub fn copying(catalogue: &Catalogue, replay: &Replay, source: &InputLog) -> Result<Replay, Refusal> {
    play_as_able(catalogue, replay, source, |_, at| at)
}

/// Leaves out each input that the game refuses. `time` is given how many were taken so far, and an input's own time.
fn play_as_able(
    catalogue: &Catalogue,
    dealt: &Replay,
    source: &InputLog,
    time: impl Fn(u32, u32) -> u32,
) -> Result<Replay, Refusal> {
    let Replay { seed, setup, .. } = dealt;
    let ruleset = &*dealt.ruleset(catalogue)?;
    let mut play = ruleset.deal(seed, setup)?;
    let mut taken = Vec::new();
    for input in source.named().iter().filter_map(|named| ruleset.manifest().resolve(named).ok()) {
        let input = Input { at: time(taken.len() as u32, input.at), ..input };
        if input.check_order(play.played_ms()).and_then(|()| play.apply(&input)).is_ok() {
            taken.push(input);
        }
    }
    // Played afresh, because a refused input may have moved the clock on.
    let log = ruleset.manifest().log(&taken);
    match Played::new(ruleset, seed, setup, &log)? {
        Played { invalid: Some(invalid), .. } => Err(Refusal::malformed(invalid.reason.0)),
        Played { outcome, .. } => Ok(claiming(seed, setup.clone(), log, outcome.score())),
    }
}

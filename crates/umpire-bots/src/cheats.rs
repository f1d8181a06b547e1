//! Players who cheat, for trying the signals on. Every log is valid, and its claim is true.

use umpire_core::{Claim, Refusal, Replay};
use umpire_games::{
    Input, Seed, Setup,
    catalogue::{Catalogue, Log},
    custom::CustomInput,
    rhythm::RhythmSetup,
};

use crate::{hand::Hand, rhythm::KEY_DOWN_MS, rhythm_from_timing};

/// Hits every note, with a fresh draw from one bell curve as each error.
pub fn with_noise(seed: &Seed, setup: RhythmSetup, deviation_ms: u16, variation: u64) -> Replay {
    let mut hand = Hand::new(seed, &format!("bot/noise/{variation}"));
    rhythm_from_timing(seed, setup, |_, _| {
        Some((hand.error(deviation_ms.into(), i32::MAX), hand.about(KEY_DOWN_MS)))
    })
}

/// Makes a replay's moves again, one each `interval_ms`.
pub fn at_interval(catalogue: &Catalogue, replay: &Replay, interval_ms: u32) -> Result<Replay, Refusal> {
    play_as_able(catalogue, replay, replay.log(), |taken, _| interval_ms.saturating_mul(taken + 1))
}

/// Plays another session's inputs on a replay's deal.
pub fn copying(catalogue: &Catalogue, replay: &Replay, source: Log<'_>) -> Result<Replay, Refusal> {
    play_as_able(catalogue, replay, source, |_, at| at)
}

/// Leaves out each input that the game refuses. `time` is given how many were taken so far, and an input's own time.
fn play_as_able(
    catalogue: &Catalogue,
    dealt: &Replay,
    source: Log<'_>,
    time: impl Fn(u32, u32) -> u32,
) -> Result<Replay, Refusal> {
    let ruleset = catalogue.get(&dealt.setup.game_id(), dealt.rules)?;
    let mut play = ruleset.deal(&dealt.seed, &dealt.setup)?;
    let mut taken = Vec::new();
    for input in source.named() {
        let input = CustomInput { at: time(taken.len() as u32, input.at), ..input };
        if play.apply_all(ruleset.manifest(), Log::Custom(std::slice::from_ref(&input))).is_ok() {
            taken.push(input);
        }
    }
    let mut replay = Replay::new(dealt.seed, dealt.setup.clone(), Vec::new());
    if let Setup::Custom(_) = replay.setup {
        replay.custom_inputs = taken;
    } else {
        replay.inputs = taken.iter().filter_map(|input| Input::try_from(input).ok()).collect();
    }
    // Played afresh, because a refused input may have moved the clock on.
    let mut play = ruleset.deal(&replay.seed, &replay.setup)?;
    play.apply_all(ruleset.manifest(), replay.log()).map_err(|invalid| Refusal::malformed(invalid.reason))?;
    replay.claim = Some(Claim::new(play.finish().score()));
    Ok(replay)
}

//! Rhythm Tap, played from the chart.

use umpire_core::{Input, Play, Replay, Ruleset, Seed, SetupError};

use super::{Game, LANES, MANIFEST, Rhythm, RhythmSetup, chart, press, release};
use crate::bots::{Bot, Hand, Performance, Skill, claiming};

const KEY_DOWN_MS: i32 = 90;

/// Plays a song with the timing that `timing(note_index, lane)` gives each press, and claims the true score.
///
/// The answer is the press's error (negative is early) and how long the lane stays down, or `None` to skip the
/// press. A hold stays down for its own length as well. A lane is let up no later than its next press.
/// A setup that the rules refuse gets no claim.
pub fn from_timing(
    seed: &Seed,
    setup: RhythmSetup,
    mut timing: impl FnMut(usize, u8) -> Option<(i32, u32)>,
) -> Replay {
    let mut presses = Vec::new();
    for (index, note) in chart(seed, setup.song).iter().enumerate() {
        let length_ms = note.beat_times(setup.song).last().map_or(0, |last| last - note.at);
        for lane in note.lanes() {
            if let Some((error_ms, down_ms)) = timing(index, lane) {
                let at = note.at.saturating_add_signed(error_ms);
                presses.push((at, lane, at.saturating_add(length_ms).saturating_add(down_ms)));
            }
        }
    }
    let inputs = MANIFEST.log(&log(presses));
    let Ok(mut game) = Rhythm::new(seed, setup) else { return Replay::new(*seed, setup.into(), inputs) };
    game.apply_all(&MANIFEST, &inputs).expect("the log is in order, and its lanes are the chart's");
    claiming(seed, setup.into(), inputs, game.conclude().score)
}

/// Turns presses, each with its time, lane and time of release, into inputs in order.
fn log(mut presses: Vec<(u32, u8, u32)>) -> Vec<Input> {
    presses.sort_by_key(|&(at, ..)| at);
    let mut inputs: Vec<Input> = Vec::with_capacity(2 * presses.len());
    let mut last_release: [Option<usize>; LANES] = [None; LANES];
    for (at, lane, up_at) in presses {
        if let Some(index) = last_release[usize::from(lane)].replace(inputs.len() + 1) {
            inputs[index].at = inputs[index].at.min(at);
        }
        inputs.extend([press(at, lane.into()), release(up_at, lane.into())]);
    }
    inputs.sort_by_key(|input| input.at);
    inputs
}

/// Hits every note, with a fresh draw from one bell curve as each error.
pub fn with_noise(seed: &Seed, setup: RhythmSetup, deviation_ms: u16, variation: u64) -> Replay {
    let mut hand = Hand::new(seed, &format!("bot/noise/{variation}"));
    from_timing(seed, setup, |_, _| {
        Some((hand.error(deviation_ms.into(), i32::MAX), hand.about(KEY_DOWN_MS)))
    })
}

impl Bot for Game {
    fn play(&self, _: &dyn Ruleset, performance: Performance<'_>) -> Result<Replay, SetupError> {
        let setup: RhythmSetup = performance.setup.parse()?;
        setup.check()?;
        Ok(play(performance.seed, setup, performance.skill, performance.hand(setup.song.name())))
    }
}

fn play(seed: &Seed, setup: RhythmSetup, skill: Skill, mut hand: Hand) -> Replay {
    let (deviation_ms, limit_ms, fumbled_percent) = match skill {
        Skill::Perfect => (15, 50, 0),
        Skill::Good => (28, 100, 13),
        Skill::Poor => (36, 100, 36),
    };
    // Fumbling an exact share of the notes, not each by chance, keeps the tier the same from seed to seed.
    let notes = setup.song.note_count();
    let mut to_fumble = notes * fumbled_percent / 100;
    let fumbled: Vec<bool> = (0..notes)
        .map(|note| {
            let fumbles = hand.0.below(notes - note) < to_fumble;
            to_fumble -= u32::from(fumbles);
            fumbles
        })
        .collect();
    from_timing(seed, setup, |note, _| {
        let mut error_ms = hand.error(deviation_ms, limit_ms);
        if fumbled[note] {
            if hand.0.chance(70) {
                return None;
            }
            error_ms += if error_ms < 0 { -101 } else { 101 };
        }
        Some((error_ms, hand.about(KEY_DOWN_MS)))
    })
}

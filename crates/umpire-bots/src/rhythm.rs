//! Rhythm Tap, played from the chart.

use umpire_core::Replay;
use umpire_games::{
    Action, AnyGame, Game, Input, Seed, Setup,
    rhythm::{LANES, RhythmSetup, chart},
};

use crate::{Skill, claim::claiming, hand::Hand};

pub(crate) const KEY_DOWN_MS: i32 = 90;

/// Plays a song with the timing that `timing(note_index, lane)` gives each press, and claims the true score.
///
/// The answer is the press's error (negative is early) and how long the lane stays down, or `None` to skip the
/// press. A hold stays down for its own length as well. A lane is let up no later than its next press.
/// A setup that the rules refuse gets no claim.
pub fn rhythm_from_timing(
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
    let (inputs, setup) = (log(presses), Setup::Rhythm(setup));
    let Ok(mut game) = AnyGame::new(seed, &setup) else { return Replay::new(*seed, setup, inputs) };
    game.apply_all(&inputs).expect("the log is in order, and its lanes are the chart's");
    claiming(seed, setup, inputs, game.finish().score())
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
        let lane = lane.into();
        inputs.extend([Action::Press { lane }.at(at), Action::Release { lane }.at(up_at)]);
    }
    inputs.sort_by_key(|input| input.at);
    inputs
}

pub(crate) fn play(seed: &Seed, setup: RhythmSetup, skill: Skill, mut hand: Hand) -> Replay {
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
    rhythm_from_timing(seed, setup, |note, _| {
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

//! Simulated players who slow the game down, and honest ones who only take their time. The tests share this file.

use umpire_core::SignalName;
use umpire_games::rhythm::Song;

use crate::{
    cast::{Dice, Ledger},
    trials::{Trial, caught, spared},
};

/// Counted in players. Half of them play one song, and the rest play any.
pub(crate) const BY_PACE: &[Trial] = &[
    caught("0.75 speed, ten songs", 95.0, 2_000, |dice, players| slowed(dice, players, |_| 0.75, 0.1)),
    caught("0.25-0.75 speed, ten songs", 95.0, 2_000, |dice, players| {
        slowed(dice, players, |dice| dice.between(0.25, 0.75), 0.1)
    }),
    caught("0.75 speed, pausing in three songs of ten", 75.0, 2_000, |dice, players| {
        slowed(dice, players, |_| 0.75, 0.3)
    }),
    caught("0.75 speed, on the honest players' devices", 60.0, 2_000, |dice, players| {
        flagged(dice, players, 10, |dice| {
            let loading_s = usual_loading_s(dice);
            move |dice: &mut Dice, song_s| {
                song_s / 0.75 + loading_s * dice.between(0.5, 1.5) + sometimes(dice, 0.1, 2.0, 120.0)
            }
        })
    }),
    spared("pauses, slow loading and offline spells, 30 songs", 0.099, 20_000, |dice, players| {
        flagged(dice, players, 30, |dice| {
            let loading_s = usual_loading_s(dice);
            let (pausing, offline) = (dice.between(0.0, 0.6), dice.between(0.0, 0.3));
            move |dice: &mut Dice, song_s| {
                let delays_s =
                    sometimes(dice, pausing, 2.0, 120.0) + sometimes(dice, offline, 60.0, 20_000.0);
                song_s + loading_s * dice.between(0.5, 1.5) + delays_s
            }
        })
    }),
    spared("a device that always takes 19-21 s to load, 30 songs", 100.0, 200, |dice, players| {
        flagged(dice, players, 30, |_| |dice: &mut Dice, song_s| song_s + dice.between(19.0, 21.0))
    }),
];

/// A device's usual time to load, from 1.5 to 15 s. Each load varies by half either way.
fn usual_loading_s(dice: &mut Dice) -> f64 {
    1.5 * 10_f64.powf(dice.between(0.0, 1.0))
}

fn sometimes(dice: &mut Dice, chance: f64, least_s: f64, most_s: f64) -> f64 {
    if dice.between(0.0, 1.0) < chance { dice.between(least_s, most_s) } else { 0.0 }
}

fn slowed(dice: &mut Dice, players: usize, speed: fn(&mut Dice) -> f64, pausing: f64) -> usize {
    flagged(dice, players, 10, |dice| {
        let speed = speed(dice);
        move |dice: &mut Dice, song_s| {
            song_s / speed + dice.between(0.5, 4.0) + sometimes(dice, pausing, 2.0, 120.0)
        }
    })
}

/// Each player turns a song's length into the time from its start to its arrival, in seconds.
fn flagged<Player: FnMut(&mut Dice, f64) -> f64>(
    dice: &mut Dice,
    players: usize,
    plays: usize,
    hire: impl Fn(&mut Dice) -> Player,
) -> usize {
    let mut ledger = Ledger::default();
    for number in 0..players {
        let mut player = hire(dice);
        let favourite = (number % 2 == 0).then(|| dice.pick(Song::ALL));
        for play in 0..plays as i64 {
            let song = favourite.unwrap_or_else(|| dice.pick(Song::ALL));
            let taken_s = player(dice, f64::from(song.length_ms()) / 1e3);
            // A song runs its length with no inputs too, and only its times are on trial.
            ledger.add_taking(number, dice.song(song, &[]), 30_000 * play, (taken_s * 1e3) as i64);
        }
    }
    ledger.flagged(Some(SignalName::SlowPlay))
}

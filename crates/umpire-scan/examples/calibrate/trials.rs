//! Each kind of bot and of synthetic person, played many times. The tests share this file.

use umpire_core::{Replay, SignalName};
use umpire_games::{
    bubble::Attempt,
    rhythm::{Pet, RhythmSetup, Song},
};

use crate::cast::{Dice, Doubles, Ledger, Timing, edge, on_frames, perform, signals};

const SHORT: Song = Song::MorningMunch;

/// A kind of player, and how often it must be flagged.
pub(crate) struct Trial {
    pub(crate) name: &'static str,
    /// The least and most that may be flagged, in percent.
    pub(crate) percent: (f64, f64),
    /// How many the calibration plays.
    pub(crate) size: usize,
    /// Plays that many, and counts those that are flagged.
    pub(crate) run: fn(&mut Dice, usize) -> usize,
}

pub(crate) const fn caught(
    name: &'static str,
    percent: f64,
    size: usize,
    run: fn(&mut Dice, usize) -> usize,
) -> Trial {
    Trial { name, percent: (percent, 100.0), size, run }
}

pub(crate) const fn spared(
    name: &'static str,
    percent: f64,
    size: usize,
    run: fn(&mut Dice, usize) -> usize,
) -> Trial {
    Trial { name, percent: (0.0, percent), size, run }
}

/// Counted in plays.
pub(crate) const IN_VERDICTS: &[Trial] = &[
    caught("autoplay", 100.0, 10_000, |dice, plays| steady(dice, plays, 0.0, |_| 0.0)),
    caught("constant offset", 100.0, 10_000, |dice, plays| steady(dice, plays, 140.0, |_| 0.0)),
    caught("normal jitter, deviation 1.5 ms", 99.0, 10_000, |dice, plays| {
        steady(dice, plays, 140.0, |dice| dice.normal(1.5))
    }),
    caught("uniform jitter, deviation 1.5 ms", 99.0, 10_000, |dice, plays| {
        steady(dice, plays, 140.0, |dice| dice.between(-2.6, 2.6))
    }),
    caught("1.5 ms jitter, and 5% of taps 45-120 ms off", 99.0, 10_000, |dice, plays| {
        steady(dice, plays, 20.0, |dice| {
            let slips = dice.between(0.0, 1.0) < 0.05;
            if slips { dice.pick(&[-1.0, 1.0]) * dice.between(45.0, 120.0) } else { dice.normal(1.5) }
        })
    }),
    caught("key-down with 1.5 ms jitter", 99.0, 10_000, |dice, plays| {
        raising(dice, plays, Some(SignalName::SteadyKeyDown), |dice| {
            let mut timing = dice.timing(|dice| dice.normal(20.0));
            timing.iter_mut().for_each(|(_, down)| *down = Some((60.0 + dice.normal(1.5)).round() as u32));
            dice.song(SHORT, &timing)
        })
    }),
    spared("synthetic people, deviation 3-90 ms", 0.5, 10_000, |dice, plays| {
        raising(dice, plays, None, |dice| person(dice)(dice))
    }),
    spared("the same, read once a frame", 0.5, 10_000, |dice, plays| {
        raising(dice, plays, None, |dice| framed_person(dice)(dice))
    }),
];

/// Counted in players.
pub(crate) const IN_SCANS: &[Trial] = &[
    caught("uniform jitter of 3-60 ms either way, ten plays", 90.0, 1_000, |dice, players| {
        flagged(dice, players, 10, Some(SignalName::UniformTiming), |dice| {
            let (width, offset) = (dice.between(3.0, 60.0), dice.between(-30.0, 30.0));
            move |dice: &mut Dice| {
                let timing = dice.timing(|dice| offset + dice.between(-width, width));
                dice.song(SHORT, &timing)
            }
        })
    }),
    caught("bell-shaped noise, deviation 3-40 ms, twelve 70-note songs", 90.0, 1_000, |dice, players| {
        flagged(dice, players, 12, Some(SignalName::MemorylessTiming), |dice| {
            let (deviation, offset) = (dice.between(3.0, 40.0), dice.between(-15.0, 15.0));
            move |dice: &mut Dice| {
                let timing = dice.timing(|dice| offset + dice.normal(deviation));
                dice.song(Song::SnackTime, &timing)
            }
        })
    }),
    caught("synthetic timing, reused once", 95.0, 1_000, |dice, copies| {
        let source = |_| {
            let deviation = deviation(dice).min(50.0);
            dice.timing(|dice| dice.normal(deviation))
        };
        let sources: Vec<_> = (0..copies).map(source).collect();
        reused(dice, sources.iter().map(Vec::as_slice))
    }),
    caught("Umpire's solver, one session", 95.0, 200, |dice, players| {
        shooters(dice, players, 1, |_, _, angle| angle)
    }),
    caught("a solver that takes a cell's first angle, one session", 90.0, 200, |dice, players| {
        shooters(dice, players, 1, |_, attempt, angle| edge(attempt, angle, -1))
    }),
    caught("a solver that takes the middle angle to other cells, one session", 90.0, 200, |dice, players| {
        shooters(dice, players, 1, |dice, attempt, angle| {
            let other = (angle + dice.pick(&[-60, 0, 60])).clamp(-800, 800);
            (edge(attempt, other, -1) + edge(attempt, other, 1)).div_euclid(2)
        })
    }),
    caught("three songs at once", 100.0, 200, |dice, players| {
        timetable(dice, players, &[(0, 47), (1, 48), (2, 49)])
    }),
    spared("three songs opened at once, played in turn, sent late", 0.0, 200, |dice, players| {
        timetable(dice, players, &[(0, 140), (1, 140), (2, 50)])
    }),
    spared("synthetic people, 30 plays", 0.0, 1_000, |dice, players| {
        flagged(dice, players, 30, None, person)
    }),
    spared("the same, read once a frame", 0.2, 1_000, |dice, players| {
        flagged(dice, players, 30, None, framed_person)
    }),
    spared("aim within 0.3 degrees of the solver's, five sessions", 0.0, 200, |dice, players| {
        shooters(dice, players, 5, |dice, _, angle| angle + dice.normal(3.0).round() as i32)
    }),
    spared("the solver's aim in steps of 0.5 degrees, five sessions", 0.0, 200, |dice, players| {
        shooters(dice, players, 5, |_, _, angle| (angle + 2).div_euclid(5) * 5)
    }),
    spared(
        "nudging by 0.2 degrees until the aim line reaches the cell, five sessions",
        0.0,
        200,
        |dice, players| {
            shooters(dice, players, 5, |_, attempt, angle| (edge(attempt, angle, -1) + 1).div_euclid(2) * 2)
        },
    ),
];

/// From the best stretch of an expert to a player who misses one note in ten, evenly by ratio.
fn deviation(dice: &mut Dice) -> f64 {
    3.0 * 30_f64.powf(dice.between(0.0, 1.0))
}

fn person(dice: &mut Dice) -> impl FnMut(&mut Dice) -> Replay + use<> {
    let (deviation, offset, song) = (deviation(dice), dice.between(-40.0, 20.0), dice.pick(Song::ALL));
    move |dice| {
        let timing = dice.human_timing(offset, deviation);
        dice.song(song, &timing)
    }
}

fn framed_person(dice: &mut Dice) -> impl FnMut(&mut Dice) -> Replay + use<> {
    let (mut person, frame_ms) = (person(dice), dice.pick(&[8.0, 1e3 / 120.0, 16.0, 1e3 / 60.0]));
    move |dice| on_frames(person(dice), frame_ms, dice.between(0.0, frame_ms))
}

fn raising(
    dice: &mut Dice,
    plays: usize,
    name: Option<SignalName>,
    play: impl Fn(&mut Dice) -> Replay,
) -> usize {
    (0..plays)
        .filter(|_| signals(&play(dice)).into_iter().any(|raised| name.is_none_or(|name| name == raised)))
        .count()
}

fn steady(dice: &mut Dice, plays: usize, widest_offset: f64, jitter: fn(&mut Dice) -> f64) -> usize {
    raising(dice, plays, Some(SignalName::SteadyTiming), |dice| {
        let offset = dice.between(-widest_offset, widest_offset);
        let timing = dice.timing(|dice| offset + jitter(dice));
        dice.song(SHORT, &timing)
    })
}

fn flagged<Player: FnMut(&mut Dice) -> Replay>(
    dice: &mut Dice,
    players: usize,
    plays: usize,
    name: Option<SignalName>,
    hire: impl Fn(&mut Dice) -> Player,
) -> usize {
    let mut ledger = Ledger::default();
    for number in 0..players {
        let mut player = hire(dice);
        (0..plays).for_each(|_| ledger.add(number, player(dice)));
    }
    ledger.flagged(name)
}

fn shooters(
    dice: &mut Dice,
    players: usize,
    plays: usize,
    aim: fn(&mut Dice, &Attempt, i32) -> i32,
) -> usize {
    flagged(dice, players, plays, Some(SignalName::SolverAim), |_| move |dice: &mut Dice| dice.bubble(aim))
}

/// Each player plays the 45 s song once for each start and arrival, which are in seconds.
fn timetable(dice: &mut Dice, players: usize, sessions: &[(i64, i64)]) -> usize {
    let mut ledger = Ledger::default();
    for player in 0..players {
        for &(start_s, arrival_s) in sessions {
            let timing = dice.timing(|dice| dice.normal(20.0));
            ledger.add_between(player, dice.song(SHORT, &timing), start_s, arrival_s);
        }
    }
    ledger.flagged(Some(SignalName::ImpossibleTime))
}

/// Plays each source on any song, and again from another account, shifted, on the shortest. Counts the copies
/// that are flagged.
pub(crate) fn reused<'a>(dice: &mut Dice, sources: impl Iterator<Item = &'a [Timing]>) -> usize {
    let mut ledger = Ledger::default();
    for (number, source) in sources.enumerate() {
        let doubles = dice.pick(&[Doubles::OneError, Doubles::TwoErrors]);
        let shift = dice.between(-20.0, 20.0) as i32;
        let copy: Vec<Timing> = source.iter().map(|&(error, down)| (error + shift, down)).collect();
        for (role, song, timing) in [("source", dice.pick(Song::ALL), source), ("copy", SHORT, &copy)] {
            let setup = RhythmSetup::new(song, dice.pick(Pet::ALL));
            ledger.add(format!("{role} {number}"), perform(&dice.seed(), setup, timing, doubles));
        }
    }
    let findings =
        ledger.scan().into_iter().filter(|finding| finding.signal.name == SignalName::ReusedTiming);
    findings.filter(|finding| finding.player.as_str().starts_with("copy")).count()
}

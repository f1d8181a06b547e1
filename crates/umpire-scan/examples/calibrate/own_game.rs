//! A studio's game that takes any input, and simulated hands and programs that play it. The tests share this file.

use std::sync::Arc;

use umpire_core::{
    Catalogue, Input, InputError, Manifest, NamedInput, Outcome, Play, Replay, Ruleset, Seed, Setup,
    SetupError, SignalName, StateHash,
};

use crate::{
    cast::{Dice, Ledger},
    trials::{Trial, caught, spared},
};

const INPUTS: usize = 120;

struct Pad(Manifest);

/// The time of the last input.
struct Played(u32);

impl Ruleset for Pad {
    fn manifest(&self) -> &Manifest {
        &self.0
    }

    fn deal(&self, _: &Seed, _: &Setup) -> Result<Box<dyn Play>, SetupError> {
        Ok(Box::new(Played(0)))
    }
}

impl Play for Played {
    fn advance(&mut self, _: u32) {}

    fn apply(&mut self, input: &Input) -> Result<(), InputError> {
        self.0 = input.at;
        Ok(())
    }

    fn finish(&mut self) -> Outcome {
        Outcome::default()
    }

    fn score(&self) -> u32 {
        0
    }

    fn played_ms(&self) -> u32 {
        self.0
    }

    fn state_hash(&self) -> StateHash {
        StateHash::of(&[])
    }
}

/// The built-in games and `pad`.
pub(crate) fn catalogue() -> Catalogue {
    let manifest = Manifest::new("pad".parse().expect("the name is plain"), 1);
    umpire_games::catalogue()
        .with(Arc::new(Pad(manifest.verb("key", &[("which", 0..=3)]).verb("aim", &[("which", 0..=359)]))))
}

/// Counted in players, who each play three sessions.
pub(crate) const IN_ANY_GAME: &[Trial] = &[
    caught("a timer of 100-1,000 ms, up to 1 ms out", 99.0, 1_000, |dice, players| {
        steady(dice, players, |dice| {
            let beat = dice.between(100.0, 1_000.0);
            log(1.0, |index| (beat * index + dice.between(-1.0, 1.0), "key", dice.between(0.0, 4.0)))
        })
    }),
    caught("moves 5-40 ms apart, at random", 99.0, 1_000, |dice, players| {
        steady(dice, players, |dice| keys(dice, 1.0, |dice| dice.between(5.0, 40.0)))
    }),
    caught("a log, sent again from another account", 99.0, 1_000, |dice, players| {
        let mut ledger = Ledger::default();
        for number in 0..players {
            let frame_ms = dice.pick(&[1.0, 1e3 / 60.0]);
            let source = thinking(dice, frame_ms);
            let mut copy = source.clone();
            let kept = source.inputs.named().into_iter().take(dice.between(60.0, 130.0) as usize);
            copy.inputs = kept.map(|input| NamedInput { at: input.at + 777, ..input }).collect();
            ledger.add(format!("source {number}"), source);
            ledger.add(format!("copy {number}"), copy);
        }
        ledger.flagged(Some(SignalName::CopiedLog)) / 2
    }),
    spared("thinking between moves", 0.0, 1_000, |dice, players| people(dice, players, thinking)),
    spared("tapping as evenly as a drummer, every 130-600 ms", 0.0, 1_000, |dice, players| {
        people(dice, players, drumming)
    }),
    spared("holding keys that repeat every 16-75 ms", 0.0, 1_000, |dice, players| {
        people(dice, players, holding_keys)
    }),
    spared("a drag that is logged at every frame", 0.0, 1_000, |dice, players| {
        people(dice, players, dragging)
    }),
    spared("steering with held keys, and aiming while firing, for a minute", 0.0, 200, |dice, players| {
        people(dice, players, steering)
    }),
];

/// Counted in plays whose verdict has `quick_inputs`.
pub(crate) const IN_ANY_VERDICT: &[Trial] = &[
    caught("120 moves in no time", 100.0, 2_000, |dice, plays| {
        held(dice, plays, |dice, _| keys(dice, 1.0, |_| 0.0))
    }),
    caught("120 moves 0-5 ms apart", 99.0, 2_000, |dice, plays| {
        held(dice, plays, |dice, _| keys(dice, 1.0, |dice| dice.between(0.0, 5.0)))
    }),
    spared("thinking, drumming, held keys, a drag or steering", 0.0, 10_000, |dice, plays| {
        held(dice, plays, |dice, frame_ms| {
            dice.pick(&[thinking, drumming, holding_keys, dragging, steering])(dice, frame_ms)
        })
    }),
    spared("one or two pointers at 240 or 1,000 Hz, in short fast strokes", 0.0, 2_000, |dice, plays| {
        held(dice, plays, strokes)
    }),
    spared("mashing four keys 30 times a second, with their releases", 0.0, 2_000, |dice, plays| {
        held(dice, plays, |dice, frame_ms| keys(dice, frame_ms, |dice| -16.7 * dice.between(0.001, 1.0).ln()))
    }),
];

fn drumming(dice: &mut Dice, frame_ms: f64) -> Replay {
    let beat = dice.between(130.0, 600.0);
    keys(dice, frame_ms, |dice| beat + dice.normal(5.0 + beat / 50.0))
}

fn holding_keys(dice: &mut Dice, frame_ms: f64) -> Replay {
    let (repeat, mut at, mut which) = (dice.between(16.0, 75.0), 0.0, 0.0);
    log(frame_ms, |_| {
        let lets_go = dice.between(0.0, 1.0) < 0.02;
        which = if lets_go { dice.between(0.0, 4.0) } else { which };
        at += if lets_go && dice.pick(&[true, false]) { dice.between(150.0, 900.0) } else { repeat };
        (at, "key", which)
    })
}

fn dragging(dice: &mut Dice, frame_ms: f64) -> Replay {
    let mut angle = dice.between(0.0, 360.0);
    log(frame_ms, |index| {
        angle = (angle + dice.normal(6.0)).rem_euclid(360.0);
        (index * frame_ms.max(4.0), "aim", angle)
    })
}

fn steering(dice: &mut Dice, frame_ms: f64) -> Replay {
    let (mut which, mut angle) = (0.0, 180.0);
    let is_steering = dice.pick(&[true, false]);
    long_log(3_600, frame_ms, |index| {
        let acts = dice.between(0.0, 1.0) < 0.05;
        which = if acts { dice.between(0.0, 4.0) } else { which };
        angle = (angle + dice.normal(6.0)).rem_euclid(360.0);
        let at = index * 1e3 / 60.0;
        if is_steering || acts { (at, "key", which) } else { (at, "aim", angle) }
    })
}

/// Each stroke crosses up to the whole range in a fifth of a second.
fn strokes(dice: &mut Dice, frame_ms: f64) -> Replay {
    let (every_ms, pointers) = (1e3 / dice.pick(&[240.0, 1e3]), dice.pick(&[1, 2]));
    let (mut at, mut lifts_at, mut angles, mut speed) = (0.0, 0.0, [0.0; 2], 0.0);
    long_log(2_000, frame_ms, |index| {
        if at >= lifts_at {
            at += dice.between(100.0, 600.0);
            lifts_at = at + dice.between(60.0, 400.0);
            angles = angles.map(|_| dice.between(0.0, 360.0));
            speed = dice.between(-1.8, 1.8);
        }
        at += every_ms / pointers as f64;
        let angle = &mut angles[index as usize % pointers];
        *angle = (*angle + speed * every_ms + dice.normal(1.0)).rem_euclid(360.0);
        (at, "aim", *angle)
    })
}

/// Each play is on a client with exact times, or with 30 to 240 frames a second.
fn held(dice: &mut Dice, plays: usize, play: fn(&mut Dice, f64) -> Replay) -> usize {
    let catalogue = catalogue();
    let is_held = |_: &usize| {
        let frame_ms = 1e3 / dice.pick(&[1e3, 30.0, 60.0, 144.0, 240.0]);
        let verdict = umpire_core::verify(&catalogue, &play(dice, frame_ms)).expect("it takes any input");
        verdict.signals.iter().any(|signal| signal.name == SignalName::QuickInputs)
    };
    (0..plays).filter(is_held).count()
}

/// `input` gives the time, the verb and the argument of each index. Times are rounded to frames.
fn log(frame_ms: f64, input: impl FnMut(f64) -> (f64, &'static str, f64)) -> Replay {
    long_log(INPUTS, frame_ms, input)
}

fn long_log(inputs: usize, frame_ms: f64, mut input: impl FnMut(f64) -> (f64, &'static str, f64)) -> Replay {
    let setup = Setup::from_fields("pad".parse().expect("the name is plain"), Default::default());
    let inputs = (1..=inputs).map(|index| {
        let (at, verb, which) = input(index as f64);
        NamedInput::new(((at / frame_ms).round() * frame_ms).round() as u32, verb, [("which", which as i64)])
    });
    Replay::new(Seed::from_number(0), setup.expect("it is empty"), inputs.collect())
}

fn keys(dice: &mut Dice, frame_ms: f64, gap_ms: impl Fn(&mut Dice) -> f64) -> Replay {
    let mut at = 0.0;
    log(frame_ms, |_| {
        at += gap_ms(dice);
        (at, "key", dice.between(0.0, 4.0))
    })
}

fn thinking(dice: &mut Dice, frame_ms: f64) -> Replay {
    let usual_ms = dice.between(150.0, 900.0);
    keys(dice, frame_ms, |dice| usual_ms * dice.normal(0.4).exp())
}

fn played(dice: &mut Dice, players: usize, play: impl Fn(&mut Dice) -> Replay) -> Ledger {
    let mut ledger = Ledger::default();
    (0..3 * players).for_each(|number| ledger.add(number / 3, play(dice)));
    ledger
}

fn steady(dice: &mut Dice, players: usize, play: fn(&mut Dice) -> Replay) -> usize {
    played(dice, players, play).flagged(Some(SignalName::SteadyInputs))
}

/// Each session is on a client with exact times, or with 30, 60 or 144 frames a second.
fn people(dice: &mut Dice, players: usize, play: fn(&mut Dice, f64) -> Replay) -> usize {
    let on_any_client = |dice: &mut Dice| {
        let frame_ms = 1e3 / dice.pick(&[1e3, 30.0, 60.0, 144.0]);
        play(dice, frame_ms)
    };
    played(dice, players, on_any_client).flagged(None)
}

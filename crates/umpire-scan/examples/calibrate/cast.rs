//! Seeded people and bots, and a ledger to scan them in. The tests share this file.

use std::{collections::BTreeSet, f64::consts::TAU};

use umpire_core::{
    Context, Input, NamedInput, Play as _, Replay, Seed, SessionId, Setup, SignalName, Stream,
};
use umpire_games::{
    bubble::{ATTEMPTS, Angle, Attempt, Bubble, BubbleSetup, MANIFEST, SHOOT, START, SWAP},
    rhythm::{Pet, RhythmSetup, Song, chart},
};
use umpire_scan::{Finding, Play, Scanner};

use crate::own_game::catalogue;

/// A press's error, and how long its key is down if that is known.
pub(crate) type Timing = (i32, Option<u32>);

/// A source of chance.
pub(crate) struct Dice(Stream);

impl Dice {
    pub(crate) fn new(purpose: &str) -> Self {
        Self(Stream::new(&Seed::from_number(1), purpose))
    }

    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (f64::from(self.0.word()) + 0.5) / 2_f64.powi(32)
    }

    pub(crate) fn normal(&mut self, deviation: f64) -> f64 {
        deviation * (-2.0 * self.between(0.0, 1.0).ln()).sqrt() * self.between(0.0, TAU).cos()
    }

    pub(crate) fn seed(&mut self) -> Seed {
        Seed::from_number(u64::from(self.0.word()) << 32 | u64::from(self.0.word()))
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.0.pick(choices)
    }

    /// More than enough presses for any song, with a person's key-down lengths.
    pub(crate) fn timing(&mut self, mut error_ms: impl FnMut(&mut Self) -> f64) -> Vec<Timing> {
        (0..140).map(|_| (error_ms(self).round() as i32, Some((90.0 + self.normal(12.0)) as u32))).collect()
    }

    /// A made-up person's song. They drift, slip now and then, and are earlier or steadier in some songs than in others.
    pub(crate) fn human_timing(&mut self, offset_ms: f64, deviation_ms: f64) -> Vec<Timing> {
        let offset_ms = offset_ms + self.normal(deviation_ms / 4.0);
        let deviation_ms = deviation_ms * self.between(1.0, 1.3);
        let mut drift = self.normal(0.5);
        self.timing(|dice| {
            drift = 0.8 * drift + dice.normal(0.3);
            let slips = dice.between(0.0, 1.0) < 0.03;
            offset_ms + deviation_ms * (drift + dice.normal(if slips { 2.0 } else { 0.87 }))
        })
    }

    /// Plays a fresh chart with any pet, spending one timing on each press.
    pub(crate) fn song(&mut self, song: Song, timing: &[Timing]) -> Replay {
        perform(&self.seed(), RhythmSetup::new(song, self.pick(Pet::ALL)), timing, Doubles::TwoErrors)
    }

    /// Plays a whole session of Bubble, bending each of the solver's shots with `aim`.
    pub(crate) fn bubble(&mut self, mut aim: impl FnMut(&mut Self, &Attempt, i32) -> i32) -> Replay {
        let (seed, level) = (self.seed(), self.between(11.0, 60.0) as u16);
        let setup = BubbleSetup::new(level);
        let (mut game, mut inputs) = (Bubble::new(&seed, setup).expect("the level exists"), Vec::new());
        let mut act = |game: &mut Bubble, verb: u32, value: i64| {
            let input = Input::new(game.played_ms().max(game.ready_at() as u32) + 700, verb, value);
            game.apply(&input).expect("the input is in turn");
            inputs.push(input);
        };
        for _ in 0..ATTEMPTS {
            act(&mut game, START, level.into());
            while let Some(attempt) = game.attempt().filter(|attempt| attempt.end().is_none()) {
                let chosen = umpire_games::bubble::solve(attempt);
                let angle = aim(self, attempt, chosen.angle.tenths()).clamp(-Angle::LIMIT, Angle::LIMIT);
                if chosen.swap {
                    act(&mut game, SWAP, 0);
                }
                act(&mut game, SHOOT, angle.into());
            }
        }
        Replay::new(seed, Setup::from(setup), MANIFEST.log(&inputs))
    }
}

/// The furthest angle towards `side` that lands where `tenths` does.
pub(crate) fn edge(attempt: &Attempt, tenths: i32, side: i32) -> i32 {
    let landed = |tenths| Angle::new(tenths).ok().map(|angle| attempt.aim(angle).landed);
    (0..)
        .map(|step| tenths + side * step)
        .take_while(|&other| landed(other) == landed(tenths))
        .last()
        .unwrap_or(tenths)
}

/// How many timings a double's two presses spend.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Doubles {
    OneError,
    TwoErrors,
}

/// Adds consecutive timings to a chart, for as long as they last. A press of unknown length has no release.
pub(crate) fn perform(seed: &Seed, setup: RhythmSetup, timing: &[Timing], doubles: Doubles) -> Replay {
    let (notes, mut presses, mut unreleased) = (chart(seed, setup.song), 0, Vec::new());
    let mut replay = umpire_games::rhythm::from_timing(seed, setup, |note, lane| {
        let (error_ms, down_ms) = *timing.get(if doubles == Doubles::OneError { note } else { presses })?;
        presses += 1;
        if down_ms.is_none() {
            let end = notes[note].beat_times(setup.song).last().unwrap_or(notes[note].at);
            unreleased.push(NamedInput::new(
                end.saturating_add_signed(error_ms),
                "release",
                [("lane", lane.into())],
            ));
        }
        Some((error_ms, down_ms.unwrap_or(0)))
    });
    replay.inputs = replay.inputs.named().into_iter().filter(|input| !unreleased.contains(input)).collect();
    replay.claim = None;
    replay
}

/// The same play on a client that reads input once a frame.
pub(crate) fn on_frames(mut replay: Replay, frame_ms: f64, phase_ms: f64) -> Replay {
    let on_frame =
        |at: u32| (((f64::from(at) - phase_ms) / frame_ms).round() * frame_ms + phase_ms).round() as u32;
    replay.inputs = replay
        .inputs
        .named()
        .into_iter()
        .map(|input| NamedInput { at: on_frame(input.at), ..input })
        .collect();
    replay
}

/// The signals in a replay's verdict.
pub(crate) fn signals(replay: &Replay) -> Vec<SignalName> {
    let verdict = umpire_core::verify(umpire_games::catalogue(), replay).expect("the setup can be played");
    verdict.signals.iter().map(|signal| signal.name).collect()
}

/// Settled sessions.
#[derive(Default)]
pub(crate) struct Ledger(pub(crate) Vec<Play>);

impl Ledger {
    /// Adds a session that overlaps no other.
    pub(crate) fn add(&mut self, player: impl ToString, replay: Replay) {
        let start_s = 1_000 * self.0.len() as i64;
        self.add_between(player, replay, start_s, start_s + 900);
    }

    pub(crate) fn add_between(
        &mut self,
        player: impl ToString,
        replay: Replay,
        start_s: i64,
        arrival_s: i64,
    ) {
        self.add_taking(player, replay, start_s, 1_000 * (arrival_s - start_s));
    }

    pub(crate) fn add_taking(
        &mut self,
        player: impl ToString,
        mut replay: Replay,
        start_s: i64,
        taken_ms: i64,
    ) {
        replay.context =
            Some(Context::timed(1_000 * start_s, 1_000 * (start_s + 86_400), 1_000 * start_s + taken_ms));
        let session = SessionId { slot: 0, ordinal: self.0.len() as u64, check: 0 };
        self.0.push(Play {
            shares_seed: false,
            session,
            player: player.to_string().parse().expect("the id is plain"),
            replay,
            summary: None,
        });
    }

    pub(crate) fn scan(&self) -> Vec<Finding> {
        let mut scanner = Scanner::new().expect("the temporary folder is writable");
        for batch in self.0.chunks(500) {
            scanner.add(&catalogue(), batch).expect("the plays can be scanned");
        }
        scanner.finish().expect("the scan ends")
    }

    /// How many players have a finding called `name`, or any finding.
    pub(crate) fn flagged(&self, name: Option<SignalName>) -> usize {
        let findings =
            self.scan().into_iter().filter(|finding| name.is_none_or(|name| finding.signal.name == name));
        findings.map(|finding| finding.player).collect::<BTreeSet<_>>().len()
    }
}

//! `solver_aim`: Bubble shots that keep landing on the one angle that a program would pick.
//!
//! Choosing the best cell proves nothing, as the game draws an aim line. But dozens of angles reach each cell,
//! and a person can't see which of them is the exact middle or the very last.

#![expect(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "a signal's figures decide no outcome"
)]

use umpire_core::{Input, Replay, SessionId, Signal, SignalName};

use super::{Angle, Attempt, Bubble, Game, SHOOT};
use crate::measures::{Habits, Measures};

const FEWEST_MATCHES: u32 = 12;
/// One shot in this many may break the habit.
const SHOTS_PER_LAPSE: u32 = 10;

/// A way in which programs choose among the angles that reach a cell.
#[derive(Clone, Copy)]
enum Habit {
    Solver,
    Middle,
    Edge,
}

const HABITS: [Habit; 3] = [Habit::Solver, Habit::Middle, Habit::Edge];

impl Habit {
    fn shows_in(self, attempt: &Attempt, angle: Angle) -> bool {
        let flight = attempt.aim(angle);
        let beside = |step: i32| Angle::new(angle.tenths() + step).ok().map(|other| attempt.aim(other));
        let lands_alike = |step| beside(step).is_some_and(|other| other.landed == flight.landed);
        match self {
            Self::Solver => crate::bubble::solve(attempt).angle == angle,
            Self::Middle => {
                let room =
                    (1..).take_while(|&step| lands_alike(step) && lands_alike(-step)).last().unwrap_or(0);
                // A run of even width has two middles.
                [1, -1]
                    .into_iter()
                    .all(|side| !(lands_alike(side * (room + 1)) && lands_alike(side * (room + 2))))
            }
            Self::Edge => [1, -1]
                .into_iter()
                .filter_map(beside)
                .any(|other| (other.landed, other.banked) != (flight.landed, flight.banked)),
        }
    }

    fn angle(self) -> &'static str {
        match self {
            Self::Solver => "the angle that Umpire's own solver picks",
            Self::Middle => "the middle of the angles that reach their cell",
            Self::Edge => "the last angle that still reaches their cell",
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Count {
    shots: u32,
    matches: u32,
    /// The greatest common divisor of the matching angles. Arrow keys move in steps of over a tenth of a degree,
    /// and reach so few angles that a person can match by care alone.
    step_tenths: u32,
}

impl Count {
    /// One habit's count, from those of a session.
    fn of(habits: &Habits, habit: usize) -> Self {
        let [shots, matches, step_tenths] = habits.as_chunks().0.get(habit).copied().unwrap_or_default();
        Self { shots, matches, step_tenths }
    }

    fn lapses(self) -> u32 {
        self.shots - self.matches
    }

    /// With one lapse to spare, so that a habit can survive its first shot.
    fn is_broken(self) -> bool {
        self.lapses() > 1 + self.shots / SHOTS_PER_LAPSE
    }

    fn is_telling(self) -> bool {
        self.matches >= FEWEST_MATCHES
            && self.step_tenths == 1
            && self.lapses() * SHOTS_PER_LAPSE <= self.shots
    }

    fn plus(self, other: Self) -> Self {
        Self {
            shots: self.shots + other.shots,
            matches: self.matches + other.matches,
            step_tenths: common_divisor(self.step_tenths, other.step_tenths),
        }
    }
}

fn common_divisor(left: u32, right: u32) -> u32 {
    if right == 0 { left } else { common_divisor(right, left % right) }
}

impl Measures for Game {
    fn takes_attention(&self) -> bool {
        true
    }

    /// Stops looking for a habit once it is broken, so an honest session costs two calls of the solver.
    fn habits(&self, replay: &Replay, inputs: &[Input]) -> Option<Habits> {
        let mut game = Bubble::new(&replay.seed, replay.setup.parse().ok()?).ok()?;
        let mut counts = [Count::default(); HABITS.len()];
        for input in inputs {
            let [angle, ..] = input.values;
            // Straight up and the launcher's stops are exact for anybody.
            if input.verb == SHOOT && ![0, Angle::LIMIT.into()].contains(&angle.abs()) {
                let (attempt, angle) = (game.attempt()?, Angle::new(angle).ok()?);
                for (count, habit) in counts.iter_mut().zip(HABITS).filter(|(count, _)| !count.is_broken()) {
                    let matches = u32::from(habit.shows_in(attempt, angle));
                    let step_tenths = matches * angle.tenths().unsigned_abs();
                    *count = count.plus(Count { shots: 1, matches, step_tenths });
                }
                if counts.iter().all(|count| count.is_broken()) {
                    break;
                }
            }
            game.step(input).ok()?;
        }
        (counts[0].shots > 0).then(|| {
            counts.iter().flat_map(|count| [count.shots, count.matches, count.step_tenths]).collect()
        })
    }

    /// Pools only sessions in a row, so that a long history's lucky shots don't add up.
    fn judge_habits(&self, history: &[(SessionId, Habits)]) -> Option<(Vec<SessionId>, Signal)> {
        HABITS.into_iter().enumerate().find_map(|(index, habit)| {
            let (mut total, mut sessions) = (Count::default(), Vec::new());
            for streak in history.split(|(_, habits)| Count::of(habits, index).is_broken()) {
                let count = streak
                    .iter()
                    .fold(Count::default(), |count, (_, habits)| count.plus(Count::of(habits, index)));
                if count.is_telling() {
                    total = total.plus(count);
                    sessions.extend(streak.iter().map(|(session, _)| *session));
                }
            }
            (!sessions.is_empty()).then(|| (sessions, signal(habit, total)))
        })
    }
}

fn signal(habit: Habit, Count { shots, matches, .. }: Count) -> Signal {
    let explanation = format!(
        "{matches} of {shots} shots are at {}, to a tenth of a degree, which is finer than people aim.",
        habit.angle()
    );
    let figures = [
        ("shots", f64::from(shots)),
        ("matching_shots", f64::from(matches)),
        ("matching_share", f64::from(matches) / f64::from(shots)),
        ("threshold_share", 1.0 - 1.0 / f64::from(SHOTS_PER_LAPSE)),
    ];
    Signal::new(SignalName::SolverAim, explanation, &figures)
}

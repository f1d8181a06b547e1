//! `uniform_timing`: errors spread flat between two limits. People's bunch in the middle and trail off.

use bincode::{Decode, Encode};
use umpire_core::{SessionId, Signal, SignalName};

use crate::{
    play::Case,
    taps::{self, FEWEST_TAPS, Taps},
};

/// Eight or nine plays of the shortest song.
const FEWEST_POOLED_TAPS: u32 = 400;
/// Uniform jitter's excess kurtosis is -1.2, and a bell curve's 0.
const KURTOSIS_FLOOR: f64 = -0.85;
/// The judging window cuts the tails off a poor player's errors, which flattens them. So a session counts only
/// if the window leaves this many deviations of room.
const ROOM_DEVIATIONS: f64 = 3.0;

/// How flat one session's errors are, about their own mean and on their own scale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Shape {
    taps: u32,
    kurtosis_thousandths: i32,
}

impl Shape {
    /// `None` if the session's shape says nothing of its player.
    pub(crate) fn of(Taps { by_press: errors, window_ms, frame_ms, .. }: &Taps) -> Option<Self> {
        if errors.len() < FEWEST_TAPS {
            return None;
        }
        let (mean, variance) = taps::moments(errors);
        let deviation = variance.sqrt();
        let cut_off = mean.abs() + ROOM_DEVIATIONS * deviation > *window_ms;
        // Rounding to frames is itself uniform jitter, and shows if the player is steadier than about a frame.
        if cut_off || deviation < *frame_ms {
            return None;
        }
        let excess = taps::kurtosis(errors) - 3.0;
        Some(Self { taps: errors.len() as u32, kurtosis_thousandths: (excess * 1e3).round() as i32 })
    }
}

#[derive(Clone, Copy, Default)]
struct Pool {
    taps: i64,
    weighted_thousandths: i64,
}

impl Pool {
    fn add(&mut self, shape: Shape, sign: i64) {
        self.taps += sign * i64::from(shape.taps);
        self.weighted_thousandths += sign * i64::from(shape.taps) * i64::from(shape.kurtosis_thousandths);
    }

    fn kurtosis(self) -> f64 {
        self.weighted_thousandths as f64 / self.taps as f64 / 1e3
    }
}

/// Looks at every stretch of sessions that has just enough taps, so that an honest past hides nothing.
pub(crate) fn judge(history: &[(SessionId, Shape)]) -> Option<Case> {
    let enough = i64::from(FEWEST_POOLED_TAPS);
    let (mut stretch, mut first) = (Pool::default(), 0);
    let (mut flat, mut sessions, mut reported_to) = (Pool::default(), Vec::new(), 0);
    for (last, &(_, shape)) in history.iter().enumerate() {
        stretch.add(shape, 1);
        while stretch.taps - i64::from(history[first].1.taps) >= enough {
            stretch.add(history[first].1, -1);
            first += 1;
        }
        if stretch.taps >= enough && stretch.kurtosis() < KURTOSIS_FLOOR {
            for &(session, shape) in &history[first.max(reported_to)..=last] {
                flat.add(shape, 1);
                sessions.push(session);
            }
            reported_to = last + 1;
        }
    }
    if sessions.is_empty() {
        return None;
    }
    let (taps, kurtosis) = (flat.taps, flat.kurtosis());
    let explanation = format!(
        "The errors of {taps} taps in {} sessions are spread flat, like a random number between two limits: \
         their excess kurtosis is {kurtosis:.2}, and people stay above {KURTOSIS_FLOOR}.",
        sessions.len()
    );
    let figures = [("taps", taps as f64), ("excess_kurtosis", kurtosis), ("threshold", KURTOSIS_FLOOR)];
    Some((sessions, Signal::new(SignalName::UniformTiming, explanation, &figures)))
}

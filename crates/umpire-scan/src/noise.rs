//! `memoryless_timing`: errors that are fresh draws from one bell curve.
//!
//! People drift within a song, have good and bad songs, and slip. Each of those is measured in standard errors from what
//! independent noise gives, so a bot's are near 0 whatever its deviation. Their weighted sum is the *human score*.

use bincode::{Decode, Encode};
use umpire_core::{SessionId, Signal, SignalName};

use crate::{
    history,
    play::Case,
    taps::{self, FEWEST_TAPS, Taps},
};

/// Eleven plays of a 70-note song. With half as many, people on sparse charts are often mistaken for noise.
const FEWEST_POOLED_TAPS: u32 = 750;
/// A bot's score is under this 96 times in 100. `docs/anti-cheat.md` has people's.
const SCORE_FLOOR: f64 = 1.75;
/// A measure that is further than this from 0, either way, is not independent bell-shaped noise. Somebody who overcorrects
/// has a negative correlation, which must not cancel out their other measures.
const WIDEST_CHANCE: f64 = 3.5;
/// A session counts only if the judging window leaves this many deviations of room.
const ROOM_DEVIATIONS: f64 = 2.5;
/// What an error's likeness to each of the next six counts for in the drift.
const LAG_WEIGHTS: [f64; 6] = [6.0, 5.0, 4.0, 3.0, 2.0, 1.0];
/// For the drift, the spread of means, the spread of deviations and the tails. Thinning and rounding weaken the first least.
const WEIGHTS: [f64; 4] = [1.0, 0.5, 0.3, 0.2];

/// One session's sums, in thousandths. Independent noise gives 0 for the last three, on average.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Noise {
    taps: u32,
    mean: i64,
    /// Unbiased.
    variance: i64,
    next_tap: i64,
    drift: i64,
    tails: i64,
}

impl Noise {
    pub(crate) fn of(Taps { by_note: errors, window_ms, frame_ms, .. }: &Taps) -> Option<Self> {
        let (mean, variance) = taps::moments(errors);
        // Both the judging window and a client's frames can hide a person's drift and slips.
        let is_cut_off = mean.abs() + ROOM_DEVIATIONS * variance.sqrt() > *window_ms;
        if errors.len() < FEWEST_TAPS || is_cut_off || variance.sqrt() < *frame_ms {
            return None;
        }
        let count = errors.len() as f64;
        let scaled: Vec<f64> =
            errors.iter().map(|&error| (f64::from(error) - mean) / variance.sqrt()).collect();
        // Taking the session's own mean out makes each pair a little unlike, which the second term makes up for.
        let likeness = |lag: usize| {
            let products = scaled.iter().zip(&scaled[lag..]).map(|(earlier, later)| earlier * later);
            products.sum::<f64>() + (count - lag as f64) / (count - 1.0)
        };
        let drift: f64 = (1..).zip(LAG_WEIGHTS).map(|(lag, weight)| weight * likeness(lag)).sum();
        let thousandths = |value: f64| (value * 1e3).round() as i64;
        Some(Self {
            taps: errors.len() as u32,
            mean: thousandths(mean),
            variance: thousandths(variance * count / (count - 1.0)),
            next_tap: thousandths(likeness(1)),
            drift: thousandths(drift / length(&LAG_WEIGHTS)),
            tails: thousandths(count * (taps::kurtosis(errors) - 3.0 * (count - 1.0) / (count + 1.0))),
        })
    }
}

fn length(weights: &[f64]) -> f64 {
    weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt()
}

/// A chi-squared value in standard errors, by Wilson and Hilferty's approximation.
fn standardised(chi_squared: f64, freedom: f64) -> f64 {
    let variance = 2.0 / (9.0 * freedom);
    ((chi_squared.max(0.0) / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
}

fn signal(stretch: &[(SessionId, Noise)]) -> Option<Signal> {
    let sum = |term: &dyn Fn(f64, &Noise) -> f64| {
        stretch.iter().map(|(_, noise)| term(noise.taps.into(), noise)).sum::<f64>()
    };
    let sessions = stretch.len() as f64;
    let taps = sum(&|taps, _| taps);
    let mean = sum(&|taps, noise| taps * noise.mean as f64 / 1e3) / taps;
    let variance = sum(&|taps, noise| (taps - 1.0) * noise.variance as f64 / 1e3) / (taps - sessions);
    let of_means = sum(&|taps, noise| taps * (noise.mean as f64 / 1e3 - mean).powi(2)) / variance;
    // Bartlett's test.
    let of_deviations = sum(&|taps, noise| (taps - 1.0) * (1e3 * variance / noise.variance as f64).ln());
    // One very long session has nothing to differ from.
    let spread =
        |chi_squared| if stretch.len() > 1 { standardised(chi_squared, sessions - 1.0) } else { 0.0 };
    let measures = [
        sum(&|_, noise| noise.drift as f64 / 1e3) / taps.sqrt(),
        spread(of_means),
        spread(of_deviations),
        sum(&|_, noise| noise.tails as f64 / 1e3) / (24.0 * taps).sqrt(),
    ];
    let next_tap = sum(&|_, noise| noise.next_tap as f64 / 1e3) / taps.sqrt();
    let score = measures.iter().zip(WEIGHTS).map(|(measure, weight)| measure * weight).sum::<f64>()
        / length(&WEIGHTS);
    if score >= SCORE_FLOOR || measures.iter().chain([&next_tap]).any(|measure| measure.abs() > WIDEST_CHANCE)
    {
        return None;
    }
    let explanation = format!(
        "The errors of {taps} taps in {sessions} sessions are like fresh draws from one bell curve, with no drift, slips or \
         good and bad songs: their human score is {score:.1}, and people stay above {SCORE_FLOOR}."
    );
    let [drift, means, deviations, tails] = measures;
    let figures = [
        ("taps", taps),
        ("deviation_ms", variance.sqrt()),
        ("human_score", score),
        ("threshold", SCORE_FLOOR),
        ("drift", drift),
        ("spread_of_means", means),
        ("spread_of_deviations", deviations),
        ("heavy_tails", tails),
    ];
    Some(Signal::new(SignalName::MemorylessTiming, explanation, &figures))
}

/// Takes one game's sessions.
pub(crate) fn judge(history: &[(SessionId, Noise)]) -> Option<Case> {
    history::in_any_stretch(history, FEWEST_POOLED_TAPS, |noise| noise.taps, signal)
}

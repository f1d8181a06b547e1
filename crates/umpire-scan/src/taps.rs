//! A play's timing errors.

use umpire_core::{Input, Timing};

use crate::frames;

/// Over fewer taps, a session says nothing of its player.
pub(crate) const FEWEST_TAPS: usize = 25;

pub(crate) struct Taps {
    /// In the chart's order.
    pub(crate) by_press: Vec<i16>,
    /// The same, with one error for each double. Its two presses are often one input event.
    pub(crate) by_note: Vec<i16>,
    pub(crate) window_ms: f64,
    pub(crate) frame_ms: f64,
}

impl Taps {
    pub(crate) fn new(
        Timing { window_ms, errors_ms, errors_by_moment_ms, tapped_at }: Timing,
        inputs: &[Input],
    ) -> Self {
        let times = tapped_at.unwrap_or_else(|| inputs.iter().map(|input| input.at).collect());
        let frame_ms = frames::period_ms(&frames::gaps(times.into_iter()));
        let by_note = errors_by_moment_ms.unwrap_or_else(|| errors_ms.clone());
        Self { by_press: errors_ms, by_note, window_ms: window_ms.into(), frame_ms }
    }
}

/// The mean and the variance of some errors.
pub(crate) fn moments(errors: &[i16]) -> (f64, f64) {
    let count = errors.len() as f64;
    let mean = errors.iter().copied().map(f64::from).sum::<f64>() / count;
    (mean, errors.iter().map(|&error| (f64::from(error) - mean).powi(2)).sum::<f64>() / count)
}

/// How heavy their tails are: 3 for a bell curve.
pub(crate) fn kurtosis(errors: &[i16]) -> f64 {
    let (mean, variance) = moments(errors);
    errors.iter().map(|&error| (f64::from(error) - mean).powi(4)).sum::<f64>()
        / errors.len() as f64
        / variance.powi(2)
}

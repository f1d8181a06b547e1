//! A play's timing errors, whether they come from Rhythm Tap or from a module.

use umpire_games::{
    catalogue::{Log, Timing},
    rhythm::Rhythm,
};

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
    pub(crate) fn of_song(song: &Rhythm) -> Self {
        let mut taps = song.taps().to_vec();
        let pressed_at = taps
            .iter()
            .map(|tap| song.notes()[usize::from(tap.note)].0.at.saturating_add_signed(tap.error_ms.into()));
        let frame_ms = frames::period_ms(&frames::gaps(pressed_at));
        taps.sort_unstable_by_key(|tap| (tap.note, tap.lane));
        let by_press = taps.iter().map(|tap| tap.error_ms).collect();
        taps.dedup_by_key(|tap| tap.note);
        let by_note = taps.iter().map(|tap| tap.error_ms).collect();
        Self { by_press, by_note, window_ms: song.setup().pet.window_ms().into(), frame_ms }
    }

    pub(crate) fn reported(Timing { window_ms, errors_ms }: Timing, log: Log<'_>) -> Self {
        let frame_ms = frames::period_ms(&frames::gaps(log.times()));
        Self { by_press: errors_ms.clone(), by_note: errors_ms, window_ms: window_ms.into(), frame_ms }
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

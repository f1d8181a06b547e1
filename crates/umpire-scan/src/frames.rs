//! Finds how finely a client tells the time. One that reads input once a frame rounds every press.

use umpire_games::rhythm::{Rhythm, Tap};

/// Common refresh rates and timer ticks, in hertz, from the slowest.
const RATES: [f64; 16] =
    [30.0, 31.25, 40.0, 50.0, 60.0, 62.5, 64.0, 72.0, 75.0, 90.0, 100.0, 120.0, 125.0, 144.0, 200.0, 250.0];
/// A pause or a late frame breaks step, so one gap in this many needn't fit.
const GAPS_PER_MISFIT: usize = 5;

/// The longest frame that the gaps between presses are multiples of, or else 1.
pub(crate) fn period_ms(song: &Rhythm) -> f64 {
    let pressed_at =
        |tap: &Tap| f64::from(song.notes()[usize::from(tap.note)].0.at) + f64::from(tap.error_ms);
    let gaps: Vec<f64> =
        song.taps().windows(2).map(|pair| pressed_at(&pair[1]) - pressed_at(&pair[0])).collect();
    let fits = |period: &f64| {
        // Two roundings to whole milliseconds move a gap by less than one.
        let mut misfits = gaps.iter().filter(|&gap| (gap - (gap / period).round() * period).abs() > 0.99);
        misfits.nth(gaps.len() / GAPS_PER_MISFIT).is_none()
    };
    RATES.iter().map(|rate| 1e3 / rate).find(fits).unwrap_or(1.0)
}

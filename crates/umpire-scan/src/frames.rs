//! Finds how finely a client tells the time. One that reads input once a frame rounds every press.

/// Common refresh rates and timer ticks, in hertz, from the slowest.
const RATES: [f64; 16] =
    [30.0, 31.25, 40.0, 50.0, 60.0, 62.5, 64.0, 72.0, 75.0, 90.0, 100.0, 120.0, 125.0, 144.0, 200.0, 250.0];
/// A pause or a late frame breaks step, so one gap in this many needn't fit.
const GAPS_PER_MISFIT: usize = 5;

/// The longest frame that the gaps between some inputs are multiples of, or else 1.
pub(crate) fn period_ms(gaps: &[u32]) -> f64 {
    let fits = |period: &f64| {
        // Two roundings to whole milliseconds move a gap by less than one.
        let is_misfit = |gap: &f64| (gap - (gap / period).round() * period).abs() > 0.99;
        gaps.iter().copied().map(f64::from).filter(is_misfit).nth(gaps.len() / GAPS_PER_MISFIT).is_none()
    };
    RATES.iter().map(|rate| 1e3 / rate).find(fits).unwrap_or(1.0)
}

/// The time from each of these to the next.
pub(crate) fn gaps(times: impl Iterator<Item = u32>) -> Vec<u32> {
    times.collect::<Vec<_>>().windows(2).map(|pair| pair[0].abs_diff(pair[1])).collect()
}

/// How many different values there are, counted in frames. A run with few could recur by chance.
pub(crate) fn variety(values_ms: impl Iterator<Item = f64>, frame_ms: f64) -> usize {
    let mut frames: Vec<i64> = values_ms.map(|value| (value / frame_ms).round() as i64).collect();
    frames.sort_unstable();
    frames.chunk_by(i64::eq).count()
}

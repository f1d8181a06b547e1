//! A player's imprecision.

use umpire_core::{Seed, Stream};

/// Draws errors and lengths of time that are spread as a person's are.
pub(crate) struct Hand(pub(crate) Stream);

impl Hand {
    pub(crate) fn new(seed: &Seed, purpose: &str) -> Self {
        Self(Stream::new(seed, purpose))
    }

    /// A roughly normal error, drawn again until it is within `limit` either way.
    pub(crate) fn error(&mut self, deviation: i32, limit: i32) -> i32 {
        loop {
            // The sum of twelve bytes has a mean of 1,530 and a deviation of 256.
            let sum: i32 = (0..3).flat_map(|_| self.0.word().to_le_bytes()).map(i32::from).sum();
            let error = ((sum - 1_530) * deviation + 128).div_euclid(256);
            if error.abs() <= limit {
                return error;
            }
        }
    }

    /// A length of time that is usually within a fifth of `mean_ms`.
    pub(crate) fn about(&mut self, mean_ms: i32) -> u32 {
        (mean_ms + self.error(mean_ms / 5, mean_ms * 3 / 4)).unsigned_abs()
    }
}

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::Seed;

/// A stream of chance for one purpose: ChaCha8, keyed by BLAKE3 from a seed.
///
/// Ranges are reduced here and not by `rand`, whose methods change between releases.
#[derive(Debug, Clone)]
pub struct Stream(ChaCha8Rng);

impl Stream {
    /// The stream whose key is the BLAKE3 hash of `purpose`, keyed with the seed.
    pub fn new(seed: &Seed, purpose: &str) -> Self {
        Self(ChaCha8Rng::from_seed(*blake3::keyed_hash(&seed.0, purpose.as_bytes()).as_bytes()))
    }

    /// The next 32-bit word.
    #[inline]
    pub fn word(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// A number below `bound`, from one word: `word * bound / 2^32`. The bias is under `bound / 2^32`.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.word()) * u64::from(bound)) >> 32) as u32
    }

    /// True `percent` times in 100, from one word.
    #[inline]
    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    /// One of `choices`, evenly, from one word.
    ///
    /// # Panics
    /// If there are no choices.
    #[inline]
    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len() as u32) as usize]
    }
}

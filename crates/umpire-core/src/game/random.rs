use rand_chacha::{
    ChaCha8Core,
    rand_core::{SeedableRng, block::Generator},
};

use crate::Seed;

/// The cipher makes four blocks at a time.
const BATCH: usize = 64;

/// A stream of chance for one purpose: ChaCha8, keyed by BLAKE3 from a seed.
///
/// Ranges are reduced here and not by `rand`, whose methods change between releases.
#[derive(Debug, Clone)]
pub struct Stream {
    cipher: ChaCha8Core,
    /// Kept here and not in a `ChaCha8Rng`, whose every word costs a call.
    words: [u32; BATCH],
    next: usize,
}

impl Stream {
    /// The stream whose key is the BLAKE3 hash of `purpose`, keyed with the seed.
    pub fn new(seed: &Seed, purpose: &str) -> Self {
        Self { cipher: ChaCha8Core::from_seed(Self::key(seed, purpose)), words: [0; BATCH], next: BATCH }
    }

    /// That key, for a module, which runs the cipher itself.
    pub fn key(seed: &Seed, purpose: &str) -> [u8; 32] {
        blake3::keyed_hash(&seed.0, purpose.as_bytes()).into()
    }

    /// The next 32-bit word.
    #[inline]
    pub fn word(&mut self) -> u32 {
        let Some(&word) = self.words.get(self.next) else { return self.first_of_next_batch() };
        self.next += 1;
        word
    }

    #[cold]
    fn first_of_next_batch(&mut self) -> u32 {
        self.cipher.generate(&mut self.words);
        self.next = 1;
        self.words[0]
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

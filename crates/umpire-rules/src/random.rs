//! A game's only source of chance.

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

/// The session's stream of chance. Each method takes one word from it.
pub struct Random(ChaCha8Rng);

impl Random {
    /// The stream with this key. Tests can use any.
    pub fn new(key: [u8; 32]) -> Self {
        Self(ChaCha8Rng::from_seed(key))
    }

    /// A number below `bound`.
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(bound)) >> 32) as u32
    }

    /// True `percent` times in 100.
    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    /// One of `choices`. It panics if there are none.
    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len() as u32) as usize]
    }
}

#[cfg(test)]
mod tests {
    use umpire_core::{Seed, Stream};

    #[test]
    fn it_is_the_documented_stream() {
        let seed = Seed::from_number(1);
        let mut random = super::Random::new(Stream::key(&seed, "rules/random"));
        let mut stream = Stream::new(&seed, "rules/random");
        for bound in 1..200 {
            assert_eq!(random.below(bound), stream.below(bound));
            assert_eq!(random.chance(bound / 2), stream.chance(bound / 2));
            assert_eq!(random.pick(&[1, 2, 3]), stream.pick(&[1, 2, 3]));
        }
    }
}

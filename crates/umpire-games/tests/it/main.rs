//! The games, through their public interface.

mod any_game;
mod bubble;
mod rhythm;
mod vectors;
mod wind;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

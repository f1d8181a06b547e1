//! The games, through their public interface.

mod actions;
mod any_game;
mod bots;
mod bubble;
mod formats;
mod rhythm;
mod vectors;
mod verdicts;
mod wind;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

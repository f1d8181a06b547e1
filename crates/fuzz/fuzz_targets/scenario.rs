//! No scenario panics its reader or the economy, and one that runs gives the same results twice.

#![no_main]

use umpire_core::Refusal;
use umpire_economy::Config;
use umpire_testing::scenario::{Scenario, Surroundings};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(scenario) = Scenario::read(bytes) else { return };
    let run = || {
        let seen = scenario.run(Surroundings {
            catalogue: umpire_games::catalogue(),
            config: &Config::default(),
            replay: &|_| Err(Refusal::malformed("there are no files here")),
        });
        seen.ok().map(|seen| (scenario.drift(&seen).len(), scenario.blessings(&seen)))
    };
    assert_eq!(run(), run());
});

//! No file panics the loader or a runtime, and a module that loads gives one play the same verdict twice.

#![no_main]

use std::{sync::Arc, thread};

use umpire_core::{Ruleset, Seed, Setup};
use umpire_games::bots::Skill;
use umpire_modules::{Module, THREAD_STACK_BYTES};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    thread::scope(|scope| {
        thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn_scoped(scope, || check(file)).unwrap();
    });
});

fn check(file: &[u8]) {
    let Ok(module) = Module::load(file, 1) else { return };
    let setup = Setup::from_fields(module.manifest().game.clone(), Default::default()).unwrap();
    let played = umpire_games::bots::play_at_random(&module, &Seed::from_number(0), &setup, Skill::Poor, 0);
    let Ok(replay) = played else { return };
    let catalogue = umpire_games::catalogue().with(Arc::new(module));
    let verdict = || umpire_core::verify(&catalogue, &replay).ok();
    assert_eq!(verdict(), verdict());
}

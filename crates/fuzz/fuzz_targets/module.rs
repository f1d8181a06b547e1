//! No file panics the loader or a runtime, and a module that loads gives one play the same verdict twice.

#![no_main]

use std::{sync::Arc, thread};

use umpire_bots::Skill;
use umpire_games::{
    Seed, Setup,
    catalogue::{Catalogue, Ruleset},
    custom::CustomSetup,
};
use umpire_modules::{Module, THREAD_STACK_BYTES};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    thread::scope(|scope| {
        thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn_scoped(scope, || check(file)).unwrap();
    });
});

fn check(file: &[u8]) {
    let Ok(module) = Module::load(file, 1) else { return };
    let setup = Setup::Custom(CustomSetup::new(module.manifest().game.clone(), Default::default()).unwrap());
    let played = umpire_bots::play_at_random(&module, &Seed::from_number(0), &setup, Skill::Poor, 0);
    let Ok(replay) = played else { return };
    let catalogue = Catalogue::built_in().with(Arc::new(module));
    let verdict = || umpire_verify::verify_with(&catalogue, &replay).ok();
    assert_eq!(verdict(), verdict());
}

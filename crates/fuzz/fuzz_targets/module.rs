//! No file panics the loader or the host of the runners, and a module that loads gives one play the same verdict twice.

#![no_main]

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use umpire_core::{Ruleset, Seed, Setup};
use umpire_games::bots::Skill;
use umpire_modules::{Engine, Module, Runners};

/// `cargo build` in the repository's root makes the program.
static RUNNERS: LazyLock<Runners> = LazyLock::new(|| {
    let umpire = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/debug/umpire");
    Runners::with_program(umpire.canonicalize().expect("umpire is built"), Some(Engine::Embedded)).unwrap()
});

libfuzzer_sys::fuzz_target!(|file: &[u8]| check(file));

fn check(file: &[u8]) {
    let Ok(module) = Module::load(&RUNNERS, file, 1) else { return };
    let setup = Setup::from_fields(module.manifest().game.clone(), Default::default()).unwrap();
    let played = umpire_games::bots::play_at_random(&module, &Seed::from_number(0), &setup, Skill::Poor, 0);
    let Ok(replay) = played else { return };
    let catalogue = umpire_games::catalogue().with(Arc::new(module));
    let verdict = || umpire_core::verify(&catalogue, &replay).ok();
    assert_eq!(verdict(), verdict());
}

//! Rhythm Tap, as the catalogue has it.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use umpire_core::{
    Input, Manifest, Outcome, Play, Refusal, Ruleset, Seed, Setup, SetupError, json::Part, names::same_name,
};

use super::{ID, LANES, Pet, Rhythm, RhythmEnd, RhythmSetup, Song};

pub const PRESS: u32 = 0;
pub const RELEASE: u32 = 1;
pub const QUIT: u32 = 2;

/// Version 1. The verbs are in the order of their numbers.
pub static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    let lane = [("lane", 0..=LANES as i64 - 1)];
    Manifest::new(ID, 1)
        .verb("press", &lane)
        .verb("release", &lane)
        .verb("quit", &[])
        .facts(&["completed", "max_combo"])
});

struct Version1;

pub(crate) fn rulesets() -> Vec<Arc<dyn Ruleset>> {
    vec![Arc::new(Version1)]
}

impl Ruleset for Version1 {
    fn manifest(&self) -> &Manifest {
        &MANIFEST
    }

    /// The chart sets the pace, and further taps only lose points.
    #[cfg(not(target_family = "wasm"))]
    fn pays_for_speed(&self) -> bool {
        false
    }

    fn read_setup(&self, written: Part<'_, '_>) -> Result<Setup, Refusal> {
        #[derive(Deserialize)]
        #[serde(expecting = "a setup, such as {\"song\": \"snack-time\", \"pet\": \"munchlet\"}")]
        struct Fields {
            #[serde(default)]
            song: Option<Song>,
            #[serde(default)]
            pet: Option<Pet>,
            #[serde(default)]
            health_bar: Option<bool>,
        }

        let Fields { song, pet, health_bar } = written.read()?;
        let missing = |field| SetupError(format!("rhythm needs `{field}`"));
        let setup =
            RhythmSetup::new(song.ok_or_else(|| missing("song"))?, pet.ok_or_else(|| missing("pet"))?);
        let setup = setup.with_health_bar(health_bar.unwrap_or(false));
        setup.check()?;
        Ok(setup.into())
    }

    /// The compact form has one way of writing each setup, and dealing checks the health bar.
    fn check_setup(&self, setup: Setup) -> Result<Setup, Refusal> {
        Ok(setup)
    }

    fn deal(&self, seed: &Seed, setup: &Setup) -> Result<Box<dyn Play>, SetupError> {
        Ok(Box::new(Rhythm::new(seed, setup.parse()?)?))
    }

    fn fact(&self, outcome: &Outcome, name: &str) -> Option<i64> {
        let is_completed = || outcome.word("end") == Some(RhythmEnd::Completed);
        if same_name(name, "completed") { Some(is_completed().into()) } else { outcome.fact(name) }
    }
}

/// Puts a lane down.
pub const fn press(at: u32, lane: i64) -> Input {
    Input::new(at, PRESS, lane)
}

/// Lets a lane up.
pub const fn release(at: u32, lane: i64) -> Input {
    Input::new(at, RELEASE, lane)
}

/// Gives the song up.
pub const fn quit(at: u32) -> Input {
    Input::new(at, QUIT, 0)
}

//! Bubble Pop Kitchen, as the catalogue has it.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use umpire_core::{
    Input, Manifest, Outcome, Play, Refusal, Ruleset, Seed, Setup, SetupError, json::Part, names::same_name,
};

use super::{AttemptEnd, Bubble, BubbleSetup, ID, LEVELS};

pub const START: u32 = 0;
pub const SHOOT: u32 = 1;
pub const SWAP: u32 = 2;
pub const QUIT: u32 = 3;

/// Version 1. The verbs are in the order of their numbers.
pub static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    Manifest::new(ID, 1)
        .verb("start", &[("level", 1..=LEVELS.into())])
        .verb("shoot", &[("angle", -800..=800)])
        .verb("swap", &[])
        .verb("quit", &[])
        .facts(&["completed", "stars"])
});

struct Version1;

pub(crate) fn rulesets() -> Vec<Arc<dyn Ruleset>> {
    vec![Arc::new(Version1)]
}

impl Ruleset for Version1 {
    fn manifest(&self) -> &Manifest {
        &MANIFEST
    }

    fn read_setup(&self, written: Part<'_, '_>) -> Result<Setup, Refusal> {
        let Fields { open_level } = written.read()?;
        let setup =
            BubbleSetup::new(open_level.ok_or_else(|| SetupError("bubble needs `open_level`".to_owned()))?);
        setup.check()?;
        Ok(setup.into())
    }

    /// `open_level` is the ledger's to say, so any that is given is ignored.
    fn read_asked_setup(&self, written: Part<'_, '_>) -> Result<Setup, Refusal> {
        written.read::<Fields>().map(|_| BubbleSetup::new(1).into())
    }

    fn deal(&self, seed: &Seed, setup: &Setup) -> Result<Box<dyn Play>, SetupError> {
        Ok(Box::new(Bubble::new(seed, setup.parse()?)?))
    }

    fn fact(&self, outcome: &Outcome, name: &str) -> Option<i64> {
        match name {
            _ if same_name(name, "completed") => Some(is_completed(outcome).into()),
            _ if same_name(name, "stars") => {
                outcome.parts("attempts").iter().map(|attempt| attempt.fact("stars")).sum()
            }
            _ => outcome.fact(name),
        }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a setup, such as {\"open_level\": 12}")]
struct Fields {
    #[serde(default)]
    open_level: Option<u16>,
}

/// Whether some attempt was played to its end.
pub(super) fn is_completed(outcome: &Outcome) -> bool {
    outcome.parts("attempts").iter().any(|attempt| attempt.word("end") != Some(AttemptEnd::Quit))
}

/// Begins an attempt at a level.
pub const fn start(at: u32, level: i64) -> Input {
    Input::new(at, START, level)
}

/// Fires at an angle, in tenths of a degree.
pub const fn shoot(at: u32, angle: i64) -> Input {
    Input::new(at, SHOOT, angle)
}

/// Swaps the next two bubbles.
pub const fn swap(at: u32) -> Input {
    Input::new(at, SWAP, 0)
}

/// Gives the attempt up.
pub const fn quit(at: u32) -> Input {
    Input::new(at, QUIT, 0)
}

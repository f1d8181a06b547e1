//! Wind Session, as the catalogue has it.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use umpire_core::{
    Input, Manifest, Outcome, Play, Refusal, Ruleset, Secrecy, Seed, Setup, SetupError,
    json::{Part, Verbatim},
    names::same_name,
};

use super::{ID, Wind, WindEnd, WindSetup};

pub const STEADY: u32 = 0;
pub const PUSH: u32 = 1;

/// Version 1. The verbs are in the order of their numbers.
pub static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    let mut manifest = Manifest::new(ID, 1).verb("steady", &[]).verb("push", &[]);
    // A player who could see the rolls, or choose after them, would never slip.
    manifest.secrecy = Secrecy { hides_seed: true, commits_moves: true };
    manifest.facts(&["completed", "slipped", "rounds"])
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
        #[derive(Deserialize)]
        #[serde(expecting = "a setup, such as {\"watch\": \"starter\"}")]
        struct Fields {
            /// Elsewhere `""` means unset. A watch decides nothing in a replay file, so its name may be empty.
            #[serde(default, deserialize_with = "even_if_empty")]
            watch: Option<String>,
        }

        let Fields { watch } = written.read()?;
        let setup = WindSetup::new(&watch.ok_or_else(|| SetupError("wind needs `watch`".to_owned()))?);
        // Measured in lower case, which can be longer, so that what is stored can be read again.
        if setup.watch.len() > 64 {
            return Err(SetupError("a watch's name has at most 64 bytes".to_owned()).into());
        }
        Ok(setup.into())
    }

    fn deal(&self, hidden_seed: &Seed, _: &Setup) -> Result<Box<dyn Play>, SetupError> {
        Ok(Box::new(Wind::new(hidden_seed)))
    }

    fn fact(&self, outcome: &Outcome, name: &str) -> Option<i64> {
        match (name, outcome.word::<WindEnd>("end")?) {
            (_, end) if same_name(name, "completed") => Some((end != WindEnd::Abandoned).into()),
            (_, end) if same_name(name, "slipped") => Some((end == WindEnd::Slipped).into()),
            _ => outcome.fact(name),
        }
    }
}

fn even_if_empty<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    // Going by a `serde_json::Value` would add 10 KB to the gzipped WebAssembly.
    let written = Verbatim::deserialize(deserializer)?;
    serde_json::from_str(written.text()).map_err(|_| serde::de::Error::custom("expected a string"))
}

/// Winds steadily for one round.
pub const fn steady(at: u32) -> Input {
    Input::new(at, STEADY, 0)
}

/// Pushes one's luck for one round.
pub const fn push(at: u32) -> Input {
    Input::new(at, PUSH, 0)
}

//! The rules that a service can play, by game and version.
//!
//! The layers above find a game here and ask its manifest, so they need not know which games there are.

mod log;
mod manifest;
mod play;

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

pub use log::Log;
pub use manifest::{Argument, Manifest, Secrecy, Verb};
pub use play::{InvalidInput, Play, Timing};

use crate::{GameId, Outcome, Seed, Setup, SetupError, custom::Facts, names::same_name};

/// One version of one game's rules. Once released it never changes.
pub trait Ruleset: Send + Sync {
    /// What the service needs to know of the game without playing it.
    fn manifest(&self) -> &Manifest;

    /// Begins a play. If the manifest says that the seed is hidden, `seed` is the hidden one.
    fn deal(&self, seed: &Seed, setup: &Setup) -> Result<Box<dyn Play>, SetupError>;

    /// One of this game's outcomes, as named values.
    fn facts(&self, outcome: &Outcome) -> Facts {
        outcome.as_facts().cloned().unwrap_or_default()
    }
}

/// Why a catalogue can't give the rules that were asked for.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoRules {
    #[error("{0} is not a built-in game, and its module is not at hand")]
    Game(GameId),
    #[error("rules version {rules} doesn't exist: the newest it knows is {newest}")]
    Version { rules: u32, newest: u32 },
    #[error("rules version {rules} is newer than this build of Umpire: the newest it knows is {newest}")]
    Newer { rules: u32, newest: u32 },
}

/// A set of rulesets. It is cheap to clone.
#[derive(Clone)]
pub struct Catalogue(Arc<[Arc<dyn Ruleset>]>);

impl Catalogue {
    /// The games that come with Umpire.
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Catalogue> = LazyLock::new(|| Catalogue(crate::built_in_rulesets().into()));
        &BUILT_IN
    }

    /// This catalogue with one more ruleset.
    ///
    /// # Panics
    ///
    /// If it already has that version of that game, which would change how stored replays are judged.
    #[must_use]
    pub fn with(&self, ruleset: Arc<dyn Ruleset>) -> Self {
        let Manifest { game, rules, .. } = ruleset.manifest();
        assert!(self.get(game, *rules).is_err(), "the catalogue already has version {rules} of {game}");
        Self(self.0.iter().cloned().chain([ruleset]).collect())
    }

    /// The manifest of every ruleset.
    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.0.iter().map(|ruleset| ruleset.manifest())
    }

    /// The newest rules of the game with this name, in any naming style.
    pub fn newest(&self, name: &str) -> Option<&Manifest> {
        let versions = self.manifests().filter(|manifest| same_name(name, manifest.game.name()));
        versions.max_by_key(|manifest| manifest.rules)
    }

    /// The game with this name, or else a message that lists them. `others` are games that it may be too.
    pub fn game<'a>(
        &'a self,
        name: &str,
        others: impl IntoIterator<Item = &'a GameId>,
    ) -> Result<GameId, String> {
        let games: BTreeSet<_> = self.manifests().map(|manifest| &manifest.game).chain(others).collect();
        games.iter().find(|game| same_name(name, game.name())).map(|&game| game.clone()).ok_or_else(|| {
            let names: Vec<_> = games.iter().map(|game| game.name()).collect();
            format!("unknown game \"{name:.40}\": expected one of {}", names.join(", "))
        })
    }

    /// Whether this setup is of a game that only a module could play.
    pub fn needs_module(&self, setup: &Setup) -> bool {
        matches!(setup, Setup::Custom(setup) if self.newest(setup.game().name()).is_none())
    }

    /// What a session keeps from its player. That is known of a module's game without the module.
    pub fn secrecy(&self, setup: &Setup, rules: u32) -> Result<Secrecy, NoRules> {
        if self.needs_module(setup) {
            return Ok(Secrecy::default());
        }
        Ok(self.get(&setup.game_id(), rules)?.manifest().secrecy)
    }

    /// An outcome as named values, even if this catalogue lacks its game.
    pub fn facts(&self, game: &GameId, outcome: &Outcome) -> Facts {
        match self.0.iter().rfind(|ruleset| ruleset.manifest().game == *game) {
            Some(ruleset) => ruleset.facts(outcome),
            None => outcome.as_facts().cloned().unwrap_or_default(),
        }
    }

    /// One version of a game's rules.
    pub fn get(&self, game: &GameId, rules: u32) -> Result<&dyn Ruleset, NoRules> {
        let is_wanted = |manifest: &Manifest| {
            manifest.game == *game && (manifest.rules == rules || manifest.rules == Manifest::ANY_VERSION)
        };
        if let Some(ruleset) = self.0.iter().find(|ruleset| is_wanted(ruleset.manifest())) {
            return Ok(&**ruleset);
        }
        Err(match self.newest(game.name()).map(|manifest| manifest.rules) {
            None => NoRules::Game(game.clone()),
            Some(newest) if rules > newest => NoRules::Newer { rules, newest },
            Some(newest) => NoRules::Version { rules, newest },
        })
    }
}

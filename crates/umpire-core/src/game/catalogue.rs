//! The rules that a process can play, by game and version.
//!
//! The layers above find a game here and ask its manifest, so they need not know which games there are.

use std::{collections::BTreeSet, sync::Arc};

use crate::{GameId, Manifest, Refusal, Ruleset, Secrecy, names::same_name};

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
    /// A catalogue of these rulesets.
    pub fn new(rulesets: Vec<Arc<dyn Ruleset>>) -> Self {
        Self(rulesets.into())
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
        // `collect` would sort them first, and each sort adds kilobytes to the WebAssembly.
        let mut games = BTreeSet::new();
        games.extend(self.manifests().map(|manifest| &manifest.game).chain(others));
        games.iter().find(|game| same_name(name, game.name())).map(|&game| game.clone()).ok_or_else(|| {
            let names: Vec<_> = games.iter().map(|game| game.name()).collect();
            format!("unknown game \"{name:.40}\": expected one of {}", names.join(", "))
        })
    }

    /// Whether it has any version of a game. If not, only a module can play the game.
    pub fn has(&self, game: &GameId) -> bool {
        self.manifests().any(|manifest| manifest.game == *game)
    }

    /// What a session keeps from its player. That is known of a module's game without the module.
    pub fn secrecy(&self, game: &GameId, rules: u32) -> Result<Secrecy, NoRules> {
        if !self.has(game) {
            return Ok(Secrecy::default());
        }
        Ok(self.get(game, rules)?.manifest().secrecy)
    }

    /// The rules that a request or a file names. With no version, they are the game's default ones.
    pub fn named(&self, name: &str, rules: Option<u32>) -> Result<Arc<dyn Ruleset>, Refusal> {
        let Some(newest) = self.newest(name) else {
            self.check_version(rules.unwrap_or(1))?;
            return Err(Refusal::malformed(format!(
                "game: {}",
                self.game(name, []).err().unwrap_or_default()
            )));
        };
        // Shipped clients of the first games leave the version out, and play version 1.
        let default = if newest.game.is_of_first_release() { 1 } else { newest.rules };
        Ok(self.shared(&newest.game, rules.unwrap_or(default))?.clone())
    }

    /// Refuses a version that no game here has. Newer rules may bring games and inputs that this build can't read.
    pub(crate) fn check_version(&self, rules: u32) -> Result<(), NoRules> {
        let newest = self.manifests().map(|manifest| manifest.rules).max().unwrap_or(1);
        if rules > newest { Err(NoRules::Newer { rules, newest }) } else { Ok(()) }
    }

    /// One version of a game's rules.
    pub fn get(&self, game: &GameId, rules: u32) -> Result<&dyn Ruleset, NoRules> {
        self.shared(game, rules).map(Arc::as_ref)
    }

    /// The same, for keeping.
    pub fn shared(&self, game: &GameId, rules: u32) -> Result<&Arc<dyn Ruleset>, NoRules> {
        let is_wanted = |manifest: &Manifest| {
            manifest.game == *game && (manifest.rules == rules || manifest.rules == Manifest::ANY_VERSION)
        };
        if let Some(ruleset) = self.0.iter().find(|ruleset| is_wanted(ruleset.manifest())) {
            return Ok(ruleset);
        }
        Err(match self.newest(game.name()).map(|manifest| manifest.rules) {
            None => NoRules::Game(game.clone()),
            Some(newest) if rules > newest => NoRules::Newer { rules, newest },
            Some(newest) => NoRules::Version { rules, newest },
        })
    }
}

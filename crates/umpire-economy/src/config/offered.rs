//! Which of the built-in games a config offers.

use serde_json::{Map, Value, json};
use umpire_core::{GameId, names::same_name};
use umpire_games::{BUILT_IN, Game, economy::Fault, is_built_in};

use crate::Config;

impl Config {
    /// The config that a file's keys make. Without `built_in`, one that names a game of the studio's own offers only
    /// the built-in games that it sets a key of.
    pub fn from_file(given: Map<String, Value>) -> Result<Self, Fault> {
        let mut config = Self::default().changed_by(given.clone())?;
        let given = Value::Object(given);
        if at_key(&given, "built_in").is_none() && config.has_own_games() {
            let sets_a_key = |game: &GameId| {
                umpire_games::game(game).keys().iter().any(|key| at_key(&given, key).is_some())
            };
            let named = Vec::from_iter(config.named_games().map(|(_, game)| game.clone()));
            config.built_in.retain(|game| named.contains(game) || sets_a_key(game));
        }
        Ok(config)
    }

    /// Whether it names any game that is not built in.
    pub fn has_own_games(&self) -> bool {
        !self.named_games().all(|(_, game)| is_built_in(game))
    }

    /// Stored configs leave out the default, so a game that is built in later must not join it.
    pub(super) fn first_games() -> Vec<GameId> {
        BUILT_IN.iter().map(|(game, _)| game.clone()).filter(GameId::is_of_first_release).collect()
    }

    pub(super) fn check_built_in(&mut self) -> Result<(), Fault> {
        for game in &self.built_in {
            umpire_games::catalogue()
                .game(game.name(), [])
                .map_err(|unknown| ("built_in".to_owned(), unknown))?;
        }
        self.built_in.sort();
        self.built_in.dedup();
        Ok(())
    }

    /// Whether a game may be started. Any that is not built in may.
    pub fn offers(&self, game: &GameId) -> bool {
        self.built_in.contains(game) || !is_built_in(game)
    }

    pub(crate) fn offered(&self) -> impl Iterator<Item = &'static dyn Game> {
        self.built_in.iter().map(umpire_games::game)
    }

    /// The config as JSON, without the keys of the games that are off. With `keeps_changes`, such a key stays if it doesn't
    /// have its default, so that applying the result loses nothing.
    pub fn shown(&self, keeps_changes: bool) -> Value {
        let (mut shown, defaults) = (json!(self), json!(Self::default()));
        for (name, game) in BUILT_IN.iter().filter(|(name, _)| !self.offers(name)) {
            for key in game.keys().iter().copied().chain([format!("games.{name}").as_str()]) {
                if !keeps_changes || at_key(&shown, key) == at_key(&defaults, key) {
                    remove(&mut shown, key);
                }
            }
        }
        shown
    }
}

/// The value at a dotted key, in any naming style.
fn at_key<'a>(table: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(table, |table, step| {
        table.as_object()?.iter().find(|(name, _)| same_name(name, step)).map(|(_, value)| value)
    })
}

/// Removes a key, and its section too if it is one of the built-in games' and has nothing left.
fn remove(config: &mut Value, key: &str) -> Option<Value> {
    let Some((section, inner)) = key.split_once('.') else {
        return config.as_object_mut()?.shift_remove(key);
    };
    let keys = config.get_mut(section)?.as_object_mut()?;
    let removed = keys.shift_remove(inner);
    if keys.is_empty() && section != "games" { remove(config, section) } else { removed }
}

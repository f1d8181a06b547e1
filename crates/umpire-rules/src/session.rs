//! What rules are told at the start of a session, and at its end.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::Game;

/// The player, as the ledger has them at the start.
#[derive(Deserialize)]
pub struct Player {
    /// A key that they have never saved is as in [`Game::SAVE`].
    pub save: Value,
    pub level: u32,
    /// Those in [`Game::READS`].
    pub assets: BTreeMap<String, i64>,
}

/// What [`Game::start`] can ask and do.
#[derive(Deserialize)]
pub struct Start {
    player: Player,
    day: i64,
    /// The service records the player and the day only for a game that looks at them.
    #[serde(skip)]
    knows: bool,
    #[serde(skip)]
    charges: Vec<String>,
}

impl Start {
    pub(crate) fn of_new_player<G: Game>() -> Self {
        let assets = G::READS.iter().map(|&name| (name.to_owned(), 0)).collect();
        let player = Player { save: new_save::<G>(), level: 1, assets };
        Self { player, day: 0, knows: false, charges: Vec::new() }
    }

    pub fn player(&mut self) -> &Player {
        self.knows = true;
        &self.player
    }

    /// The start's date, in days since 1970.
    pub fn day(&mut self) -> i64 {
        self.knows = true;
        self.day
    }

    /// Takes the config's price of this name with the start. If the player can't pay, the start is refused.
    pub fn charge(&mut self, name: &str) {
        self.charges.push(name.to_owned());
    }

    pub(crate) fn report(&self) -> Value {
        json!({"charges": self.charges, "knows": self.knows})
    }
}

pub(crate) fn new_save<G: Game>() -> Value {
    serde_json::from_str(G::SAVE.unwrap_or("{}")).expect("`SAVE` is JSON")
}

/// What [`Game::settle`] is told of a play.
#[derive(Deserialize)]
pub struct End<Setup> {
    pub outcome: Value,
    pub setup: Setup,
    /// The start's date. Plays can end in any order, so it may be earlier than one that was seen before.
    pub day: i64,
    /// False for practice, and for a rejected play.
    pub rewarded: bool,
}

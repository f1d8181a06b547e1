//! The games that are compiled in. Each has one folder, with its engine, economy, wording, drawing, bot and measures.
//!
//! The same rules version, seed, setup and inputs always play alike. The engines know nothing of players, money or the
//! time of day, and use no floats, so every machine reaches the same state.

#![deny(clippy::float_arithmetic)]

pub mod bots;
pub mod economy;
pub mod explain;
pub mod measures;
pub mod schemas;
pub mod stored;

use std::sync::LazyLock;

use umpire_core::{Catalogue, GameId};

/// Declares each game's module, and lists what it has: `ID`, `rulesets()` and `Game`.
macro_rules! built_in_games {
    ($($game:ident),+) => {
        $(pub mod $game;)+

        /// Every version of the rules of every built-in game.
        pub fn catalogue() -> &'static Catalogue {
            static ALL: LazyLock<Catalogue> = LazyLock::new(|| Catalogue::new([$($game::rulesets()),+].concat()));
            &ALL
        }

        /// The built-in games. It is apart from the catalogue, so that WebAssembly carries only the engines.
        pub static BUILT_IN: &[(GameId, &dyn Game)] = &[$(($game::ID, &$game::Game)),+];
    };
}

built_in_games!(rhythm, bubble, wind);

/// The newest rules version of any built-in game.
pub const RULES_VERSION: u32 = 1;

/// All that a game has beside its rules. Each part has defaults, which are what a studio's module gets.
pub trait Game: economy::GameEconomy + explain::Explainer + bots::Bot + measures::Measures + Sync {}

impl<T: economy::GameEconomy + explain::Explainer + bots::Bot + measures::Measures + Sync> Game for T {}

/// Any game that has no folder here.
struct AnyGame;

/// The parts of any game, built in or not.
pub fn game(id: &GameId) -> &'static dyn Game {
    BUILT_IN.iter().find(|(built_in, _)| built_in == id).map_or(&AnyGame, |&(_, game)| game)
}

/// Whether a game is compiled in.
pub fn is_built_in(id: &GameId) -> bool {
    catalogue().has(id)
}

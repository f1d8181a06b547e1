//! The games' simulations, and the catalogue in which the service finds them.
//!
//! The same rules version, seed, setup and inputs always play alike. This crate knows nothing of players,
//! money or the time of day, and uses no floats, so every machine reaches the same state.

#![forbid(clippy::float_arithmetic)]

pub mod bubble;
#[doc(hidden)]
pub mod catalogue;
#[doc(hidden)]
pub mod custom;
mod game;
mod id;
mod input;
#[doc(hidden)]
pub mod named_setup;
mod names;
mod random;
mod registry;
pub mod rhythm;
mod seed;
mod setup_fields;
#[doc(hidden)]
pub mod stored;
pub mod wind;

pub use game::{Game, StateHash};
pub use id::{GameId, GameKind};
pub use input::{Action, Input, InputError};
pub use names::UnknownName;
pub use random::Stream;
pub use registry::{AnyGame, Outcome, Setup, SetupError};
pub use seed::{BadHex, Seed};
#[doc(hidden)]
pub use setup_fields::SetupFields;

/// The newest rules version that this build can play. Every version from 1 up to it is supported.
pub const RULES_VERSION: u32 = 1;

/// Every version of the rules of every built-in game.
fn built_in_rulesets() -> Vec<std::sync::Arc<dyn catalogue::Ruleset>> {
    vec![rhythm::ruleset::version_1(), bubble::ruleset::version_1(), wind::ruleset::version_1()]
}

#[doc(hidden)]
pub mod macro_support {
    pub use crate::names::{ParseVisitor, folded, same_name};
}

//! The three simulations, behind one trait.
//!
//! The same rules version, seed, setup and inputs always play alike. This crate knows nothing of players,
//! money or the time of day, and uses no floats, so every machine reaches the same state.

#![forbid(clippy::float_arithmetic)]

pub mod bubble;
mod game;
mod input;
mod names;
mod random;
mod registry;
pub mod rhythm;
mod seed;
pub mod wind;

pub use game::{Game, StateHash};
pub use input::{Action, Input, InputError};
pub use names::UnknownName;
pub use random::Stream;
pub use registry::{AnyGame, GameKind, Outcome, Setup, SetupError};
pub use seed::{BadHex, Seed};

/// The newest rules version that this build can play. Every version from 1 up to it is supported.
pub const RULES_VERSION: u32 = 1;

#[doc(hidden)]
pub mod macro_support {
    pub use crate::names::{ParseVisitor, folded, same_name};
}

//! Signs of automated play that only show across sessions and players. This crate knows nothing of how a
//! ledger is stored.
//!
//! Each play is boiled down to a few measures and fingerprints. A [`Scanner`] sorts those of a whole period on disk:
//! fingerprints by their hash, to bring copies together, and then everything by player. [`watch`] takes one play at a
//! time instead, and keeps what it needs of the earlier ones in a [`Memory`].

mod cadence;
mod clock;
mod copies;
mod digest;
mod echo;
mod frames;
mod history;
mod noise;
mod pace;
mod play;
mod reuse;
mod scanner;
mod shape;
mod sorter;
mod taps;
mod watch;

pub use play::{Finding, Play};
pub use scanner::Scanner;
pub use watch::{Memory, Recorded, watch};

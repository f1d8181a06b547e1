//! Signs of automated play that only show across sessions and players. This crate knows nothing of how a
//! ledger is stored.
//!
//! Each play is boiled down to a few small records, which are sorted on disk: fingerprints of timing by their
//! hash, to bring copies together, and then everything by player.

mod aim;
mod clock;
mod frames;
mod reuse;
mod scanner;
mod session;
mod shape;
mod sorter;

pub use scanner::{Finding, Play, Scanner};

//! Signs of automated play that only show across sessions and players. This crate knows nothing of how a
//! ledger is stored.
//!
//! Each play is boiled down to a few small records, which are sorted on disk: fingerprints of timing by their
//! hash, to bring copies together, and then everything by player.

mod aim;
mod clock;
mod digest;
mod frames;
mod play;
mod reuse;
mod scanner;
mod shape;
mod sorter;

pub use play::Play;
pub use scanner::{Finding, Scanner};

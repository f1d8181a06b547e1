//! From a replay to a verdict, and the signals of automated play. This crate knows nothing of wallets.

mod judge;
mod rhythm_signals;
mod trail;

pub use judge::{Simulation, simulate, verify};
pub use trail::trail_difference;
// The same, for the games of any catalogue.
#[doc(hidden)]
pub use {
    judge::{EARLY_GRACE_MS, Played, play, verify_with},
    trail::trail_difference_with,
};

//! From a replay to a verdict, and the signals of automated play. This crate knows nothing of wallets.

mod judge;
mod signals;
mod trail;

pub use judge::{Simulation, simulate, verify};
pub use trail::trail_difference;

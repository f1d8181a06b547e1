//! What testers do with fixtures: compare them, run scenarios, find what is untried, and shrink replays.
//!
//! This crate knows nothing of files or terminals.

pub mod coverage;
pub mod drift;
pub mod scenario;
pub mod shrink;

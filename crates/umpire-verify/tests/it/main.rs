//! From a replay to a verdict, through the crate's public interface.

mod judge;
mod plays;
mod trail;

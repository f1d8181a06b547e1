//! From a replay to a verdict.

mod judge;
mod plays;
mod trail;

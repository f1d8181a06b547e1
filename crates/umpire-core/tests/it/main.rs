//! The encodings, through the crate's public interface.

mod compact;
mod golden;
mod json;
mod round_trip;
mod strategies;
mod ticket;

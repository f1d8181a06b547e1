//! The encodings of replays, submissions and tickets.

mod compact;
mod golden;
mod round_trip;
mod strategies;
mod ticket;

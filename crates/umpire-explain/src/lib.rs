//! Sessions, events and replays in words and pictures. It is pure, and knows of no terminal and no HTTP, so that any
//! front end can use it.
//!
//! What it returns may hold anybody's text. Pass that through [`umpire_core::words::safe`] before a terminal sees it.

pub mod boards;
mod clock;
mod evidence;
mod frames;
pub mod narration;
pub mod profile;
pub mod report;
mod story;
pub mod wording;

pub use clock::Clock;
pub use story::{NoReplay, Story};

//! Bubble Pop Kitchen: shoot bubbles into a hex board, match three, and drop what hangs from them.

mod attempt;
mod board;
mod cells;
mod direction;
mod flight;
mod levels;
mod queue;
pub(crate) mod ruleset;
mod session;

pub use attempt::{Attempt, AttemptEnd, AttemptOutcome, Shot};
pub use board::{BadBoard, Board, Impact};
pub use cells::{Cell, Cells};
pub use direction::Angle;
pub use flight::{Flight, LAUNCHER, Point};
pub use levels::{Goal, LEVELS, Level};
pub use queue::{Ammo, Colour, Special};
pub use session::{ATTEMPTS, Bubble, BubbleEffect, BubbleOutcome, BubbleSetup};

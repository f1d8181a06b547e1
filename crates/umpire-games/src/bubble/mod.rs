//! Bubble Pop Kitchen: shoot bubbles into a hex board, match three, and drop what hangs from them.

mod attempt;
mod board;
mod bot;
mod cells;
mod direction;
mod drawing;
mod economy;
mod flight;
mod levels;
mod measures;
mod queue;
mod ruleset;
mod session;
mod solver;
mod steps;
mod trial;
mod wording;
mod words;

pub use attempt::{Attempt, AttemptEnd, AttemptOutcome, Shot};
pub use board::{BadBoard, Board, Impact};
pub use bot::{play_out, random_move};
pub use cells::{Cell, Cells};
pub use direction::Angle;
pub use economy::BubbleRewards;
pub use flight::{Flight, LAUNCHER, Point};
pub use levels::{Goal, LEVELS, Level};
pub use queue::{Ammo, Colour, Special};
pub(crate) use ruleset::rulesets;
pub use ruleset::{MANIFEST, QUIT, SHOOT, START, SWAP, quit, shoot, start, swap};
pub use session::{ATTEMPTS, Bubble, BubbleEffect, BubbleOutcome, BubbleSetup};
pub use solver::{Move, solve};
pub use trial::{Shooter, Trial};
use umpire_core::GameId;

/// The game's name.
pub const ID: GameId = GameId::from_static("bubble");

/// Bubble Pop Kitchen's economy, wording, bot and measures.
pub(crate) struct Game;

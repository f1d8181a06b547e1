//! What the scan measures in one game, beside what it measures in every game.

use umpire_core::{Input, Replay, SessionId, Signal};

/// A game's own counts for one session, which only that game reads.
pub type Habits = Vec<u32>;

/// One game's part in the scan.
pub trait Measures {
    /// Whether playing takes a person's whole attention, so that no two sessions can be played at once.
    fn takes_attention(&self) -> bool {
        false
    }

    /// Counts what only this game can see in a play. `inputs` are the valid ones.
    fn habits(&self, _replay: &Replay, _inputs: &[Input]) -> Option<Habits> {
        None
    }

    /// The sessions of one player that show a program's habits, and the signal. They come in the order they were started.
    fn judge_habits(&self, _history: &[(SessionId, Habits)]) -> Option<(Vec<SessionId>, Signal)> {
        None
    }
}

impl Measures for crate::AnyGame {}

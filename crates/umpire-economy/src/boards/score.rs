//! A player's score on a table, and the one order that every shard sorts by.

use std::cmp::Ordering;

use bincode::{Decode, Encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Instant, MAX_AMOUNT, SessionId};

/// The most facts in `rank_by`.
pub const MOST_RANKED_FACTS: usize = 4;

/// Scores sort best first. No two players' are equal, as no two have the same session, so a tie never moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Encode, Decode)]
pub struct Score {
    /// As an entry has them, and then zeros.
    pub values: [i64; MOST_RANKED_FACTS],
    pub arrived_at: Instant,
    /// The best play, or the last that added to a sum.
    pub session: SessionId,
}

impl Ord for Score {
    fn cmp(&self, other: &Self) -> Ordering {
        other.values.cmp(&self.values).then_with(|| self.arrival().cmp(&other.arrival()))
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Score {
    /// The score of one play.
    pub fn new(values: &[i64], arrived_at: Instant, session: SessionId) -> Self {
        let values = std::array::from_fn(|index| values.get(index).copied().unwrap_or(0));
        Self { values, arrived_at, session }
    }

    fn arrival(&self) -> (Instant, SessionId) {
        (self.arrived_at, self.session)
    }

    fn is_zero(&self) -> bool {
        self.values == [0; MOST_RANKED_FACTS]
    }

    /// The score after one more play. A play that betters nothing never costs a place in a tie.
    #[must_use]
    pub fn with(self, play: Self, sums: bool) -> Self {
        match (sums, self.is_zero(), play.is_zero()) {
            (false, ..) | (true, true, true) => self.min(play),
            (true, true, false) => play,
            (true, false, true) => self,
            (true, false, false) => {
                let add = |index: usize| self.values[index].saturating_add(play.values[index]);
                let values = std::array::from_fn(|index| add(index).clamp(-MAX_AMOUNT, MAX_AMOUNT));
                Self { values, ..std::cmp::max_by_key(self, play, Self::arrival) }
            }
        }
    }
}

//! Leaderboards: their periods, what a play counts for, and the order of scores.
//!
//! This crate decides which tables a play is on, and what a rank wins. Ranking players against each other takes a ledger.

mod calendar;
mod history;
mod period;
mod score;

use bincode::{Decode, Encode};
pub use calendar::{BoardPeriod, Calendar};
pub use history::{BoardHistory, Recount};
pub use period::{PeriodId, PeriodKey};
use schemars::JsonSchema;
pub use score::{MOST_RANKED_FACTS, Score};
use serde::{Deserialize, Serialize};

/// One ranking: a board in one period, for one value of its `split_by`.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Encode, Decode,
)]
pub struct Table {
    #[serde(flatten)]
    pub of: PeriodKey,
    pub split: Option<i64>,
    /// A hash of the board's ranking, so that values which mean different things are never compared.
    pub ranking: u32,
    /// Whether a player's plays add up. Otherwise their best counts.
    pub sums: bool,
}

impl std::fmt::Display for Table {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.of.fmt(formatter)?;
        self.split.map_or(Ok(()), |split| write!(formatter, ", split {split}"))
    }
}

/// What a play counts for on one table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TableEntry {
    #[serde(flatten)]
    pub table: Table,
    /// One for each fact in `rank_by`. A fact with a minus is negated, so more is always better.
    pub values: Vec<i64>,
}

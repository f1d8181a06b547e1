//! The events of leaderboards.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{Instant, Seed, SessionId};

use super::Change;
use crate::{
    Amounts,
    boards::{PeriodKey, Score, Table},
    config::BoardPrize,
};

/// The attempt that a start was.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    #[serde(flatten)]
    pub of: PeriodKey,
    /// When the period ends. Null if it never does.
    pub ends_at: Option<Instant>,
    /// Whether everybody had its seed.
    pub same_seed: bool,
}

/// What every start of a challenge gets in one period. It is fixed by the first of them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Challenge {
    #[serde(flatten)]
    pub of: PeriodKey,
    pub rules: u32,
    /// Null unless the board has `same_seed`.
    pub seed: Option<Seed>,
}

/// The close of a period, for all shards.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Closing {
    #[serde(flatten)]
    pub of: PeriodKey,
    /// As they stood when it ended. Later corrections go by these.
    pub prizes: Vec<BoardPrize>,
}

/// What a correction of a session did to its player's scores.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ranking {
    pub session: SessionId,
    /// Whether the session now counts.
    pub counts: bool,
    pub scores: Vec<TableScore>,
}

/// A player's score on one table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TableScore {
    #[serde(flatten)]
    pub table: Table,
    /// Null if they have no play left there.
    pub score: Option<Score>,
}

/// A player's prize on one table, after a change to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Prize {
    /// The session that won it, or that was reversed.
    pub session: SessionId,
    #[serde(flatten)]
    pub table: Table,
    pub rank: u64,
    /// All that they have won there. It is the most that any of their ranks has paid, in each currency.
    pub prize: Amounts,
    /// What they have been paid of that. An asset's `max` may keep it lower.
    pub paid: Amounts,
    pub change: Change,
}

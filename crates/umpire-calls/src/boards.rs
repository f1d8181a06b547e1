//! The parts and replies of the calls for leaderboards.

use serde::{Deserialize, Serialize};
use umpire_core::Instant;
use umpire_economy::boards::{BoardPeriod, PeriodId, PeriodKey, Score, Table};
use umpire_ledger::boards::{Closed, Found};

use super::wire;

/// Which of a board's periods.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Which {
    Current,
    Previous,
    Id(PeriodId),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FoundPeriod {
    pub period: BoardPeriod,
    pub is_closed: bool,
    /// A period with no entries is recorded as closed only if it is its board's last. This says that it needn't be.
    pub is_closed_if_empty: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TablePart {
    #[serde(with = "wire::stored")]
    pub found: Found,
}

/// One for each player. It is None for one who is hidden.
#[derive(Debug, Serialize, Deserialize)]
pub struct Names {
    pub names: Vec<Option<String>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Unawarded {
    pub tables: Vec<Table>,
    /// The end of the shard's log.
    pub end: u64,
    pub last_ban_at: Option<Instant>,
    pub has_held_prizes: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Closings {
    /// The periods that this call closed, or in a dry run would have.
    pub new: Vec<PeriodKey>,
    /// Those that it was given which are closed, each with the hash of its ranking.
    pub closed: Vec<(PeriodKey, u32, Closed)>,
}

/// Best first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Contenders {
    #[serde(with = "wire::stored")]
    pub scores: Vec<Score>,
}

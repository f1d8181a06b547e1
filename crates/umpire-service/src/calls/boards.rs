//! The parts and replies of the calls for leaderboards.

use serde::{Deserialize, Serialize};
use umpire_core::Instant;
use umpire_economy::boards::{BoardPeriod, PeriodId, PeriodKey, Score, Table};
use umpire_ledger::boards::{Closed, Found};

use super::wire;

/// Which of a board's periods.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Which {
    Current,
    Previous,
    Id(PeriodId),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FoundPeriod {
    pub(crate) period: BoardPeriod,
    pub(crate) is_closed: bool,
    /// A period with no entries is recorded as closed only if it is its board's last. This says that it needn't be.
    pub(crate) is_closed_if_empty: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TablePart {
    #[serde(with = "wire::stored")]
    pub(crate) found: Found,
}

/// One for each player. It is None for one who is hidden.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Names {
    pub(crate) names: Vec<Option<String>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Unawarded {
    pub(crate) tables: Vec<Table>,
    /// The end of the shard's log.
    pub(crate) end: u64,
    pub(crate) last_ban_at: Option<Instant>,
    pub(crate) has_held_prizes: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Closings {
    /// The periods that this call closed, or in a dry run would have.
    pub(crate) new: Vec<PeriodKey>,
    /// Those that it was given which are closed, each with the hash of its ranking.
    pub(crate) closed: Vec<(PeriodKey, u32, Closed)>,
}

/// Best first.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Contenders {
    #[serde(with = "wire::stored")]
    pub(crate) scores: Vec<Score>,
}

//! How this crate reaches a ledger.

use umpire_explain::SessionRow;
use umpire_ledger::{Identity, Page, Record};
use umpire_protocol::SessionId;

use crate::search::Search;

/// Where a shard's log ends.
pub struct LogEnd {
    pub events: u64,
    pub position: u64,
    /// The chain's hash, in hex.
    pub hash: String,
}

/// Read access to every shard of a ledger. The command line has it over HTTP.
pub trait LedgerReader: Sync {
    fn identity(&self) -> anyhow::Result<Identity>;

    fn log_end(&self, shard: u16) -> anyhow::Result<LogEnd>;

    /// Some commits from a position on, end to end.
    fn commits(&self, shard: u16, position: u64) -> anyhow::Result<Vec<u8>>;

    /// The records of a session, a grant or a spend, oldest first.
    fn entry_records(&self, id: SessionId) -> anyhow::Result<Vec<Record>>;

    /// A page of one shard's sessions.
    fn sessions(&self, shard: u16, search: &Search) -> anyhow::Result<Page<SessionRow>>;

    /// A page of one shard's review queue.
    fn reviews(&self, shard: u16, cursor: Option<u64>) -> anyhow::Result<Page<SessionRow>>;
}

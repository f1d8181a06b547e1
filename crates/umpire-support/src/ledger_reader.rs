//! How this crate reaches a ledger.

use std::sync::Arc;

use umpire_api::{Outline, Search, SessionRow};
use umpire_core::{GameId, PlayerId, Ruleset, SessionId};
use umpire_ledger::{Identity, Page, PlayerPage, PlayerSearch, Record, Span};

/// Read access to every shard of a ledger. The command line has it over HTTP.
pub trait LedgerReader: Sync {
    fn identity(&self) -> anyhow::Result<Identity>;

    /// The parts of a shard's log that may have events within `span`.
    fn outline(&self, shard: u16, span: Span) -> anyhow::Result<Outline>;

    /// A page of a player's records, newest first.
    fn history(&self, player: &PlayerId, cursor: Option<u64>) -> anyhow::Result<Page<Record>>;

    /// Some commits from a position on, end to end.
    fn commits(&self, shard: u16, position: u64) -> anyhow::Result<Vec<u8>>;

    /// The records of a session, a grant or a spend, oldest first.
    fn entry_records(&self, id: SessionId) -> anyhow::Result<Vec<Record>>;

    /// One version of one of the studio's games, if it is published.
    fn rules(&self, game: &GameId, version: u32) -> anyhow::Result<Option<Arc<dyn Ruleset>>>;

    /// A page of one shard's sessions.
    fn sessions(&self, shard: u16, search: &Search) -> anyhow::Result<Page<SessionRow>>;

    /// A page of one shard's players.
    fn players(&self, shard: u16, search: &PlayerSearch) -> anyhow::Result<PlayerPage>;

    /// A page of one shard's review queue.
    fn reviews(&self, shard: u16, cursor: Option<u64>) -> anyhow::Result<Page<SessionRow>>;
}

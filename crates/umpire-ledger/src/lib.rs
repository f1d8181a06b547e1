//! Stores events: a hash-chained log, on sled until it is sealed into an archive, and the projections folded from it.
//!
//! Only the log is committed. Projections are written behind it, and catch up from a watermark on opening.
//! This crate knows nothing of NATS or HTTP: a caller that replicates does so between [`Ledger::prepare`] and
//! [`Ledger::apply`].

mod archive;
mod audit;
pub mod backup;
pub mod boards;
mod checksum;
mod commit;
mod compaction;
mod configs;
mod disk;
mod erasure;
mod error;
mod feed;
mod folder;
mod format;
mod games;
mod ledger;
mod log;
mod lookup;
mod new_ledger;
mod opening;
mod player_search;
mod reader;
mod record;
pub mod salvage;
mod similar;
mod store;
mod views;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use audit::{Audit, AuditReport, Fault};
pub use commit::{Commit, Head, MAX_COMMIT_BYTES, Vouchers};
pub use compaction::{Compacted, Compaction, Confirm, Due};
pub use disk::{FolderArchive, ShardFolder, create_once, make_private, replace};
pub use erasure::Erasures;
pub use error::Error;
pub use feed::{CommitPart, FeedCursor};
pub use folder::{Folder, Identity, LOST_SHARD_ADVICE};
pub use ledger::{Executed, Ledger, Tuning};
pub use lookup::{ERASED, PastPlayer};
pub use player_search::{MOST_PLAYERS_IN_PAGE, PlayerPage, PlayerRow, PlayerSearch};
pub use reader::{EntryCursor, Page, PlayerCursor, Reader, Span, Stretch};
pub use record::Record;
pub use similar::{NearMiss, PlayerIds};
pub use store::{Archive, Mark, Marks, Pair, Store, Stores};
pub use views::staff::Author;

/// Locks a mutex whose contents are sound even if a holder panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

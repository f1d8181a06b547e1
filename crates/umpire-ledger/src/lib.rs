//! Stores events on sled: a hash-chained log, and the projections folded from it.
//!
//! Only the log is committed. Projections are written behind it, and catch up from a watermark on opening.
//! This crate knows nothing of NATS or HTTP: a caller that replicates does so between [`Ledger::prepare`] and
//! [`Ledger::apply`].

mod audit;
pub mod backup;
mod commit;
mod error;
mod folder;
mod format;
mod games;
mod ledger;
mod log;
mod lookup;
mod reader;
mod record;
mod similar;
mod sled_store;
mod store;
mod views;

pub use audit::{Audit, AuditReport, Fault};
pub use commit::{Commit, Head, MAX_COMMIT_BYTES};
pub use error::Error;
pub use folder::{Folder, Identity, ShardFolder, create_once};
pub use ledger::{Executed, Ledger, Tuning};
pub use lookup::PastPlayer;
pub use reader::{EntryCursor, Page, PlayerCursor, Reader, Span};
pub use record::Record;
pub use similar::{NearMiss, PlayerIds};
pub use store::{Pair, Store, Stores};

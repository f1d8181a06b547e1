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
mod ledger;
mod log;
mod lookup;
mod similar;
mod sled_store;
mod store;
mod views;

pub use audit::{Audit, AuditReport, Fault};
pub use commit::{Commit, Head, MAX_COMMIT_BYTES, Record};
pub use error::Error;
pub use folder::{Folder, Identity, ShardFolder, create_once};
pub use ledger::{Executed, Ledger, Tuning};
pub use lookup::{Page, PastPlayer, Span};
pub use similar::{NearMiss, PlayerIds};
pub use store::{Pair, Store, Stores};

/// The version of the folder, the commits and the events that this build writes.
pub const FORMAT: u8 = 1;

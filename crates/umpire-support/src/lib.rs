//! What support staff ask of a whole ledger: searches, statistics, scans, re-verifying, predictions and exports.
//!
//! It reads through a [`LedgerReader`], and prints nothing, so that any front end can use it.

pub mod balances;
pub mod boards;
pub mod export;
mod ledger_reader;
mod log;
mod openings;
pub mod players;
pub mod reverify;
pub mod scan;
pub mod search;
pub mod sheet;
pub mod stats;
pub mod whatif;

pub use ledger_reader::LedgerReader;
pub use log::{Batch, Damaged, Log};

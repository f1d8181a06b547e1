//! The gateway, the workers and the shards: in one process joined by channels, or in many joined by NATS.
//!
//! This crate knows nothing of terminals. It reports through errors, `tracing` and `/metrics`.

mod archive;
mod auth;
mod calls;
mod config;
mod file_economy;
mod gateway;
mod idle_threads;
mod judge;
mod keys;
mod leases;
mod ledger_reader;
mod live_config;
mod logins;
mod metrics;
mod modules;
mod nats;
mod open_files;
mod options;
mod queued;
mod recorded_access;
mod remembered;
mod router;
mod rpc;
mod running;
mod scans;
mod service;
mod set_up;
mod shard;
mod system;
mod wire;
mod worker;

pub use archive::ArchivePlace;
pub use config::{Roles, Settings};
pub use gateway::{listen, openapi};
pub use keys::{KEYS_FILE, KeyFile};
pub use nats::NatsOptions;
pub use options::{Duty, Mode, Options};
pub use remembered::Remembered;
pub use running::Running;
pub use service::Service;
pub use system::now;

/// Parts that the benchmarks drive without the rest.
pub mod parts {
    pub use crate::{calls::Judged, judge::Arrived, keys::Keys, nats::Names, queued::QueuedReplay};
}

/// Why the service, or a part of its set-up, couldn't start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Ledger(#[from] umpire_ledger::Error),
    /// A file or an option is wrong.
    #[error("{0}")]
    Setup(String),
    /// NATS, a port or a shard couldn't be had.
    #[error("{0}")]
    Unavailable(String),
}

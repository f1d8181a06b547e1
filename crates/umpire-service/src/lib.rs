//! The gateway, the workers and the shards: in one process joined by channels, or in many joined by NATS.
//!
//! This crate knows nothing of terminals. It reports through errors, `tracing` and `/metrics`.

// Each of these imports only from those above it.
mod host;

mod config;

mod auth;

mod nats;

mod shard;

mod cluster;

mod worker;

mod gateway;

mod startup;

pub use auth::keys::{KEYS_FILE, KeyFile};
pub use config::{
    Roles, Settings,
    options::{Duty, Mode, NatsOptions, Options, Own},
};
pub use gateway::{listen, openapi};
pub use host::{archive::ArchivePlace, remembered::Remembered, running::Running, system::now};
pub use startup::service::Service;

/// Parts that the benchmarks drive without the rest.
pub mod parts {
    pub use crate::{
        auth::keys::Keys,
        nats::{Names, queued::QueuedReplay},
        worker::judge::Arrived,
    };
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

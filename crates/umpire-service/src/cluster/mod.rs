//! All the shards as one ledger: where each is served, how a call reaches it, and what every shard must agree on.

pub(crate) mod boards;
pub(crate) mod leases;
pub(crate) mod ledger_reader;
pub(crate) mod live_config;
pub(crate) mod modules;
pub(crate) mod recorded_access;
pub(crate) mod router;
pub(crate) mod rpc;

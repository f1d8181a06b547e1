//! The ledger on real sled.

mod audit;
mod backup;
mod boards;
mod commands;
mod format;
mod format_2;
mod lookups;
mod opening;
mod properties;
mod saves;
mod shard;
mod similar;
mod sizes;

//! What the whole process shares: the clock, the source of chance, TLS and memory. Nothing below this crate uses them.

use std::time::{SystemTime, UNIX_EPOCH};

use umpire_core::Instant;
pub(crate) use umpire_ledger::lock;

const FEW_SHARDS: usize = 8;

/// The real time.
pub fn now() -> Instant {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Instant)
}

pub(crate) fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the operating system supplies random bytes");
    bytes
}

/// sled reserves 12 MiB of tables for each shard, and touches little of them. In huge pages all of that would be
/// resident, so a process with many shards does without.
pub(crate) fn fit_memory_to(shards: usize) {
    #[cfg(target_os = "linux")]
    if shards > FEW_SHARDS
        && let Err(error) = rustix::thread::disable_transparent_huge_pages(true)
    {
        tracing::warn!(%error, "huge pages can't be turned off, so each shard takes more memory");
    }
}

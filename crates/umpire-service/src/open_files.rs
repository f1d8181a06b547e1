//! Shares the process's open files between connections and shards.

/// For NATS, the keys file, the runtime and the standard streams.
const FOR_THE_PROCESS: u64 = 32;
/// A lock and three stores, and what syncing and opening them takes for a moment.
const FOR_A_SHARD: u64 = 16;
const MOST_TURNED_AWAY: u64 = 256;

/// How many connections there may be. A shard that found no file left to open would stop.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub(crate) served: usize,
    /// Those over the limit that are being told so. Any more are just closed.
    pub(crate) turned_away: usize,
}

/// Raises the soft limit on open files as far as it is needed and allowed, and fits the connections to it.
pub(crate) fn make_room(connections: u32, shards: usize) -> Room {
    let (connections, kept) = (u64::from(connections), FOR_THE_PROCESS + FOR_A_SHARD * shards as u64);
    let needed = kept + connections + MOST_TURNED_AWAY;
    let limit = rlimit::increase_nofile_limit(needed).unwrap_or(needed);
    let spare = limit.saturating_sub(kept);
    let turned_away = (spare / 8).min(MOST_TURNED_AWAY);
    let served = (spare - turned_away).clamp(1, connections.max(1));
    if served < connections {
        tracing::warn!(limit, needed, served, "the limit on open files allows fewer than limits.connections");
    }
    Room { served: served as usize, turned_away: turned_away as usize }
}

//! Shares the process's open files between connections and shards.

use crate::{Error, Mode, Options};

/// For NATS, the keys file, the runtime and the standard streams.
const FOR_THE_PROCESS: u64 = 32;
/// A lock and three stores, and what syncing and opening them takes for a moment.
const FOR_A_SHARD: u64 = 16;
const MOST_TURNED_AWAY: u64 = 256;
/// With room for fewer connections, a few slow clients would be all that is served.
const FEWEST_SERVED: u64 = 32;

/// How many connections there may be. A shard that found no file left to open would stop.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub(crate) served: usize,
    /// Those over the limit that are being told so. Any more are just closed.
    pub(crate) turned_away: usize,
}

/// Raises the soft limit on open files as far as it is needed and allowed, and fits the connections to it.
pub(crate) fn make_room(options: &Options, shards: usize) -> Result<Room, Error> {
    let connections = u64::from(options.settings.limits.connections);
    let kept = FOR_THE_PROCESS + FOR_A_SHARD * shards as u64;
    let needed = kept + connections + MOST_TURNED_AWAY;
    let limit = rlimit::increase_nofile_limit(needed).unwrap_or(needed);
    let spare = limit.saturating_sub(kept);
    let turned_away = (spare / 8).min(MOST_TURNED_AWAY);
    let fewest = FEWEST_SERVED.min(connections);
    // A command's own service has one caller, and is worth trying with whatever there is.
    if spare - turned_away < fewest && !matches!(options.mode, Mode::Offline) {
        return Err(Error::Setup(format!(
            "the limit on open files is {limit}, which is too few for {shards} shards: raise it to {needed}, with \
             `ulimit -n` or LimitNOFILE"
        )));
    }
    let served = (spare - turned_away).clamp(fewest, connections);
    if served < connections {
        tracing::warn!(limit, needed, served, "the limit on open files allows fewer than limits.connections");
    }
    Ok(Room { served: served as usize, turned_away: turned_away as usize })
}

//! Measures how fast the other shards' players are paid while a ledger process is lost.

use std::{sync::atomic::Ordering, time::Duration};

use crate::{
    cluster::{Cluster, Members, SHARDS},
    faults::shards_of,
    load::Load,
};

/// About as long as it takes the others to notice.
const WINDOW: Duration = Duration::from_secs(5);
const SETTLE: Duration = Duration::from_secs(3);

/// Payments a second to the other shards' players.
pub(crate) struct Rates {
    pub(crate) fault: &'static str,
    pub(crate) usual: f64,
    pub(crate) during: f64,
}

impl Rates {
    pub(crate) fn hold_up(&self) -> bool {
        self.usual > 0.0 && 2.0 * self.during >= self.usual
    }
}

/// The clients go as fast as they can, and those of the shard that is down keep trying.
pub(crate) fn measure(cluster: &Cluster, members: &mut Members, load: &Load) -> anyhow::Result<Vec<Rates>> {
    let (limit, node) = (cluster.limit, &mut members.ledgers[0]);
    let rate = |lost: &[usize]| -> anyhow::Result<f64> {
        let began = limit.seconds();
        limit.sleep(WINDOW)?;
        let paid: usize = (0..SHARDS)
            .filter(|shard| !lost.contains(shard))
            .map(|shard| load.paid_since(shard, began))
            .sum();
        Ok(paid as f64 / (limit.seconds() - began))
    };
    load.unpaced.store(true, Ordering::Relaxed);

    let lost = limit.sleep(SETTLE).and_then(|()| shards_of(cluster, node))?;
    let usual = rate(&lost)?;
    cluster.kill(node)?;
    let killed = Rates { fault: "killed", usual, during: rate(&lost)? };
    *node = cluster.start(node.role)?;

    let lost = limit.sleep(3 * SETTLE).and_then(|()| shards_of(cluster, node))?;
    let usual = rate(&lost)?;
    node.process.pause()?;
    let paused = Rates { fault: "paused", usual, during: rate(&lost)? };
    node.process.resume()?;
    Ok(vec![killed, paused])
}

#[cfg(test)]
mod tests {
    use super::Rates;

    #[test]
    fn under_half_the_usual_rate_fails_and_so_does_no_rate() {
        let holds = |usual, during| Rates { fault: "killed", usual, during }.hold_up();
        assert_eq!([holds(100.0, 50.0), holds(100.0, 49.0), holds(0.0, 0.0)], [true, false, false]);
    }
}

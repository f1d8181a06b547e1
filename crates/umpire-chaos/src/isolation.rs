//! Measures how fast the other shards' players are paid while one shard is down.

use std::{sync::atomic::Ordering, time::Duration};

use crate::{
    cluster::{Cluster, LEDGERS, Members},
    load::Load,
};

/// The ledger process that goes down. It has one shard.
const VICTIM: usize = 2;
const WINDOW: Duration = Duration::from_secs(8);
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
    let (limit, node) = (cluster.limit, &mut members.ledgers[VICTIM]);
    let paid = || -> u64 {
        let others = load.paid.iter().enumerate().filter(|(shard, _)| !LEDGERS[VICTIM].contains(shard));
        others.map(|(_, paid)| paid.load(Ordering::Relaxed)).sum()
    };
    let rate = || -> anyhow::Result<f64> {
        let (before, began) = (paid(), limit.seconds());
        limit.sleep(WINDOW)?;
        Ok((paid() - before) as f64 / (limit.seconds() - began))
    };
    load.unpaced.store(true, Ordering::Relaxed);

    let usual = limit.sleep(SETTLE).and_then(|()| rate())?;
    cluster.kill(node)?;
    let killed = Rates { fault: "killed", usual, during: rate()? };
    *node = cluster.start(node.role)?;

    let usual = limit.sleep(SETTLE).and_then(|()| rate())?;
    node.process.pause()?;
    let paused = Rates { fault: "paused", usual, during: rate()? };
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

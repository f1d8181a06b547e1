//! Faults of ledger processes, and how long their players then go unpaid.

use std::{fs, path::Path};

use anyhow::ensure;
use fastrand::Rng;

use super::{Fault, Kind};
use crate::{
    cluster::{Cluster, Node, Role},
    load::Load,
};

const FAILOVER_MEDIAN_SECONDS: f64 = 10.0;
const FAILOVER_WORST_SECONDS: f64 = 20.0;
const HANDOVER_MEDIAN_SECONDS: f64 = 1.0;

/// For each shard that lost its owner, the longest time between two of its payments, in seconds.
#[derive(Default)]
pub(crate) struct Pauses {
    pub(super) failovers: Vec<f64>,
    pub(super) handovers: Vec<f64>,
}

impl Pauses {
    /// Prints them, and says whether they are within the goals.
    pub(crate) fn report(&mut self) -> anyhow::Result<()> {
        let describe = |what: &str, pauses: &mut Vec<f64>| {
            pauses.sort_by(f64::total_cmp);
            let (count, median, worst) = (pauses.len(), pauses[pauses.len() / 2], pauses[pauses.len() - 1]);
            println!(
                "Unpaid after {what}, {count} times: {median:.2} s at the median, and {worst:.2} s at worst"
            );
            (median, worst)
        };
        let (median, worst) = describe("an owner was killed, frozen or cut off", &mut self.failovers);
        let (handover, _) = describe("a handover", &mut self.handovers);
        ensure!(
            median <= FAILOVER_MEDIAN_SECONDS && worst <= FAILOVER_WORST_SECONDS,
            "taking over was too slow"
        );
        ensure!(handover < HANDOVER_MEDIAN_SECONDS, "handing over was too slow");
        Ok(())
    }
}

/// The shards that a ledger process serves, once it has some.
pub(crate) fn shards_of(cluster: &Cluster, node: &Node) -> anyhow::Result<Vec<usize>> {
    let what = format!("{} to be given a shard", node.role.name());
    cluster.limit.until(&what, || Ok(Some(node.shards()).filter(|shards| !shards.is_empty())))
}

/// Waits until other processes serve and pay the victim's shards. Returns each one's longest pause since `began`.
pub(super) fn await_successors(
    cluster: &Cluster,
    (ledgers, victim): (&[Node], usize),
    shards: &[usize],
    load: &Load,
    began: f64,
) -> anyhow::Result<Vec<f64>> {
    cluster.limit.until("other processes to take the shards over", || {
        let others = ledgers.iter().enumerate().filter(|&(number, _)| number != victim);
        let served: Vec<_> = others.flat_map(|(_, node)| node.shards()).collect();
        Ok(shards.iter().all(|shard| served.contains(shard)).then_some(()))
    })?;
    load.await_payments(shards)?;
    Ok(shards.iter().map(|&shard| load.longest_pause(shard, began)).collect())
}

impl Fault {
    /// Nobody mends the victim until its players are being paid again.
    pub(super) fn on_ledger(
        &self,
        cluster: &Cluster,
        ledgers: &mut [Node],
        load: &Load,
        pauses: &mut Pauses,
    ) -> anyhow::Result<()> {
        let role = ledgers[self.victim].role;
        self.told(cluster, &role.name(), || {
            if matches!(self.kind, Kind::SlowLinks | Kind::SkewClock) {
                return self.on(cluster, &mut ledgers[self.victim]);
            }
            let shards = shards_of(cluster, &ledgers[self.victim])?;
            let mut rng = Rng::with_seed(self.choice);
            let shard = shards[rng.usize(..shards.len())];
            if self.kind == Kind::Usurp {
                let mut usurper = cluster.start(Role::Usurper(shard))?;
                load.await_payments(&[shard])?;
                return cluster.stop(&mut usurper);
            }
            load.await_payments(&shards)?;
            let began = cluster.limit.seconds();
            self.begin(cluster, &mut ledgers[self.victim])?;
            let unpaid = await_successors(cluster, (ledgers, self.victim), &shards, load, began)?;
            println!("{began:7.1} s  {:<10} its players went unpaid for {unpaid:.1?} s", role.name());
            pauses.failovers.extend(unpaid);
            let folder = cluster.data(role).join(format!("shard-{shard}"));
            match self.kind {
                Kind::DeleteShard => fs::remove_dir_all(folder)?,
                Kind::DamageFiles => damage(&folder, &mut rng)?,
                _ => {}
            }
            self.end(cluster, &mut ledgers[self.victim])
        })
    }
}

/// Flips a bit in, or cuts short, about half of the files in a folder.
fn damage(folder: &Path, rng: &mut Rng) -> anyhow::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            damage(&path, rng)?;
            continue;
        }
        let mut bytes = fs::read(&path)?;
        if bytes.is_empty() || rng.bool() {
            continue;
        }
        let at = rng.usize(..bytes.len());
        if rng.bool() {
            bytes[at] ^= 1 << rng.u8(..8);
        } else {
            bytes.truncate(at);
        }
        fs::write(path, bytes)?;
    }
    Ok(())
}

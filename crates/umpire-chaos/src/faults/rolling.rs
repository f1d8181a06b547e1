//! A rolling restart of everything, as a rollout does it: one process at a time, and each once the last is ready.

use super::owners::{Pauses, await_successors, shards_of};
use crate::{
    cluster::{Cluster, Members, SHARDS},
    load::Load,
};

pub(super) fn restart_everything(
    cluster: &Cluster,
    members: &mut Members,
    load: &Load,
    pauses: &mut Pauses,
) -> anyhow::Result<()> {
    let Members { gateways, workers, ledgers, servers } = members;
    let limit = cluster.limit;
    let began = limit.seconds();
    for node in gateways.iter().chain(&*workers).chain(&*ledgers) {
        node.await_readiness(limit, 200, "ok")?;
    }
    for node in gateways.iter_mut().chain(workers) {
        cluster.stop(node)?;
        *node = cluster.start(node.role)?;
    }
    for victim in 0..ledgers.len() {
        let shards = shards_of(cluster, &ledgers[victim])?;
        load.await_payments(&shards)?;
        let stopped_at = limit.seconds();
        cluster.stop(&mut ledgers[victim])?;
        pauses.handovers.extend(await_successors(cluster, (ledgers, victim), &shards, load, stopped_at)?);
        ledgers[victim] = cluster.start(ledgers[victim].role)?;
        ledgers[victim].await_readiness(limit, 200, "ok")?;
    }
    for (number, server) in servers.iter_mut().enumerate() {
        cluster.terminate(server)?;
        *server = cluster.nats.start(number)?;
        cluster.nats.await_rejoined(limit)?;
    }
    load.await_payments(&Vec::from_iter(0..SHARDS))?;
    println!("{began:7.1} s  everything is restarted in turn, over in {:.1} s", limit.seconds() - began);
    Ok(())
}

//! A round: every kind of fault, in a seeded order, and then a rolling restart of everything.
//!
//! Each kind of process has its own thread, so faults overlap.

mod owners;
mod rolling;

use std::{thread, time::Duration};

use anyhow::Context;
use fastrand::Rng;
pub(crate) use owners::{Pauses, shards_of};

use crate::{
    cluster::{Cluster, Flow, GATEWAYS, LEDGERS, Members, Node, Process, WORKERS, nats::SERVERS},
    load::Load,
};

/// Longer than a request's timeout, the wait for an acknowledgement, a lease, and the pings that find a frozen peer.
const LONGEST_SPELL_MS: u64 = 6_500;
const LONGEST_DEATH_MS: u64 = 2_000;
const KILLS_OF_RUNNERS: u32 = 3;
const LONGEST_CALM_MS: u64 = 2_500;
/// The servers have fewer faults to fill a round with.
const LONGEST_CALM_OF_SERVERS_MS: u64 = 15_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Kill,
    Pause,
    CutBothWays,
    CutOutward,
    CutInward,
    SlowLinks,
    SkewClock,
    DeleteShard,
    DamageFiles,
    Usurp,
    /// Only workers suffer this.
    KillRunners,
}

/// Servers suffer the first six, gateways and workers the first seven, and ledger processes all.
const KINDS: [Kind; 10] = [
    Kind::Kill,
    Kind::Pause,
    Kind::CutBothWays,
    Kind::CutOutward,
    Kind::CutInward,
    Kind::SlowLinks,
    Kind::SkewClock,
    Kind::DeleteShard,
    Kind::DamageFiles,
    Kind::Usurp,
];

impl Kind {
    /// For a fault of the network, how it treats what the victim sends and what is sent to it.
    fn flows(self) -> Option<(Flow, Flow)> {
        match self {
            Self::CutBothWays => Some((Flow::Cut, Flow::Cut)),
            Self::CutOutward => Some((Flow::Cut, Flow::Free)),
            Self::CutInward => Some((Flow::Free, Flow::Cut)),
            Self::SlowLinks => Some((Flow::Slow, Flow::Slow)),
            _ => None,
        }
    }
}

#[derive(Debug, PartialEq)]
struct Fault {
    kind: Kind,
    victim: usize,
    after: Duration,
    length: Duration,
    /// Seeds what else it has to pick.
    choice: u64,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Round {
    servers: Vec<Fault>,
    gateways: Vec<Fault>,
    workers: Vec<Fault>,
    ledgers: Vec<Fault>,
}

impl Round {
    /// A gateway's or a worker's faults are soon over, so each of their kinds comes `repeats` times.
    pub(crate) fn draw(rng: &mut Rng, repeats: usize) -> Self {
        let mut draw = |mut kinds: Vec<Kind>, victims: usize, longest_calm: u64| {
            let first = rng.usize(..victims);
            rng.shuffle(&mut kinds);
            let fault = |(turn, kind): (usize, Kind)| {
                let is_spell = kind == Kind::Pause || kind.flows().is_some();
                Fault {
                    kind,
                    victim: (first + turn) % victims,
                    after: Duration::from_millis(rng.u64(500..longest_calm)),
                    length: Duration::from_millis(
                        rng.u64(100..if is_spell { LONGEST_SPELL_MS } else { LONGEST_DEATH_MS }),
                    ),
                    choice: rng.u64(..),
                }
            };
            kinds.into_iter().enumerate().map(fault).collect()
        };
        Self {
            servers: draw(KINDS[..6].to_vec(), SERVERS, LONGEST_CALM_OF_SERVERS_MS),
            gateways: draw(KINDS[..7].repeat(repeats), GATEWAYS, LONGEST_CALM_MS),
            workers: draw(
                [&KINDS[..7], &[Kind::KillRunners]].concat().repeat(repeats),
                WORKERS,
                LONGEST_CALM_MS,
            ),
            ledgers: draw(KINDS.to_vec(), LEDGERS, LONGEST_CALM_MS),
        }
    }

    /// Keeps the first few faults of each kind of process. Every process is still restarted.
    pub(crate) fn keep_a_sample(&mut self) {
        self.servers.truncate(2);
        if let Some(place) = self.workers.iter().position(|fault| fault.kind == Kind::KillRunners) {
            self.workers.swap(0, place);
        }
        for faults in [&mut self.gateways, &mut self.workers, &mut self.ledgers] {
            faults.truncate(4);
        }
    }

    /// How many faults it has, with each process's restart as one.
    pub(crate) fn count(&self) -> usize {
        let drawn = [&self.servers, &self.gateways, &self.workers, &self.ledgers].map(Vec::len);
        drawn.iter().sum::<usize>() + SERVERS + GATEWAYS + WORKERS + LEDGERS
    }

    /// Returns once every process is back, and ready.
    pub(crate) fn inflict(
        &self,
        cluster: &Cluster,
        members: &mut Members,
        load: &Load,
        pauses: &mut Pauses,
    ) -> anyhow::Result<()> {
        let Members { gateways, workers, ledgers, servers } = members;
        let limit = cluster.limit;
        thread::scope(|scope| {
            scope.spawn(|| {
                limit.note(self.servers.iter().try_for_each(|fault| fault.on_server(cluster, servers)));
            });
            for (faults, nodes) in [(&self.gateways, gateways), (&self.workers, workers)] {
                scope.spawn(|| {
                    limit.note(faults.iter().try_for_each(|fault| {
                        let node = &mut nodes[fault.victim];
                        fault.told(cluster, &node.role.name(), || fault.on(cluster, node))
                    }));
                });
            }
            limit.note(
                self.ledgers.iter().try_for_each(|fault| fault.on_ledger(cluster, ledgers, load, pauses)),
            );
        });
        limit.check()?;
        members.check_alive()?;
        rolling::restart_everything(cluster, members, load, pauses)
    }
}

impl Fault {
    /// Waits for its turn, strikes, and says how long it was until all was well again.
    fn told(
        &self,
        cluster: &Cluster,
        victim: &str,
        strike: impl FnOnce() -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        cluster.limit.sleep(self.after)?;
        let (kind, began) = (self.kind, cluster.limit.seconds());
        strike().with_context(|| format!("{kind:?} of {victim} at {began:.1} s"))?;
        println!("{began:7.1} s  {victim:<10} {kind:?}, over in {:.1} s", cluster.limit.seconds() - began);
        Ok(())
    }

    fn on_server(&self, cluster: &Cluster, servers: &mut [Process]) -> anyhow::Result<()> {
        let server = &mut servers[self.victim];
        self.told(cluster, &format!("nats-{}", self.victim), || {
            if let Some((outward, inward)) = self.kind.flows() {
                cluster.nats.set_routes(self.victim, outward, inward);
                cluster.limit.sleep(2 * self.length)?;
                cluster.nats.set_routes(self.victim, Flow::Free, Flow::Free);
            } else if self.kind == Kind::Pause {
                server.pause()?;
                cluster.limit.sleep(self.length)?;
                server.resume()?;
            } else {
                server.kill()?;
                cluster.limit.sleep(self.length)?;
                *server = cluster.nats.start(self.victim)?;
            }
            cluster.nats.await_rejoined(cluster.limit)
        })
    }

    fn on(&self, cluster: &Cluster, node: &mut Node) -> anyhow::Result<()> {
        if self.kind == Kind::KillRunners {
            return self.on_runners(cluster, node);
        }
        self.begin(cluster, node)?;
        cluster.limit.sleep(self.length)?;
        self.end(cluster, node)
    }

    /// Kills a worker's runners, and then those that replace them.
    fn on_runners(&self, cluster: &Cluster, node: &mut Node) -> anyhow::Result<()> {
        for _ in 0..KILLS_OF_RUNNERS {
            cluster.limit.until("a worker to start a runner", || {
                Ok((node.process.kill_runners()? > 0).then_some(()))
            })?;
            cluster.limit.sleep(self.length / KILLS_OF_RUNNERS)?;
        }
        Ok(())
    }

    fn begin(&self, cluster: &Cluster, node: &mut Node) -> anyhow::Result<()> {
        match (self.kind, self.kind.flows()) {
            (_, Some((outward, inward))) => node.set_links(outward, inward),
            (Kind::Pause, _) => node.process.pause()?,
            (Kind::SkewClock, _) => {
                cluster.stop(node)?;
                let seconds = [-15, 15, 365 * 86_400][self.choice as usize % 3];
                *node = cluster.start_skewed(node.role, seconds)?;
                node.await_readiness(cluster.limit, 503, "clock")?;
            }
            _ => cluster.kill(node)?,
        }
        Ok(())
    }

    fn end(&self, cluster: &Cluster, node: &mut Node) -> anyhow::Result<()> {
        match (self.kind, self.kind.flows()) {
            (_, Some(_)) => node.set_links(Flow::Free, Flow::Free),
            (Kind::Pause, _) => node.process.resume()?,
            (kind, _) => {
                if kind == Kind::SkewClock {
                    cluster.stop(node)?;
                }
                *node = cluster.start(node.role)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_fixes_a_round_that_has_every_kind() {
        let draw = |seed| Round::draw(&mut Rng::with_seed(seed), 1);
        assert_eq!(draw(7), draw(7));
        assert_ne!(draw(7), draw(8));
        let Round { servers, gateways, workers, ledgers } = draw(7);
        let kinds = [servers, gateways, workers, ledgers].map(|faults| {
            let mut kinds: Vec<_> = faults.iter().map(|fault| fault.kind).collect();
            kinds.sort();
            kinds
        });
        assert_eq!(kinds, [&KINDS[..6], &KINDS[..7], &[&KINDS[..7], &[Kind::KillRunners]].concat(), &KINDS]);
    }
}

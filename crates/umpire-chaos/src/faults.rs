//! A round: every kind of fault once, in a seeded order. Each victim's kind has its own thread, so faults overlap.

use std::{fs, thread, time::Duration};

use anyhow::Context;
use fastrand::Rng;

use crate::{
    cluster::{Cluster, GATEWAYS, LEDGERS, Members, Node, Process, Role, WORKERS, nats::SERVERS},
    http::Http,
};

/// Longer than a request's timeout, the wait for an acknowledgement and the pings that find a frozen peer.
const LONGEST_PAUSE_MS: u64 = 6_500;
const LONGEST_DEATH_MS: u64 = 2_000;
const LONGEST_CALM_MS: u64 = 2_500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Kill,
    Pause,
    DeleteShard,
    SecondOwner,
    SecondOwnerWhilePaused,
}

const OF_ANY: [Kind; 2] = [Kind::Kill, Kind::Pause];
const OF_LEDGERS: [Kind; 5] =
    [Kind::Kill, Kind::Pause, Kind::DeleteShard, Kind::SecondOwner, Kind::SecondOwnerWhilePaused];
pub(crate) const IN_ROUND: usize = 3 * OF_ANY.len() + OF_LEDGERS.len();

#[derive(Debug, PartialEq)]
struct Fault {
    kind: Kind,
    victim: usize,
    after: Duration,
    length: Duration,
    /// Picks among a ledger process's shards.
    choice: usize,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Round {
    servers: Vec<Fault>,
    gateways: Vec<Fault>,
    workers: Vec<Fault>,
    ledgers: Vec<Fault>,
}

impl Round {
    pub(crate) fn draw(rng: &mut Rng) -> Self {
        let mut draw = |kinds: &[Kind], victims: usize| {
            let (mut kinds, first) = (kinds.to_vec(), rng.usize(..victims));
            rng.shuffle(&mut kinds);
            let fault = |(turn, kind)| Fault {
                kind,
                victim: (first + turn) % victims,
                after: Duration::from_millis(rng.u64(500..LONGEST_CALM_MS)),
                length: Duration::from_millis(
                    rng.u64(100..if kind == Kind::Pause { LONGEST_PAUSE_MS } else { LONGEST_DEATH_MS }),
                ),
                choice: rng.usize(..1 << 16),
            };
            kinds.into_iter().enumerate().map(fault).collect()
        };
        Self {
            servers: draw(&OF_ANY, SERVERS),
            gateways: draw(&OF_ANY, GATEWAYS),
            workers: draw(&OF_ANY, WORKERS),
            ledgers: draw(&OF_LEDGERS, LEDGERS.len()),
        }
    }

    /// Returns once every process is back.
    pub(crate) fn inflict(&self, cluster: &Cluster, members: &mut Members) -> anyhow::Result<()> {
        let Members { gateways, workers, ledgers, servers } = members;
        let limit = cluster.limit;
        thread::scope(|scope| {
            scope.spawn(|| {
                limit.note(self.servers.iter().try_for_each(|fault| fault.on_server(cluster, servers)));
            });
            for (faults, nodes) in [(&self.gateways, gateways), (&self.workers, workers)] {
                scope.spawn(|| {
                    limit.note(
                        faults.iter().try_for_each(|fault| fault.on(cluster, &mut nodes[fault.victim])),
                    );
                });
            }
            for (number, node) in ledgers.iter_mut().enumerate() {
                let mut faults = self.ledgers.iter().filter(move |fault| fault.victim == number);
                scope.spawn(move || limit.note(faults.try_for_each(|fault| fault.on(cluster, node))));
            }
        });
        limit.check()?;
        members.check_alive()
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

    fn pause(&self, cluster: &Cluster, process: &mut Process) -> anyhow::Result<()> {
        process.pause()?;
        cluster.limit.sleep(self.length)?;
        process.resume()
    }

    fn on_server(&self, cluster: &Cluster, servers: &mut [Process]) -> anyhow::Result<()> {
        let server = &mut servers[self.victim];
        self.told(cluster, &format!("nats-{}", self.victim), || {
            if self.kind == Kind::Pause {
                self.pause(cluster, server)?;
            } else {
                server.kill()?;
                cluster.limit.sleep(self.length)?;
                *server = cluster.nats.start(self.victim)?;
            }
            cluster.nats.await_rejoined(cluster.limit)
        })
    }

    fn on(&self, cluster: &Cluster, node: &mut Node) -> anyhow::Result<()> {
        self.told(cluster, &node.role.name(), || match (self.kind, node.role) {
            (Kind::Pause, _) => self.pause(cluster, &mut node.process),
            (Kind::SecondOwner | Kind::SecondOwnerWhilePaused, Role::Ledger { number, spare }) => {
                self.usurp(cluster, node, Role::Ledger { number, spare: !spare })
            }
            (kind, role) => {
                cluster.kill(node)?;
                if let (Kind::DeleteShard, Role::Ledger { number, .. }) = (kind, role) {
                    let shard = LEDGERS[number][self.choice % LEDGERS[number].len()];
                    fs::remove_dir_all(cluster.data(role).join(format!("shard-{shard}")))?;
                }
                cluster.limit.sleep(self.length)?;
                *node = cluster.start(role)?;
                Ok(())
            }
        })
    }

    /// Starts a second owner, and leaves the first running until it has stood down by itself.
    fn usurp(&self, cluster: &Cluster, node: &mut Node, second: Role) -> anyhow::Result<()> {
        let paused = self.kind == Kind::SecondOwnerWhilePaused;
        if paused {
            node.process.pause()?;
        }
        let mut first = std::mem::replace(node, cluster.start(second)?);
        // The second commits meanwhile, so a paused first wakes with old requests and a stale view.
        cluster.limit.sleep(self.length)?;
        if paused {
            first.process.resume()?;
        }
        cluster.limit.until("the first owner to stand down", || {
            first.process.check_alive()?;
            let answer = Http::new().get(&format!("{}/readyz", first.url));
            Ok(answer.filter(|answer| answer.body.to_string().contains("taken this shard over")))
        })?;
        cluster.kill(&mut first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_fixes_a_round_that_has_every_kind() {
        let draw = |seed| Round::draw(&mut Rng::with_seed(seed));
        assert_eq!(draw(7), draw(7));
        assert_ne!(draw(7), draw(8));
        let Round { servers, gateways, workers, ledgers } = draw(7);
        let kinds = [servers, gateways, workers, ledgers].map(|faults| {
            let mut kinds: Vec<_> = faults.iter().map(|fault| fault.kind).collect();
            kinds.sort();
            kinds
        });
        assert_eq!(kinds, [&OF_ANY[..], &OF_ANY, &OF_ANY, &OF_LEDGERS]);
        assert_eq!(kinds.concat().len(), IN_ROUND);
    }
}

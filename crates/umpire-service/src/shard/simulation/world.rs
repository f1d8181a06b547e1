//! One schedule: processes that serve the clients, die and start again, until every request has been answered.

use std::sync::Arc;

use umpire_core::LedgerId;
use umpire_economy::Config;
use umpire_ledger::{Commit, Error, Identity, Ledger, Stores, Tuning};

use super::{
    archive::{self, MemoryArchive, Objects},
    clients::{Clients, ERASED, Request},
    disk::{Disk, MemoryStore},
    faults::{Plan, Shared},
    process::Process,
    stream::{Connection, Events},
};
use crate::shard::{
    core,
    owner::{Halt, ShardClaim},
    replica::Replica,
};

const IDENTITY: Identity = Identity { ledger: LedgerId([5; 8]), shards: 1, sandbox: false };

/// What happens once, partway through, whatever else fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mishap {
    PowerCut,
    Kill,
    DiskLost,
    /// The process starts again, and then lives through the loss of its disk.
    DiskLostUnderfoot,
    ReplicaLost,
    /// Another machine takes over while the first still serves.
    SecondOwner,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Script {
    pub(super) seed: u64,
    pub(super) replicated: bool,
    pub(super) mishap: Mishap,
    /// Whether the shard seals and trims as it goes, and a player is erased.
    pub(super) compacts: bool,
}

pub(super) struct World {
    pub(super) script: Script,
    pub(super) plan: Shared<Plan>,
    pub(super) disks: [Disk; 2],
    events: Shared<Events>,
    archive: Objects,
    pub(super) clients: Clients,
    /// Whether the open shard has nothing left to do for the erasure.
    pub(super) is_erasure_done: bool,
    /// The mishaps to come, the last first.
    mishaps: Vec<Mishap>,
    pub(super) openings: usize,
    /// The machine that opened the shard last.
    pub(super) owner: usize,
}

impl World {
    /// Returns the steps taken, or the invariant that broke.
    pub(super) fn run(script: Script, plan: Plan) -> Result<usize, String> {
        let plan = Shared::new(plan);
        let mut mishaps = vec![script.mishap];
        mishaps.extend((script.mishap == Mishap::DiskLostUnderfoot).then_some(Mishap::Kill));
        let mut world = Self {
            script,
            disks: [0, 1].map(|machine| Disk::new(machine, &plan)),
            plan,
            events: Shared::default(),
            archive: Objects::default(),
            clients: Clients::new(script.seed, script.compacts),
            is_erasure_done: false,
            mishaps,
            openings: 0,
            owner: 0,
        };
        world.operate(0, Self::is_done)?;
        if script.mishap == Mishap::SecondOwner {
            world.operate(1, Self::is_done)?;
        }
        world.check()?;
        Ok(world.plan.get().steps)
    }

    fn is_done(&self) -> bool {
        self.clients.are_done() && (self.is_erasure_done || !self.script.compacts)
    }

    pub(super) fn stores(&self, machine: usize) -> Stores {
        let (plan, objects) = (self.plan.clone(), self.archive.clone());
        let archive = MemoryArchive { machine, plan, objects, is_shared: self.script.replicated };
        self.disks[machine].stores(Arc::new(archive))
    }

    fn new_process(&mut self, machine: usize) -> ShardClaim {
        self.plan.get().dead[machine] = false;
        let (plan, events) = (self.plan.clone(), self.events.clone());
        let connection: Box<dyn Replica> = Box::new(Connection { machine, plan, events, published: None });
        ShardClaim {
            identity: IDENTITY,
            shard: 0,
            tuning: Tuning { cached_players: [1, 8][self.script.seed as usize % 2], lag_events: 5 },
            name: format!("process {}", self.openings),
            config: Some(Config::default()),
            replica: self.script.replicated.then_some(connection),
            reached: None,
            may_refill: true,
            may_begin: true,
            restored_at: None,
        }
    }

    /// Runs the real writer on a machine, and starts it again whenever it dies, as a supervisor would. Returns once
    /// `done`, or after another machine's takeover.
    fn operate(&mut self, machine: usize, done: fn(&Self) -> bool) -> Result<(), String> {
        loop {
            let mut claim = self.new_process(machine);
            let mut process = Process::new(self, machine, done);
            let ended = core::run(&mut process, &mut claim);
            if process.finish()? {
                return Ok(());
            }
            match ended {
                Err(Halt::Deposed | Halt::ForGood(_)) if self.owner != machine => return Ok(()),
                Err(Halt::Deposed) => return Err("the owner took itself for deposed".to_owned()),
                Err(Halt::ForGood(problem)) => return Err(format!("the owner gave up: {problem}")),
                Err(Halt::BadLog(problem) | Halt::BadViews(problem)) => {
                    return Err(format!("damage was found: {problem}"));
                }
                Ok(()) | Err(Halt::ForNow(_)) => {}
            }
            let power_cut = self.plan.get().up_to(1) == 0;
            self.disks[machine].crash(power_cut);
            if self.owner > machine {
                return Ok(());
            }
        }
    }

    /// The next requests, and the mishap to come before them if one is due.
    pub(super) fn next_batch(&mut self) -> (Option<Mishap>, Vec<Request>) {
        let due = self.clients.answered() >= 7 - 2 * self.mishaps.len() + self.script.seed as usize % 4;
        let mishap = self.mishaps.pop_if(|_| due);
        // A batch that writes nothing is the one that a deposed owner could answer without noticing.
        if mishap.is_some() && self.plan.get().up_to(1) == 0 {
            return (mishap, self.clients.repeat().into_iter().collect());
        }
        (mishap, self.clients.next_batch())
    }

    pub(super) fn suffer(&mut self, mishap: Mishap) -> Result<(), String> {
        match mishap {
            Mishap::ReplicaLost => {
                *self.events.get() = Events::default();
                return Ok(());
            }
            // It serves a little, and then the first owner, which knows nothing of it, goes on.
            Mishap::SecondOwner => {
                return self.operate(1, |world| world.clients.answered() >= 10 || world.clients.are_done());
            }
            Mishap::PowerCut => self.disks[0].crash(true),
            Mishap::Kill => self.disks[0].crash(false),
            Mishap::DiskLost | Mishap::DiskLostUnderfoot => self.disks[0] = Disk::new(0, &self.plan),
        }
        self.plan.get().dead[0] = mishap != Mishap::DiskLostUnderfoot;
        Ok(())
    }

    /// After one last power cut, the archive must hold everything with the owner's disk, and so with the replica.
    fn check(&mut self) -> Result<(), String> {
        if !self.mishaps.is_empty() {
            return Err("the script ended before its mishap".to_owned());
        }
        self.plan.get().calm = true;
        let disk = &self.disks[self.owner];
        disk.crash(true);
        let inspect = || {
            let mut ledger = Ledger::open(self.stores(self.owner), &IDENTITY, 0, Tuning::default())?;
            let report = ledger.audit()?.run(MemoryStore::new(0, &self.plan, None), |_| true)?;
            let commits = ledger.commits(0)?.items;
            let log = commits.iter().map(Commit::records).collect::<Result<Vec<_>, _>>()?;
            Ok::<_, Error>((ledger, report, commits, log.into_iter().flatten().collect::<Vec<_>>()))
        };
        let (mut ledger, report, commits, log) = inspect().map_err(|error| error.to_string())?;
        self.clients.check(&mut ledger, &log)?;
        if let Some(fault) = report.faults.first() {
            return Err(format!("the audit found that {}", fault.detail));
        }
        let Events { commits: replica, trimmed, .. } = &*self.events.get();
        let heads = |commits: &[Commit]| commits.iter().map(Commit::head).collect::<Vec<_>>();
        if self.script.replicated && heads(replica) != heads(&commits) {
            return Err("the replica and the disk differ".to_owned());
        }
        if *trimmed as u64 > ledger.compaction().sealed().commits {
            return Err("the replica was trimmed of what the archive lacks".to_owned());
        }
        let places = [
            ("disk", disk.bytes()),
            ("archive", archive::plain_bytes(&self.archive)),
            ("replica", replica[*trimmed..].iter().flat_map(Commit::bytes).copied().collect()),
        ];
        match places.iter().find(|(_, bytes)| String::from_utf8_lossy(bytes).contains(ERASED)) {
            Some((place, _)) => Err(format!("the {place} still holds the erased player")),
            None => Ok(()),
        }
    }
}

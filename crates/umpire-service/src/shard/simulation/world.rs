//! One schedule: processes that serve the clients, die and start again, until every request has been answered.

use umpire_economy::Config;
use umpire_ledger::{Commit, Error, Identity, Ledger, Tuning};
use umpire_protocol::LedgerId;

use super::{
    clients::{Clients, NOW, Request},
    disk::{Disk, MemoryStore},
    faults::{Flaw, Plan, Shared},
    stream::{Connection, Events},
};
use crate::shard::owner::{Halt, Owner, Replica, Tenure};

const IDENTITY: Identity = Identity { ledger: LedgerId([5; 8]), shards: 1, sandbox: false };
const MOST_OPENINGS: usize = 30;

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
}

/// Why a process stopped serving.
enum Stop {
    Halt(Halt),
    Broken(String),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::Storage { .. } => Self::Halt(error.into()),
            other => Self::Broken(format!("a request or its upkeep was refused: {other}")),
        }
    }
}

pub(super) struct World {
    script: Script,
    plan: Shared<Plan>,
    disks: [Disk; 2],
    events: Shared<Events>,
    clients: Clients,
    /// The mishaps to come, the last first.
    mishaps: Vec<Mishap>,
    openings: usize,
    /// The machine that opened the shard last.
    owner: usize,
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
            clients: Clients::new(script.seed),
            mishaps,
            openings: 0,
            owner: 0,
        };
        world.operate(0, |world| world.clients.are_done())?;
        if script.mishap == Mishap::SecondOwner {
            world.operate(1, |world| world.clients.are_done())?;
        }
        world.check()?;
        Ok(world.plan.get().steps)
    }

    fn new_process(&mut self, machine: usize) -> Tenure {
        self.plan.get().dead[machine] = false;
        let (plan, events) = (self.plan.clone(), self.events.clone());
        let connection: Box<dyn Replica> = Box::new(Connection { machine, plan, events, published: None });
        Tenure {
            identity: IDENTITY,
            shard: 0,
            tuning: Tuning { cached_players: [1, 8][self.script.seed as usize % 2], lag_events: 5 },
            name: format!("process {}", self.openings),
            config: Some(Config::default()),
            replica: self.script.replicated.then_some(connection),
            took_over: None,
        }
    }

    /// Does for a machine what the shard's thread and a supervisor do, until `done` or another machine's takeover.
    fn operate(&mut self, machine: usize, done: fn(&Self) -> bool) -> Result<(), String> {
        let mut tenure = self.new_process(machine);
        loop {
            self.openings += 1;
            if self.openings > MOST_OPENINGS {
                return Err("the shard never recovered".to_owned());
            }
            match self.serve(machine, &mut tenure, done) {
                Ok(()) => return Ok(()),
                Err(Stop::Broken(problem)) => return Err(problem),
                Err(Stop::Halt(Halt::ForGood(_))) if self.owner != machine => return Ok(()),
                Err(Stop::Halt(Halt::ForGood(problem))) => {
                    return Err(format!("the owner gave up: {problem}"));
                }
                Err(Stop::Halt(Halt::ForNow(_))) if !self.plan.get().dead[machine] => {}
                Err(Stop::Halt(Halt::ForNow(_))) => {
                    let power_cut = self.plan.get().up_to(1) == 0;
                    self.disks[machine].crash(power_cut);
                    if self.owner > machine {
                        return Ok(());
                    }
                    tenure = self.new_process(machine);
                }
            }
        }
    }

    fn serve(&mut self, machine: usize, tenure: &mut Tenure, done: fn(&Self) -> bool) -> Result<(), Stop> {
        let deposed = self.owner > machine;
        let mut owner = Owner::open(&self.disks[machine].stores(), tenure, NOW)?;
        if deposed {
            return Err(Stop::Broken("a deposed owner took the shard back".to_owned()));
        }
        self.owner = machine;
        while !done(self) {
            let due = self.clients.answered() >= 7 - 2 * self.mishaps.len() + self.script.seed as usize % 4;
            let mut batch = self.clients.next_batch();
            if let Some(mishap) = self.mishaps.pop_if(|_| due) {
                self.suffer(mishap)?;
                if self.plan.get().up_to(1) == 0 {
                    batch = self.clients.repeat().into_iter().collect();
                }
            }
            self.answer(machine, &mut owner, batch)?;
            owner.ledger.keep_up()?;
        }
        Ok(())
    }

    /// As the writer does: execute all, commit, and only then answer.
    fn answer(&mut self, machine: usize, owner: &mut Owner<'_>, batch: Vec<Request>) -> Result<(), Stop> {
        let mut answers = Vec::new();
        for request in batch {
            answers.push((request, self.clients.execute(&mut owner.ledger, request)?));
        }
        let committed = owner.commit();
        if committed.is_ok() || self.plan.get().flaw == Some(Flaw::AnswersEarly) {
            if self.owner != machine {
                return Err(Stop::Broken("a deposed owner gave an answer".to_owned()));
            }
            answers
                .into_iter()
                .try_for_each(|(request, told)| self.clients.hear(request, told))
                .map_err(Stop::Broken)?;
        }
        Ok(committed.map(drop)?)
    }

    fn suffer(&mut self, mishap: Mishap) -> Result<(), Stop> {
        match mishap {
            Mishap::ReplicaLost => {
                *self.events.get() = Events::default();
                return Ok(());
            }
            // It serves a little, and then the first owner, which knows nothing of it, goes on.
            Mishap::SecondOwner => {
                let served = |world: &Self| world.clients.answered() >= 10 || world.clients.are_done();
                return self.operate(1, served).map_err(Stop::Broken);
            }
            Mishap::PowerCut => self.disks[0].crash(true),
            Mishap::Kill => self.disks[0].crash(false),
            Mishap::DiskLost | Mishap::DiskLostUnderfoot => self.disks[0] = Disk::new(0, &self.plan),
        }
        self.plan.get().dead[0] = mishap != Mishap::DiskLostUnderfoot;
        Err(Halt::ForNow(format!("{mishap:?}")).into())
    }

    /// After one last power cut, the owner's disk alone must hold everything, and so must the replica alone.
    fn check(&mut self) -> Result<(), String> {
        if !self.mishaps.is_empty() {
            return Err("the script ended before its mishap".to_owned());
        }
        self.plan.get().calm = true;
        let disk = &self.disks[self.owner];
        disk.crash(true);
        let inspect = || {
            let mut ledger = Ledger::open(disk.stores(), &IDENTITY, 0, Tuning::default())?;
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
        if self.script.replicated && self.events.get().commits != commits {
            return Err("the replica and the disk differ".to_owned());
        }
        Ok(())
    }
}

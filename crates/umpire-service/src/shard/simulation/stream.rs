//! An EVENTS stream in memory, and a process's connection to it.

use umpire_ledger::Commit;

use super::faults::{Effect, Flaw, Plan, Shared};
use crate::shard::replica::{Outage, Replica};

#[derive(Default)]
pub(super) struct Events {
    pub(super) commits: Vec<Commit>,
    /// How many of those have been trimmed, and can no longer be read.
    pub(super) trimmed: usize,
    /// Publishes that timed out, each with the exchanges that will pass before it arrives.
    in_flight: Vec<(usize, Commit)>,
}

impl Events {
    fn append(&mut self, commit: &Commit, fenced: bool) -> bool {
        let accepted = !fenced || commit.number() == self.commits.len() as u64 + 1;
        self.commits.extend(accepted.then(|| commit.clone()));
        accepted
    }

    fn pass_time(&mut self) {
        for (wait, commit) in std::mem::take(&mut self.in_flight) {
            match wait {
                0 => drop(self.append(&commit, true)),
                _ => self.in_flight.push((wait - 1, commit)),
            }
        }
    }
}

pub(super) struct Connection {
    pub(super) machine: usize,
    pub(super) plan: Shared<Plan>,
    pub(super) events: Shared<Events>,
    /// The last commit that this connection has published.
    pub(super) published: Option<u64>,
}

impl Connection {
    fn step(&self) -> Result<(), Effect> {
        self.events.get().pass_time();
        self.plan.get().step(self.machine)
    }

    fn has(&self, flaw: Flaw) -> bool {
        self.plan.get().flaw == Some(flaw)
    }
}

fn outage(_: Effect) -> Outage {
    Outage("a simulated timeout".to_owned())
}

impl Replica for Connection {
    fn last(&mut self) -> Result<u64, Outage> {
        self.step().map_err(outage)?;
        let stale = self.published.filter(|_| self.has(Flaw::StaleLast));
        Ok(stale.unwrap_or(self.events.get().commits.len() as u64))
    }

    fn first(&mut self) -> Result<u64, Outage> {
        self.step().map_err(outage)?;
        Ok(self.events.get().trimmed as u64 + 1)
    }

    fn trim(&mut self, keep: u64) -> Result<(), Outage> {
        let step = self.step();
        if step != Err(Effect::None) {
            let keep = keep.saturating_sub(self.has(Flaw::TrimsTooFar).into()) as usize;
            let mut events = self.events.get();
            events.trimmed = events.trimmed.max(events.commits.len().saturating_sub(keep));
        }
        step.map_err(outage)
    }

    fn read(&mut self, from: u64, count: u64) -> Result<Vec<Vec<u8>>, Outage> {
        self.step().map_err(outage)?;
        let Events { commits, trimmed, .. } = &*self.events.get();
        if from as usize <= *trimmed {
            return Ok(Vec::new());
        }
        let wanted = commits.iter().skip(from as usize - 1).take(count as usize);
        Ok(wanted.map(|commit| commit.bytes().to_vec()).collect())
    }

    fn publish_all(&mut self, commits: &[Commit]) -> usize {
        commits.iter().take_while(|commit| matches!(self.publish(commit), Ok(true))).count()
    }

    fn publish(&mut self, commit: &Commit) -> Result<bool, Outage> {
        let step = self.step();
        let accepted = match step {
            Ok(()) | Err(Effect::Done) => self.events.get().append(commit, !self.has(Flaw::NoFence)),
            Err(Effect::Late) => {
                self.events.get().in_flight.push((self.plan.get().up_to(6), commit.clone()));
                false
            }
            Err(Effect::None) => false,
        };
        self.published = accepted.then(|| commit.number()).or(self.published);
        step.map(|()| accepted).map_err(outage)
    }

    fn ask_for_gap(&mut self) {}

    fn wait_out(&mut self, _: &Outage) -> bool {
        let mut plan = self.plan.get();
        !plan.dead[self.machine] && plan.up_to(3) > 0
    }
}

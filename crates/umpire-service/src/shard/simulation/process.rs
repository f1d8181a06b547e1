//! The simulated host of the real writer: one process on one machine.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use umpire_core::{Instant, Refusal};
use umpire_ledger::{Error, Ledger};

use super::{
    clients::{Ask, NOW, Request, Told, erase},
    disk::MemoryStore,
    faults::{Flaw, Shared},
    upkeep,
    world::{Mishap, World},
};
use crate::shard::{
    core::{Core, Host, Task, Turn, task},
    owner::{Halt, ShardClaim},
};

const MOST_OPENINGS: usize = 30;
/// Before one batch in this many, the writer is left idle for a moment.
const IDLE_ODDS: usize = 6;

pub(super) struct Process<'a> {
    pub(super) world: &'a mut World,
    pub(super) machine: usize,
    done: fn(&World) -> bool,
    /// The requests that wait. A `None` ends a batch.
    queue: VecDeque<Option<Request>>,
    /// The replies that the writer has sent, and that the clients have yet to hear.
    replies: Shared<Vec<(Request, Result<Told, Refusal>)>>,
    pub(super) disk_was_replaced: bool,
    /// What a compaction has folded, to replace the projections once the shard has closed.
    pub(super) new_views: Option<Arc<MemoryStore>>,
    is_done: bool,
    /// The first invariant that broke.
    broken: Option<String>,
}

impl<'a> Process<'a> {
    pub(super) fn new(world: &'a mut World, machine: usize, done: fn(&World) -> bool) -> Self {
        Self {
            world,
            machine,
            done,
            queue: VecDeque::new(),
            replies: Shared::default(),
            disk_was_replaced: false,
            new_views: None,
            is_done: false,
            broken: None,
        }
    }

    /// Whether its work was done, or the invariant that it broke.
    pub(super) fn finish(self) -> Result<bool, String> {
        self.broken.map_or(Ok(self.is_done), Err)
    }

    fn check(&mut self, invariant: Result<(), String>) {
        self.broken = self.broken.take().or(invariant.err());
    }

    fn hear_replies(&mut self) {
        let replies = std::mem::take(&mut *self.replies.get());
        for (request, reply) in replies {
            let heard = match reply {
                _ if self.world.owner != self.machine => Err("a deposed owner gave an answer".to_owned()),
                Ok(told) => self.world.clients.hear(request, told),
                Err(refusal) => self.world.clients.hear_refusal(request, &refusal),
            };
            self.check(heard);
        }
    }

    /// Lets the world move on between two batches.
    fn fill_queue(&mut self) {
        self.hear_replies();
        self.is_done = (self.done)(self.world);
        if self.is_done {
            // A clean close syncs everything, which would hide what a crash leaves. So every other seed ends in one.
            self.world.plan.get().dead[self.machine] = self.world.script.seed.is_multiple_of(2);
        }
        if self.is_closing() || self.world.plan.get().up_to(IDLE_ODDS - 1) == 0 {
            return;
        }
        let (mishap, batch) = self.world.next_batch();
        if let Some(mishap) = mishap {
            let suffered = self.world.suffer(mishap);
            self.check(suffered);
            self.disk_was_replaced = mishap == Mishap::DiskLostUnderfoot;
        }
        if !self.is_closing() && !self.disk_was_replaced {
            self.queue.extend(batch.into_iter().map(Some).chain([None]));
        }
    }
}

impl Host for Process<'_> {
    fn await_turn(&mut self, claim: &mut ShardClaim) -> Result<Option<Turn>, Halt> {
        self.world.openings += 1;
        if self.world.openings > MOST_OPENINGS {
            self.check(Err("the shard never recovered".to_owned()));
        }
        self.disk_was_replaced = false;
        self.world.is_erasure_done = false;
        let stores = self.world.stores(self.machine);
        // The second machine takes over as a follower does, with a ledger that is already open.
        let followed = (self.machine == 1).then(|| claim.open_ledger(&stores)).transpose()?;
        Ok(Some(Turn { stores, followed }))
    }

    fn steps_down(&mut self) -> bool {
        false
    }

    fn stepped_down(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn opened(&mut self, _: &Ledger) -> Result<(), Error> {
        if self.world.owner > self.machine {
            self.check(Err("a deposed owner took the shard back".to_owned()));
        }
        self.world.owner = self.machine;
        Ok(())
    }

    fn closed(&mut self, cleanly: bool) -> Result<(), Error> {
        if let Some(views) = self.new_views.take().filter(|_| cleanly && !self.disk_was_replaced)
            && self.world.plan.get().step(self.machine).is_ok()
        {
            self.world.disks[self.machine].views = views;
        }
        self.queue.clear();
        self.hear_replies();
        Ok(())
    }

    fn wait_to_reopen(&mut self, _: &str) {}

    fn next_task(&mut self, _: Duration) -> Option<Task<Self>> {
        if self.queue.is_empty() {
            self.fill_queue();
        }
        let request = self.queue.pop_front()??;
        let player = request.0.parse().expect("the players' names are ids");
        let replies = self.replies.clone();
        let reply = move |told| replies.get().push((request, told));
        if request.1 == Ask::Erase {
            // With no replica, the feed may show an erasure as soon as its task has run. So it must be durable by then.
            let is_early: fn(&Told) -> bool = if self.world.script.replicated { |_| false } else { |_| true };
            return Some(task(move |core| erase(core, &player), is_early, reply));
        }
        let (command, check) = self.world.clients.command(request);
        let work =
            move |core: &mut Core<'_, Self>| core.execute(&player, NOW, check, command).map(Told::from);
        if self.world.plan.get().flaw == Some(Flaw::AnswersEarly) {
            return Some(task(move |core| work(core).map(|told| reply(Ok(told))), |_| false, drop));
        }
        Some(task(work, |_| false, reply))
    }

    fn committed(&mut self, _: umpire_ledger::Head, _: Duration) {}

    fn is_closing(&self) -> bool {
        self.is_done || self.broken.is_some() || self.world.plan.get().dead[self.machine]
    }

    fn set_aside_log(&mut self, problem: &str) -> Result<(), Error> {
        self.check(Err(format!("a sound log was taken for a damaged one: {problem}")));
        Ok(())
    }

    fn tend(core: &mut Core<'_, Self>) -> Result<bool, Halt> {
        let has_compacted = core.host.world.script.compacts && upkeep::tend(core)?;
        Ok(has_compacted || core.host.disk_was_replaced)
    }

    fn now(&self) -> Instant {
        NOW
    }

    fn uptime(&self) -> Duration {
        Duration::ZERO
    }

    fn sleep(&mut self, _: Duration) {}
}

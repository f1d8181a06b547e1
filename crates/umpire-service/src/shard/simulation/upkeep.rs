//! Runs the real compaction in a simulated process, with clients' batches between its steps.

use std::{sync::Arc, time::Duration};

use umpire_ledger::{Due, Error, Store};

use super::{
    clients::{ERASED, NOW},
    disk::MemoryStore,
    process::Process,
};
use crate::shard::{
    compaction::{self, Ending, Link, Order},
    core::{Core, Failure, Host},
    owner::Halt,
};

/// Clients get a turn before one step in this many.
const BATCH_ODDS: usize = 5;
/// More than one commit takes, so that something is sealed after every few.
const SEAL_BYTES: u64 = 12 << 10;

struct Inline<'a, 'b, 'c> {
    core: &'a mut Core<'b, Process<'c>>,
    scratch: Option<Arc<MemoryStore>>,
    /// Why the writer has stopped, if it has.
    halt: Option<Halt>,
}

impl<'c> Inline<'_, '_, 'c> {
    fn serve_and<T>(
        &mut self,
        work: impl FnOnce(&mut Core<'_, Process<'c>>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let is_clients_turn = self.core.host.world.plan.get().up_to(BATCH_ODDS - 1) == 0;
        if let Some(first) = is_clients_turn.then(|| self.core.host.next_task(Duration::ZERO)).flatten() {
            self.core.batch(first)?;
            self.core.ledger().keep_up().map_err(Halt::from)?;
        }
        if self.core.host.disk_was_replaced {
            return Err(Halt::ForNow("the disk is gone".to_owned()).into());
        }
        let result = work(self.core)?;
        self.core.commit()?;
        Ok(result)
    }
}

impl<'c> Link for Inline<'_, '_, 'c> {
    type Host = Process<'c>;

    fn on_writer<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Core<'_, Self::Host>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Error> {
        self.serve_and(work).map_err(|failure| match failure {
            Failure::Refused(refusal) => refusal.into(),
            Failure::Halt(halt) => Error::Unusable(self.halt.insert(halt).clone().problem()),
        })
    }

    fn scratch(&mut self) -> Result<Arc<dyn Store>, Error> {
        let Process { machine, world, .. } = &self.core.host;
        Ok(self.scratch.insert(MemoryStore::new(*machine, &world.plan, None)).clone())
    }

    fn progress(&self, _: u64) -> bool {
        true
    }
}

/// Compacts if that is due. True means that the shard should close, and open again.
pub(super) fn tend(core: &mut Core<'_, Process<'_>>) -> Result<bool, Halt> {
    let is_pending = core.ledger().reader().erasures.pending() > 0;
    let due = if is_pending { Some(Due::Everything) } else { core.ledger().compaction_due(NOW, SEAL_BYTES) };
    let is_erased = core.ledger().is_erased(&ERASED.parse().expect("it is an id"));
    core.host.world.is_erasure_done = is_erased && due != Some(Due::Everything);
    let Some(due) = due.filter(|_| !core.host.is_closing()) else { return Ok(false) };

    let order = Order { due, is_asked: true, now: NOW, keep_replays_from: Some(NOW + 1) };
    let mut link = Inline { core, scratch: None, halt: None };
    let ending = compaction::run(&mut link, order);
    let Inline { scratch, halt, .. } = link;
    halt.map_or(Ok(()), Err)?;
    Ok(match ending {
        Ok(Ending::Outdated) => true,
        Ok(Ending::Done { has_new_views, .. }) => {
            core.host.new_views = scratch.filter(|_| has_new_views);
            has_new_views
        }
        // It is tried again after the next batch.
        Err(_) => false,
    })
}

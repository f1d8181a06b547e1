//! The steps of a compaction, in order. They run beside the writer, and ask it for what only it can do.
//!
//! The writer is reached through a [`Link`], so the simulation runs these very steps.

use std::sync::Arc;

use umpire_core::Instant;
use umpire_economy::Event;
use umpire_ledger::{Audit, Compacted, Compaction, Due, Error, Store};

use super::core::{Core, Failure, Host};

/// More than an event of vouchers takes.
const ROOM_FOR_VOUCHERS: usize = 256 << 10;

/// A job's way to its shard.
pub(super) trait Link {
    type Host: Host;

    /// Has the writer do `work`, and then commit. So success also shows that the shard is still this process's.
    fn on_writer<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Core<'_, Self::Host>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Error>;

    /// An audit of all that is committed.
    fn audit(&mut self) -> Result<Audit, Error> {
        self.on_writer(|core| {
            core.commit()?;
            Ok(core.ledger().audit()?)
        })
    }

    /// An empty store for a fresh fold.
    fn scratch(&mut self) -> Result<Arc<dyn Store>, Error>;

    /// Says how many events have been folded. False means to give up.
    fn progress(&self, events: u64) -> bool;

    /// What sealing does between commits, when nobody is waiting for it.
    fn resting(&self) -> Box<dyn FnMut() + Send> {
        Box::new(|| ())
    }
}

/// What to do.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub(super) due: Due,
    /// Whether a person asked for it. Then the replica is trimmed as far as it can be.
    pub(super) is_asked: bool,
    pub(super) now: Instant,
    /// The inputs of replays that arrived before this are dropped.
    pub(super) keep_replays_from: Option<Instant>,
}

pub(super) enum Ending {
    /// Another owner has compacted since this one opened, so it must open again first.
    Outdated,
    Done {
        compacted: Compacted,
        /// Whether the scratch store is to replace the projections.
        has_new_views: bool,
        /// Whether there is a replica that can't be trimmed, for want of a shared archive.
        is_replica_whole: bool,
        /// Whether any player has ever been taken out.
        has_erased: bool,
        /// Whether the archive still has those players, in old versions of its objects.
        has_old_versions: bool,
    },
}

fn confirm(link: &mut impl Link, event: Option<Event>) -> Result<(), Error> {
    link.on_writer(|core| {
        let Some(event) = event else { return Ok(()) };
        core.make_room(ROOM_FOR_VOUCHERS)?;
        let now = core.host.now();
        Ok(core.ledger().record(now, None, event)?)
    })
}

pub(super) fn run(link: &mut impl Link, order: Order) -> Result<Ending, Error> {
    let is_whole = order.due == Due::Everything;
    let (mut compaction, first_in_replica) = link.on_writer(move |core| {
        core.commit()?;
        // The store lets go of sealed commits only once the projections are past them.
        if is_whole {
            core.ledger().checkpoint()?;
        }
        Ok((core.ledger().compaction(), core.owner.first_in_replica()?))
    })?;
    let is_outdated = compaction.take_up_archive()?;
    if is_outdated {
        return Ok(Ending::Outdated);
    }
    if !order.is_asked {
        compaction.rest = link.resting();
    }
    let sealed_before = compaction.sealed().commits;
    compaction.seal(&mut |event| confirm(link, event))?;
    if is_whole {
        compaction.redact(order.keep_replays_from, order.now, &mut |event| confirm(link, event))?;
    }

    let has_replica = first_in_replica.is_some();
    let trims = has_replica && compaction.is_shared();
    if let Some(first) = first_in_replica.filter(|_| trims) {
        compaction.check_sealed_from(first)?;
    }
    let has_new_views = is_whole && compaction.is_erasing();
    if has_new_views {
        fold_afresh(link, &compaction)?;
        if trims {
            empty_replica(link)?;
        }
    } else {
        compaction.snapshot_if_due(&mut |event| confirm(link, event))?;
        if trims {
            // Left to itself it keeps what it has just sealed, for the stream's other readers.
            let sealed = if order.is_asked { compaction.sealed().commits } else { sealed_before };
            link.on_writer(move |core| Ok(core.commit().and_then(|_| core.owner.trim(sealed))?))?;
        }
    }
    if is_whole {
        // The old segments go before the erasure is called finished, and the old index after.
        compaction.tidy(&mut |event| confirm(link, event))?;
        compaction.finish(order.now, &mut |event| confirm(link, event))?;
    }
    compaction.tidy(&mut |event| confirm(link, event))?;
    let has_erased = compaction.has_erased();
    Ok(Ending::Done {
        compacted: compaction.done(),
        has_new_views,
        is_replica_whole: has_replica && !trims,
        has_erased,
        has_old_versions: is_whole && has_erased && compaction.archive_keeps_versions()?,
    })
}

/// sled wipes nothing, so the only projections without an erased player's bytes are new ones.
fn fold_afresh(link: &mut impl Link, compaction: &Compaction) -> Result<(), Error> {
    let audit = link.audit()?;
    let scratch = link.scratch()?;
    let report = audit.rebuild(scratch.clone(), |events| link.progress(events))?;
    if let Some(fault) = report.faults.first() {
        return Err(Error::Unusable(fault.detail.clone()));
    }
    compaction.snapshot(&*scratch, &mut |event| confirm(link, event))
}

/// NATS deletes a file of messages only once none in it is left. So the writer stands still while the last few commits
/// are sealed, and the whole stream is trimmed.
fn empty_replica(link: &mut impl Link) -> Result<(), Error> {
    let mut most = link.on_writer(|core| {
        core.commit()?;
        Ok(core.ledger().compaction())
    })?;
    most.seal(&mut |event| confirm(link, event))?;
    link.on_writer(|core| {
        core.commit()?;
        let mut last = core.ledger().compaction();
        last.seal(&mut |_| Ok(()))?;
        core.commit()?;
        core.owner.trim(last.sealed().commits)?;
        Ok(())
    })
}

//! Makes a ledger from the commits of another, for a restore or a salvage.

use std::fs::{self, File};

use umpire_core::{Instant, binary};
use umpire_economy::Event;

use crate::{Error, Folder, Identity, Ledger, Record, Tuning, folder::STAGING};

/// How many bytes of commits to write between syncs.
pub(crate) const BATCH_BYTES: usize = 4 << 20;

/// Gives `fill` the empty shards of a new ledger in a folder that holds none. On any error, nothing is left there.
/// Staff's tokens from before `now` won't work on it, as it may lack their revocations.
pub(crate) fn fill_new_ledger(
    folder: &Folder,
    identity: &Identity,
    now: Instant,
    fill: impl FnOnce(&mut [Ledger]) -> Result<(), Error>,
) -> Result<(), Error> {
    let place = folder.path();
    fs::create_dir_all(place).map_err(Error::on("create", place))?;
    let lock = File::open(place).map_err(Error::on("lock", place))?;
    lock.try_lock()
        .map_err(|_| Error::Unusable(format!("another process is restoring into {}", place.display())))?;
    clear_for_restore(folder)?;
    folder.make_private()?;
    let staging =
        tempfile::Builder::new().prefix(STAGING).tempdir_in(place).map_err(Error::on("write in", place))?;
    let staged = Folder::new(staging.path());
    let cached_players = Tuning::default().cached_players / usize::from(identity.shards);
    let mut ledgers = Vec::new();
    for shard in 0..identity.shards {
        staged.create_shard(shard)?;
        let tuning = Tuning { cached_players, ..Tuning::default() };
        ledgers.push(Ledger::open(staged.lock_shard(shard)?.open()?, identity, shard, tuning)?);
    }
    fill(&mut ledgers)?;
    for (shard, mut ledger) in (0..).zip(ledgers) {
        ledger.commit()?;
        ledger.checkpoint()?;
        let marks = staged.lock_shard(shard)?;
        marks.set_new(ledger.head().commits == 0)?;
        marks.set_restored_at(Some(now))?;
    }
    for shard in 0..identity.shards {
        fs::rename(staged.shard_path(shard), folder.shard_path(shard))
            .map_err(Error::on("rename in", place))?;
    }
    folder.adopt(identity, &[])
}

/// Removes what an interrupted restore has left. Refuses a folder that holds any other ledger.
fn clear_for_restore(folder: &Folder) -> Result<(), Error> {
    let shards = folder.shard_numbers()?;
    let staging = folder.staging_folders()?;
    if folder.identity()?.is_some() || !shards.is_empty() && !folder.has_unfinished_restore()? {
        let place = folder.path().display();
        return Err(Error::Unusable(format!("{place} already holds a ledger: name an empty folder")));
    }
    // The temporary folder goes last, as it is what shows that the shards are unfinished.
    for path in shards.into_iter().map(|shard| folder.shard_path(shard)).chain(staging) {
        fs::remove_dir_all(&path).map_err(Error::on("remove", &path))?;
    }
    Ok(())
}

impl Ledger {
    /// Adds an event of another chain to this one, committing first if there is no room for it.
    pub(crate) fn record_again(&mut self, record: Record) -> Result<(), Error> {
        // What was a stub is a plain event here, and needs no voucher. A table has other players here, so it is awarded
        // again, which pays only what is still owed.
        if matches!(record.event, Event::Redacted { .. } | Event::TableAwarded(_)) {
            return Ok(());
        }
        if !self.has_room(binary::encode(&record).len() + 64) {
            self.commit()?;
            self.keep_up()?;
        }
        match record.event {
            // Each old shard has a copy.
            Event::Applied(applied) => self.take_applied(record.at, applied),
            _ if self.has_copy_of(&record.event)? => Ok(()),
            event => self.record(record.at, record.player, event),
        }
    }
}

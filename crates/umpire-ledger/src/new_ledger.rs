//! Makes a ledger from the commits of another, for a restore or a salvage.

use std::fs;

use umpire_economy::Event;
use umpire_protocol::binary;

use crate::{Error, Folder, Identity, Ledger, Record, Tuning};

/// How many bytes of commits to write between syncs.
pub(crate) const BATCH_BYTES: usize = 4 << 20;

/// Gives `fill` the empty shards of a new ledger in a folder that holds none. On any error, nothing is left there.
pub(crate) fn fill_new_ledger(
    folder: &Folder,
    identity: &Identity,
    fill: impl FnOnce(&mut [Ledger]) -> Result<(), Error>,
) -> Result<(), Error> {
    let place = folder.path();
    if folder.identity()?.is_some() || (0..identity.shards).any(|shard| folder.has_shard(shard)) {
        return Err(Error::Unusable(format!(
            "{} already holds a ledger: name an empty folder",
            place.display()
        )));
    }
    fs::create_dir_all(place).map_err(Error::on("create", place))?;
    let staging = tempfile::Builder::new()
        .prefix("restoring-")
        .tempdir_in(place)
        .map_err(Error::on("write in", place))?;
    let staged = Folder::new(staging.path());
    let cached_players = Tuning::default().cached_players / usize::from(identity.shards);
    let mut ledgers = Vec::new();
    for shard in 0..identity.shards {
        staged.create_shard(shard)?;
        let tuning = Tuning { cached_players, ..Tuning::default() };
        ledgers.push(Ledger::open(staged.lock_shard(shard)?.open()?, identity, shard, tuning)?);
    }
    fill(&mut ledgers)?;
    ledgers.into_iter().try_for_each(|mut ledger| ledger.commit().and_then(|()| ledger.checkpoint()))?;
    for shard in 0..identity.shards {
        fs::rename(staged.shard_path(shard), folder.shard_path(shard))
            .map_err(Error::on("rename in", place))?;
    }
    folder.adopt(identity, &[])
}

impl Ledger {
    /// Adds an event of another chain to this one, committing first if there is no room for it.
    pub(crate) fn record_again(&mut self, record: Record) -> Result<(), Error> {
        // What was a stub is a plain event here, and needs no voucher.
        if matches!(record.event, Event::Redacted { .. }) {
            return Ok(());
        }
        if !self.has_room(binary::encode(&record).len() + 64) {
            self.commit()?;
            self.keep_up()?;
        }
        match record.event {
            // Each old shard has a copy.
            Event::Applied(applied) => self.take_applied(record.at, applied),
            Event::Revoked { ref name, issued_until, .. } if self.has_revoked(name, issued_until)? => Ok(()),
            event => self.record(record.at, record.player, event),
        }
    }
}

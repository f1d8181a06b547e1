//! Opening a shard. It must hold all that it ever acknowledged, or have somewhere to fetch the rest from.

use std::sync::Arc;

use crate::{
    Error, Head, Identity, Ledger, Stores, Tuning,
    archive::{Index, Sealed},
    log::{Found, Log, Recent, read_head},
    views::{self, Views, keys},
};

struct Opening<'a> {
    stores: &'a Stores,
    genesis: Head,
    log: Log,
    /// The last commit that is known to have been synced.
    acknowledged: Option<Head>,
    /// The number of the replica's last commit.
    replica_last: Option<u64>,
    tuning: Tuning,
}

impl Ledger {
    /// Opens a shard: drops a torn last commit, and brings the projections up to the end of the log.
    pub fn open(stores: Stores, identity: &Identity, shard: u16, tuning: Tuning) -> Result<Self, Error> {
        Self::open_beside(stores, identity, shard, tuning, None)
    }

    /// The same, for a caller with a replica that ends at this commit. It must catch up from that before it serves.
    pub fn open_beside(
        stores: Stores,
        identity: &Identity,
        shard: u16,
        tuning: Tuning,
        replica_last: Option<u64>,
    ) -> Result<Self, Error> {
        // A process that was killed may have written a commit that it never synced, and we are about to rely on it.
        stores.log.sync()?;
        let genesis = Head::genesis(identity, shard);
        let index = Index::kept_in(&*stores.marks)?.filter(|index| index.genesis == genesis);
        let sealed =
            Sealed::new(stores.archive.clone(), stores.marks.clone(), index.unwrap_or(Index::empty(genesis)));
        let log =
            Log { recent: Recent(stores.log.clone()), sealed: Arc::new(sealed), true_links: Arc::default() };
        let opening = Opening {
            stores: &stores,
            genesis,
            log,
            acknowledged: read_head(&*stores.marks)?,
            replica_last,
            tuning,
        };

        let unreachable = match opening.take_up_archive() {
            Err(error @ Error::Archive(_)) => {
                tracing::warn!(shard, %error, "the shard opens by its own list of what is sealed");
                Some(error)
            }
            taken => taken.map(|()| None)?,
        };
        let folded = match opening.fold() {
            Err(Error::Projection(problem)) => {
                tracing::warn!(
                    shard,
                    problem,
                    "the projections are damaged, and will be folded again from the log"
                );
                stores.views.discard_before(None).and_then(|()| opening.fold())
            }
            folded => folded,
        };
        let (views, caught_up) = folded.map_err(|error| match (error, unreachable) {
            // What seems to be missing may be in the archive.
            (Error::Damaged { .. }, Some(unreachable)) if opening.log.sealed.head() == genesis => unreachable,
            (error, _) => error,
        })?;
        // A process that was killed may not have synced its list of what is sealed. A power cut must not take that list
        // back once the commits in it have been discarded, so it is written again first.
        if opening.log.sealed.head() != genesis {
            opening.log.sealed.adopt(Index::clone(&opening.log.sealed.index()))?;
        }
        let log = Log { true_links: views.true_links.clone(), ..opening.log };
        let mut ledger = Self::new(identity.ledger, log, views, tuning, opening.acknowledged, caught_up);
        ledger.mark_head(ledger.head())?;
        ledger.discard_sealed()?;
        Ok(ledger)
    }
}

impl Opening<'_> {
    /// Goes by the archive's index if that is newer, as it is on a new disk or after another owner's compaction.
    fn take_up_archive(&self) -> Result<(), Error> {
        let ours = self.log.sealed.index();
        let known = self
            .acknowledged
            .filter(|acknowledged| acknowledged.end > ours.head().end)
            .unwrap_or(ours.head());
        let Some(index) = self.log.newer_index(known)? else { return Ok(()) };
        // Only a replica can say what came after the archive's end.
        if self.replica_last.is_none() && index.head().end > known.end.max(self.log.recent.end()?) {
            let problem = "the archive goes on past the shard's own files, so those are an older copy, or another process has \
                           owned the shard since. To go back to them on purpose, give the ledger an empty archive";
            return Err(Error::damaged(known.events + 1, problem));
        }
        if index.erasures != ours.erasures {
            self.stores.views.discard_before(None)?;
        }
        self.log.sealed.adopt(index)
    }

    /// Opens the projections, and folds the rest of the log into them. Also returns how many events that was.
    fn fold(&self) -> Result<(Views, u64), Error> {
        if views::stored_head(&*self.stores.views)?.is_none() {
            self.start_projections()?;
        }
        let mut views = Views::open(self.stores.views.clone(), self.genesis, self.tuning)?;
        let marked = views.now.head;
        let end = self.log.end()?;
        if end < marked.end {
            return Err(self.first_loss(marked));
        }
        let mut head = marked;
        while head.end < end {
            // A crash leaves whole chunks, and nothing after them. Anything else is damage, and must not be cut.
            let was_acknowledged = self.acknowledged.is_some_and(|acknowledged| head.end < acknowledged.end);
            let commit = match self.find_after(head)? {
                Found::Part { stop } if stop == end && !was_acknowledged => {
                    self.log.recent.cut(head.end, end)?;
                    self.stores.log.sync()?;
                    break;
                }
                found => found.whole(head.events + 1)?,
            };
            let frames = head.follow_frames(&commit)?;
            check_against(self.acknowledged, head)?;
            views.fold_commit(&frames, head)?;
            views.write_behind()?;
        }
        if let Some(acknowledged) = self
            .acknowledged
            .filter(|acknowledged| acknowledged.commits > head.commits.max(self.replica_last.unwrap_or(0)))
        {
            let problem =
                format!("the log ends before it, but {} events were acknowledged", acknowledged.events);
            return Err(Error::damaged(head.events + 1, problem));
        }
        // The log's own start must follow what is sealed, even if the projections are past that.
        let mut sealed = self.log.sealed.head();
        if sealed.end < head.end {
            self.log.follow(&mut sealed)?;
        }
        Ok((views, head.events - marked.events))
    }

    /// The store keeps sealed commits until the projections are past them, so a shard can open while its archive is down.
    fn find_after(&self, head: Head) -> Result<Found, Error> {
        let seq = head.events + 1;
        self.log.find(head.end, seq).or_else(|error| match (error, self.log.recent.find(head.end, seq)) {
            (Error::Archive(_), Ok(found @ Found::Commit(_))) => Ok(found),
            (error, _) => Err(error),
        })
    }

    /// Empties the projections, and fills them from a snapshot if there is one to use.
    fn start_projections(&self) -> Result<(), Error> {
        let Stores { views, archive, .. } = self.stores;
        let index = self.log.sealed.index();
        let has_only_archive =
            self.acknowledged.is_none() && self.log.recent.end()? == 0 && !index.segments.is_empty();
        if has_only_archive && self.replica_last.is_none_or(|last| last < index.head().commits) {
            let problem =
                "the shard's own files are gone, and with them whatever came after the archive's end";
            return Err(Error::damaged(index.head().events + 1, problem));
        }
        if views.range(&[], &keys::END).next().is_some() {
            views.discard_before(None)?;
        }
        let last_commit =
            self.replica_last.max(self.acknowledged.map(|acknowledged| acknowledged.commits)).unwrap_or(0);
        let Some(snapshot) = index.snapshot.as_ref().filter(|snapshot| snapshot.last_commit <= last_commit)
        else {
            return Ok(());
        };
        match snapshot.restore(&**archive, &**views) {
            Err(error @ Error::Archive(_)) => {
                tracing::warn!(%error, "the snapshot can't be used, so the whole log will be folded");
                views.discard_before(None)
            }
            restored => restored,
        }
    }

    /// Names the first event missing from a log that ends before its projections' watermark.
    fn first_loss(&self, watermark: Head) -> Error {
        let mut head = self.log.sealed.head();
        loop {
            match self.log.follow(&mut head) {
                Ok(_) => {}
                Err(Error::Damaged { seq, problem }) => {
                    return Error::damaged(
                        seq,
                        format!("{problem}; the projections have seen {} events", watermark.events),
                    );
                }
                Err(other) => return other,
            }
        }
    }
}

/// Checks that a chain which has reached `head` has not departed from the one that was acknowledged.
pub(crate) fn check_against(acknowledged: Option<Head>, head: Head) -> Result<(), Error> {
    match acknowledged {
        Some(acknowledged) if acknowledged.commits == head.commits && acknowledged != head => {
            Err(Error::damaged(head.events, "the chain up to there is not the one that was acknowledged"))
        }
        _ => Ok(()),
    }
}

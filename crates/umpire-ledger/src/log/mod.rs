//! A shard's log: the sealed commits in its archive, and then the recent ones in its store.

pub(crate) mod label;
mod recent;

use std::{
    cmp::Ordering,
    sync::{Arc, Mutex},
};

pub(crate) use recent::{Found, Recent};
use umpire_core::binary;

use crate::{
    Commit, Error, Head, Mark, Marks,
    archive::{Index, Sealed},
    commit::{Frame, Links},
    lock,
};

/// The true links of the records that were stored with wrong ones, by position. The first release wrote such records if it
/// served a log whose end had been lost.
pub(crate) type TrueLinks = Arc<Mutex<foldhash::HashMap<u64, Links>>>;

/// A handle on a shard's log, which any thread may read.
#[derive(Clone)]
pub(crate) struct Log {
    pub(crate) recent: Recent,
    pub(crate) sealed: Arc<Sealed>,
    pub(crate) true_links: TrueLinks,
}

/// The last commit that is known to have been synced.
pub(crate) fn read_head(marks: &dyn Marks) -> Result<Option<Head>, Error> {
    Ok(marks.read(Mark::Head)?.and_then(|bytes| binary::decode(&bytes).ok()))
}

impl Log {
    /// Reads from wherever `position` is. It may be sealed, and leave the store, while it is being read there.
    fn read<T>(
        &self,
        position: u64,
        recent: impl FnOnce(&Recent) -> Result<T, Error>,
        sealed: impl FnOnce(&Commit) -> T,
    ) -> Result<T, Error> {
        if !self.sealed.holds(position) {
            let result = recent(&self.recent);
            if !self.sealed.holds(position) {
                return result;
            }
        }
        self.sealed.with_commit(position, sealed)
    }

    /// What is at `start`, where the commit that begins with event `seq` belongs.
    pub(crate) fn find(&self, start: u64, seq: u64) -> Result<Found, Error> {
        let if_it_starts_there = |commit: &Commit| {
            if commit.start() == start { Found::Commit(commit.clone()) } else { Found::Nothing }
        };
        self.read(start, |recent| recent.find(start, seq), if_it_starts_there)
    }

    /// The commit after `head`, which must be there. It is not checked.
    pub(crate) fn commit_after(&self, head: &Head) -> Result<Commit, Error> {
        self.find(head.end, head.events + 1)?.whole(head.events + 1)
    }

    /// Reads and checks the commit after `head`, and moves `head` past it.
    pub(crate) fn follow(&self, head: &mut Head) -> Result<Vec<Frame>, Error> {
        head.follow_frames(&self.commit_after(head)?)
    }

    /// Whether `point` is in the chain, with `next` as the commit after it.
    pub(crate) fn leads_to(&self, point: Head, next: &Commit) -> Result<bool, Error> {
        let follows = { point }.follow_frames(next).is_ok();
        // A stub brings its own hash, so it follows any. Then only the commit before can vouch for the point.
        if follows && next.has_stubs() && self.reaches_back_past(point.end)? {
            return self.has_commit_ending_at(point);
        }
        Ok(follows)
    }

    /// False if what came before `position` has left the store, and the list of what is sealed has been lost.
    fn reaches_back_past(&self, position: u64) -> Result<bool, Error> {
        // The store is asked first, because a commit is listed as sealed before it leaves.
        Ok(self.recent.has_anything_before(position)? || position <= self.sealed.head().end)
    }

    fn has_commit_ending_at(&self, point: Head) -> Result<bool, Error> {
        let Some(last_byte) = point.end.checked_sub(1) else {
            return Ok(point == self.sealed.index().genesis);
        };
        self.read(last_byte, |recent| recent.has_commit_ending_at(point), |commit| commit.head() == point)
    }

    /// The record at `position`.
    pub(crate) fn record(&self, position: u64) -> Result<Frame, Error> {
        let frame =
            self.read(position, |recent| recent.record(position), |commit| commit.frame_at(position))?;
        let mut frame = frame.map_err(|problem| {
            Error::Unusable(format!(
                "the event at position {position} can't be read ({problem}): run `umpire ledger audit`"
            ))
        })?;
        frame.links = lock(&self.true_links).get(&position).copied().unwrap_or(frame.links);
        Ok(frame)
    }

    /// The archive's index, if it is newer than ours. It is refused if it is of another history than this log, in
    /// which `known` is a point.
    pub(crate) fn newer_index(&self, known: Head) -> Result<Option<Index>, Error> {
        let ours = self.sealed.index();
        let Some(theirs) = ours.other_in(&*self.sealed.archive)? else { return Ok(None) };
        let is_ours = theirs.genesis == ours.genesis
            && match known.end.cmp(&theirs.head().end) {
                Ordering::Equal => known == theirs.head(),
                Ordering::Greater => {
                    matches!(self.find(theirs.head().end, 0)?, Found::Commit(next) if self.leads_to(theirs.head(), &next)?)
                }
                Ordering::Less => {
                    let Sealed { archive, marks, .. } = &*self.sealed;
                    let sealed = Sealed::new(archive.clone(), marks.clone(), theirs.clone());
                    known.end == 0 || sealed.with_commit(known.end - 1, |commit| commit.head() == known)?
                }
            };
        if !is_ours {
            let problem =
                "it holds another history of this shard, as after a restore: give this one an empty archive";
            return Err(Error::Archive(problem.to_owned()));
        }
        Ok((theirs.version > ours.version).then_some(theirs))
    }

    /// The position past the last commit, or past what there is of a torn one.
    pub(crate) fn end(&self) -> Result<u64, Error> {
        Ok(self.recent.end()?.max(self.sealed.head().end))
    }
}

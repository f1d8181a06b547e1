//! Sealing a shard's commits into its archive, and taking erased players and old replays out of what is sealed.
//!
//! It runs beside the shard's writer. Every step adds objects first, then an index that lists them, and only then
//! removes what that index no longer lists. So a crash anywhere leaves a whole log.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::Instant;
use umpire_economy::Event;

use crate::{
    Erasures, Error, Head, Ledger, Reader, Record, Store,
    archive::{Index, Segment, SegmentBuilder, Snapshot},
    boards::KeptReplays,
    log::{Log, read_head},
};

/// A segment ends with the commit that takes it past this.
const SEGMENT_BYTES: usize = 16 << 20;
/// So many fit in a commit with room to spare.
const MOST_VOUCHERS: usize = 4_096;
const DAY_MS: Instant = 86_400_000;

/// Has the writer commit an event, or with None, only check that the shard is still its own.
pub type Confirm<'a> = &'a mut dyn FnMut(Option<Event>) -> Result<(), Error>;

/// What a shard needs doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Due {
    Sealing,
    /// Sealing, and then erasures and retention.
    Everything,
}

/// What a compaction did.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Compacted {
    pub sealed_events: u64,
    pub erased_players: u64,
    pub dropped_replays: u64,
}

/// A compaction under way.
pub struct Compaction {
    log: Log,
    reader: Reader,
    erasures: Erasures,
    /// The log's end when it began.
    goal: Head,
    done: Compacted,
    /// Sealing calls this after each commit, so that its caller can spread the work out.
    pub rest: Box<dyn FnMut() + Send>,
}

impl Ledger {
    /// What is due at `now`, if anything: sealing once the store has `seal_bytes` of log, and everything once a day.
    pub fn compaction_due(&self, now: Instant, seal_bytes: u64) -> Option<Due> {
        let index = self.log.sealed.index();
        let last = index.compacted_at.or(self.views.config_records.first().map(|record| record.at));
        if index.is_erasing || last.is_some_and(|last| now.abs_diff(last) >= DAY_MS.unsigned_abs()) {
            return Some(Due::Everything);
        }
        (self.head().end - index.head().end >= seal_bytes).then_some(Due::Sealing)
    }

    /// A follower's part in compacting. It goes by the owner's sealing if the archive is shared, and else seals for itself.
    /// False means that this copy holds erased players, so it must be dropped and fetched again.
    pub fn follow_archive(&mut self, seal_bytes: u64) -> Result<bool, Error> {
        let ours = self.log.sealed.index();
        if !self.log.sealed.archive.is_shared() {
            if self.head().end - ours.head().end >= seal_bytes {
                self.compaction().seal(&mut |_| Ok(()))?;
            }
            return Ok(true);
        }
        let Some(theirs) = self.log.newer_index(self.head())?.filter(|index| !index.is_erasing) else {
            return Ok(true);
        };
        if ours.is_erasing || theirs.erasures != ours.erasures {
            return Ok(false);
        }
        if theirs.head().end <= self.head().end {
            self.log.recent.0.end_generation();
            self.log.sealed.adopt(theirs)?;
        }
        Ok(true)
    }

    /// Begins a compaction of all that is committed, to run on another thread. Call it between commits.
    pub fn compaction(&self) -> Compaction {
        self.log.recent.0.end_generation();
        let erasures = self.views.erasures.only_pending();
        let done = Compacted::default();
        Compaction {
            log: self.log.clone(),
            reader: self.reader(),
            erasures,
            goal: self.head(),
            done,
            rest: Box::new(|| ()),
        }
    }
}

fn oldest_replay(records: &[Record]) -> Option<Instant> {
    records.iter().filter(|record| record.event.has_replay()).map(|record| record.at).min()
}

impl Compaction {
    /// Takes up what an earlier owner has sealed. True means that only opening the shard again can, as after an erasure.
    pub fn take_up_archive(&self) -> Result<bool, Error> {
        // Sealing into the folder under a mount that has failed would split the archive in two.
        if self.sealed().commits > 0 && self.log.sealed.archive.names()?.is_empty() {
            return Err(Error::bad_object("all that this shard has sealed", "missing"));
        }
        let Some(theirs) = self.log.newer_index(self.goal)? else { return Ok(false) };
        if theirs.erasures != self.log.sealed.index().erasures || theirs.head().end > self.goal.end {
            return Ok(true);
        }
        self.log.sealed.adopt(theirs).and(Ok(false))
    }

    /// Whether the archive can stand in for a replica.
    pub fn is_shared(&self) -> bool {
        self.log.sealed.archive.is_shared()
    }

    /// The end of what is sealed.
    pub fn sealed(&self) -> Head {
        self.log.sealed.head()
    }

    /// Whether players are being taken out, so that the projections and the replica must follow.
    pub fn is_erasing(&self) -> bool {
        self.erasures.pending() > 0 || self.log.sealed.index().is_erasing
    }

    /// Whether the shard has ever taken a player out.
    pub fn has_erased(&self) -> bool {
        self.log.sealed.index().erasures > 0
    }

    /// Whether the archive keeps the objects that are removed from it.
    pub fn archive_keeps_versions(&self) -> Result<bool, Error> {
        self.log.sealed.archive.keeps_versions(&self.log.sealed.index().name())
    }

    /// A copy of the index, with the next version.
    fn next_index(&self) -> Index {
        let mut index = Index::clone(&self.log.sealed.index());
        index.version = (self.goal.commits.max(index.version.0), index.version.1 + 1);
        index
    }

    fn publish(&self, index: Index, confirm: Confirm<'_>) -> Result<(), Error> {
        confirm(None)?;
        self.log.sealed.archive.write(&index.name(), index.to_bytes())?;
        self.log.sealed.adopt(index)
    }

    /// Writes commits as a segment for the index of this version.
    fn store(
        &self,
        commits: SegmentBuilder,
        oldest: Option<Instant>,
        index: &Index,
    ) -> Result<Segment, Error> {
        let (segment, object) = commits.finish(oldest, index.version);
        self.log.sealed.archive.write(&segment.name(), object)?;
        // It may soon be the only copy.
        self.log.sealed.check(&segment)?;
        Ok(segment)
    }

    /// Reads back what is sealed from commit number `first` on, before a replica is trimmed of it.
    pub fn check_sealed_from(&self, first: u64) -> Result<(), Error> {
        let index = self.log.sealed.index();
        let mut segments = index.segments.iter().filter(|segment| segment.end.commits >= first);
        segments.try_for_each(|segment| self.log.sealed.check(segment))
    }

    /// Seals all that was committed when this began.
    pub fn seal(&mut self, confirm: Confirm<'_>) -> Result<(), Error> {
        let end = self.goal;
        while self.sealed().end < end.end {
            let mut index = self.next_index();
            let start = index.head();
            let mut head = start;
            let mut commits = SegmentBuilder::after(start);
            let mut bytes = 0;
            let mut oldest = None;
            while head.end < end.end && bytes < SEGMENT_BYTES {
                let commit = self.log.commit_after(&head)?;
                oldest = oldest.into_iter().chain(oldest_replay(&head.follow(&commit)?)).min();
                bytes += commit.bytes().len();
                commits.add(&commit);
                (self.rest)();
            }
            index.segments.push(self.store(commits, oldest, &index)?);
            self.publish(index, confirm)?;
            self.done.sealed_events += head.events - start.events;
        }
        Ok(())
    }

    /// Takes the erased players out of every segment, and the inputs of the replays that arrived before `keep_from`, but
    /// for those of boards' leaders at `now` and winners. Oldest first, so that the event which erased a player is the last to lose their id.
    pub fn redact(
        &mut self,
        keep_from: Option<Instant>,
        now: Instant,
        confirm: Confirm<'_>,
    ) -> Result<(), Error> {
        let is_old = |at: Instant| keep_from.is_some_and(|from| at < from);
        let kept = if keep_from.is_some() { self.reader.kept_replays(now)? } else { KeptReplays::default() };
        let index = self.log.sealed.index();
        let mut head = index.genesis;
        for (number, segment) in index.segments.iter().enumerate() {
            if self.erasures.pending() > 0 || segment.oldest_replay.is_some_and(is_old) {
                confirm(None)?;
                self.rewrite(number, head, is_old, &kept, confirm)?;
            }
            head = segment.end;
        }
        self.done.erased_players = self.erasures.pending() as u64;
        Ok(())
    }

    /// Replaces the segment that follows `head`, if anything in it has to go.
    fn rewrite(
        &mut self,
        number: usize,
        mut head: Head,
        is_old: impl Fn(Instant) -> bool,
        kept: &KeptReplays,
        confirm: Confirm<'_>,
    ) -> Result<(), Error> {
        let is_among = |sessions: &BTreeSet<_>, record: &Record| {
            record.event.entry().is_some_and(|id| sessions.contains(&id))
        };
        let is_dropped = |record: &Record| {
            is_old(record.at) && !is_among(&kept.winners, record) && !is_among(&kept.leaders, record)
        };
        let edit = |record: &mut Record| {
            self.erasures.apply(record);
            if is_dropped(record) {
                record.event.drop_replay();
            }
        };
        let mut index = self.next_index();
        let mut commits = SegmentBuilder::after(head);
        let mut vouchers = Vec::new();
        let mut oldest = None;
        let mut dropped = 0;
        for mut commit in self.log.sealed.commits(&index.segments[number])? {
            let before = head;
            let mut records = head.follow(&commit)?;
            dropped += records.iter().filter(|record| record.event.has_replay() && is_dropped(record)).count()
                as u64;
            records.iter_mut().for_each(edit);
            // A winner's replay stays, so it is no reason to read the segment again each day.
            records.retain(|record| !is_among(&kept.winners, record));
            oldest = oldest.into_iter().chain(oldest_replay(&records)).min();
            if let Some((redacted, voucher)) = commit.redacted(&before, edit)? {
                commit = redacted;
                vouchers.push(voucher);
            }
            commits.add(&commit);
        }
        if vouchers.is_empty() {
            let has_changed = std::mem::replace(&mut index.segments[number].oldest_replay, oldest) != oldest;
            return if has_changed { self.publish(index, confirm) } else { Ok(()) };
        }
        for some in vouchers.chunks(MOST_VOUCHERS) {
            confirm(Some(Event::Redacted { vouchers: some.to_vec() }))?;
        }
        index.segments[number] = self.store(commits, oldest, &index)?;
        if self.erasures.pending() > 0 {
            index.erasures += 1;
            index.is_erasing = true;
            index.snapshot = None;
        }
        self.done.dropped_replays += dropped;
        self.publish(index, confirm)
    }

    /// Copies the live projections to a shared archive, unless folding from the last copy would be about as quick.
    pub fn snapshot_if_due(&self, confirm: Confirm<'_>) -> Result<(), Error> {
        let index = self.log.sealed.index();
        let last = index.snapshot.as_ref().filter(|last| last.is_usable());
        let is_due = last.is_none_or(|last| index.head().end - last.watermark > last.bytes);
        let has_watermark = crate::views::stored_head(&*self.reader.views)?.is_some();
        if is_due && has_watermark { self.snapshot(&*self.reader.views, confirm) } else { Ok(()) }
    }

    /// Copies these projections to the archive, if it is shared.
    pub fn snapshot(&self, views: &dyn Store, confirm: Confirm<'_>) -> Result<(), Error> {
        if !self.is_shared() {
            return Ok(());
        }
        let sealed = &self.log.sealed;
        let mut index = self.next_index();
        let mut snapshot =
            Snapshot::take(views, &*sealed.archive, index.head(), index.version, || confirm(None))?;
        // The mark is written before any projection of its commit.
        snapshot.last_commit = read_head(&*sealed.marks)?.map_or(u64::MAX, |head| head.commits);
        index.snapshot = Some(snapshot);
        self.publish(index, confirm)
    }

    /// Removes from the archive whatever the index doesn't list.
    pub fn tidy(&self, confirm: Confirm<'_>) -> Result<(), Error> {
        let archive = &self.log.sealed.archive;
        let listed: BTreeSet<_> = self.log.sealed.index().names().collect();
        let names = archive.names()?;
        // After the listing, so that none of those names can be a later owner's.
        confirm(None)?;
        names.iter().filter(|name| !listed.contains(*name)).try_for_each(|name| archive.remove(name))
    }

    /// Notes that a compaction of everything, which began at `at`, is over.
    pub fn finish(&self, at: Instant, confirm: Confirm<'_>) -> Result<(), Error> {
        self.publish(Index { is_erasing: false, compacted_at: Some(at), ..self.next_index() }, confirm)
    }

    /// What has been done so far.
    pub fn done(&self) -> Compacted {
        self.done.clone()
    }
}

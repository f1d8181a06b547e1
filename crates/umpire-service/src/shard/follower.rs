//! A shard under `--own auto` while it doesn't lead: it keeps a copy from the replica, or keeps nothing.

use std::time::{Duration, Instant};

use umpire_ledger::Ledger;

use super::{
    controls::{Order, Part, Standing, State},
    core::{Host, Turn},
    owner::{Halt, ShardClaim},
    replica::retry_during_outage,
    replica_sync::{compare, fetch_some},
    thread::Thread,
};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// A process that has had a fault is handed no shard for this long, in case it has the same again.
const PROBATION: Duration = Duration::from_secs(20);
/// With no commits for this long, a follower writes its projections.
const QUIET: Duration = Duration::from_secs(5);
const ARCHIVE_EVERY: Duration = Duration::from_secs(5);
/// How long after its last commit an owner may still be changing the archive.
const COMPACTION_TAKES: Duration = Duration::from_secs(600);

/// What a look at the replica found.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Level,
    More,
    /// The replica lacks commits that some process has.
    Loss,
    /// The next commit is now only in the archive.
    Trimmed,
}

struct Follower<'a> {
    thread: &'a mut Thread,
    claim: &'a mut ShardClaim,
    ledger: Ledger,
    /// Whether the log has been seen to be the start of the replica.
    is_compared: bool,
}

/// How following ended.
enum Ending {
    Lead(Box<Ledger>),
    Close,
    DropCopy,
}

impl Thread {
    /// Follows or rests, as it is ordered, until it is to lead. None means to close, and perhaps begin again.
    pub(super) fn follow(&mut self, claim: &mut ShardClaim) -> Result<Option<Turn>, Halt> {
        self.folder.set_replicating(true)?;
        if !self.rest_until_needed()? {
            return Ok(None);
        }
        let stores = self.folder.open()?;
        let followed = claim
            .open_ledger(&stores)
            .and_then(|ledger| Follower { thread: self, claim, ledger, is_compared: false }.run());
        match followed {
            Ok(Ending::Lead(ledger)) => Ok(Some(Turn { stores, followed: Some(*ledger) })),
            Ok(Ending::Close) => Ok(None),
            Ok(Ending::DropCopy) => {
                drop(stores);
                self.controls.set_standing(Standing::Behind);
                self.controls.set_commits(0);
                self.folder.drop_copy()?;
                self.controls.set_erasures(None);
                Ok(None)
            }
            Err(halt @ Halt::BadViews(_)) => {
                stores.views.discard_before(None).map_err(Halt::from).and(Err(halt))
            }
            Err(halt) => Err(halt),
        }
    }

    /// Waits for a first order, and for as long as the shard is released. False means that the process is closing.
    fn rest_until_needed(&mut self) -> Result<bool, Halt> {
        let is_empty = self.folder.is_empty()?;
        if is_empty {
            self.folder.set_following(true)?;
        } else if self.controls.holding().standing == Standing::Released {
            // The others must hear of this copy before any of them begins the shard afresh.
            self.controls.set_commits(self.folder.acknowledged_commits()?.max(1));
            self.controls.set_standing(Standing::Behind);
        }
        while !self.is_closing() {
            let order = *self.controls.order.borrow();
            match order {
                // A copy is dropped only by following, which first compares it with the replica.
                Some(Order { part: Part::Release, known_commits, .. }) if is_empty => {
                    if known_commits > 0 {
                        self.folder.set_clustered(true)?;
                    }
                    self.controls.set_standing(Standing::Released);
                    self.controls.set(State::Standby);
                }
                Some(_) => {
                    if self.controls.holding().standing == Standing::Released {
                        self.controls.set_standing(Standing::Behind);
                    }
                    return Ok(true);
                }
                None => {}
            }
            self.doze(QUIET);
        }
        Ok(false)
    }
}

impl Follower<'_> {
    fn run(mut self) -> Result<Ending, Halt> {
        let mut found = Found::More;
        let mut known_commits = 0;
        let mut loss_since = None;
        let mut news_at = Instant::now();
        let mut archive_at = Instant::now();
        loop {
            let order = *self.thread.controls.order.borrow();
            let Some(order) = order.filter(|_| !self.thread.is_closing()) else { return self.close() };
            if std::mem::replace(&mut known_commits, order.known_commits) != order.known_commits {
                news_at = Instant::now();
            }
            if found != Found::Level || order.part == Part::Lead || known_commits > self.ledger.head().commits
            {
                found = self.look(order)?;
            }
            self.thread.controls.set_commits(self.ledger.head().commits);
            self.thread.controls.set_erasures(Some(self.ledger.erasure_count()));
            loss_since = loss_since.filter(|_| found == Found::Loss);
            match found {
                Found::Trimmed => return self.close(),
                Found::More => continue,
                Found::Loss if !self.claim.may_refill => {
                    self.report_loss(order, loss_since.get_or_insert_with(Instant::now).elapsed());
                    self.thread.doze(LOOK_EVERY);
                    continue;
                }
                _ if order.part == Part::Lead => return Ok(Ending::Lead(Box::new(self.ledger))),
                Found::Level if order.part == Part::Release => return Ok(Ending::DropCopy),
                _ => self.stand_by(),
            }
            if found == Found::Level
                && archive_at.elapsed() > ARCHIVE_EVERY
                && news_at.elapsed() < COMPACTION_TAKES
            {
                archive_at = Instant::now();
                if !self.follow_archive()? {
                    return Ok(Ending::DropCopy);
                }
            }
            if news_at.elapsed() > QUIET && !self.ledger.is_written() {
                self.ledger.write_some()?;
            } else {
                self.thread.doze(LOOK_EVERY);
            }
        }
    }

    fn close(mut self) -> Result<Ending, Halt> {
        self.ledger.checkpoint()?;
        Ok(Ending::Close)
    }

    /// Stores some of what the replica has gained.
    fn look(&mut self, order: Order) -> Result<Found, Halt> {
        let Self { thread, claim, ledger, is_compared } = self;
        let replica = claim.replica.as_deref_mut().expect("a shard that follows has a replica");
        let last = retry_during_outage(replica, |replica| replica.last())?;
        let ours = ledger.head().commits;
        claim.reached = claim.reached.filter(|reached| reached.commits >= last);
        // The mark outlasts a dropped copy, and says that the stream has had commits.
        let is_clustered = thread.folder.is_clustered();
        // The shard's last owner has every commit, and so has a folder that brings its history to a cluster.
        let was_last = claim.reached.is_some() || !is_clustered;
        let fewest = order.known_commits.max((!claim.may_begin).into());
        claim.may_refill = was_last && order.is_everyone_heard && ours >= fewest;
        if last < ours.max(fewest).max(is_clustered.into()) {
            return Ok(Found::Loss);
        }
        if last > 0 {
            thread.folder.set_clustered(true)?;
        }
        if !*is_compared {
            compare(ledger, replica)?;
            thread.folder.set_following(true)?;
            *is_compared = true;
        } else if ours < last && ours + 1 < retry_during_outage(replica, |replica| replica.first())? {
            return Ok(Found::Trimmed);
        }
        if ours < last {
            fetch_some(ledger, replica, last, None)?;
        }
        Ok(if ledger.head().commits < last { Found::More } else { Found::Level })
    }

    fn report_loss(&mut self, order: Order, lasted: Duration) {
        // A NATS server that has just won or lost an election may be behind for a moment, and the owner may be refilling.
        if lasted < QUIET {
            return self.thread.controls.set_standing(Standing::Failed);
        }
        let (ours, shard) = (self.ledger.head().commits, self.thread.shard);
        let most = ours.max(order.known_commits).max(1);
        self.thread.report_fault(&format!(
            "the EVENTS stream lacks commits that it had acknowledged, and a follower's copy may not refill it. \
             This one has {ours} of at least {most}. If the shard's last owner is not running, start it with --own {shard}"
        ));
    }

    fn stand_by(&mut self) {
        let is_on_probation = self.thread.failed_at.is_some_and(|at| at.elapsed() < PROBATION);
        self.thread.jobs.give_up();
        self.thread.controls.set(State::Standby);
        self.thread.controls.set_standing(if is_on_probation { Standing::Behind } else { Standing::Ready });
    }

    /// False means that the copy must be fetched again.
    fn follow_archive(&mut self) -> Result<bool, Halt> {
        match self.ledger.follow_archive(self.thread.upkeep.seal_bytes.unwrap_or(u64::MAX)) {
            Err(error @ umpire_ledger::Error::Archive(_)) => {
                tracing::warn!(shard = self.thread.shard, %error, "a follower can't keep up with the archive");
                Ok(true)
            }
            followed => Ok(followed?),
        }
    }
}

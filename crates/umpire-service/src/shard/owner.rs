//! The commit path: publish, await the acknowledgement, sync. And what an owner does on opening.
//!
//! It touches storage and the replica only through traits, so the simulation can fail it at every step.

use umpire_core::Instant;
use umpire_economy::{Config, Event};
use umpire_ledger::{Head, Identity, LOST_SHARD_ADVICE, Ledger, Stores, Tuning};

use super::{
    replica::{Replica, place, retry_during_outage, went_back},
    replica_sync::{catch_up, check_archived, compare, refill_replica},
};

const TAKEOVER_TRIES: u32 = 20;

/// Why an owner stopped. Nothing uncommitted may be told to anyone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Halt {
    /// Opening again may cure it.
    ForNow(String),
    /// Another owner took over.
    Deposed,
    /// The data needs a person.
    ForGood(String),
    /// The log is damaged, which only a replica can cure.
    BadLog(String),
    /// The projections are damaged, which folding them again cures.
    BadViews(String),
}

impl Halt {
    pub(crate) fn problem(self) -> String {
        match self {
            Self::Deposed => "another process has taken this shard over".to_owned(),
            Self::ForNow(problem)
            | Self::ForGood(problem)
            | Self::BadLog(problem)
            | Self::BadViews(problem) => problem,
        }
    }
}

impl From<umpire_ledger::Error> for Halt {
    fn from(error: umpire_ledger::Error) -> Self {
        match error {
            umpire_ledger::Error::Newer(_) => Self::ForGood(error.to_string()),
            umpire_ledger::Error::Damaged { .. } => Self::BadLog(error.to_string()),
            umpire_ledger::Error::Projection(_) => Self::BadViews(error.to_string()),
            _ => Self::ForNow(error.to_string()),
        }
    }
}

/// What a process knows of its claim on a shard. It outlasts any one opening.
pub(crate) struct ShardClaim {
    pub(crate) identity: Identity,
    pub(crate) shard: u16,
    pub(crate) tuning: Tuning,
    /// Different for every process.
    pub(crate) name: String,
    /// The economy with which to begin, if the shard is new.
    pub(crate) config: Option<Config>,
    pub(crate) replica: Option<Box<dyn Replica>>,
    /// The end of its own last commit. Another's takeover after that ends the claim.
    pub(crate) reached: Option<Head>,
    /// Whether its log may stand in for commits that the replica has lost. A follower's may lack the last of them.
    pub(crate) may_refill: bool,
    /// Whether it may begin the shard, if that has no commit anywhere. Otherwise such a shard has been lost.
    pub(crate) may_begin: bool,
    /// When its folder was restored, until that is in the log.
    pub(crate) restored_at: Option<Instant>,
}

impl ShardClaim {
    /// Opens the shard's own files, which may be behind the replica.
    pub(super) fn open_ledger(&mut self, stores: &Stores) -> Result<Ledger, Halt> {
        let replica = self.replica.as_deref_mut();
        let last =
            replica.map(|replica| retry_during_outage(replica, |replica| replica.last())).transpose()?;
        Ok(Ledger::open_beside(stores.clone(), &self.identity, self.shard, self.tuning, last)?)
    }
}

/// An open shard.
pub(crate) struct Owner<'a> {
    pub(crate) ledger: Ledger,
    claim: &'a mut ShardClaim,
}

impl<'a> Owner<'a> {
    /// Levels the shard with its replica, and commits the takeover. A follower brings its open ledger.
    pub(crate) fn open(
        stores: &Stores,
        claim: &'a mut ShardClaim,
        mut followed: Option<Ledger>,
        now: Instant,
    ) -> Result<Self, Halt> {
        let was_following = followed.is_some();
        // A follower that loses the race has met an owner, and must not push it aside.
        let tries = if was_following { 1 } else { TAKEOVER_TRIES };
        for attempt in 0..tries {
            let mut ledger = followed.take().map_or_else(|| claim.open_ledger(stores), Ok)?;
            if let Some(replica) = claim.replica.as_deref_mut() {
                let claimant = claim.reached.map(|since| (claim.name.as_str(), since));
                check_archived(&ledger, claimant)?;
                // If a follower is behind, catching up checks that the next commit continues its chain.
                let last = retry_during_outage(replica, |replica| replica.last())?;
                if !was_following || last <= ledger.head().commits {
                    let parting = compare(&ledger, replica)?;
                    if parting < ledger.head().end && !claim.may_refill {
                        return Err(went_back());
                    }
                    refill_replica(&ledger, replica, parting)?;
                }
                if !was_following {
                    catch_up(&mut ledger, replica, claimant)?;
                    // So that a lost race doesn't have to fold it all again.
                    ledger.checkpoint()?;
                }
                if attempt > 0 {
                    replica.ask_for_gap();
                }
                catch_up(&mut ledger, replica, claimant)?;
            }
            if ledger.head().commits == 0 && !claim.may_begin {
                return Err(Halt::ForNow(format!(
                    "it is empty, though the ledger is not new: {LOST_SHARD_ADVICE}"
                )));
            }
            if claim.replica.is_some() {
                ledger.record(now, None, Event::TookOver { owner: claim.name.clone() })?;
            }
            if let Some(issued_until) = claim.restored_at {
                ledger.record(now, None, Event::Restored { issued_until })?;
            }
            if let Some(config) = claim.config.as_ref().filter(|_| ledger.config_records().is_empty()) {
                ledger.configure(now, config)?;
            }
            if let Some(commit) = ledger.prepare() {
                if !claim.replica.as_deref_mut().map_or(Ok(true), |replica| place(replica, &commit))? {
                    continue;
                }
                claim.reached = Some(commit.head());
                ledger.apply(&[commit])?;
            }
            claim.restored_at = None;
            return Ok(Self { ledger, claim });
        }
        Err(Halt::ForNow("the shard's present owner left no gap in which to take over".to_owned()))
    }

    pub(crate) fn has_replica(&self) -> bool {
        self.claim.replica.is_some()
    }

    /// Makes everything executed so far durable. With nothing to write, it still checks that the shard is ours,
    /// because what was read may be stale otherwise. Returns whether it wrote.
    pub(crate) fn commit(&mut self) -> Result<bool, Halt> {
        if self.ledger.is_broken() {
            return Err(Halt::ForNow("a write failed".to_owned()));
        }
        let commit = self.ledger.prepare();
        match (self.claim.replica.as_deref_mut(), &commit) {
            (None, _) => {}
            (Some(replica), Some(commit)) => place(replica, commit)?.then_some(()).ok_or(Halt::Deposed)?,
            (Some(replica), None) => {
                match retry_during_outage(replica, |replica| replica.last())?.cmp(&self.ledger.head().commits)
                {
                    std::cmp::Ordering::Less => return Err(went_back()),
                    std::cmp::Ordering::Equal => {}
                    std::cmp::Ordering::Greater => return Err(Halt::Deposed),
                }
            }
        }
        let Some(commit) = commit else { return Ok(false) };
        self.claim.reached = Some(commit.head());
        self.ledger.apply(&[commit])?;
        Ok(true)
    }

    /// The number of the replica's first commit, if there is a replica.
    pub(crate) fn first_in_replica(&mut self) -> Result<Option<u64>, Halt> {
        let replica = self.claim.replica.as_deref_mut();
        replica.map(|replica| retry_during_outage(replica, |replica| replica.first())).transpose()
    }

    /// Removes the commits up to number `sealed` from the replica, if there is one. Call it just after a commit, which
    /// shows that the replica ends where the log does.
    pub(crate) fn trim(&mut self, sealed: u64) -> Result<(), Halt> {
        let Some(replica) = self.claim.replica.as_deref_mut() else { return Ok(()) };
        let last = self.ledger.head().commits;
        retry_during_outage(replica, |replica| {
            // An outage may have lasted long enough for another owner to add commits, which are not ours to trim.
            let is_due = replica.first()? <= sealed && replica.last()? == last;
            if is_due { replica.trim(last - sealed) } else { Ok(()) }
        })
    }
}

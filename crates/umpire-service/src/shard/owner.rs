//! The commit path: publish, await the acknowledgement, sync. And what an owner does on opening.
//!
//! It touches storage and the replica only through traits, so the simulation can fail it at every step.

use umpire_economy::{Config, Event};
use umpire_ledger::{Commit, Head, Identity, Ledger, Record, Stores, Tuning};
use umpire_protocol::Instant;

const CATCH_UP_COMMITS: u64 = 64;
const TAKEOVER_TRIES: u32 = 20;

/// The replica gave no answer. What was asked of it may or may not have happened, and may yet happen.
#[derive(Debug)]
pub(crate) struct Outage(pub(crate) String);

/// A shard's EVENTS stream: commit N is its message N.
pub(crate) trait Replica: Send {
    /// The number of its last commit.
    fn last(&mut self) -> Result<u64, Outage>;

    /// The number of its first commit, or if it has been trimmed to nothing, of its next.
    fn first(&mut self) -> Result<u64, Outage>;

    /// Removes all but its last `keep` commits.
    fn trim(&mut self, keep: u64) -> Result<(), Outage>;

    /// Up to `count` commits from number `from`, stopping at the first that it lacks. One server answers, and
    /// any of its commits may be a *stray*: one that was never acknowledged, kept in place of the one that was.
    fn read(&mut self, from: u64, count: u64) -> Result<Vec<Vec<u8>>, Outage>;

    /// Commit `number` as most of its servers have it, if the stream reaches that far.
    fn read_agreed(&mut self, number: u64) -> Result<Option<Vec<u8>>, Outage>;

    /// Appends a commit if the one before it is the last. False means that it wasn't.
    fn publish(&mut self, commit: &Commit) -> Result<bool, Outage>;

    /// Asks the present owner, if there is one, to leave a gap between commits.
    fn ask_for_gap(&mut self);

    /// Waits a little after an outage. False means give up.
    fn wait_out(&mut self, outage: &Outage) -> bool;
}

/// Why an owner stopped. Nothing uncommitted may be told to anyone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Halt {
    /// Opening again may cure it.
    ForNow(String),
    /// Another owner took over, or the data needs a person.
    ForGood(String),
    /// The log is damaged, which only a replica can cure.
    BadLog(String),
    /// The projections are damaged, which folding them again cures.
    BadViews(String),
}

impl Halt {
    pub(crate) fn problem(self) -> String {
        let (Self::ForNow(problem)
        | Self::ForGood(problem)
        | Self::BadLog(problem)
        | Self::BadViews(problem)) = self;
        problem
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
    /// `None` leaves the config in force as it is.
    pub(crate) config: Option<Config>,
    pub(crate) replica: Option<Box<dyn Replica>>,
    /// The end of its own last commit. Another's takeover after that ends the claim for good.
    pub(crate) reached: Option<Head>,
}

/// An open shard.
pub(crate) struct Owner<'a> {
    pub(crate) ledger: Ledger,
    claim: &'a mut ShardClaim,
}

fn deposed() -> Halt {
    Halt::ForGood("another process has taken this shard over".to_owned())
}

/// Asks the replica until it answers, or the wait is given up.
fn retry_during_outage<T>(
    replica: &mut dyn Replica,
    mut ask: impl FnMut(&mut dyn Replica) -> Result<T, Outage>,
) -> Result<T, Halt> {
    loop {
        match ask(replica) {
            Ok(answer) => return Ok(answer),
            Err(outage) if replica.wait_out(&outage) => {}
            Err(Outage(problem)) => return Err(Halt::ForNow(problem)),
        }
    }
}

fn parse(message: Vec<u8>) -> Result<Commit, Halt> {
    Commit::parse(message).map_err(|error| match error {
        umpire_ledger::Error::Newer(_) => error.into(),
        _ => Halt::ForGood(format!("the EVENTS stream holds a message that is no commit: {error}")),
    })
}

fn read_agreed(replica: &mut dyn Replica, number: u64) -> Result<Commit, Halt> {
    parse(retry_during_outage(replica, |replica| replica.read_agreed(number))?.ok_or_else(went_back)?)
}

/// Some of the commits after `head`, up to number `last`, with no stray among them. Nothing is ever built on a
/// stray, so a commit is sound if the next one follows it. Any other is put to the servers' vote.
fn read_sound(replica: &mut dyn Replica, mut head: Head, last: u64) -> Result<Vec<Commit>, Halt> {
    let next = head.commits + 1;
    let count = CATCH_UP_COMMITS.min(last - head.commits);
    let messages = retry_during_outage(replica, |replica| replica.read(next, count))?;
    let mut commits = messages.into_iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    let chained = commits.iter().take_while(|commit| head.follow(commit).is_ok()).count();
    commits.truncate(chained.saturating_sub(1));
    Ok(if commits.is_empty() { vec![read_agreed(replica, next)?] } else { commits })
}

fn went_back() -> Halt {
    Halt::ForNow("the EVENTS stream lacks commits that it had acknowledged".to_owned())
}

/// Puts a commit in the replica. False means that another's is in its place.
fn place(replica: &mut dyn Replica, commit: &Commit) -> Result<bool, Halt> {
    if retry_during_outage(replica, |replica| replica.publish(commit))? {
        return Ok(true);
    }
    // A try that timed out may be what is in the way.
    Ok(read_agreed(replica, commit.number())? == *commit)
}

impl<'a> Owner<'a> {
    /// Opens the shard, levels it with its replica, and commits the takeover and the config.
    pub(crate) fn open(stores: &Stores, claim: &'a mut ShardClaim, now: Instant) -> Result<Self, Halt> {
        for attempt in 0..TAKEOVER_TRIES {
            let replica = claim.replica.as_deref_mut();
            let last =
                replica.map(|replica| retry_during_outage(replica, |replica| replica.last())).transpose()?;
            let mut ledger =
                Ledger::open_beside(stores.clone(), &claim.identity, claim.shard, claim.tuning, last)?;
            if let Some(replica) = claim.replica.as_deref_mut() {
                let claimant = claim.reached.map(|since| (claim.name.as_str(), since));
                check_archived(&ledger, claimant)?;
                refill_replica(&ledger, replica)?;
                catch_up(&mut ledger, replica, claimant)?;
                // So that a lost race doesn't have to fold it all again.
                ledger.checkpoint()?;
                if attempt > 0 {
                    replica.ask_for_gap();
                }
                catch_up(&mut ledger, replica, claimant)?;
                ledger.record(now, None, Event::TookOver { owner: claim.name.clone() })?;
            }
            if let Some(config) = &claim.config {
                if claim.shard == crate::modules::HOME_SHARD {
                    ledger.apply_if_changed(now, config)?;
                }
                ledger.configure(now, config)?;
            }
            if let Some(commit) = ledger.prepare() {
                if !claim.replica.as_deref_mut().map_or(Ok(true), |replica| place(replica, &commit))? {
                    continue;
                }
                claim.reached = Some(commit.head());
                ledger.apply(&[commit])?;
            }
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
            (Some(replica), Some(commit)) => place(replica, commit)?.then_some(()).ok_or_else(deposed)?,
            (Some(replica), None) => {
                match retry_during_outage(replica, |replica| replica.last())?.cmp(&self.ledger.head().commits)
                {
                    std::cmp::Ordering::Less => return Err(went_back()),
                    std::cmp::Ordering::Equal => {}
                    std::cmp::Ordering::Greater => return Err(deposed()),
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

/// Checks that one of the log and the replica is the start of the other, and gives the replica what it lacks.
fn refill_replica(ledger: &Ledger, replica: &mut dyn Replica) -> Result<(), Halt> {
    let last = retry_during_outage(replica, |replica| replica.last())?;
    let first = retry_during_outage(replica, |replica| replica.first())?;
    let shared = last.min(ledger.head().commits);
    if shared + 1 < first {
        return Err(Halt::ForNow(format!(
            "the EVENTS stream was trimmed to begin at commit {first}, and this shard and its archive end at {shared}: \
             is `archive.url` the one that the cluster uses, and is it up?"
        )));
    }
    let mut position =
        if shared < first { position_after(ledger, shared)? } else { check_shared(ledger, replica, shared)? };
    while position < ledger.head().end {
        for commit in ledger.commits(position)?.items {
            if !place(replica, &commit)? {
                return Err(forked(commit.number()));
            }
            position = commit.head().end;
        }
    }
    Ok(())
}

/// A process that has owned the shard before: its name, and the end of its last commit.
type Claimant<'a> = Option<(&'a str, Head)>;

/// Fails if another process took the shard over in one of these commits, after the claimant's last.
fn check_not_deposed(commits: &[Commit], claimant: Claimant<'_>) -> Result<(), Halt> {
    let Some((name, since)) = claimant else { return Ok(()) };
    let is_rivals = |record: &Record| matches!(&record.event, Event::TookOver { owner } if owner != name);
    for commit in commits.iter().filter(|commit| commit.number() > since.commits) {
        if commit.records()?.iter().any(is_rivals) {
            return Err(deposed());
        }
    }
    Ok(())
}

/// A rival may have sealed its takeover and trimmed it from the replica. Then opening has taken it from the archive.
fn check_archived(ledger: &Ledger, claimant: Claimant<'_>) -> Result<(), Halt> {
    let mut next = claimant.map(|(_, since)| since.end).filter(|&end| end < ledger.head().end);
    while let Some(position) = next {
        let page = ledger.commits(position)?;
        check_not_deposed(&page.items, claimant)?;
        next = page.next;
    }
    Ok(())
}

/// Stores the commits that only the replica has.
fn catch_up(ledger: &mut Ledger, replica: &mut dyn Replica, claimant: Claimant<'_>) -> Result<(), Halt> {
    let last = retry_during_outage(replica, |replica| replica.last())?;
    while ledger.head().commits < last {
        let commits = read_sound(replica, ledger.head(), last)?;
        check_not_deposed(&commits, claimant)?;
        ledger.apply(&commits).map_err(|error| match Halt::from(error) {
            // The fault is in what the stream gave, and not in the log.
            Halt::BadLog(problem) => Halt::ForGood(problem),
            other => other,
        })?;
        ledger.keep_up()?;
    }
    Ok(())
}

/// Checks that both have the same commit `number`, and returns the position after it.
fn check_shared(ledger: &Ledger, replica: &mut dyn Replica, number: u64) -> Result<u64, Halt> {
    let theirs = read_agreed(replica, number)?;
    let same = theirs.head() == ledger.head()
        || match ledger.commits(theirs.start()) {
            Ok(ours) => {
                theirs.number() < ledger.head().commits
                    && ours.items.first().map(Commit::head) == Some(theirs.head())
            }
            Err(umpire_ledger::Error::Refused(_)) => false,
            Err(other) => return Err(other.into()),
        };
    if same { Ok(theirs.head().end) } else { Err(forked(number)) }
}

/// Where the log goes on after commit `number`.
fn position_after(ledger: &Ledger, number: u64) -> Result<u64, Halt> {
    let mut position = 0;
    while number < ledger.head().commits {
        for commit in ledger.commits(position)?.items {
            if commit.number() > number {
                return Ok(commit.start());
            }
            position = commit.head().end;
        }
    }
    Ok(ledger.head().end)
}

fn forked(number: u64) -> Halt {
    Halt::ForGood(format!(
        "the chains on disk and in the EVENTS stream differ by commit {number}: \
         to go by the stream, move the shard's folder away and start again"
    ))
}

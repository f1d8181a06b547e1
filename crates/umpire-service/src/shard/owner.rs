//! The commit path: publish, await the acknowledgement, sync. And what an owner does on opening.
//!
//! It touches storage and the replica only through traits, so the simulation can fail it at every step.

use umpire_economy::{Config, Event};
use umpire_ledger::{Commit, Head, Identity, Ledger, Stores, Tuning};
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
}

impl From<umpire_ledger::Error> for Halt {
    fn from(error: umpire_ledger::Error) -> Self {
        match error {
            umpire_ledger::Error::Damaged { .. } | umpire_ledger::Error::Newer(_) => {
                Self::ForGood(error.to_string())
            }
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
    /// The number of its last takeover's commit. Another's after that ends the claim for good.
    pub(crate) took_over: Option<u64>,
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
            let mut ledger = Ledger::open(stores.clone(), &claim.identity, claim.shard, claim.tuning)?;
            if let Some(replica) = claim.replica.as_deref_mut() {
                let claimant = claim.took_over.map(|since| (claim.name.as_str(), since));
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
                ledger.configure(now, config)?;
            }
            if let Some(commit) = ledger.prepare() {
                if !claim.replica.as_deref_mut().map_or(Ok(true), |replica| place(replica, &commit))? {
                    continue;
                }
                claim.took_over = Some(commit.number());
                ledger.apply(&[commit])?;
            }
            return Ok(Self { ledger, claim });
        }
        Err(Halt::ForNow("the shard's present owner left no gap in which to take over".to_owned()))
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
        self.ledger.apply(&[commit])?;
        Ok(true)
    }
}

/// Checks that one of the log and the replica is the start of the other, and gives the replica what it lacks.
fn refill_replica(ledger: &Ledger, replica: &mut dyn Replica) -> Result<(), Halt> {
    let last = retry_during_outage(replica, |replica| replica.last())?;
    let mut position = check_shared(ledger, replica, last.min(ledger.head().commits))?;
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

/// Stores the commits that only the replica has. For a `claimant`, another's takeover among them ends its claim.
fn catch_up(
    ledger: &mut Ledger,
    replica: &mut dyn Replica,
    claimant: Option<(&str, u64)>,
) -> Result<(), Halt> {
    let last = retry_during_outage(replica, |replica| replica.last())?;
    while ledger.head().commits < last {
        let commits = read_sound(replica, ledger.head(), last)?;
        if let Some((name, since)) = claimant {
            for commit in commits.iter().filter(|commit| commit.number() > since) {
                if commit
                    .records()?
                    .iter()
                    .any(|record| matches!(&record.event, Event::TookOver { owner } if owner != name))
                {
                    return Err(deposed());
                }
            }
        }
        ledger.apply(&commits)?;
        ledger.keep_up()?;
    }
    Ok(())
}

/// Checks that both have the same commit `number`, and returns the position after it.
fn check_shared(ledger: &Ledger, replica: &mut dyn Replica, number: u64) -> Result<u64, Halt> {
    if number == 0 {
        return Ok(0);
    }
    let theirs = read_agreed(replica, number)?;
    let same = theirs.head() == ledger.head()
        || match ledger.commits(theirs.start()) {
            Ok(ours) => theirs.number() < ledger.head().commits && ours.items.first() == Some(&theirs),
            Err(umpire_ledger::Error::Refused(_)) => false,
            Err(other) => return Err(other.into()),
        };
    if same { Ok(theirs.head().end) } else { Err(forked(number)) }
}

fn forked(number: u64) -> Halt {
    Halt::ForGood(format!(
        "the chains on disk and in the EVENTS stream differ by commit {number}: \
         to go by the stream, move the shard's folder away and start again"
    ))
}

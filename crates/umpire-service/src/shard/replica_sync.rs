//! Bringing a shard's log and its replica level, in whichever direction is needed.

use umpire_economy::Event;
use umpire_ledger::{Commit, Head, Ledger, Record};

use super::{
    owner::Halt,
    replica::{Replica, place, read_one, read_some, retry_during_outage},
};

/// Checks that one of the log and the replica is the start of the other. Returns the position at which they part.
pub(super) fn compare(ledger: &Ledger, replica: &mut dyn Replica) -> Result<u64, Halt> {
    let last = retry_during_outage(replica, |replica| replica.last())?;
    let first = retry_during_outage(replica, |replica| replica.first())?;
    let shared = last.min(ledger.head().commits);
    if shared + 1 < first {
        return Err(Halt::ForNow(format!(
            "the EVENTS stream was trimmed to begin at commit {first}, and this shard and its archive end at {shared}: \
             is `archive.url` the one that the cluster uses, and is it up?"
        )));
    }
    if shared < first { position_after(ledger, shared) } else { check_shared(ledger, replica, shared) }
}

/// Gives the replica the commits from `position` on.
pub(super) fn refill_replica(
    ledger: &Ledger,
    replica: &mut dyn Replica,
    mut position: u64,
) -> Result<(), Halt> {
    while position < ledger.head().end {
        let commits = ledger.commits(position)?.items;
        let mut placed = replica.publish_all(&commits);
        if let Some(commit) = commits.get(placed) {
            if !place(replica, commit)? {
                return Err(forked(commit.number()));
            }
            placed += 1;
        }
        position = commits[placed - 1].head().end;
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
            return Err(Halt::Deposed);
        }
    }
    Ok(())
}

/// A rival may have sealed its takeover and trimmed it from the replica. Then opening has taken it from the archive.
pub(super) fn check_archived(ledger: &Ledger, claimant: Claimant<'_>) -> Result<(), Halt> {
    let mut next = claimant.map(|(_, since)| since.end).filter(|&end| end < ledger.head().end);
    while let Some(position) = next {
        let page = ledger.commits(position)?;
        check_not_deposed(&page.items, claimant)?;
        next = page.next;
    }
    Ok(())
}

/// Stores the commits that only the replica has.
pub(super) fn catch_up(
    ledger: &mut Ledger,
    replica: &mut dyn Replica,
    claimant: Claimant<'_>,
) -> Result<(), Halt> {
    let last = retry_during_outage(replica, |replica| replica.last())?;
    while ledger.head().commits < last {
        fetch_some(ledger, replica, last, claimant)?;
    }
    Ok(())
}

/// Stores some of the commits up to number `last`.
pub(super) fn fetch_some(
    ledger: &mut Ledger,
    replica: &mut dyn Replica,
    last: u64,
    claimant: Claimant<'_>,
) -> Result<(), Halt> {
    let commits = read_some(replica, ledger.head().commits + 1..=last)?;
    check_not_deposed(&commits, claimant)?;
    ledger.apply(&commits).map_err(|error| match Halt::from(error) {
        // The fault is in what the stream gave, and not in the log.
        Halt::BadLog(problem) => Halt::ForGood(problem),
        other => other,
    })?;
    Ok(ledger.keep_up()?)
}

/// Checks that both have the same commit `number`, and returns the position after it.
fn check_shared(ledger: &Ledger, replica: &mut dyn Replica, number: u64) -> Result<u64, Halt> {
    let theirs = read_one(replica, number)?;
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

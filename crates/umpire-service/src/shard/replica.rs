//! What an owner needs of its EVENTS stream, and how it reads and writes there through outages.

use std::ops::RangeInclusive;

use umpire_ledger::Commit;

use super::owner::Halt;

const CATCH_UP_COMMITS: u64 = 512;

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

    /// Up to `count` commits from number `from`: fewer if they are large or slow, or it lacks one.
    fn read(&mut self, from: u64, count: u64) -> Result<Vec<Vec<u8>>, Outage>;

    /// Appends a commit if the one before it is the last. False means that it wasn't.
    fn publish(&mut self, commit: &Commit) -> Result<bool, Outage>;

    /// Appends a run of commits in the same way, without waiting for each. Returns how many are known to be in.
    fn publish_all(&mut self, commits: &[Commit]) -> usize;

    /// Asks the present owner, if there is one, to leave a gap between commits.
    fn ask_for_gap(&mut self);

    /// Waits a little after an outage. False means give up.
    fn wait_out(&mut self, outage: &Outage) -> bool;
}

/// Asks the replica until it answers, or the wait is given up.
pub(super) fn retry_during_outage<T>(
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

/// Commit `number`, which the replica has acknowledged.
pub(super) fn read_one(replica: &mut dyn Replica, number: u64) -> Result<Commit, Halt> {
    read_some(replica, number..=number)?.pop().ok_or_else(went_back)
}

/// The first of these commits, and as many of the others as come quickly.
pub(super) fn read_some(
    replica: &mut dyn Replica,
    numbers: RangeInclusive<u64>,
) -> Result<Vec<Commit>, Halt> {
    let (first, last) = numbers.into_inner();
    let count = CATCH_UP_COMMITS.min(last + 1 - first);
    let messages = retry_during_outage(replica, |replica| replica.read(first, count))?;
    if messages.is_empty() {
        return Err(went_back());
    }
    messages.into_iter().map(parse).collect()
}

pub(super) fn went_back() -> Halt {
    Halt::ForNow("the EVENTS stream lacks commits that it had acknowledged".to_owned())
}

/// Puts a commit in the replica. False means that another's is in its place.
pub(super) fn place(replica: &mut dyn Replica, commit: &Commit) -> Result<bool, Halt> {
    if retry_during_outage(replica, |replica| replica.publish(commit))? {
        return Ok(true);
    }
    // A try that timed out may be what is in the way.
    Ok(read_one(replica, commit.number())? == *commit)
}

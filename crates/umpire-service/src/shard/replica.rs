//! What an owner needs of its EVENTS stream, and how it reads and writes there without trusting one server.

use umpire_ledger::{Commit, Head};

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

    /// Up to `count` commits from number `from`: fewer if they are large or slow, or it lacks one. One server answers,
    /// and any of its commits may be a *stray*: one that was never acknowledged, kept in place of the one that was.
    fn read(&mut self, from: u64, count: u64) -> Result<Vec<Vec<u8>>, Outage>;

    /// The different copies that its servers have of commit `number`: none, if the stream doesn't reach that far.
    fn copies(&mut self, number: u64) -> Result<Vec<Vec<u8>>, Outage>;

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

pub(super) fn read_agreed(replica: &mut dyn Replica, number: u64) -> Result<Commit, Halt> {
    let mut copies = retry_during_outage(replica, |replica| replica.copies(number))?;
    if copies.len() > 1 {
        return Err(Halt::ForNow(format!(
            "the NATS servers have different copies of commit {number} in the EVENTS stream: \
             stop the one that differs from the others, and empty its store"
        )));
    }
    parse(copies.pop().ok_or_else(went_back)?)
}

/// Some of the commits after `head`, up to number `last`, with no stray among them. Nothing is ever built on a
/// stray, so a commit is sound if the next one follows it. Any other must be the same on every server.
pub(super) fn read_sound(replica: &mut dyn Replica, mut head: Head, last: u64) -> Result<Vec<Commit>, Halt> {
    let next = head.commits + 1;
    let count = CATCH_UP_COMMITS.min(last - head.commits);
    let messages = retry_during_outage(replica, |replica| replica.read(next, count))?;
    let mut commits = messages.into_iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    let chained = commits.iter().take_while(|commit| head.follow(commit).is_ok()).count();
    commits.truncate(chained.saturating_sub(1));
    Ok(if commits.is_empty() { vec![read_agreed(replica, next)?] } else { commits })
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
    Ok(read_agreed(replica, commit.number())? == *commit)
}

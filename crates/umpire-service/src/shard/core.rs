//! A shard's writer: opening, batches, upkeep between them, and opening again after a fault.
//!
//! It reaches disks, clocks and queues only through its [`Host`], so the simulation runs this very loop.

use std::time::Duration;

use umpire_core::{Instant, PlayerId, Refusal};
use umpire_economy::Command;
use umpire_ledger::{Error, Executed, Head, Ledger, Record, Stores};

use super::owner::{Halt, Owner, ShardClaim};

const MOST_IN_BATCH: usize = 1_024;
/// A batch ends when its commit has less room than this.
const ROOM_FOR_ANOTHER: usize = 128 << 10;
/// For every this many tasks in a batch, the writer then lingers for as long as their commit took.
const BUSY: usize = 4;
const LINGER_MOST: Duration = Duration::from_millis(5);
const IDLE: Duration = Duration::from_millis(500);
/// How many idle waits pass between two looks at the replica.
const WAITS_BETWEEN_LOOKS: u32 = 10;
const CURE: &str = "Its files are as they were: `umpire ledger salvage --to DIR` saves all that is sound, or restore a backup";

/// Work for the writer. What it returns is held back until the next commit has succeeded.
pub(super) type Task<H> = Box<dyn FnOnce(&mut Core<'_, H>) -> Result<Reply, Halt> + Send>;
/// Sends a task's reply.
pub(super) type Reply = Box<dyn FnOnce()>;

/// All that the writer needs of the world.
pub(super) trait Host: Sized {
    /// Opens the stores, and follows the replica until it is this process's turn to lead. None means to close again.
    fn await_turn(&mut self, claim: &mut ShardClaim) -> Result<Option<Turn>, Halt>;

    /// Whether the shard is to be left to another process now. If so, no more tasks will be queued.
    fn steps_down(&mut self) -> bool;

    /// No more will be committed, so the next owner may begin.
    fn stepped_down(&mut self) -> Result<(), Error>;

    /// The ledger is open, and level with its replica.
    fn opened(&mut self, ledger: &Ledger) -> Result<(), Error>;

    /// The ledger has been dropped, after serving `cleanly` or after a fault.
    fn closed(&mut self, cleanly: bool) -> Result<(), Error>;

    /// A fault has stopped the shard. Returns when it is time to open it again.
    fn wait_to_reopen(&mut self, problem: &str);

    /// The next task, if one comes in time.
    fn next_task(&mut self, wait: Duration) -> Option<Task<Self>>;

    /// A commit with events in it has become durable.
    fn committed(&mut self, head: Head, took: Duration);

    /// Whether to finish the waiting tasks and stop.
    fn is_closing(&self) -> bool;

    /// Moves a damaged log out of the way, so that the next opening fetches it from the replica.
    fn set_aside_log(&mut self, problem: &str) -> Result<(), Error>;

    /// Tends the jobs between batches. True means to close the ledger and open it again, as rebuilt projections need.
    fn tend(core: &mut Core<'_, Self>) -> Result<bool, Halt>;

    fn now(&self) -> Instant;

    /// The time on a clock that never jumps.
    fn uptime(&self) -> Duration;

    fn sleep(&mut self, time: Duration);
}

/// What a process has when its turn to lead comes.
pub(super) struct Turn {
    pub(super) stores: Stores,
    /// The ledger, if it was open for following.
    pub(super) followed: Option<Ledger>,
}

/// Why a task has no result.
pub(super) enum Failure {
    Refused(Refusal),
    Halt(Halt),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(refusal) => Self::Refused(refusal),
            Error::Storage { .. } | Error::Projection(_) => Self::Halt(error.into()),
            // One damaged record needn't stop every player. If it broke a write, the commit will say so.
            other => {
                tracing::error!(error = %other, "a request met data that can't be read");
                Self::Refused(Refusal::unavailable(other.to_string()))
            }
        }
    }
}

/// A task that does `work`, and after the commit gives its result or its refusal to `reply`. A result that
/// `is_early` doesn't wait for the commit.
pub(super) fn task<H, T: 'static>(
    work: impl FnOnce(&mut Core<'_, H>) -> Result<T, Failure> + Send + 'static,
    is_early: fn(&T) -> bool,
    reply: impl FnOnce(Result<T, Refusal>) + Send + 'static,
) -> Task<H> {
    Box::new(move |core| {
        let result = match work(core) {
            Ok(value) if is_early(&value) => {
                reply(Ok(value));
                return Ok(Box::new(|| {}));
            }
            Ok(value) => Ok(value),
            Err(Failure::Refused(refusal)) => Err(refusal),
            Err(Failure::Halt(halt)) => return Err(halt),
        };
        Ok(Box::new(|| reply(result)))
    })
}

/// Runs a shard until it is closed, or stops for good.
pub(super) fn run<H: Host>(host: &mut H, claim: &mut ShardClaim) -> Result<(), Halt> {
    let mut may_mend = claim.replica.is_some();
    loop {
        let served = open_and_serve(host, claim, &mut may_mend);
        let closed = host.closed(served.is_ok());
        let halt = match served.and(closed.map_err(Halt::from)) {
            Ok(()) if host.is_closing() => return Ok(()),
            Ok(()) => continue,
            Err(Halt::BadLog(problem)) if may_mend => match host.set_aside_log(&problem) {
                Ok(()) => {
                    may_mend = false;
                    continue;
                }
                Err(error) => error.into(),
            },
            Err(halt) => halt,
        };
        match halt {
            Halt::ForNow(problem) | Halt::BadViews(problem) if !host.is_closing() => {
                host.wait_to_reopen(&problem)
            }
            Halt::BadLog(problem) => return Err(Halt::ForGood(format!("{problem}. {CURE}"))),
            other => return Err(other),
        }
    }
}

fn open_and_serve<H: Host>(host: &mut H, claim: &mut ShardClaim, may_mend: &mut bool) -> Result<(), Halt> {
    let Some(Turn { stores, followed }) = host.await_turn(claim)? else { return Ok(()) };
    let served = Owner::open(&stores, claim, followed, host.now()).and_then(|owner| {
        host.opened(&owner.ledger)?;
        *may_mend = owner.has_replica();
        Core { owner, host }.serve()
    });
    if let Err(Halt::BadViews(_)) = served {
        stores.views.discard_before(None)?;
    }
    served
}

/// An open shard.
pub(super) struct Core<'a, H> {
    pub(super) owner: Owner<'a>,
    pub(super) host: &'a mut H,
}

impl<H: Host> Core<'_, H> {
    fn serve(mut self) -> Result<(), Halt> {
        let mut wait = IDLE;
        let mut idle_waits = 0;
        loop {
            let steps_down = self.host.steps_down();
            let closing = steps_down || self.host.is_closing();
            if let Some(first) = self.host.next_task(if closing { Duration::ZERO } else { wait }) {
                self.batch(first)?;
                self.ledger().keep_up()?;
                wait = IDLE;
            } else if closing {
                if steps_down {
                    self.host.stepped_down()?;
                }
                return Ok(self.ledger().checkpoint()?);
            } else if self.ledger().is_written() {
                // An idle owner should still notice a takeover, and stop taking requests.
                if idle_waits == 0 {
                    self.commit()?;
                }
                idle_waits = (idle_waits + 1) % WAITS_BETWEEN_LOOKS;
                wait = IDLE;
            } else {
                self.ledger().write_some()?;
                wait = Duration::ZERO;
            }
            if H::tend(&mut self)? {
                return Ok(());
            }
        }
    }

    /// Does the waiting tasks, commits them together, and only then replies.
    pub(super) fn batch(&mut self, first: Task<H>) -> Result<(), Halt> {
        let commits_before = self.ledger().head().commits;
        let mut replies = vec![first(self)?];
        let mut queue_is_empty = false;
        // A task that filled one commit ends the batch, so that those before it don't wait for a third.
        while replies.len() < MOST_IN_BATCH
            && self.ledger().head().commits == commits_before
            && self.ledger().has_room(ROOM_FOR_ANOTHER)
        {
            let Some(task) = self.host.next_task(Duration::ZERO) else {
                queue_is_empty = true;
                break;
            };
            replies.push(task(self)?);
        }

        let took = self.commit()?;
        let linger = (took * (replies.len() / BUSY) as u32).min(LINGER_MOST);
        replies.into_iter().for_each(|reply| reply());
        // A commit costs much the same whatever it holds, so a busy shard lets the next one fill for a moment.
        if queue_is_empty && !linger.is_zero() {
            self.host.sleep(linger);
        }
        Ok(())
    }

    pub(super) fn ledger(&mut self) -> &mut Ledger {
        &mut self.owner.ledger
    }

    /// Makes all that has been executed durable. Returns how long that took.
    pub(super) fn commit(&mut self) -> Result<Duration, Halt> {
        let began = self.host.uptime();
        let wrote = self.owner.commit()?;
        let took = self.host.uptime() - began;
        if wrote {
            self.host.committed(self.owner.ledger.head(), took);
        }
        Ok(took)
    }

    /// Commits now, if the next commit has no room for this many more bytes.
    pub(super) fn make_room(&mut self, bytes: usize) -> Result<(), Halt> {
        if !self.ledger().has_room(bytes) {
            self.commit()?;
        }
        Ok(())
    }

    /// Records an erasure, and commits at once. Readers apply it from the moment that it is recorded, and the feed
    /// must not give out a pseudonym that a failed commit would take back.
    pub(super) fn commit_erasure(&mut self, erasure: Record) -> Result<(), Failure> {
        self.ledger().record(erasure.at, erasure.player, erasure.event)?;
        self.commit()?;
        Ok(())
    }

    /// Decides a command, and adds its events to the next commit. `check` is a random number for a new id.
    pub(super) fn execute(
        &mut self,
        player: &PlayerId,
        now: Instant,
        check: u32,
        command: Command,
    ) -> Result<Executed, Failure> {
        self.make_room(command.weight())?;
        Ok(self.ledger().execute(player, now, check, command)?)
    }
}

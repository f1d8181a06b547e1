//! A shard's thread: opening, batches, upkeep between them, and opening again after a fault.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::oneshot;
use umpire_ledger::{Identity, ShardFolder};
use umpire_protocol::{Refusal, binary};

use super::{
    Controls, Envelope, Plan, State,
    jobs::Jobs,
    owner::{Halt, Owner},
};
use crate::{
    keys::Keyring,
    message::{Answer, Request},
    metrics::{Count, Metrics},
    system::now,
};

const MOST_IN_BATCH: usize = 1_024;
/// For every this many requests in a batch, the writer then lingers for as long as their commit took.
const BUSY: usize = 4;
const LINGER_MOST: Duration = Duration::from_millis(5);
const IDLE: Duration = Duration::from_millis(500);
const REOPEN_AFTER: Duration = Duration::from_secs(1);
const CLOSED: &str = "the service is shutting down";

pub(super) struct Inbox {
    pub(super) requests: Receiver<Envelope>,
    pub(super) waiting: Gauge,
}

impl Inbox {
    /// The next request that someone still waits for, if one comes in time.
    fn next(&self, wait: Duration) -> Option<(Request, oneshot::Sender<Answer>)> {
        loop {
            match self.requests.recv_timeout(wait) {
                Ok(Some((request, reply))) => {
                    self.waiting.dec();
                    if !reply.is_closed() {
                        return Some((request, reply));
                    }
                }
                Ok(None) | Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => return None,
            }
        }
    }
}

/// An answer that may be sent once the batch is committed.
pub(super) enum Reply {
    Ready(Vec<u8>),
    /// It takes too long to work out on the writer's thread.
    Later(Box<dyn FnOnce() -> Result<Vec<u8>, umpire_ledger::Error> + Send>),
}

impl Reply {
    pub(super) fn of(value: &impl bincode::Encode) -> Self {
        Self::Ready(binary::encode(value))
    }

    pub(super) fn later<T: bincode::Encode>(
        work: impl FnOnce() -> Result<T, umpire_ledger::Error> + Send + 'static,
    ) -> Self {
        Self::Later(Box::new(|| work().map(|value| binary::encode(&value))))
    }
}

/// Why a request got no reply.
pub(super) enum Failure {
    Refused(Refusal),
    Halt(Halt),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<umpire_ledger::Error> for Failure {
    fn from(error: umpire_ledger::Error) -> Self {
        match error {
            umpire_ledger::Error::Refused(refusal) => Self::Refused(refusal),
            umpire_ledger::Error::Storage { .. } => Self::Halt(error.into()),
            // One damaged record needn't stop every player. If it broke a write, the commit will say so.
            other => {
                tracing::error!(error = %other, "a request met damaged data");
                Self::Refused(Refusal::unavailable(other.to_string()))
            }
        }
    }
}

/// An open shard, and all that its requests need.
pub(super) struct Writer<'a> {
    pub(super) owner: Owner<'a>,
    pub(super) identity: Identity,
    pub(super) folder: &'a ShardFolder,
    pub(super) keyring: &'a Keyring,
    pub(super) jobs: &'a mut Jobs,
    pub(super) read_only: Option<&'a str>,
    pub(super) counts: Vec<Count>,
    metrics: &'a Metrics,
    controls: &'a Controls,
}

/// Runs a shard until it stops for good, and returns why it did.
pub(super) fn run(plan: Plan, inbox: Inbox) -> String {
    let Plan { folder, mut tenure, controls, keyring, metrics, read_only } = plan;
    let (shard, identity, replicated) = (tenure.shard, tenure.identity, tenure.replica.is_some());
    let mut jobs = Jobs::default();
    loop {
        let mut serve = || {
            if replicated {
                folder.set_replicating(true)?;
            }
            let owner = Owner::open(&folder.open()?, &mut tenure, now())?;
            tracing::info!(
                shard,
                events = owner.ledger.head().events,
                folded = owner.ledger.caught_up(),
                "shard is serving"
            );
            let (folder, keyring, metrics, controls, read_only) =
                (&folder, &*keyring, &*metrics, &controls, read_only.as_deref());
            Writer {
                owner,
                identity,
                folder,
                keyring,
                jobs: &mut jobs,
                read_only,
                counts: Vec::new(),
                metrics,
                controls,
            }
            .serve(&inbox)
        };
        let served = serve().and_then(|()| Ok(jobs.promote_rebuilt(&folder)?));
        jobs.cancel();
        match served {
            Ok(()) if !controls.is_closing() => {}
            Ok(()) => {
                let cleared = if replicated { folder.set_replicating(false) } else { Ok(()) };
                return cleared.map_or_else(|error| error.to_string(), |()| CLOSED.to_owned());
            }
            Err(Halt::ForNow(problem)) if !controls.is_closing() => {
                if controls.set(State::Waiting(problem.clone())) {
                    tracing::error!(shard, problem, "shard has stopped, and will open again when it can");
                }
                while inbox.next(REOPEN_AFTER).is_some() {}
            }
            Err(Halt::ForNow(problem) | Halt::ForGood(problem)) => {
                tracing::error!(shard, problem, "shard has stopped for good");
                return problem;
            }
        }
    }
}

impl Writer<'_> {
    /// Serves until the shard is closed, or has rebuilt projections to change to.
    fn serve(mut self, inbox: &Inbox) -> Result<(), Halt> {
        let mut wait = IDLE;
        loop {
            self.controls.set(State::Serving);
            let closing = self.controls.is_closing();
            if let Some(first) = inbox.next(if closing { Duration::ZERO } else { wait }) {
                self.batch(first, inbox)?;
                self.owner.ledger.keep_up()?;
                wait = IDLE;
            } else if closing {
                return Ok(self.owner.ledger.checkpoint()?);
            } else if self.owner.ledger.is_written() {
                // An idle owner should still notice a takeover, and stop taking requests.
                self.commit()?;
                wait = IDLE;
            } else {
                self.owner.ledger.write_some()?;
                wait = Duration::ZERO;
            }
            if self.jobs.poll(self.folder) {
                return Ok(());
            }
        }
    }

    fn batch(&mut self, first: (Request, oneshot::Sender<Answer>), inbox: &Inbox) -> Result<(), Halt> {
        let (mut replies, commits) = (Vec::new(), self.owner.ledger.head().commits);
        let (mut next, mut emptied) = (Some(first), false);
        while let Some((request, reply)) = next.take() {
            match self.handle(request) {
                Ok(answer) => replies.push((reply, Ok(answer))),
                Err(Failure::Refused(refusal)) => replies.push((reply, Err(refusal))),
                Err(Failure::Halt(halt)) => return Err(halt),
            }
            // A request that filled one commit ends the batch, so that those before it don't wait for a third.
            if replies.len() < MOST_IN_BATCH
                && self.owner.ledger.head().commits == commits
                && self.owner.ledger.has_room(128 << 10)
            {
                next = inbox.next(Duration::ZERO);
                emptied = next.is_none();
            }
        }
        let began = Instant::now();
        self.commit()?;
        let linger = (began.elapsed() * (replies.len() / BUSY) as u32).min(LINGER_MOST);
        for (reply, answer) in replies {
            send(reply, answer);
        }
        // A commit costs much the same whatever it holds, so a busy shard lets the next one fill for a moment.
        if emptied && !linger.is_zero() {
            thread::sleep(linger);
        }
        Ok(())
    }

    pub(super) fn commit(&mut self) -> Result<(), Halt> {
        let began = Instant::now();
        if self.owner.commit()? {
            self.metrics.commit_seconds.observe(began.elapsed().as_secs_f64());
            self.metrics.count(self.counts.drain(..));
        }
        Ok(())
    }

    fn handle(&mut self, request: Request) -> Result<Reply, Failure> {
        match request {
            Request::Ping => Ok(Reply::of(&())),
            Request::Pause => {
                self.commit().map_err(Failure::Halt)?;
                thread::sleep(IDLE);
                Ok(Reply::of(&()))
            }
            Request::Start { player, now, command } => self.start(&player, now, command),
            Request::Move { player, now, session, choices } => {
                self.commit_move(&player, now, session, choices)
            }
            Request::Settle(batch) => self.settle_all(batch),
            Request::Transfer { player, now, command, dry_run } => {
                self.transfer(&player, now, command, dry_run)
            }
            Request::Amend { subject, now, command, dry_run } => self.amend(subject, now, command, dry_run),
            Request::Undecodable { now, detail, size, start } => self.undecodable(now, detail, size, &start),
            Request::Session { session, now } => self.session(session, now),
            Request::Player { player, now, query } => self.player(&player, now, query),
            Request::EntryEvents(id) => self.entry_events(id),
            Request::History { player, cursor } => self.history(&player, cursor),
            Request::Search { search, now } => self.search(&search, now),
            Request::Reviews { cursor, now } => self.reviews(cursor, now),
            Request::Log { cursor } => self.log(cursor),
            Request::Shard(job) => self.shard(job),
            Request::SimilarPlayers(player) => {
                let ids = self.owner.ledger.player_ids();
                Ok(Reply::later(move || ids.similar_to(&player)))
            }
        }
    }
}

/// Whoever asked may have gone. Their retry will get the same answer.
fn send(reply: oneshot::Sender<Answer>, answer: Result<Reply, Refusal>) {
    match answer {
        Ok(Reply::Ready(bytes)) => drop(reply.send(Ok(bytes))),
        Err(refusal) => drop(reply.send(Err(refusal))),
        Ok(Reply::Later(work)) => drop(tokio::task::spawn_blocking(move || {
            reply.send(work().map_err(|error| Refusal::unavailable(error.to_string())))
        })),
    }
}

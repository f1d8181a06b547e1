//! The real host of a shard's writer: a thread, a folder, a queue of tasks and the system's clock.

use std::{
    sync::{Arc, mpsc::Receiver},
    time::Duration,
};

use prometheus_client::metrics::gauge::Gauge;
use umpire_games::catalogue::Catalogue;
use umpire_ledger::{Error, Identity, Ledger, ShardFolder, Stores};
use umpire_protocol::Instant;

use super::{
    controls::{Controls, State},
    core::{self, Host, Task},
    jobs::Jobs,
    owner::{Halt, ShardClaim},
};
use crate::{
    keys::Keyring,
    metrics::{Count, Metrics},
    system,
};

const REOPEN_AFTER: Duration = Duration::from_secs(1);

/// All that a shard is given.
pub(crate) struct Plan {
    pub(crate) folder: ShardFolder,
    pub(crate) claim: ShardClaim,
    pub(crate) controls: Controls,
    pub(crate) keyring: Arc<Keyring>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) catalogue: Catalogue,
    /// Why changes are refused, if they are.
    pub(crate) read_only: Option<String>,
}

/// A task in a shard's queue.
pub(super) struct Queued {
    pub(super) task: Task<Thread>,
    /// Dead once nobody waits for the reply.
    pub(super) caller: std::sync::Weak<()>,
}

pub(super) struct Thread {
    pub(super) identity: Identity,
    pub(super) folder: ShardFolder,
    pub(super) keyring: Arc<Keyring>,
    pub(super) catalogue: Catalogue,
    pub(super) read_only: Option<String>,
    pub(super) jobs: Jobs,
    /// What to count once the next commit is durable.
    pub(super) counts: Vec<Count>,
    shard: u16,
    replicated: bool,
    controls: Controls,
    metrics: Arc<Metrics>,
    /// `None` only wakes the thread.
    queue: Receiver<Option<Queued>>,
    waiting: Gauge,
    began: std::time::Instant,
}

/// Runs a shard until it stops for good, and returns why it did.
pub(super) fn run(plan: Plan, queue: Receiver<Option<Queued>>, waiting: Gauge) -> String {
    let Plan { folder, mut claim, controls, keyring, metrics, catalogue, read_only, .. } = plan;
    let mut thread = Thread {
        identity: claim.identity,
        folder,
        keyring,
        catalogue,
        read_only,
        jobs: Jobs::default(),
        counts: Vec::new(),
        shard: claim.shard,
        replicated: claim.replica.is_some(),
        controls,
        metrics,
        queue,
        waiting,
        began: std::time::Instant::now(),
    };
    let ended = core::run(&mut thread, &mut claim).and_then(|()| Ok(thread.mark_replicating(false)?));
    match ended {
        Ok(()) => "the service is shutting down".to_owned(),
        Err(Halt::ForNow(problem) | Halt::ForGood(problem)) => {
            tracing::error!(shard = thread.shard, problem, "shard has stopped for good");
            problem
        }
    }
}

impl Thread {
    fn mark_replicating(&self, replicating: bool) -> Result<(), Error> {
        if self.replicated { self.folder.set_replicating(replicating) } else { Ok(()) }
    }

    /// The next task that someone still waits for.
    fn receive(&self, wait: Duration) -> Option<Task<Self>> {
        loop {
            let Queued { task, caller } = self.queue.recv_timeout(wait).ok()??;
            self.waiting.dec();
            if caller.strong_count() > 0 {
                return Some(task);
            }
        }
    }
}

impl Host for Thread {
    fn open_stores(&mut self) -> Result<Stores, Error> {
        self.mark_replicating(true)?;
        self.folder.open()
    }

    fn opened(&mut self, ledger: &Ledger) {
        let events = ledger.head().events;
        tracing::info!(shard = self.shard, events, folded = ledger.caught_up(), "shard is serving");
        self.controls.set(State::Serving);
    }

    fn closed(&mut self, cleanly: bool) -> Result<(), Error> {
        self.counts.clear();
        let promoted = if cleanly { self.jobs.promote_rebuilt(&self.folder) } else { Ok(()) };
        self.jobs.cancel();
        promoted
    }

    fn wait_to_reopen(&mut self, problem: &str) {
        if self.controls.set(State::Waiting(problem.to_owned())) {
            tracing::error!(
                shard = self.shard,
                problem,
                "shard has stopped, and will open again when it can"
            );
        }
        // Dropping a task tells its caller that the shard was interrupted.
        while self.receive(REOPEN_AFTER).is_some() {}
    }

    fn next_task(&mut self, wait: Duration) -> Option<Task<Self>> {
        if !wait.is_zero() {
            // The last commit may have sat out an outage of NATS, and said so.
            self.controls.set(State::Serving);
        }
        self.receive(wait)
    }

    fn committed(&mut self, took: Duration) {
        self.metrics.commit_seconds.observe(took.as_secs_f64());
        self.metrics.count(self.counts.drain(..));
    }

    fn is_closing(&self) -> bool {
        self.controls.is_closing()
    }

    fn must_reopen(&mut self) -> bool {
        self.jobs.poll(&self.folder)
    }

    fn now(&self) -> Instant {
        system::now()
    }

    fn uptime(&self) -> Duration {
        self.began.elapsed()
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
    }
}

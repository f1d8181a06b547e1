//! The real host of a shard's writer: a thread, a folder, a queue of tasks and the system's clock.

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, SyncSender, TrySendError},
    },
    time::Duration,
};

use prometheus_client::metrics::gauge::Gauge;
use umpire_core::{Catalogue, Instant, Refusal};
use umpire_ledger::{Error, Head, Identity, Ledger, ShardFolder};

use super::{
    controls::{Controls, Part, Standing, State},
    core::{self, Core, Host, Task, Turn},
    jobs::{Jobs, Upkeep},
    link::JobLink,
    owner::{Halt, ShardClaim},
};
use crate::{
    auth::keys::Keyring,
    host::metrics::{Count, Metrics},
    nats::Clock,
};

const REOPEN_AFTER: Duration = Duration::from_secs(1);
/// Under `--own auto` nothing stops for good, as what a person must mend may be elsewhere.
const LAST_RESORT_AFTER: Duration = Duration::from_secs(30);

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
    pub(crate) upkeep: Upkeep,
    /// Whether it goes by orders from the leases.
    pub(crate) is_automatic: bool,
    pub(crate) clock: Clock,
}

/// The sending end of a shard's queue. A `None` only wakes the thread.
#[derive(Clone)]
pub(super) struct Queue {
    pub(super) shard: u16,
    pub(super) sender: SyncSender<Option<Queued>>,
    pub(super) waiting: Gauge,
}

impl Queue {
    /// Queues a task. It is skipped if what this returns has been dropped by its turn.
    pub(super) fn add(&self, task: Task<Thread>) -> Result<Arc<()>, Refusal> {
        let still_waiting = Arc::new(());
        self.waiting.inc();
        if let Err(error) =
            self.sender.try_send(Some(Queued { task, caller: Arc::downgrade(&still_waiting) }))
        {
            self.waiting.dec();
            if matches!(error, TrySendError::Full(_)) {
                return Err(Refusal::unavailable(format!("shard {} is overloaded", self.shard)));
            }
        }
        Ok(still_waiting)
    }
}

/// A task in a shard's queue.
pub(super) struct Queued {
    pub(super) task: Task<Thread>,
    /// Dead once nobody waits for the reply.
    pub(super) caller: std::sync::Weak<()>,
}

pub(super) struct Thread {
    pub(super) identity: Identity,
    pub(super) folder: Arc<ShardFolder>,
    pub(super) upkeep: Upkeep,
    pub(super) keyring: Arc<Keyring>,
    pub(super) catalogue: Catalogue,
    pub(super) read_only: Option<String>,
    pub(super) jobs: Jobs,
    /// What to count once the next commit is durable.
    pub(super) counts: Vec<Count>,
    pub(super) shard: u16,
    replicated: bool,
    is_automatic: bool,
    pub(super) failed_at: Option<std::time::Instant>,
    clock: Clock,
    pub(super) controls: Controls,
    pub(super) metrics: Arc<Metrics>,
    queue: Queue,
    tasks: Receiver<Option<Queued>>,
    began: std::time::Instant,
}

/// Runs a shard until it stops for good, and returns why it did.
pub(super) fn run(plan: Plan, queue: Queue, tasks: Receiver<Option<Queued>>) -> String {
    let Plan {
        folder,
        mut claim,
        controls,
        keyring,
        metrics,
        catalogue,
        read_only,
        upkeep,
        is_automatic,
        clock,
    } = plan;
    let mut thread = Thread {
        identity: claim.identity,
        folder: Arc::new(folder),
        upkeep,
        keyring,
        catalogue,
        read_only,
        jobs: Jobs::default(),
        counts: Vec::new(),
        shard: claim.shard,
        replicated: claim.replica.is_some(),
        is_automatic,
        failed_at: None,
        clock,
        controls,
        metrics,
        queue,
        tasks,
        began: std::time::Instant::now(),
    };
    loop {
        let ended = core::run(&mut thread, &mut claim).and_then(|()| Ok(thread.mark_closed()?));
        let Err(halt) = ended else { return "the service is shutting down".to_owned() };
        if !is_automatic || thread.is_closing() {
            let problem = halt.problem();
            thread.controls.set_standing(Standing::Failed);
            tracing::error!(shard = thread.shard, problem, "shard has stopped for good");
            return problem;
        } else if halt == Halt::Deposed {
            tracing::warn!(
                shard = thread.shard,
                "another process has taken the shard over, so this one follows"
            );
            thread.controls.set(State::Standby);
            thread.controls.set_standing(Standing::Behind);
            claim.reached = None;
        } else {
            thread.report_fault(&halt.problem());
            thread.rest(LAST_RESORT_AFTER);
        }
    }
}

impl Thread {
    /// A new job's way to this shard.
    pub(super) fn link(&self) -> JobLink {
        JobLink { queue: self.queue.clone(), folder: self.folder.clone(), progress: Arc::default() }
    }

    fn is_served(&self) -> bool {
        self.upkeep.seal_bytes.is_some() && self.read_only.is_none()
    }

    /// Only an owner's folder is known to be whole.
    fn mark_closed(&self) -> Result<(), Error> {
        let is_whole = self.replicated && self.controls.holding().standing == Standing::Leading;
        if is_whole { self.folder.set_replicating(false) } else { Ok(()) }
    }

    pub(super) fn report_fault(&mut self, problem: &str) {
        self.failed_at = Some(std::time::Instant::now());
        self.controls.set_standing(Standing::Failed);
        if self.controls.set(State::Waiting(problem.to_owned())) {
            tracing::error!(
                shard = self.shard,
                problem,
                "shard has stopped, and will open again when it can"
            );
        }
    }

    /// Waits until it is woken, or for this long. A task that comes is dropped, which tells its caller.
    pub(super) fn doze(&self, time: Duration) {
        while self.receive(time).is_some() {}
    }

    /// Waits for this long, unless it is closed.
    fn rest(&self, time: Duration) {
        let began = std::time::Instant::now();
        while let Some(left) = time.checked_sub(began.elapsed()).filter(|_| !self.is_closing()) {
            self.doze(left);
        }
    }

    /// The next task that someone still waits for.
    fn receive(&self, wait: Duration) -> Option<Task<Self>> {
        loop {
            let Queued { task, caller } = self.tasks.recv_timeout(wait).ok()??;
            self.queue.waiting.dec();
            if caller.strong_count() > 0 {
                return Some(task);
            }
        }
    }
}

impl Host for Thread {
    fn await_turn(&mut self, claim: &mut ShardClaim) -> Result<Option<Turn>, Halt> {
        if self.is_automatic {
            return self.follow(claim);
        }
        if self.replicated {
            self.folder.set_replicating(true)?;
        }
        Ok(Some(Turn { stores: self.folder.open()?, followed: None }))
    }

    fn steps_down(&mut self) -> bool {
        let steps_down = self.controls.order.borrow().is_some_and(|order| order.part != Part::Lead);
        if steps_down {
            self.controls.set(State::Standby);
        }
        steps_down
    }

    fn stepped_down(&mut self) -> Result<(), Error> {
        tracing::info!(shard = self.shard, "shard is handed over");
        self.controls.set_standing(Standing::Behind);
        self.folder.set_following(true)
    }

    fn opened(&mut self, ledger: &Ledger) -> Result<(), Error> {
        if self.is_served() {
            self.folder.set_clustered(self.replicated)?;
            self.folder.set_following(false)?;
            self.folder.set_new(false)?;
            self.folder.set_restored_at(None)?;
        }
        let events = ledger.head().events;
        tracing::info!(shard = self.shard, events, folded = ledger.caught_up(), "shard is serving");
        self.controls.boards.send_replace(ledger.boards().clone());
        self.controls.end.send_replace(ledger.head().end);
        self.controls.set_commits(ledger.head().commits);
        self.controls.set_erasures(None);
        self.controls.set(State::Serving);
        self.controls.set_standing(Standing::Leading);
        Ok(())
    }

    fn closed(&mut self, cleanly: bool) -> Result<(), Error> {
        self.counts.clear();
        self.end_jobs(cleanly)
    }

    fn wait_to_reopen(&mut self, problem: &str) {
        self.report_fault(problem);
        self.rest(REOPEN_AFTER);
    }

    fn next_task(&mut self, wait: Duration) -> Option<Task<Self>> {
        if !wait.is_zero() {
            // The last commit may have sat out an outage of NATS, and said so.
            self.controls.set(State::Serving);
        }
        self.receive(wait)
    }

    fn committed(&mut self, head: Head, took: Duration) {
        self.controls.end.send_replace(head.end);
        self.controls.set_commits(head.commits);
        self.metrics.commit_seconds.observe(took.as_secs_f64());
        self.metrics.count(self.counts.drain(..));
    }

    fn is_closing(&self) -> bool {
        self.controls.is_closing()
    }

    fn set_aside_log(&mut self, problem: &str) -> Result<(), Error> {
        let kept_in = self.folder.set_aside_log()?.map(|path| path.display().to_string());
        tracing::error!(
            shard = self.shard,
            problem,
            kept_in,
            "the log is damaged, and is being fetched again"
        );
        self.metrics.upkeep_failed("opening");
        Ok(())
    }

    fn tend(core: &mut Core<'_, Self>) -> Result<bool, Halt> {
        core.tend_jobs()
    }

    fn now(&self) -> Instant {
        self.clock.now()
    }

    fn uptime(&self) -> Duration {
        self.began.elapsed()
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
    }
}

//! One game's runners, which are lent to one play at a time.

use std::{
    process::Command,
    sync::{Arc, LazyLock, Mutex, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use tokio::{
    runtime::{Builder, Runtime},
    sync::Semaphore,
};
use umpire_core::Refusal;

use super::{
    Supervisor,
    batches::Batches,
    cores, launch, lock,
    process::Process,
    programs::{Build, Wanted},
};
use crate::{
    fault::{Fault, MEMORY_BYTES},
    protocol::{Answer, Form, Request, Step},
};

/// How long a play may take in each stage but the last.
pub(crate) const STAGES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(10)];
const IDLE_RUNNER_LASTS: Duration = Duration::from_secs(120);
/// For a runner to start, or to compile a module.
const TIME_TO_PREPARE: Duration = Duration::from_secs(30);
/// A runner's memory is looked at after this many answers, even if each was too quick to be watched.
const ANSWERS_BETWEEN_WEIGHINGS: u64 = 256;

/// It runs no tasks, and is here for its threads, each of which waits for one runner.
pub(super) static THREADS: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().thread_name("rules").max_blocking_threads(4_096).build();
    runtime.expect("a runtime with no drivers needs nothing of the system")
});

/// Runs a job that waits for a runner, on a thread that no other work is waiting for.
pub async fn on_thread<T: Send + 'static>(
    job: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    THREADS
        .spawn_blocking(job)
        .await
        .map_err(|_| Refusal::unavailable("the module's thread was interrupted"))?
}

/// A module's code, as runners are sent it.
pub(crate) struct Code {
    pub(crate) name: String,
    /// For a warm runner, and for Node. A program has its code already.
    pub(crate) shared: Option<(Form, String)>,
    /// For a fresh embedded runner, if that takes another form.
    pub(crate) isolated: Option<String>,
}

/// Which kind of runner plays.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Venue {
    /// One of the chosen engine, which other plays have used.
    Warm,
    /// The same, for a batch. It is never paused, even while it starts.
    Batch,
    /// A new one of the chosen engine.
    Fresh,
    /// A new embedded one, in which each instance has a realm to itself. For a program it is just a new one.
    Isolated,
}

impl Venue {
    fn is_warm(self) -> bool {
        matches!(self, Self::Warm | Self::Batch)
    }
}

pub(crate) struct Pool {
    pub(super) supervisor: Arc<Supervisor>,
    /// The last to be used is at the end.
    idle: Mutex<Vec<(Process, Instant)>>,
    /// For the plays of each stage that have a thread and a runner to themselves.
    places: [Arc<Semaphore>; STAGES.len() + 1],
    pub(super) batches: Batches,
    /// None if its runners are Umpire's own, which can load any module.
    wanted: Option<Wanted>,
}

/// A runner that one play has to itself. A warm one goes back to its pool, if it is still sound.
pub(crate) struct Lease {
    pool: Arc<Pool>,
    /// It is taken only when this is dropped.
    process: Option<Process>,
    venue: Venue,
    /// Until it has proved to be what the pool wants, it doesn't go there.
    is_approved: bool,
    needs_weighing: bool,
}

impl Pool {
    pub(super) fn new(supervisor: Arc<Supervisor>, build: Option<Build>) -> Self {
        let places = std::array::from_fn(|_| Arc::new(Semaphore::new((2 * cores()).max(4))));
        Self {
            supervisor,
            idle: Mutex::default(),
            places,
            batches: Batches::new(),
            wanted: build.map(Wanted::new),
        }
    }

    /// Whether an isolated runner is of the same engine as a warm one.
    pub(crate) fn has_one_engine(&self) -> bool {
        self.wanted.is_some() || matches!(self.supervisor.node(), Ok(None))
    }

    pub(crate) fn lease(self: &Arc<Self>, venue: Venue) -> Result<Lease, Fault> {
        while let Some((mut process, _)) = venue.is_warm().then(|| lock(&self.idle).pop()).flatten() {
            if !process.has_ended() {
                return Ok(self.lend(process, venue).approved());
            }
        }
        let started = match &self.wanted {
            Some(wanted) => wanted.start(self, venue),
            None => self
                .start_engine(venue)
                .map_err(|problem| Fault::Unavailable(format!("no runner can be started: {problem}"))),
        };
        started.map(Lease::approved)
    }

    fn lend(self: &Arc<Self>, process: Process, venue: Venue) -> Lease {
        Lease { pool: self.clone(), process: Some(process), venue, is_approved: false, needs_weighing: false }
    }

    pub(super) fn start(self: &Arc<Self>, command: Command, venue: Venue) -> Result<Lease, String> {
        Ok(self.lend(self.supervisor.spawn(command).map_err(|error| error.to_string())?, venue))
    }

    fn start_engine(self: &Arc<Self>, venue: Venue) -> Result<Lease, String> {
        let node = if venue == Venue::Isolated { None } else { self.supervisor.node()? };
        let mut lease = self.start(launch::command(&self.supervisor.umpire, node), venue)?;
        match lease.prepare(&Request::new().line()).map_err(|fault| fault.to_string()) {
            Ok(_) => Ok(lease),
            Err(problem) if node.is_some_and(|node| self.supervisor.give_up_on(node, &problem)) => {
                self.start_engine(venue)
            }
            Err(problem) => Err(problem),
        }
    }

    /// As [`on_thread`], once the game has a place for the job in a stage.
    pub(crate) async fn in_place<T: Send + 'static>(
        &self,
        stage: usize,
        job: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let place = self.places[stage].clone().acquire_owned().await;
        on_thread(move || {
            let _place = place;
            job()
        })
        .await
    }

    pub(super) fn end_idle_runners(&self) {
        let mut idle = lock(&self.idle);
        let count = idle.partition_point(|(_, since)| since.elapsed() > IDLE_RUNNER_LASTS);
        let ended: Vec<_> = idle.drain(..count).collect();
        drop(idle);
        drop(ended);
    }
}

impl Lease {
    fn approved(mut self) -> Self {
        self.is_approved = true;
        self
    }

    fn process(&mut self) -> &mut Process {
        self.process.as_mut().expect("a lease has its process until it is dropped")
    }

    /// Sends the runner a module, unless it has it.
    pub(crate) fn load(&mut self, code: &Code) -> Result<(), Fault> {
        let is_loaded = self.process().loaded.contains(&code.name);
        let Some((form, text)) = code.shared.as_ref().filter(|_| !is_loaded) else { return Ok(()) };
        let isolated = code.isolated.as_ref().filter(|_| self.venue == Venue::Isolated);
        let (form, text) = isolated.map_or((*form, text), |text| (Form::Module, text));
        let mut request = Request::new();
        request.push(&Step::Load(code.name.as_str().into(), form, text.into()));
        if let Some(words) = self.prepare(&request.line())?.fault {
            return Err(Fault::Rules(crate::fault::excerpt(&words)));
        }
        self.process().loaded.insert(code.name.clone());
        Ok(())
    }

    /// Sends a request that is no part of a play, and has an allowance of its own.
    pub(super) fn prepare(&mut self, line: &[u8]) -> Result<Answer, Fault> {
        self.send(line, 1)?;
        Ok(self.receive(TIME_TO_PREPARE, (self.venue != Venue::Batch).then_some(Duration::ZERO))?.0)
    }

    pub(crate) fn send(&mut self, lines: &[u8], count: usize) -> Result<(), Fault> {
        self.process().send(lines, count)
    }

    /// The next answer, and the time that it took. `earlier` is what its play has used so far, and without that the
    /// runner is never paused.
    pub(crate) fn receive(
        &mut self,
        allowed: Duration,
        earlier: Option<Duration>,
    ) -> Result<(Answer, Duration), Fault> {
        let pool = self.pool.clone();
        let share = pool.supervisor.sharing.share(Arc::as_ptr(&pool).addr(), earlier);
        let (answer, took) = self.process().receive(allowed, share)?;
        self.needs_weighing |= took > Duration::from_millis(10)
            || self.process().answers.is_multiple_of(ANSWERS_BETWEEN_WEIGHINGS);
        Ok((answer, took))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(process) = self.process.take() else { return };
        if process.owed > 0 {
            self.pool.supervisor.lost.fetch_add(1, Relaxed);
            return;
        }
        // One that has grown would leave the next play less memory than it is due.
        let has_grown = self.needs_weighing && process.bytes() > MEMORY_BYTES / 2;
        if self.is_approved && self.venue.is_warm() && !has_grown {
            lock(&self.pool.idle).push((process, Instant::now()));
        }
    }
}

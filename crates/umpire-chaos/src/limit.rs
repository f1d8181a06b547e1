//! What ends a run early: the time limit, a signal, a panic or a failure. Every wait goes through here, so every
//! thread returns and every child process is dropped, which kills it.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{bail, ensure};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

const POLL: Duration = Duration::from_millis(50);
/// How long the cluster may take to recover from anything. It is generous, as the machine may be busy.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Limit {
    began: Instant,
    length: Duration,
    interrupted: Arc<AtomicBool>,
    failure: Arc<OnceLock<String>>,
}

impl Limit {
    pub(crate) fn new(length: Duration) -> anyhow::Result<Self> {
        let limit =
            Self { began: Instant::now(), length, interrupted: Arc::default(), failure: Arc::default() };
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, limit.interrupted.clone())?;
        }
        let (failure, report) = (limit.failure.clone(), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            failure.get_or_init(|| panic.to_string());
            report(panic);
        }));
        Ok(limit)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    pub(crate) fn was_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Takes a thread's result. The first failure ends the run, and is what [`Self::check`] reports.
    pub(crate) fn note(&self, result: anyhow::Result<()>) {
        if let Err(error) = result {
            self.failure.get_or_init(|| format!("{error:#}"));
        }
    }

    pub(crate) fn check(&self) -> anyhow::Result<()> {
        ensure!(!self.was_interrupted(), "interrupted");
        if let Some(failure) = self.failure.get() {
            bail!("{failure}");
        }
        ensure!(self.began.elapsed() < self.length, "the time limit has passed");
        Ok(())
    }

    pub(crate) fn sleep(&self, length: Duration) -> anyhow::Result<()> {
        let end = Instant::now() + length;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.check()?;
            thread::sleep(left.min(4 * POLL));
        }
        self.check()
    }

    /// Polls until `ready` gives something.
    pub(crate) fn until<T>(
        &self,
        what: &str,
        mut ready: impl FnMut() -> anyhow::Result<Option<T>>,
    ) -> anyhow::Result<T> {
        let began = Instant::now();
        loop {
            if let Some(found) = ready()? {
                return Ok(found);
            }
            ensure!(began.elapsed() < PATIENCE, "waited {} s for {what}", PATIENCE.as_secs());
            // Slower as it goes on, so that watching a recovery doesn't hold it up.
            self.sleep((began.elapsed() / 10).clamp(POLL, 10 * POLL))?;
        }
    }
}

//! Audits and rebuilds, which run beside a shard's writer, one at a time.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread::{self, JoinHandle},
};

use umpire_ledger::{Audit, AuditReport, Error, ShardFolder};
use umpire_protocol::Refusal;

use crate::{
    staff::{Job, JobKind},
    system::random,
};

#[derive(Default)]
struct Progress {
    events: AtomicU64,
    cancelled: AtomicBool,
}

#[derive(Default)]
pub(super) struct Jobs {
    latest: Option<Job>,
    progress: Arc<Progress>,
    thread: Option<JoinHandle<Result<AuditReport, Error>>>,
    /// The report of a rebuild whose projections are not yet in place.
    rebuilt: Option<AuditReport>,
}

impl Jobs {
    /// Whether a job of this kind is running. Refuses if one of another kind is.
    pub(super) fn is_running(&self, kind: JobKind) -> Result<bool, Refusal> {
        match self.latest.as_ref().filter(|_| self.thread.is_some()) {
            Some(job) if job.kind != kind => {
                Err(Refusal::conflict(format!("this shard's {} is still running", job.kind)))
            }
            running => Ok(running.is_some()),
        }
    }

    pub(super) fn start(&mut self, kind: JobKind, audit: Audit, folder: &ShardFolder) -> Result<(), Refusal> {
        let failed =
            |error: &dyn std::fmt::Display| Refusal::unavailable(format!("can't start the {kind}: {error}"));
        let (scratch, events) = (folder.scratch().map_err(|error| failed(&error))?, audit.events());
        self.progress = Arc::default();
        let shared = self.progress.clone();
        let progress = move |events| {
            shared.events.store(events, Ordering::Relaxed);
            !shared.cancelled.load(Ordering::Relaxed)
        };
        let work = move || match kind {
            JobKind::Audit => audit.run(scratch, progress),
            JobKind::Rebuild => audit.rebuild(scratch, progress),
        };
        self.thread =
            Some(thread::Builder::new().name(kind.to_string()).spawn(work).map_err(|error| failed(&error))?);
        self.latest = Some(Job {
            id: u32::from_le_bytes(random()),
            kind,
            events_done: 0,
            events,
            report: None,
            error: None,
        });
        Ok(())
    }

    pub(super) fn latest(&self) -> Option<Job> {
        self.latest
            .clone()
            .map(|job| Job { events_done: self.progress.events.load(Ordering::Relaxed), ..job })
    }

    /// Collects a finished job. True means that the shard should close, for [`Self::promote_rebuilt`].
    pub(super) fn poll(&mut self, folder: &ShardFolder) -> bool {
        if !self.thread.as_ref().is_some_and(JoinHandle::is_finished) {
            return false;
        }
        self.collect();
        if self.rebuilt.is_none()
            && let Err(error) = folder.drop_scratch()
        {
            tracing::warn!(%error, "a job's scratch files are left until the next opening");
        }
        self.rebuilt.is_some()
    }

    fn collect(&mut self) {
        let (Some(thread), Some(job)) = (self.thread.take(), &mut self.latest) else { return };
        match thread.join() {
            Ok(Ok(report)) if job.kind == JobKind::Rebuild && report.faults.is_empty() => {
                self.rebuilt = Some(report)
            }
            Ok(Ok(report)) => job.report = Some(report),
            Ok(Err(error)) => job.error = Some(error.to_string()),
            Err(_) => job.error = Some("the job panicked".to_owned()),
        }
    }

    /// With the shard closed, puts a finished rebuild's projections in place.
    pub(super) fn promote_rebuilt(&mut self, folder: &ShardFolder) -> Result<(), Error> {
        if let (Some(_), Some(job)) = (&self.rebuilt, &mut self.latest) {
            folder.promote_scratch()?;
            job.report = self.rebuilt.take();
        }
        Ok(())
    }

    /// Stops any job, so that it lets go of the stores.
    pub(super) fn cancel(&mut self) {
        self.progress.cancelled.store(true, Ordering::Relaxed);
        self.collect();
        if let (Some(_), Some(job)) = (self.rebuilt.take(), &mut self.latest) {
            job.error = Some("the shard stopped before the new projections were in place".to_owned());
        }
    }
}

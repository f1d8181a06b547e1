//! Audits, rebuilds and compactions, which run beside a shard's writer, one at a time.

use std::{
    sync::{Arc, atomic::Ordering},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;
use umpire_api::{CompactReport, Job, JobKind};
use umpire_core::Refusal;
use umpire_ledger::{AuditReport, Due, Error};

use super::{
    compaction::{self, Ending, Link, Order},
    core::Host,
    handle::Writer,
    link::{JobLink, Progress},
    owner::Halt,
    thread::Thread,
};
use crate::host::system::random;

const DAY_MS: i64 = 86_400_000;
/// How soon a compaction that nobody asked for is tried again after it fails.
const RETRY_AFTER: Duration = Duration::from_secs(30);

const IN_STREAM: &str = "the EVENTS stream and followers' copies: give the cluster a shared `archive.url`";
const IN_VERSIONS: &str = "old versions of the bucket's objects: move the archive to a bucket without versioning, and delete this one's versions";

/// Shards fill at much the same rate, and would all seal at once.
static SEALING_TURN: Semaphore = Semaphore::const_new(1);

/// When a shard compacts by itself, and what it keeps.
#[derive(Clone, Copy)]
pub(crate) struct Upkeep {
    /// None means never by itself.
    pub(crate) seal_bytes: Option<u64>,
    pub(crate) replay_days: Option<u32>,
}

#[derive(Default)]
pub(super) struct Jobs {
    /// The last that a person asked for. It waits for any that runs unasked, which is told to stop.
    asked: Option<Job>,
    running: Option<Running>,
    /// A job's result, held back until its projections are in place.
    rebuilt: Option<(Finished, bool)>,
    not_before: Option<Instant>,
}

struct Running {
    is_asked: bool,
    progress: Arc<Progress>,
    thread: JoinHandle<Result<Finished, Error>>,
}

enum Finished {
    Checked { report: AuditReport, has_new_views: bool },
    Compaction(Ending),
}

impl Jobs {
    /// Queues a job, unless one of its kind is under way. Refuses if one of another kind is.
    pub(super) fn ask(&mut self, kind: JobKind, events: u64) -> Result<(), Refusal> {
        match self.asked.as_ref().filter(|job| !job.is_over()) {
            Some(job) if job.kind == kind => return Ok(()),
            Some(job) => {
                return Err(Refusal::conflict(format!("this shard's {} is still running", job.kind)));
            }
            None => {}
        }
        self.running.iter().for_each(|unasked| unasked.progress.cancelled.store(true, Ordering::Relaxed));
        let id = u32::from_le_bytes(random());
        self.asked =
            Some(Job { id, kind, events_done: 0, events, report: None, compacted: None, error: None });
        Ok(())
    }

    /// Ends a job that was asked for and is not over, now that the shard is another process's.
    pub(super) fn give_up(&mut self) {
        if let Some(job) = self.asked.as_mut().filter(|job| !job.is_over()) {
            job.error = Some("the shard moved to another process before the job was done".to_owned());
        }
    }

    pub(super) fn latest(&self) -> Option<Job> {
        let mut job = self.asked.clone()?;
        if let Some(running) = self.running.as_ref().filter(|running| running.is_asked) {
            job.events_done = running.progress.events.load(Ordering::Relaxed);
        }
        Some(job)
    }
}

impl Writer<'_> {
    /// Collects a finished job, or starts the next. True means that the shard should close, and open again.
    pub(super) fn tend_jobs(&mut self) -> Result<bool, Halt> {
        match &self.host.jobs.running {
            Some(running) if running.thread.is_finished() => return Ok(self.host.collect_job()),
            Some(_) => return Ok(false),
            None => {}
        }
        let asked = self.host.jobs.asked.as_ref().filter(|job| !job.is_over()).map(|job| job.kind);
        let Upkeep { seal_bytes, replay_days } = self.host.upkeep;
        let now = self.host.now();
        let due = match (asked, seal_bytes) {
            (Some(_), _) => Some(Due::Everything),
            // A shard that refuses changes has no right to change its archive.
            (None, _) if self.host.read_only.is_some() => None,
            (None, Some(bytes)) if self.host.jobs.not_before.is_none_or(|time| time <= Instant::now()) => {
                self.ledger().compaction_due(now, bytes)
            }
            (None, _) => None,
        };
        let Some(due) = due else { return Ok(false) };
        let Ok(turn) = (due == Due::Sealing).then(|| SEALING_TURN.try_acquire()).transpose() else {
            return Ok(false);
        };
        let keep_replays_from = replay_days.map(|days| now - DAY_MS * i64::from(days));
        let order = Order { due, is_asked: asked.is_some(), now, keep_replays_from };
        let kind = asked.unwrap_or(JobKind::Compact);
        let mut link = self.host.link();
        let progress = link.progress.clone();
        let work = move || {
            let _turn = turn;
            match kind {
                JobKind::Compact => compaction::run(&mut link, order).map(Finished::Compaction),
                JobKind::Audit | JobKind::Rebuild => check(&mut link, kind),
            }
        };
        let thread = thread::Builder::new().name(kind.to_string()).spawn(work);
        let thread = thread.map_err(|error| Halt::ForNow(format!("can't start the {kind}: {error}")))?;
        self.host.jobs.running = Some(Running { is_asked: order.is_asked, progress, thread });
        Ok(false)
    }
}

fn check(link: &mut JobLink, kind: JobKind) -> Result<Finished, Error> {
    let audit = link.audit()?;
    let scratch = link.scratch()?;
    let progress = |events| link.progress(events);
    let report = if kind == JobKind::Rebuild {
        audit.rebuild(scratch, progress)
    } else {
        audit.run(scratch, progress)
    }?;
    Ok(Finished::Checked { has_new_views: kind == JobKind::Rebuild && report.faults.is_empty(), report })
}

impl Thread {
    /// Waits for the running job. True means that the shard should close, and open again.
    fn collect_job(&mut self) -> bool {
        let Some(Running { is_asked, progress, thread }) = self.jobs.running.take() else { return false };
        let ended = thread.join().unwrap_or_else(|_| Err(Error::Unusable("the job panicked".to_owned())));
        match ended {
            Ok(
                finished @ (Finished::Checked { has_new_views: true, .. }
                | Finished::Compaction(Ending::Done { has_new_views: true, .. })),
            ) => {
                self.jobs.rebuilt = Some((finished, is_asked));
                return true;
            }
            // A job that was asked for is still not over, so it begins again after the opening.
            Ok(Finished::Compaction(Ending::Outdated)) => return true,
            Ok(finished) => self.report(finished, is_asked),
            Err(error) if is_asked => {
                self.jobs.asked.iter_mut().for_each(|job| job.error = Some(error.to_string()))
            }
            Err(_) if progress.cancelled.load(Ordering::Relaxed) => {}
            Err(error) => {
                tracing::error!(shard = self.shard, %error, "a compaction failed, and will be tried again");
                self.metrics.upkeep_failed("compaction");
                self.jobs.not_before = Some(Instant::now() + RETRY_AFTER);
            }
        }
        if let Err(error) = self.folder.drop_scratch() {
            tracing::warn!(%error, "a job's scratch files are left until the next opening");
        }
        false
    }

    fn report(&mut self, finished: Finished, is_asked: bool) {
        let job = self.jobs.asked.as_mut().filter(|_| is_asked);
        match (finished, job) {
            (Finished::Checked { report, .. }, Some(job)) => {
                job.events_done = report.events;
                job.report = Some(report);
            }
            (
                Finished::Compaction(Ending::Done {
                    compacted,
                    is_replica_whole,
                    has_erased,
                    has_old_versions,
                    ..
                }),
                job,
            ) => {
                tracing::info!(shard = self.shard, ?compacted, "the shard was compacted");
                let set_aside = self.folder.set_aside_folders().unwrap_or_default();
                let set_aside: Vec<_> = set_aside.iter().map(|path| path.display().to_string()).collect();
                let mut remains: Vec<_> =
                    set_aside.iter().map(|path| format!("the damaged log in {path}: delete it")).collect();
                remains.extend(is_replica_whole.then(|| IN_STREAM.to_owned()));
                remains.extend(has_old_versions.then(|| IN_VERSIONS.to_owned()));
                let tidied = if has_erased { self.folder.tidy_former_archive() } else { Ok(()) };
                remains.extend(tidied.err().map(|error| format!("the folder's own archive: {error}")));
                let erased_data_remains = if has_erased { remains } else { Vec::new() };
                for place in erased_data_remains.iter().filter(|_| compacted.erased_players > 0) {
                    tracing::error!(shard = self.shard, place, "erased players' data remains");
                }
                let report = CompactReport {
                    compacted,
                    untrimmed_stream: is_replica_whole,
                    set_aside,
                    erased_data_remains,
                };
                job.into_iter().for_each(|job| job.compacted = Some(report.clone()));
            }
            _ => {}
        }
    }

    /// With the shard closed, stops any job so that it lets go of the stores, and puts new projections in place.
    pub(super) fn end_jobs(&mut self, cleanly: bool) -> Result<(), Error> {
        self.jobs
            .running
            .iter()
            .for_each(|running| running.progress.cancelled.store(true, Ordering::Relaxed));
        self.collect_job();
        let Some((finished, is_asked)) = self.jobs.rebuilt.take() else { return Ok(()) };
        let stopped =
            || Error::Unusable("the shard stopped before the new projections were in place".to_owned());
        let promoted = if cleanly { self.folder.promote_scratch() } else { Err(stopped()) };
        match &promoted {
            Ok(()) => self.report(finished, is_asked),
            Err(error) if is_asked => {
                self.jobs.asked.iter_mut().for_each(|job| job.error = Some(error.to_string()))
            }
            Err(_) => {}
        }
        promoted
    }
}

//! Has every shard do a job, and waits for them.

use std::{thread, time::Duration};

use indicatif::ProgressBar;
use umpire_api::{CallError, Client, Job, JobKind, JobRequest};
use umpire_core::Code;
use umpire_support::LedgerReader;

use super::{connection::Connection, progress};

/// Each job has a cache of its own, so this bounds the memory of a process with many shards.
const SHARDS_AT_ONCE: usize = 4;

/// For each shard in order, its finished job, or why it has none.
pub(super) fn run_all(ledger: &Connection, kind: JobKind) -> anyhow::Result<Vec<Result<Job, String>>> {
    let shards: Vec<u16> = (0..ledger.identity()?.shards).collect();
    let bar = &progress::events(kind.name(), 0);
    let client = &ledger.client;
    let mut ended = Vec::new();
    for some in shards.chunks(SHARDS_AT_ONCE) {
        let results: Vec<_> = thread::scope(|scope| {
            let jobs: Vec<_> =
                some.iter().map(|&shard| scope.spawn(move || run(client, shard, kind, bar))).collect();
            jobs.into_iter()
                .map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        for result in results {
            ended.push(match result.map_err(anyhow::Error::downcast::<CallError>) {
                Ok(done) => done,
                // One shard that is down needn't hide what the others did.
                Err(Ok(refusal)) if refusal.code == Code::Unavailable => Err(refusal.to_string()),
                Err(other) => return Err(other.map_or_else(|error| error, Into::into)),
            });
        }
    }
    Ok(ended)
}

pub(super) fn run(
    client: &Client,
    shard: u16,
    kind: JobKind,
    bar: &ProgressBar,
) -> anyhow::Result<Result<Job, String>> {
    let mut answer = client.start_job(&shard, &JobRequest { kind })?;
    bar.inc_length(answer.events);
    let mut shown = 0;
    let mut pause = Duration::from_millis(5);
    loop {
        // A later job of the same kind covers all that ours did.
        let Some(job) = answer.job.filter(|job| job.kind == kind) else {
            return Ok(Err(format!("the {kind} was lost to a restart or to another job: run it again")));
        };
        bar.inc(job.events_done.saturating_sub(shown));
        shown = job.events_done;
        if let Some(error) = job.error {
            return Ok(Err(format!("the {kind} couldn't be finished: {error}")));
        }
        if job.is_over() {
            return Ok(Ok(job));
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(250));
        answer = client.shard(&shard)?;
    }
}

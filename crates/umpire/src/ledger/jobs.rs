//! `ledger audit` and `ledger rebuild`, which each shard does for itself.

use std::{thread, time::Duration};

use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::json;
use umpire_explain::text::count;
use umpire_ledger::{Error, Folder, Ledger, Tuning};
use umpire_protocol::Code;
use umpire_service::staff::{Job, JobKind, JobRequest, ShardAnswer};
use umpire_support::LedgerReader;

use super::{
    connection::{Connection, Invocation},
    progress,
};
use crate::{
    client::{Client, Refusal},
    exit::Exit,
    output::Output,
    terminal::{self, safe},
};

/// Each job has a cache of its own, so this bounds the memory of a process with many shards.
const SHARDS_AT_ONCE: usize = 4;

/// What was found in one shard.
#[derive(Serialize)]
struct Checked {
    shard: u16,
    /// Those that were found sound.
    events: u64,
    hash: Option<String>,
    faults: Vec<Fault>,
}

#[derive(Serialize)]
struct Fault {
    /// The first bad event, if the fault is in the log.
    event: Option<u64>,
    detail: String,
}

impl Checked {
    fn failed(shard: u16, event: Option<u64>, detail: String) -> Self {
        Self { shard, events: 0, hash: None, faults: vec![Fault { event, detail }] }
    }
}

pub(super) fn run(call: &Invocation, kind: JobKind) -> anyhow::Result<Exit> {
    let shards = match call.connect() {
        Ok(ledger) => run_jobs(&ledger, kind)?,
        Err(error) => {
            let stopped = matches!(error.downcast_ref(), Some(umpire_service::Error::Unavailable(_)));
            let Some(data) = call.folder().filter(|_| stopped) else { return Err(error) };
            match unopenable(&Folder::new(data), kind)? {
                faulty if faulty.is_empty() => run_jobs(&call.connect()?, kind)?,
                faulty => faulty,
            }
        }
    };
    let ok = shards.iter().all(|shard| shard.faults.is_empty());
    let events: u64 = shards.iter().map(|shard| shard.events).sum();
    let mut output = Output::new();
    if call.json {
        output.line(&terminal::json_line(
            &json!({"job": kind, "ok": ok, "events": events, "shards": shards}),
        )?)?;
    } else {
        for Checked { shard, events, hash, faults } in &shards {
            if let (Some(hash), []) = (hash, &faults[..]) {
                output.line(&safe(format!(
                    "shard {shard}: {}, ending in hash {hash}",
                    count(*events, "event")
                )))?;
            }
            faults
                .iter()
                .try_for_each(|fault| output.line(&safe(format!("shard {shard}: {}", fault.detail))))?;
        }
        output.line(&conclusion(kind, &shards, events))?;
    }
    output.flush()?;
    Ok(if ok { Exit::Fine } else { Exit::Failed })
}

fn conclusion(kind: JobKind, shards: &[Checked], events: u64) -> String {
    let faulty: Vec<_> = shards.iter().filter(|shard| !shard.faults.is_empty()).collect();
    let advice = if faulty.iter().flat_map(|shard| &shard.faults).any(|fault| fault.event.is_some()) {
        " A damaged log must be restored from its EVENTS stream or from a backup."
    } else if faulty.iter().all(|shard| shard.hash.is_some()) {
        " The log is sound, so `umpire ledger rebuild` will cure this."
    } else {
        ""
    };
    let events = count(events, "event");
    match (faulty.len(), kind) {
        (0, JobKind::Rebuild) => format!("Rebuilt the projections from {events}."),
        (0, _) => {
            format!("The audit passed: the chain of {events} is whole, and the projections agree with it.")
        }
        (faulty, _) => format!("The {kind} failed in {}.{advice}", count(faulty as u64, "shard")),
    }
}

/// The shards of a folder that can't be opened. A rebuild first drops projections that are in the way.
fn unopenable(folder: &Folder, kind: JobKind) -> anyhow::Result<Vec<Checked>> {
    let Some(identity) = folder.identity()? else { return Ok(Vec::new()) };
    let mut faulty = Vec::new();
    for shard in (0..identity.shards).filter(|&shard| folder.has_shard(shard)) {
        let locked = folder.lock_shard(shard)?;
        let open = || Ledger::open(locked.open()?, &identity, shard, Tuning::default()).map(drop);
        let opened = match open() {
            // Never for a damaged log: the projections may be the only proof that its end was cut off.
            Err(Error::Unusable(_)) if kind == JobKind::Rebuild => locked.drop_views().and_then(|()| open()),
            opened => opened,
        };
        faulty.extend(opened.err().map(|error| {
            let event = if let Error::Damaged { seq, .. } = error { Some(seq) } else { None };
            Checked::failed(shard, event, format!("it can't be opened: {error}"))
        }));
    }
    Ok(faulty)
}

fn run_jobs(ledger: &Connection, kind: JobKind) -> anyhow::Result<Vec<Checked>> {
    let shards: Vec<u16> = (0..ledger.identity()?.shards).collect();
    let bar = &progress::events(kind.name(), 0);
    let (client, mut checked) = (&ledger.client, Vec::new());
    for some in shards.chunks(SHARDS_AT_ONCE) {
        let results: Vec<_> = thread::scope(|scope| {
            let jobs: Vec<_> =
                some.iter().map(|&shard| scope.spawn(move || run_job(client, shard, kind, bar))).collect();
            jobs.into_iter()
                .map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        for (&shard, result) in some.iter().zip(results) {
            checked.push(match result.map_err(anyhow::Error::downcast::<Refusal>) {
                Ok(done) => done,
                // One shard that is down needn't hide what the others found.
                Err(Ok(refusal)) if refusal.code == Code::Unavailable => {
                    Checked::failed(shard, None, refusal.to_string())
                }
                Err(other) => return Err(other.map_or_else(|error| error, Into::into)),
            });
        }
    }
    Ok(checked)
}

fn run_job(client: &Client, shard: u16, kind: JobKind, bar: &ProgressBar) -> anyhow::Result<Checked> {
    let path = format!("/v1/shards/{shard}");
    let mut answer: ShardAnswer = client.post(&format!("{path}/jobs"), &JobRequest { kind })?;
    bar.inc_length(answer.events);
    let (mut shown, mut pause) = (0, Duration::from_millis(5));
    loop {
        // A later job of the same kind covers all that ours did.
        let Some(Job { events_done, report, error, .. }) = answer.job.filter(|job| job.kind == kind) else {
            let problem = format!("the {kind} was lost to a restart or to another job: run it again");
            return Ok(Checked::failed(shard, None, problem));
        };
        bar.inc(events_done.saturating_sub(shown));
        shown = events_done;
        if let Some(error) = error {
            return Ok(Checked::failed(shard, None, format!("the {kind} couldn't be finished: {error}")));
        }
        if let Some(report) = report {
            let faults =
                report.faults.into_iter().map(|fault| Fault { event: fault.event, detail: fault.detail });
            return Ok(Checked {
                shard,
                events: report.events,
                hash: Some(report.hash),
                faults: faults.collect(),
            });
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(250));
        answer = client.get(&path)?;
    }
}

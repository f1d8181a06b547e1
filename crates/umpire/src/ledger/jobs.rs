//! `ledger audit` and `ledger rebuild`, which each shard does for itself.

use serde::Serialize;
use serde_json::json;
use umpire_api::{Job, JobKind};
use umpire_core::words::count;
use umpire_ledger::{AuditReport, Error, Folder, Ledger, Tuning};
use umpire_service::ArchivePlace;

use super::{
    connection::{Connection, Invocation},
    shard_jobs,
};
use crate::{
    exit::Exit,
    output::Output,
    terminal::{self, safe},
};

/// What was found in one shard.
#[derive(Serialize)]
struct Checked {
    shard: u16,
    /// Those that were found sound.
    events: u64,
    hash: Option<String>,
    faults: Vec<Fault>,
    wrong_links: u64,
}

#[derive(Serialize)]
struct Fault {
    /// The first bad event, if the fault is in the log.
    event: Option<u64>,
    detail: String,
}

impl Checked {
    fn failed(shard: u16, event: Option<u64>, detail: String) -> Self {
        Self { shard, events: 0, hash: None, faults: vec![Fault { event, detail }], wrong_links: 0 }
    }
}

pub(super) fn run(call: &Invocation, kind: JobKind) -> anyhow::Result<Exit> {
    let shards = match call.connect() {
        Ok(ledger) => run_jobs(&ledger, kind)?,
        Err(error) => {
            let stopped = matches!(error.downcast_ref(), Some(umpire_service::Error::Unavailable(_)));
            let Some(data) = call.folder().filter(|_| stopped) else { return Err(error) };
            match unopenable(&Folder::new(data))? {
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
        for Checked { shard, events, hash, faults, wrong_links } in &shards {
            if let (Some(hash), []) = (hash, &faults[..]) {
                output.line(&safe(format!(
                    "shard {shard}: {}, ending in hash {hash}",
                    count(*events, "event")
                )))?;
            }
            if *wrong_links > 0 {
                output.line(&format!(
                    "shard {shard}: {} stored with wrong links, which the projections correct. The shard was once served \
                     after losing the end of its log, so some wallets may have been paid twice",
                    count(*wrong_links, "event")
                ))?;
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
        " A damaged log must be restored from its EVENTS stream or from a backup, or saved with `umpire ledger salvage`."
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

/// The shards of a folder that can't be opened.
fn unopenable(folder: &Folder) -> anyhow::Result<Vec<Checked>> {
    let Some(identity) = folder.identity()? else { return Ok(Vec::new()) };
    let archive = ArchivePlace::noted_in(folder)?;
    let mut faulty = Vec::new();
    for shard in (0..identity.shards).filter(|&shard| folder.has_shard(shard)) {
        let locked = archive.attach(folder, folder.lock_shard(shard)?, &identity, shard);
        let opened =
            locked.open().and_then(|stores| Ledger::open(stores, &identity, shard, Tuning::default()));
        faulty.extend(opened.err().map(|error| {
            let event = if let Error::Damaged { seq, .. } = error { Some(seq) } else { None };
            Checked::failed(shard, event, format!("it can't be opened: {error}"))
        }));
    }
    Ok(faulty)
}

fn run_jobs(ledger: &Connection, kind: JobKind) -> anyhow::Result<Vec<Checked>> {
    let checked = |(shard, ended): (u16, Result<Job, String>)| match ended.map(|job| job.report) {
        Ok(Some(AuditReport { events, hash, faults, wrong_links, .. })) => {
            let faults = faults.into_iter().map(|fault| Fault { event: fault.event, detail: fault.detail });
            Checked { shard, events, hash: Some(hash), faults: faults.collect(), wrong_links }
        }
        Ok(None) => Checked::failed(shard, None, format!("the {kind} gave no report")),
        Err(problem) => Checked::failed(shard, None, problem),
    };
    Ok((0..).zip(shard_jobs::run_all(ledger, kind)?).map(checked).collect())
}

//! `ledger backup` and `ledger restore`.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use indicatif::ProgressBar;
use serde_json::json;
use umpire_api::JobKind;
use umpire_core::{Instant, words::count};
use umpire_ledger::{
    Commit, Error, Folder, Identity, Span,
    backup::{Reader, Writer},
};
use umpire_service::{KEYS_FILE, KeyFile};
use umpire_support::{LedgerReader, Log};

use super::{
    connection::{Connection, Invocation},
    destination::{Destination, STANDARD},
    progress, shard_jobs,
};
use crate::{
    exit::{Exit, Refused},
    terminal::{self, safe},
};

/// What a ledger that has gone back in time needs.
pub(super) const AFTER_GOING_BACK: &str = "Support and admins need new tokens. Before serving players, repeat any later erasures, freezes and revocations.";

#[derive(clap::Args)]
pub(super) struct Restore {
    /// The backup, or - for standard input
    file: PathBuf,
    /// How many shards the new ledger has [default: as many as before]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    shards: Option<u16>,
    /// The ledger's keys file, to copy into the folder, so that open tickets and tokens still work
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
    /// Only check that the backup is whole, and write nothing
    #[arg(long, conflicts_with = "shards")]
    check: bool,
}

pub(super) fn write(call: &Invocation, file: &Path) -> anyhow::Result<Exit> {
    // The start of a list may be all that its reader wants, but the start of a backup is of no use.
    try_to_write(call, file).map_err(|error| match error.is::<terminal::PipeClosed>() {
        true => Refused("the backup is incomplete, as its reader closed the pipe".to_owned()).into(),
        false => error,
    })
}

fn try_to_write(call: &Invocation, file: &Path) -> anyhow::Result<Exit> {
    let replaced = (file != STANDARD
        && fs::metadata(file).is_ok_and(|found| found.is_file() && found.len() > 0))
    .then(|| File::open(file).ok().and_then(|old| Reader::new(old).ok()).map(|old| old.identity().ledger));
    ensure!(replaced != Some(None), "{} exists and is not a backup, so it is left as it is", file.display());
    let mut destination = Destination::open(file)?;
    let ledger = call.connect()?;
    let identity = ledger.identity()?;
    if let Some(other) = replaced.flatten().filter(|&other| other != identity.ledger) {
        bail!(Refused(format!(
            "{} is a backup of another ledger, {other}, so it is left as it is",
            file.display()
        )));
    }
    if let Some(data) = call.folder().filter(|_| ledger.holds_folder()) {
        check_is_whole(&Folder::new(data))?;
    }
    finish_erasures(&ledger, &identity)?;
    let (log, bar) = progress::log(&ledger, "backup", Span::default())?;
    let events = match copy(&ledger, &log, &mut destination).map_err(anyhow::Error::downcast) {
        Ok(events) => events,
        Err(Ok(Error::Storage { cause, .. })) => destination.check(Err(cause))?,
        Err(_)
            if (0..identity.shards)
                .any(|shard| ledger.shard(shard).is_ok_and(|now| now.unfinished_erasures > 0)) =>
        {
            bail!(Refused("a player was erased while the backup was being taken: run it again".to_owned()))
        }
        Err(other) => return Err(other.map_or_else(|error| error, Into::into)),
    };
    bar.finish_and_clear();
    let what =
        format!("{}. It holds no keys, so keep a copy of the keys file too", contents(&log.identity, events));
    destination.finish(call, summary(&log.identity, events), &what)
}

/// A cluster's process that didn't close a shard as its owner may lack commits that others have made since.
fn check_is_whole(folder: &Folder) -> anyhow::Result<()> {
    let Some(shard) = folder.shard_numbers()?.into_iter().find(|&shard| folder.may_be_behind(shard)) else {
        return Ok(());
    };
    bail!(Refused(format!(
        "this folder's shard {shard} may be behind its cluster: take the backup from a running process, with --url. If \
         NATS is lost for good, first run `umpire ledger detach`"
    )))
}

/// A backup outlives the ledger's own files, so it must not hold a player who has been erased.
fn finish_erasures(ledger: &Connection, identity: &Identity) -> anyhow::Result<()> {
    for shard in 0..identity.shards {
        if ledger.shard(shard)?.unfinished_erasures > 0 {
            let failed = || format!("shard {shard} must be compacted first, to take out an erased player");
            let compacted = shard_jobs::run(&ledger.client, shard, JobKind::Compact, &ProgressBar::hidden());
            compacted.with_context(failed)?.map_err(Refused).with_context(failed)?;
        }
    }
    Ok(())
}

/// Returns how many events it wrote.
fn copy(ledger: &dyn LedgerReader, log: &Log, destination: &mut Destination) -> anyhow::Result<u64> {
    let mut writer = Writer::new(destination, &log.identity)?;
    log.read(|batch| Ok(batch.commits.iter().try_for_each(|commit| writer.add(batch.shard, commit))?))?;
    while let Some((shard, position)) = writer.lacks_vouchers() {
        let later = Commit::parse_all(&ledger.commits(shard, position)?)?;
        if later.is_empty() {
            break;
        }
        later.iter().try_for_each(|commit| writer.add(shard, commit))?;
    }
    Ok(writer.finish()?)
}

fn contents(identity: &Identity, events: u64) -> String {
    format!(
        "{} of ledger {}, in {}",
        count(events, "event"),
        identity.ledger,
        count(identity.shards, "shard")
    )
}

fn summary(Identity { ledger, shards, sandbox }: &Identity, events: u64) -> serde_json::Value {
    json!({"ledger": ledger, "shards": shards, "sandbox": sandbox, "events": events})
}

pub(super) fn restore(
    call: &Invocation,
    Restore { file, shards, keys: keys_file, check }: &Restore,
) -> anyhow::Result<Exit> {
    let unreadable = || format!("can't read {}", file.display());
    let (input, size): (Box<dyn Read>, _) = if file == STANDARD {
        (Box::new(io::stdin()), 0)
    } else {
        let opened = File::open(file).with_context(unreadable)?;
        let size = opened.metadata().with_context(unreadable)?.len();
        (Box::new(opened), size)
    };
    let bar = progress::bytes("restore", size);
    let reader = Reader::new(BufReader::new(bar.wrap_read(input))).with_context(unreadable)?;
    let keys = keys_file.as_deref().map(|path| keys_of(&reader.identity(), path)).transpose()?;

    let (summary, words) = if *check {
        let identity = reader.identity();
        let events = read_through(reader).map_err(|error| failed(file, error))?;
        (summary(&identity, events), format!("The backup is whole: {}.", contents(&identity, events)))
    } else {
        let data = call.folder().context("say which folder to restore into: --data DIR")?;
        let keys_path = data.join(KEYS_FILE);
        // Another ledger's keys would stop the service from starting, and aren't ours to replace.
        let had_keys =
            keys_path.exists().then(|| keys_of(&reader.identity(), &keys_path)).transpose()?.is_some();
        let (identity, events) = fill(reader, data, *shards).map_err(|error| failed(file, error))?;
        keys.as_ref().map(|keys| keys.save(&keys_path)).transpose()?;
        let has_keys = had_keys || keys.is_some();
        keys_file
            .iter()
            .chain(has_keys.then_some(&keys_path))
            .try_for_each(|path| KeyFile::mark_in_use(path))?;
        if !has_keys {
            let advice = format!(
                "A backup holds no keys. Before serving, copy the old keys file to {}, or if it is lost, run \
                 `umpire keys replace`.",
                keys_path.display()
            );
            bar.suspend(|| terminal::warn(safe(advice)));
        }
        let mut summary = summary(&identity, events);
        summary["keys"] = has_keys.into();
        (
            summary,
            format!("Restored {}, into {}. {AFTER_GOING_BACK}", contents(&identity, events), data.display()),
        )
    };
    bar.finish_and_clear();
    if call.json { terminal::print_json(&summary) } else { terminal::print(safe(words)) }?;
    Ok(Exit::Fine)
}

fn keys_of(identity: &Identity, path: &Path) -> anyhow::Result<KeyFile> {
    let keys = KeyFile::load(path)?;
    let (theirs, ours) = (keys.ledger(), identity.ledger);
    ensure!(
        theirs == ours,
        Refused(format!(
            "{} has the keys of ledger {theirs}, and the backup is of ledger {ours}",
            path.display()
        ))
    );
    Ok(keys)
}

fn read_through(mut reader: Reader<impl Read>) -> Result<u64, Error> {
    let mut events = 0;
    while let Some((_, _, records)) = reader.next_commit()? {
        events += records.len() as u64;
    }
    Ok(events)
}

/// Restores, or leaves not even the folders that it made.
fn fill(reader: Reader<impl Read>, data: &Path, shards: Option<u16>) -> Result<(Identity, u64), Error> {
    let new_folders: Vec<_> = data.ancestors().take_while(|folder| !folder.exists()).collect();
    ending_staff_tokens(|now| reader.restore(&Folder::new(data), shards, now)).inspect_err(|_| {
        // Only an empty folder is removed, and the error that matters is the first.
        new_folders.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    })
}

/// Gives `make` the instant up to which its new ledger is to refuse staff's tokens. A token's `iat` may be in whole
/// seconds, so this returns only once the next second has begun.
pub(super) fn ending_staff_tokens<T>(make: impl FnOnce(Instant) -> Result<T, Error>) -> Result<T, Error> {
    let began = umpire_service::now();
    let made = make(began)?;
    let next_second = (began / 1_000 + 1) * 1_000;
    thread::sleep(Duration::from_millis((next_second - umpire_service::now()).clamp(0, 1_000) as u64));
    Ok(made)
}

fn failed(file: &Path, error: Error) -> anyhow::Error {
    match error {
        Error::Storage { .. } => error.into(),
        _ => Refused(format!("can't restore {}: {error}", file.display())).into(),
    }
}

//! `ledger salvage`.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::json;
use umpire_core::{LedgerId, words::count};
use umpire_ledger::{
    Folder, Identity,
    salvage::{self, Salvaged},
};
use umpire_service::{ArchivePlace, KEYS_FILE, KeyFile, Remembered};

use super::{backup, connection::Invocation};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

/// What the shards say that the ledger is. `ledger.json` may be missing, or have been written for another count of them.
fn true_identity(folder: &Folder, named: Option<LedgerId>) -> anyhow::Result<Identity> {
    if let Ok(Some(identity)) = folder.checked_identity() {
        return Ok(identity);
    }
    let place = folder.path().display();
    let shards = folder.shard_numbers()?;
    ensure!(!shards.is_empty(), "there is no ledger in {place}");
    let ledger = folder.identity()?.map(|identity| identity.ledger).or(named);
    let ledger = ledger.with_context(|| {
        format!("{place} has no ledger.json and no keys: copy its keys file into it, or give --ledger ID")
    })?;
    for shard in shards {
        if let Some(identity) = salvage::identity_of(ledger, shard, &folder.lock_shard(shard)?)? {
            return Ok(identity);
        }
    }
    anyhow::bail!("no shard in {place} is one of ledger {ledger}: restore a backup")
}

pub(super) fn run(call: &Invocation, to: &Path, ledger: Option<LedgerId>) -> anyhow::Result<Exit> {
    let data = call
        .folder()
        .context("salvage reads the damaged folder itself: give --data, and stop its service")?;
    let folder = Folder::new(data);
    let keys_path = KeyFile::path_for(data)?;
    let keys = keys_path.exists().then(|| KeyFile::load(&keys_path)).transpose()?;
    let identity = true_identity(&folder, ledger.or(keys.as_ref().map(KeyFile::ledger)))?;
    let archive = ArchivePlace::noted_in(&folder)?;
    let mut shards = Vec::new();
    for shard in 0..identity.shards {
        let advice =
            "copy it here from the machine that has it, or if it is lost, make an empty folder of that name";
        ensure!(folder.has_shard(shard), "{} has no shard-{shard}: {advice}", data.display());
        shards.push(archive.attach(&folder, folder.lock_shard(shard)?, &identity, shard));
    }
    let saved = Folder::new(to);
    let reports = backup::ending_staff_tokens(|now| salvage::run(&identity, &shards, &saved, now))?;
    // The cluster may have gone on without this folder, so its copy is no more fit to be served alone.
    for (report, shard) in reports.iter().zip(&shards).filter(|(report, _)| !report.is_new_chain) {
        let copy = saved.lock_shard(report.shard)?;
        copy.set_clustered(shard.is_clustered())?;
        copy.set_replicating(shard.is_replicating())?;
    }
    match keys {
        Some(keys) => keys.save(&to.join(KEYS_FILE))?,
        None => Remembered::KeysPath.write_path(&saved, &keys_path)?,
    }
    if let Some(config) = Remembered::ConfigPath.read_path(&folder)? {
        Remembered::ConfigPath.write_path(&saved, &config)?;
    }

    let is_whole = reports.iter().all(|report| report.lost.is_empty() && report.is_end_known);
    if call.json {
        terminal::print_json(&json!({"whole": is_whole, "shards": reports}))?;
    } else {
        reports.iter().flat_map(in_words).try_for_each(terminal::print)?;
        terminal::print(safe(match is_whole {
            true => format!(
                "Nothing is lost. Serve {} in place of {}. Support and admins need new tokens.",
                to.display(),
                data.display()
            ),
            false => format!(
                "{} holds all that is sound. {} Grants and spends can then be sent again, and are made once.",
                to.display(),
                backup::AFTER_GOING_BACK
            ),
        }))?;
    }
    Ok(if is_whole { Exit::Fine } else { Exit::Failed })
}

fn in_words(Salvaged { shard, saved_events, lost, is_end_known, is_new_chain }: &Salvaged) -> Vec<String> {
    let mut lines = vec![format!("saved {}", count(*saved_events, "event"))];
    lines.extend(lost.iter().map(|(first, last)| format!("events {first} to {last} are LOST")));
    lines.extend(
        (!is_end_known).then(|| "its `head` file is missing, so later events may be lost too".to_owned()),
    );
    let renumbered = "its events have new numbers and hashes, so it needs new streams and an empty archive";
    lines.extend(is_new_chain.then(|| renumbered.to_owned()));
    lines.into_iter().map(|line| format!("shard {shard}: {line}")).collect()
}

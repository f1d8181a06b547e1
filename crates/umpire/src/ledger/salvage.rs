//! `ledger salvage`.

use std::{fs, path::Path};

use anyhow::{Context, ensure};
use serde_json::json;
use umpire_explain::text::count;
use umpire_ledger::{
    Folder, create_once,
    salvage::{self, Salvaged},
};
use umpire_service::{ArchivePlace, KEYS_FILE};

use super::connection::Invocation;
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

pub(super) fn run(call: &Invocation, to: &Path) -> anyhow::Result<Exit> {
    let data = call
        .folder()
        .context("salvage reads the damaged folder itself: give --data, and stop its service")?;
    let folder = Folder::new(data);
    let identity = folder.identity()?.with_context(|| format!("there is no ledger in {}", data.display()))?;
    let archive = ArchivePlace::noted_in(&folder)?;
    let mut shards = Vec::new();
    for shard in 0..identity.shards {
        let advice =
            "copy it here from the machine that has it, or if it is lost, make an empty folder of that name";
        ensure!(folder.has_shard(shard), "{} has no shard-{shard}: {advice}", data.display());
        shards.push(archive.attach(folder.lock_shard(shard)?, &identity, shard));
    }
    let reports = salvage::run(&identity, &shards, &Folder::new(to))?;
    if let Ok(keys) = fs::read(data.join(KEYS_FILE)) {
        create_once(&to.join(KEYS_FILE), &keys)?;
    }

    let is_whole = reports.iter().all(|report| report.lost.is_empty() && report.is_end_known);
    if call.json {
        terminal::print_json(&json!({"whole": is_whole, "shards": reports}))?;
    } else {
        reports.iter().flat_map(in_words).try_for_each(terminal::print)?;
        terminal::print(safe(match is_whole {
            true => format!("Nothing is lost. Serve {} in place of {}.", to.display(), data.display()),
            false => format!(
                "{} holds all that is sound. First repeat any erasures, as those may be lost too. Then grants and spends \
                 can be sent again, and are made once.",
                to.display()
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

//! `ledger replay`.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use serde_json::json;
use umpire_api::CallError;
use umpire_core::{Code, Replay, SessionId, words::count};
use umpire_explain::{NoReplay, Story};
use umpire_support::LedgerReader;

use super::{
    connection::{Connection, Invocation},
    ids,
};
use crate::{exit::Exit, json_layout, terminal};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Settled sessions' ids, or - for a list on standard input
    #[arg(required = true, value_name = "SESSION")]
    sessions: Vec<String>,
    /// Save each as SESSION.json in this folder. A file that is already there is kept
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub(super) fn run(call: &Invocation, Arguments { sessions, output }: &Arguments) -> anyhow::Result<Exit> {
    let ids = match sessions.as_slice() {
        [id] if id != "-" && output.is_none() => vec![ids::parse(id)?],
        _ => ids::gather(sessions)?,
    };
    match (output, ids.as_slice()) {
        (Some(folder), _) => save_all(call, &ids, folder),
        (None, &[id]) => {
            let replay = fetch(&call.connect()?, id)?;
            if call.json {
                terminal::print_json(&replay)
            } else {
                terminal::print(json_layout::readable(&replay)?)
            }?;
            Ok(Exit::Fine)
        }
        (None, _) => bail!("one replay can be printed, and this is {}: name a folder with -o", ids.len()),
    }
}

fn fetch(ledger: &Connection, id: SessionId) -> anyhow::Result<Replay> {
    Ok(Story::new(id, ledger.entry_records(id)?)?.play(umpire_games::catalogue())?.0)
}

fn save_all(call: &Invocation, ids: &[SessionId], folder: &Path) -> anyhow::Result<Exit> {
    let ledger = call.connect()?;
    fs::create_dir_all(folder).with_context(|| format!("can't make the folder {}", folder.display()))?;
    let mut saved = 0_u64;
    let mut kept = 0_u64;
    let mut missing = Vec::new();
    for &id in ids {
        let path = folder.join(format!("{id}.json"));
        // It may have been blessed, or given a note.
        if path.exists() {
            kept += 1;
            continue;
        }
        match fetch(&ledger, id) {
            Ok(replay) => {
                save(&replay, folder, &path).with_context(|| format!("can't write {}", path.display()))?;
                saved += 1;
            }
            Err(error) if error.is::<NoReplay>() || CallError::is(&error, Code::NotFound) => {
                terminal::warn(format!("umpire: {error}"));
                missing.push(id);
            }
            Err(error) => return Err(error),
        }
    }
    if call.json {
        terminal::print_json(&json!({"saved": saved, "kept": kept, "missing": missing}))?;
    } else {
        terminal::print(format!(
            "Saved {} in {}. {kept} already there, {} with no replay.",
            count(saved, "replay"),
            terminal::safe(folder.display()),
            missing.len()
        ))?;
    }
    Ok(if missing.is_empty() { Exit::Fine } else { Exit::Failed })
}

/// A run that is stopped leaves no part of a file, which the next would keep.
fn save(replay: &Replay, folder: &Path, path: &Path) -> anyhow::Result<()> {
    // With the usual permissions, as fixtures are for sharing.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    writeln!(file, "{}", json_layout::readable(replay)?)?;
    file.persist(path)?;
    Ok(())
}

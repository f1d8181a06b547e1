//! `ledger erase` and `ledger compact`.

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use anyhow::ensure;
use serde_json::json;
use umpire_api::{CompactReport, EraseRequest, Events, JobKind};
use umpire_core::{PlayerId, words::count};
use umpire_ledger::Compacted;
use umpire_service::{Mode, Options};

use super::{
    connection::{Connection, Invocation},
    correct::Intent,
    new_player, shard_jobs,
};
use crate::{
    exit::Exit,
    terminal::{self, safe},
};

const BEYOND_REACH: &str = "earlier backups and exports, and the folders of a cluster's stopped processes";
/// A follower looks at the archive every few seconds.
const WAIT_FOR_FOLLOWERS: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub(super) struct Erase {
    /// The player's account id. It can never be used again
    #[arg(value_name = "PLAYER", allow_hyphen_values = true)]
    player: PlayerId,
    #[command(flatten)]
    intent: Intent,
}

#[derive(clap::Args)]
pub(super) struct Compact {
    /// For a folder that is not being served: the config with `retention` [default: as it was last served]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub(super) fn erase(call: &Invocation, Erase { player, intent }: Erase) -> anyhow::Result<Exit> {
    new_player::check_not_a_pipe(&player)?;
    let Events { events } = call.connect()?.client.erase(
        &player,
        &intent.query(),
        &EraseRequest { reason: intent.reason.clone() },
    )?;
    if call.json {
        terminal::print_json(&json!({"player": player, "dry_run": intent.dry_run, "events": events}))?;
        return Ok(Exit::Fine);
    }
    terminal::print(safe(match (events.is_empty(), intent.dry_run) {
        (true, _) => format!("{player} was already erased, so nothing was changed."),
        (false, true) => {
            format!("Dry run, so nothing was recorded. {player} would be erased, which can't be undone.")
        }
        (false, false) => {
            format!("{player} is erased. They are hidden from now on, and their id is refused.")
        }
    }))?;
    if !intent.dry_run {
        terminal::print(format!(
            "Their id, notes and replays leave the ledger's files at its next compaction: within a day of serving, or on \
             `umpire ledger compact`.\nThey stay in {BEYOND_REACH}."
        ))?;
    }
    Ok(Exit::Fine)
}

pub(super) fn compact(call: &Invocation, Compact { config }: Compact) -> anyhow::Result<Exit> {
    let mut options = Options::new(call.folder().unwrap_or(".".as_ref()), Mode::Offline);
    if call.folder().is_some() {
        options.load_config(config.clone())?;
    }
    // Whoever has the folder may compact it, whatever the config's roles say.
    options.settings.roles = Default::default();
    let ledger = call.connect_with(&options.settings)?;
    ensure!(config.is_none() || ledger.holds_folder(), "--config is for a folder that is not being served");
    let mut shards = Vec::new();
    let mut lines = Vec::new();
    for (shard, ended) in (0..).zip(shard_jobs::run_all(&ledger, JobKind::Compact)?) {
        let report = ended.and_then(|job| job.compacted.ok_or("the compaction gave no report".to_owned()));
        let error = match &report {
            Ok(report) => erased_data_left(&ledger, shard, report)?,
            Err(problem) => Some(problem.clone()),
        };
        let remarks = report.iter().flat_map(in_words).chain(error.clone());
        lines.extend(remarks.map(|line| format!("shard {shard}: {line}")));
        shards.push(json!({"shard": shard, "compacted": report.ok(), "error": error}));
    }
    let ok = shards.iter().all(|shard| shard["error"].is_null());
    if call.json {
        terminal::print_json(&json!({"job": JobKind::Compact, "ok": ok, "shards": shards}))?;
    } else {
        lines.push(match ok {
            true => format!("The ledger is compacted. What has been taken out is still in {BEYOND_REACH}."),
            false => "The compaction is not complete. Nothing is lost, and it can be run again.".to_owned(),
        });
        lines.iter().map(safe).try_for_each(terminal::print)?;
    }
    Ok(if ok { Exit::Fine } else { Exit::Failed })
}

/// Where a compacted shard still has an erased player, if it does.
fn erased_data_left(
    ledger: &Connection,
    shard: u16,
    report: &CompactReport,
) -> anyhow::Result<Option<String>> {
    if !report.erased_data_remains.is_empty() {
        return Ok(Some(format!(
            "erased players are still in {}",
            report.erased_data_remains.join("; and in ")
        )));
    }
    let began = Instant::now();
    loop {
        let answer = ledger.shard(shard)?;
        // A compaction that was already under way knows nothing of a later erasure.
        if answer.unfinished_erasures > 0 {
            return Ok(Some("a player was erased after this compaction began: run it again".to_owned()));
        }
        if answer.outdated_copies == 0 {
            return Ok(None);
        }
        if began.elapsed() > WAIT_FOR_FOLLOWERS {
            return Ok(Some(
                "erased players are still in a follower's copy: see the other ledger processes' logs"
                    .to_owned(),
            ));
        }
        thread::sleep(Duration::from_millis(250));
    }
}

fn in_words(report: &CompactReport) -> impl Iterator<Item = String> {
    let Compacted { sealed_events, erased_players, dropped_replays, .. } = report.compacted;
    let done = format!(
        "sealed {}, took out {}, and dropped {}",
        count(sealed_events, "event"),
        count(erased_players, "erased player"),
        count(dropped_replays, "old replay")
    );
    let untrimmed =
        "its EVENTS stream still holds everything, as there is no `archive.url` to trim it against";
    let set_aside =
        report.set_aside.iter().map(|path| format!("the damaged log in {path} is untouched: delete it"));
    [done].into_iter().chain(report.untrimmed_stream.then(|| untrimmed.to_owned())).chain(set_aside)
}

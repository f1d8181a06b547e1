//! `ledger erase` and `ledger compact`.

use std::path::PathBuf;

use anyhow::ensure;
use serde_json::json;
use umpire_explain::text::count;
use umpire_ledger::{Compacted, Span};
use umpire_protocol::PlayerId;
use umpire_service::{
    Settings,
    staff::{CompactReport, EraseRequest, Events, JobKind},
};
use umpire_support::LedgerReader;

use super::{connection::Invocation, correct::Intent, new_player, shard_jobs};
use crate::{
    client::player_path,
    exit::Exit,
    terminal::{self, safe},
};

const BEYOND_REACH: &str =
    "backups and exports made before that, and other machines' folders of shards that they no longer own";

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
    /// For a folder that is not being served: the config with `retention`. A service goes by its own
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub(super) fn erase(call: &Invocation, Erase { player, intent }: Erase) -> anyhow::Result<Exit> {
    new_player::check_not_a_pipe(&player)?;
    let path = intent.path(&format!("{}/erase", player_path(&player)));
    let Events { events } =
        call.connect()?.client.post(&path, &EraseRequest { reason: intent.reason.clone() })?;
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
             `umpire ledger compact`.\nThey stay in {BEYOND_REACH}. In a cluster with no `archive.url`, they stay in the \
             EVENTS stream and in followers' copies too."
        ))?;
    }
    Ok(Exit::Fine)
}

pub(super) fn compact(call: &Invocation, Compact { config }: Compact) -> anyhow::Result<Exit> {
    let settings = config.as_deref().map(Settings::load).transpose()?.map(|(settings, _)| settings);
    let ledger = call.connect_with(&settings.unwrap_or_default())?;
    ensure!(config.is_none() || ledger.holds_folder(), "--config is for a folder that is not being served");
    let mut shards = Vec::new();
    let mut lines = Vec::new();
    for (shard, ended) in (0..).zip(shard_jobs::run_all(&ledger, JobKind::Compact)?) {
        let report = match ended.map(|job| job.compacted) {
            // A compaction that was already under way knows nothing of a later erasure.
            Ok(_) if ledger.outline(shard, Span::NOTHING)?.1.pending() > 0 => {
                Err("a player was erased after this compaction began: run it again".to_owned())
            }
            ended => ended.and_then(|report| report.ok_or("the compaction gave no report".to_owned())),
        };
        match &report {
            Ok(report) => lines.extend(in_words(report).map(|line| format!("shard {shard}: {line}"))),
            Err(problem) => lines.push(format!("shard {shard}: {problem}")),
        }
        shards
            .push(json!({"shard": shard, "compacted": report.as_ref().ok(), "error": report.as_ref().err()}));
    }
    let ok = shards.iter().all(|shard| shard["error"].is_null());
    if call.json {
        terminal::print_json(&json!({"job": JobKind::Compact, "ok": ok, "shards": shards}))?;
    } else {
        lines.push(match ok {
            true => format!("The ledger is compacted. What has been taken out is still in {BEYOND_REACH}."),
            false => "The compaction failed. Nothing is lost, and it can be run again.".to_owned(),
        });
        lines.iter().map(safe).try_for_each(terminal::print)?;
    }
    Ok(if ok { Exit::Fine } else { Exit::Failed })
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

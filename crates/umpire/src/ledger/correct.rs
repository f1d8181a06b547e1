//! The corrections to sessions: `reverse`, `reinstate`, `refund`, `accept`, `review approve` and `review reject`.

use anyhow::ensure;
use serde_json::json;
use umpire_api::{CallError, CorrectionRequest, DryRun, Events, Usage, new_request_id};
use umpire_core::{Code, SessionId, words::count};
use umpire_economy::{Amounts, Correction, Event};
use umpire_explain::narration;
use umpire_ledger::Record;
use umpire_support::LedgerReader;

use super::{
    batch,
    connection::{Connection, Invocation},
    ids,
};
use crate::{
    exit::Exit,
    output::Output,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Ids, or - to read them from standard input: a list, a spreadsheet's CSV, or the output of `sessions`.
    /// `reverse` and `reinstate` also take the ids of grants and spends
    #[arg(value_name = "SESSION", required = true)]
    pub(super) sessions: Vec<String>,
    #[command(flatten)]
    pub(super) intent: Intent,
    #[arg(skip)]
    pub(super) with_unlocks: bool,
}

/// What every change is given.
#[derive(clap::Args)]
pub(super) struct Intent {
    /// Why. It is recorded for good, with your name and the time
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = reason)]
    pub(super) reason: String,
    /// Show what would happen, and record nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

pub(super) fn reason(text: &str) -> anyhow::Result<String> {
    ensure!(!text.trim().is_empty(), "it is empty");
    // `--reason --dry-run` must not make the change for real.
    ensure!(!text.starts_with("--") || text.contains(' '), "that is an option, so the reason is missing");
    Ok(text.to_owned())
}

impl Intent {
    /// The query that a change is sent with.
    pub(super) fn query(&self) -> DryRun {
        DryRun { dry_run: self.dry_run }
    }

    /// What to put before an account of the change.
    pub(super) fn prefix(&self) -> &'static str {
        if self.dry_run { "dry run: " } else { "" }
    }
}

pub(super) fn run(
    call: &Invocation,
    correction: Correction,
    Arguments { sessions: given, intent, with_unlocks }: Arguments,
) -> anyhow::Result<Exit> {
    let sessions = ids::gather(&given)?;
    let ledger = call.connect()?;
    let is_bulk = sessions.len() > 1 || given.iter().any(|argument| argument == "-");
    let batch = is_bulk.then(batch::new_id).transpose()?;
    if let Some(batch) = batch {
        batch::check_limits(&ledger, batch, sessions.len() as u64, Usage::default())?;
        if !intent.dry_run && !sessions.is_empty() {
            batch::announce(batch);
        }
    }
    let mut request = CorrectionRequest {
        request_id: None,
        correction,
        reason: intent.reason.clone(),
        with_unlocks,
        batch,
    };
    let (mut output, mut total, mut done, mut refused) = (Output::new(), Amounts::default(), 0_u64, 0_u64);
    for session in sessions {
        request.request_id = Some(new_request_id()?);
        let sent = ledger.client.correct(&session, &intent.query(), &request);
        match sent.map_err(anyhow::Error::downcast::<CallError>) {
            Ok(Events { events: records }) => {
                done += 1;
                records
                    .iter()
                    .filter_map(|record| record.event.wallet_change())
                    .for_each(|change| total.add(change));
                // The correction stands, so a failure to look further must not look like a failure to make it.
                let kept = kept(&ledger, session, &records, with_unlocks).unwrap_or_else(|error| {
                    terminal::warn(safe(format!(
                        "warning: can't tell what {session} leaves the player: {error:#}"
                    )));
                    Vec::new()
                });
                output.line(&account(call, session, &request, &intent, &records, &kept)?)?;
            }
            // The rest would fare the same.
            Err(Ok(refusal)) if matches!(refusal.code, Code::Unauthorized | Code::Forbidden) => {
                return Err(refusal.into());
            }
            Err(Ok(CallError { code, detail })) => {
                refused += 1;
                if call.json {
                    let error = json!({"code": code, "detail": detail});
                    let line = json!({"session": session, "correction": correction, "dry_run": intent.dry_run, "error": error});
                    output.line(&terminal::json_line(&line)?)?;
                }
                // After an outage, only running it again can tell.
                let effect =
                    if code == Code::Unavailable { "It is safe to try again" } else { "Nothing was changed" };
                terminal::warn(safe(format!(
                    "umpire: can't {correction} {session}: {detail} ({code}). {effect}."
                )));
            }
            Err(Err(other)) => return Err(other),
        }
        output.flush()?;
    }
    let (done_text, refused_text) = (count(done, "correction"), format!("{refused} refused"));
    terminal::warn(match intent.dry_run {
        true => format!(
            "Dry run, so nothing was recorded: {done_text} would be made, {refused_text}. Wallets would change by {total}."
        ),
        false => format!("{done_text} made, {refused_text}. Wallets changed by {total}."),
    });
    Ok(if refused == 0 { Exit::Fine } else { Exit::Failed })
}

/// If `records` reverse a session or a grant, what it gave that a reversal doesn't take back.
fn kept(
    ledger: &Connection,
    id: SessionId,
    records: &[Record],
    with_unlocks: bool,
) -> anyhow::Result<Vec<String>> {
    let Some(reversal) = records.iter().find(|record| matches!(record.event, Event::Reversed(_))) else {
        return Ok(Vec::new());
    };
    Ok(narration::kept(reversal, &ledger.entry_records(id)?, with_unlocks))
}

fn account(
    call: &Invocation,
    session: SessionId,
    CorrectionRequest { correction, batch, .. }: &CorrectionRequest,
    intent: &Intent,
    records: &[Record],
    kept: &[String],
) -> anyhow::Result<String> {
    let player = records.first().and_then(|record| record.player.as_ref());
    if call.json {
        return Ok(terminal::json_line(&json!({
            "session": session, "correction": correction, "dry_run": intent.dry_run, "player": player, "events": records,
            "kept": kept, "batch": batch.filter(|_| !intent.dry_run),
        }))?);
    }
    let deeds: Vec<_> =
        records.iter().map(|record| narration::deed(&record.event, &call.times.clock)).collect();
    let player = player.map_or("", |player| player.as_str());
    let kept = if kept.is_empty() { String::new() } else { format!(", who still has {}", kept.join(", ")) };
    Ok(safe(format!("{session}  {}{}; for {player}{kept}", intent.prefix(), deeds.join("; "))))
}

//! Beginning a batch, and `ledger undo`.

use anyhow::Context;
use serde_json::json;
use umpire_api::{self, DryRun, LimitsRequest, RowStatus, UndoRequest, Usage};
use umpire_core::words::count;
use umpire_economy::{Amounts, BatchId};
use umpire_support::search::all_pages;

use super::{
    connection::{Connection, Invocation},
    correct,
};
use crate::{
    exit::{Exit, Refused},
    output::Output,
    terminal::{self, safe},
};

#[derive(clap::Args)]
pub(super) struct Undo {
    /// The id that the bulk command printed. `history` shows it too
    batch: BatchId,
    /// Why. It is recorded for good, with your name and the time
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = correct::reason)]
    reason: Option<String>,
    /// Show what would happen, and record nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn new_id() -> anyhow::Result<BatchId> {
    Ok(BatchId { number: getrandom::u64().ok().context("can't draw a batch id")? })
}

/// Checks a whole batch against the role's limits, so that it isn't stopped halfway.
pub(super) fn check_limits(
    ledger: &Connection,
    batch: BatchId,
    size: u64,
    gives: Usage,
) -> anyhow::Result<()> {
    let allowed = ledger.client.check_limits(&LimitsRequest { batch, size, gives });
    allowed.map(drop).context("nothing was changed")
}

/// A batch's id is told as it begins, so that one which is interrupted can still be undone.
pub(super) fn announce(batch: BatchId) {
    terminal::warn(format!("This is batch {batch}. To take it back: umpire ledger undo {batch}"));
}

pub(super) fn undo(call: &Invocation, Undo { batch, reason, dry_run }: Undo) -> anyhow::Result<Exit> {
    let reason = reason.unwrap_or_else(|| format!("undoing batch {batch}"));
    let ledger = call.connect()?;
    let page = |cursor| {
        ledger.client.undo(&batch, &DryRun { dry_run }, &UndoRequest { reason: reason.clone(), cursor })
    };
    let mut output = Output::new();
    let mut total = Amounts::default();
    let [mut done, mut repeats, mut refused] = [0_u64; 3];
    for undone in all_pages(page) {
        let undone = undone
            .with_context(|| format!("stopped after {done} were undone, and it is safe to run again"))?;
        total.add(&undone.amounts);
        *match undone.status {
            RowStatus::Done => &mut done,
            RowStatus::Repeat => &mut repeats,
            RowStatus::Refused => &mut refused,
        } += 1;
        if call.json {
            let mut line = json!(undone);
            line["dry_run"] = dry_run.into();
            output.line(&terminal::json_line(&line)?)?;
        }
        if let Some(error) = undone.error {
            terminal::warn(safe(format!(
                "umpire: can't undo for {}: {} ({}).",
                undone.player, error.detail, error.code
            )));
        }
    }
    if done + repeats + refused == 0 {
        return Err(
            Refused(format!("there is no batch {batch} in this ledger, so nothing was changed")).into()
        );
    }
    let changes = count(done, "change");
    let rest = format!("{repeats} undone already, {refused} refused");
    let summary = match dry_run {
        true => format!(
            "Dry run, so nothing was recorded: {changes} would be undone, {rest}. Wallets would change by {total}."
        ),
        false => format!("{changes} undone, {rest}. Wallets changed by {total}."),
    };
    if call.json {
        terminal::warn(summary)
    } else {
        output.line(&summary)?
    }
    output.flush()?;
    Ok(if refused == 0 { Exit::Fine } else { Exit::Failed })
}

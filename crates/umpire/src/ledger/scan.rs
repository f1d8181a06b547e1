//! `ledger scan`.

use std::collections::HashSet;

use umpire_api::{CallError, DryRun, Events, FlagRequest, Usage};
use umpire_core::{
    Code, SessionId,
    words::{count, listed},
};
use umpire_support::scan::{self, Scan};

use super::{
    batch,
    connection::{Connection, Invocation},
    progress,
    times::Period,
};
use crate::{
    exit::Exit,
    output::Output,
    terminal::{self, safe},
};

/// How many of a finding's sessions are shown to a person.
const SESSIONS_SHOWN: usize = 5;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    period: Period,
    /// Put the sessions that are found in the review queue. None goes in twice for the same signal
    #[arg(long)]
    pub(super) queue: bool,
}

pub(super) fn run(call: &Invocation, Arguments { period, queue }: &Arguments) -> anyhow::Result<Exit> {
    let span = call.times.span(period)?;
    let ledger = call.connect()?;
    let (log, bar) = progress::log(&ledger, "scan", span)?;
    let Scan { sessions: scanned, findings } = match scan::run(&log, umpire_games::catalogue(), span) {
        // The service scans for a role that may not download the log.
        Err(error) if CallError::is(&error, Code::Forbidden) => serde_json::from_slice(
            &ledger.client.scan(&super::look_ups::report_query(span, &call.times.clock)?)?.0,
        )?,
        made => made?,
    };
    bar.finish_and_clear();

    let mut output = Output::new();
    for finding in &findings {
        output.line(&if call.json { terminal::json_line(finding)? } else { in_words(finding) })?;
    }
    output.flush()?;
    let advice = match queue {
        true => format!(" Put {} in the review queue.", count(flag(&ledger, &findings)?, "session")),
        false if findings.is_empty() => String::new(),
        false => " To put their sessions in the review queue, add --queue.".to_owned(),
    };
    let summary = format!(
        "Scanned {}: {}.{advice}",
        count(scanned, "session"),
        count(findings.len() as u64, "finding")
    );
    if call.json {
        terminal::warn(summary);
    } else {
        output.line(&summary)?;
    }
    output.flush()?;
    Ok(Exit::Fine)
}

/// Returns how many sessions were newly flagged.
fn flag(ledger: &Connection, findings: &[umpire_scan::Finding]) -> anyhow::Result<u64> {
    let mut flagged = HashSet::<&SessionId>::new();
    let batch = batch::new_id()?;
    let size = findings.iter().map(|finding| finding.sessions.len() as u64).sum();
    batch::check_limits(ledger, batch, size, Usage::default())?;
    for finding in findings {
        let request = FlagRequest {
            // A session takes each signal only once.
            request_id: None,
            signal: finding.signal.clone(),
            batch: Some(batch),
            reason: "found by `ledger scan`".to_owned(),
        };
        for session in &finding.sessions {
            let Events { events } = ledger.client.flag(session, &DryRun::default(), &request)?;
            if flagged.is_empty() && !events.is_empty() {
                batch::announce(batch);
            }
            flagged.extend((!events.is_empty()).then_some(session));
        }
    }
    Ok(flagged.len() as u64)
}

fn in_words(umpire_scan::Finding { player, sessions, signal }: &umpire_scan::Finding) -> String {
    let figures = listed(signal.figures.iter().map(|(name, value)| format!("{name} {value}")), "no figures");
    let more = sessions
        .len()
        .checked_sub(SESSIONS_SHOWN)
        .filter(|&more| more > 0)
        .map(|more| format!("and {more} more"));
    let shown =
        listed(sessions.iter().take(SESSIONS_SHOWN).map(ToString::to_string).chain(more), "no sessions");
    format!(
        "{}: {}\n  {}\n  {}\n  {shown}",
        safe(player),
        signal.name,
        safe(&signal.explanation),
        safe(figures)
    )
}

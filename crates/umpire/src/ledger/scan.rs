//! `ledger scan`.

use std::collections::HashSet;

use umpire_protocol::SessionId;
use umpire_scan::{Play, Scanner};
use umpire_service::staff::{Events, FlagRequest};

use super::{
    desk::{Call, Desk},
    log::Log,
    narration::listed,
    openings::Openings,
    times::Period,
};
use crate::{
    exit::Exit,
    output::Output,
    terminal::{self, safe},
    wording::count,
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

pub(super) fn run(call: &Call, Arguments { period, queue }: &Arguments) -> anyhow::Result<Exit> {
    let span = call.clock.span(period)?;
    let desk = call.connect()?;
    let (mut scanner, mut openings, mut scanned) = (Scanner::new()?, Openings::new(&desk), 0);
    Log::open(&desk, "scan")?.read(|stretch| {
        let mut plays = Vec::new();
        for (session, entry) in openings.settled(stretch.records, span)? {
            plays.extend(entry.replay()?.map(|replay| Play { session, player: entry.player, replay }));
        }
        scanned += plays.len() as u64;
        Ok(scanner.add(&plays)?)
    })?;
    let findings = scanner.finish()?;

    let mut output = Output::new();
    for finding in &findings {
        output.line(&if call.json { terminal::json_line(finding)? } else { in_words(finding) })?;
    }
    output.flush()?;
    let advice = match queue {
        true => format!(" Put {} in the review queue.", count(flag(&desk, &findings)?, "session")),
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
fn flag(desk: &Desk, findings: &[umpire_scan::Finding]) -> anyhow::Result<u64> {
    let mut flagged = HashSet::<&SessionId>::new();
    for finding in findings {
        let request =
            FlagRequest { signal: finding.signal.clone(), reason: "found by `ledger scan`".to_owned() };
        for session in &finding.sessions {
            let Events { events } = desk.client.post(&format!("/v1/sessions/{session}/flags"), &request)?;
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

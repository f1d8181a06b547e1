//! Feeds a ledger's plays to the scanner.

use serde::{Deserialize, Serialize};
use umpire_games::catalogue::Catalogue;
use umpire_ledger::Span;
use umpire_scan::{Finding, Play, Scanner};

use crate::{Log, openings::Openings};

/// What a scan came to.
#[derive(Serialize, Deserialize)]
pub struct Scan {
    pub sessions: u64,
    pub findings: Vec<Finding>,
}

/// Looks for signs of automated play in the replays that arrived within `span`.
pub fn run(log: &Log<'_>, catalogue: &Catalogue, span: Span) -> anyhow::Result<Scan> {
    let mut scanner = Scanner::new()?;
    let mut openings = Openings::new(log.ledger);
    let mut sessions = 0;
    log.read(|batch| {
        let mut plays = Vec::new();
        for (session, entry) in openings.settled(batch, span)? {
            plays.extend(entry.replay(catalogue)?.map(|replay| Play {
                session,
                player: entry.player,
                replay,
            }));
        }
        sessions += plays.len() as u64;
        Ok(scanner.add(&plays)?)
    })?;
    Ok(Scan { sessions, findings: scanner.finish()? })
}

//! Feeds a ledger's plays to the scanner.

use serde::{Deserialize, Serialize};
use umpire_core::{Catalogue, Reason};
use umpire_ledger::Span;
use umpire_scan::{Finding, Play, Scanner};

use crate::{Batch, LedgerReader, Log, openings::Openings};

/// What a scan came to.
#[derive(Serialize, Deserialize)]
pub struct Scan {
    pub sessions: u64,
    pub findings: Vec<Finding>,
}

/// Picks the plays out of a shard's log, and fetches their modules as they are needed.
pub struct Plays<'a> {
    ledger: &'a dyn LedgerReader,
    openings: Openings<'a>,
    /// It has the rules of every play so far.
    pub catalogue: Catalogue,
}

impl<'a> Plays<'a> {
    pub fn new(ledger: &'a dyn LedgerReader, built_in: &Catalogue) -> Self {
        Self { ledger, openings: Openings::new(ledger), catalogue: built_in.clone() }
    }

    /// The plays whose replays arrived within `span`. The batches must come in order.
    pub fn within(&mut self, batch: Batch, span: Span) -> anyhow::Result<Vec<Play>> {
        let mut plays = Vec::new();
        for (session, entry) in self.openings.settled(batch, span)? {
            // A person looks at these anyway, and one may take as long as a module is ever allowed.
            if entry
                .state
                .settled
                .as_ref()
                .is_some_and(|(_, settled)| settled.verdict.reason == Some(Reason::RulesFault))
            {
                continue;
            }
            let start = &entry.as_session()?.start;
            let game = start.setup.game();
            if !umpire_games::is_built_in(game) && self.catalogue.get(game, start.rules).is_err() {
                // Otherwise it is a game that was built into the service, and not into this program.
                let Some(rules) = self.ledger.rules(game, start.rules)? else { continue };
                self.catalogue = self.catalogue.with(rules);
            }
            let shares_seed = start.attempt.as_ref().is_some_and(|attempt| attempt.same_seed);
            let summary =
                entry.state.settled.as_ref().and_then(|(_, settled)| settled.summary.as_deref()).cloned();
            plays.extend(entry.replay(&self.catalogue)?.map(|replay| Play {
                session,
                player: entry.player,
                replay,
                summary,
                shares_seed,
            }));
        }
        Ok(plays)
    }
}

/// Looks for signs of automated play in the replays that arrived within `span`.
pub fn run(log: &Log<'_>, catalogue: &Catalogue, span: Span) -> anyhow::Result<Scan> {
    let mut scanner = Scanner::new()?;
    let mut plays = Plays::new(log.ledger, catalogue);
    let mut sessions = 0;
    log.read(|batch| {
        let batch = plays.within(batch, span)?;
        sessions += batch.len() as u64;
        Ok(scanner.add(&plays.catalogue, &batch)?)
    })?;
    Ok(Scan { sessions, findings: scanner.finish()? })
}

//! Whether this build still reaches the verdicts that are stored.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use umpire_core::{Catalogue, MISSING_BUILD, PlayerId, Reason, SessionId, Verdict};
use umpire_economy::Entry;
use umpire_explain::wording;
use umpire_ledger::Span;

use crate::{Log, openings::Openings};

/// A session whose verdict would now be another.
#[derive(Serialize)]
pub struct Difference {
    session: SessionId,
    player: PlayerId,
    stored: Verdict,
    /// Null if the replay can no longer be played.
    fresh: Option<Verdict>,
    error: Option<String>,
}

/// How many replays were judged again, and how many could not be.
#[derive(Default)]
pub struct Checked {
    pub checked: u64,
    /// By the words that say which build of a studio's program is missing.
    pub without_build: BTreeMap<String, u64>,
}

/// Judges again every replay that arrived within `span`, and gives `found` each difference.
pub fn run(
    log: &Log<'_>,
    catalogue: &Catalogue,
    span: Span,
    mut found: impl FnMut(Difference) -> anyhow::Result<()>,
) -> anyhow::Result<Checked> {
    let mut openings = Openings::new(log.ledger);
    let mut counts = Checked::default();
    log.read(|batch| {
        let entries = openings.settled(batch, span)?;
        counts.checked += entries.len() as u64;
        let comparing = entries.into_par_iter().filter_map(|(id, entry)| compare(catalogue, id, entry));
        for difference in comparing.collect::<Vec<_>>() {
            match difference.error.as_ref().filter(|why| why.starts_with(MISSING_BUILD)) {
                Some(why) => {
                    counts.checked -= 1;
                    *counts.without_build.entry(why.clone()).or_default() += 1;
                }
                None => found(difference)?,
            }
        }
        Ok(())
    })?;
    Ok(counts)
}

/// Details and signals are left out, as a release may word or tune them anew.
fn compare(catalogue: &Catalogue, session: SessionId, entry: Entry) -> Option<Difference> {
    let fresh =
        entry.replay(catalogue).transpose()?.and_then(|replay| umpire_core::verify(catalogue, &replay));
    let paid_for = entry.state.outcome()?.clone();
    let stored = entry.state.settled?.1.verdict;
    let same = |fresh: &Verdict| match stored.reason {
        // How far such rules get depends on their time and their memory, and so on the machine.
        Some(Reason::RulesFault) => fresh.reason == stored.reason || fresh.outcome == paid_for,
        _ => (fresh.status, fresh.reason, &fresh.outcome) == (stored.status, stored.reason, &stored.outcome),
    };
    if fresh.as_ref().is_ok_and(same) {
        return None;
    }
    let error = fresh.as_ref().err().map(ToString::to_string);
    Some(Difference { session, player: entry.player, stored, fresh: fresh.ok(), error })
}

impl Difference {
    /// The session, and both verdicts.
    pub fn in_words(&self) -> String {
        let words = |verdict: &Verdict| wording::verdict(verdict).join("; ");
        let fresh = self.fresh.as_ref().map(words).or(self.error.clone()).unwrap_or_default();
        format!("{}  of {}  was: {}  now: {fresh}", self.session, self.player, words(&self.stored))
    }
}

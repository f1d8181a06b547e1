//! `ledger reverify`: whether this build still reaches the verdicts that are stored.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use umpire_economy::Entry;
use umpire_protocol::{PlayerId, SessionId, Verdict};

use super::{desk::Call, log::Log, openings::Openings, times::Period};
use crate::{
    exit::Exit,
    output::Output,
    terminal::{self, safe},
    wording::{self, count},
};

#[derive(Serialize)]
struct Difference {
    session: SessionId,
    player: PlayerId,
    stored: Verdict,
    /// Null if the replay can no longer be played.
    fresh: Option<Verdict>,
    error: Option<String>,
}

pub(super) fn run(call: &Call, period: &Period) -> anyhow::Result<Exit> {
    let span = call.clock.span(period)?;
    let desk = call.connect()?;
    let (log, mut openings, mut output) =
        (Log::open(&desk, "reverify")?, Openings::new(&desk), Output::new());
    let (mut checked, mut different) = (0, 0_u64);
    log.read(|stretch| {
        let entries = openings.settled(stretch.records, span)?;
        checked += entries.len() as u64;
        let differences: Vec<_> =
            entries.into_par_iter().filter_map(|(id, entry)| compare(id, entry)).collect();
        for difference in differences {
            different += 1;
            let line = if call.json { terminal::json_line(&difference)? } else { difference.in_words() };
            log.progress.suspend(|| output.line(&line).and_then(|()| output.flush()))?;
        }
        Ok(())
    })?;
    output.line(&match call.json {
        true => json!({"checked": checked, "different": different}).to_string(),
        false => format!("Re-simulated {}: {}.", count(checked, "replay"), count(different, "difference")),
    })?;
    output.flush()?;
    Ok(if different == 0 { Exit::Fine } else { Exit::Failed })
}

/// Details and signals are left out, as a release may word or tune them anew.
fn compare(session: SessionId, entry: Entry) -> Option<Difference> {
    let fresh = entry.replay().transpose()?.and_then(|replay| umpire_verify::verify(&replay));
    let stored = entry.fate.settled?.1.verdict;
    let same = |fresh: &Verdict| {
        (fresh.status, fresh.reason, &fresh.outcome) == (stored.status, stored.reason, &stored.outcome)
    };
    if fresh.as_ref().is_ok_and(same) {
        return None;
    }
    let error = fresh.as_ref().err().map(ToString::to_string);
    Some(Difference { session, player: entry.player, stored, fresh: fresh.ok(), error })
}

impl Difference {
    fn in_words(&self) -> String {
        let words = |verdict: &Verdict| wording::verdict(verdict).join("; ");
        let fresh = self.fresh.as_ref().map(words).or(self.error.clone()).unwrap_or_default();
        safe(format!("{}  of {}  was: {}  now: {fresh}", self.session, self.player, words(&self.stored)))
    }
}

//! Decides a period's real starts and plays again, under another config or with other rules.
//!
//! Each shard's log is folded from its beginning, so every player enters the period as they really stood. Within it, each
//! decision is turned back into its command, and decided again on the player as the prediction has left them.

mod judging;
mod report;
mod shard;

use std::{collections::HashSet, sync::Arc};

use umpire_core::{Catalogue, PlayerId, SessionId};
use umpire_economy::{Config, Event};
use umpire_explain::Clock;
use umpire_ledger::Span;

pub use self::report::{Comparison, Misfits, Refused, Report, Rescored, Sample, Totals};
use self::shard::Prediction;
use crate::Log;

/// What to try.
pub struct Trial<'a> {
    pub span: Span,
    /// None leaves the configs as they were.
    pub config: Option<Arc<Config>>,
    /// The built-in games, and the modules to try in place of the published ones.
    pub modules: &'a Catalogue,
    pub published: &'a Catalogue,
    /// Its zone decides the days.
    pub clock: &'a Clock,
    /// The most players, refusals and replays to list.
    pub limit: usize,
}

/// What the period's corrections will need. Everything else is forgotten once it is settled, to save memory.
#[derive(Default)]
struct Corrected {
    entries: HashSet<SessionId>,
    /// Those whose unlocks may be taken back, which needs their whole history.
    players: HashSet<PlayerId>,
}

impl Corrected {
    fn within(period: &Log<'_>) -> anyhow::Result<Self> {
        let mut corrected = Self::default();
        period.read(|batch| {
            for record in batch.records {
                if record.event.note().is_some() && record.event.transferred().is_none() {
                    corrected.entries.extend(record.event.entry());
                }
                if matches!(record.event, Event::UnlocksTaken(_) | Event::Undone(_)) {
                    corrected.players.extend(record.player);
                }
            }
            Ok(())
        })?;
        Ok(corrected)
    }
}

/// Makes the prediction. The `log` must be open from its beginning.
pub fn run(log: &Log<'_>, trial: &Trial<'_>) -> anyhow::Result<Report> {
    let corrected = Corrected::within(&Log::open(log.ledger, trial.span)?)?;
    let mut report = Report::new(trial);
    let mut prediction = Prediction::new(trial, &corrected);
    let mut shard = 0;
    log.read(|batch| {
        if std::mem::replace(&mut shard, batch.shard) != batch.shard {
            prediction = Prediction::new(trial, &corrected);
        }
        prediction.take(&batch.records, &mut report)
    })?;
    report.finish();
    Ok(report)
}
